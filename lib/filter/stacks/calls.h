/* A profile as a table of functions: the work of stacksum. */
#ifndef FILTER_STACKS_CALLS_H
#define FILTER_STACKS_CALLS_H

#include "filter/stacks/profile.h"

struct calls_request {
    const char *callers, *callees; /* of this function; at most one is set */
    uint64_t top;                  /* 0 for all */
};

void calls_write(const struct profile *profile, struct calls_request request, struct row_sink *out, struct diag *diag);

#endif
