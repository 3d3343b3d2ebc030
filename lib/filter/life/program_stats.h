/* Lifetimes summed by program: proclife --stats. */
#ifndef FILTER_LIFE_PROGRAM_STATS_H
#define FILTER_LIFE_PROGRAM_STATS_H

#include "filter/life/coverage.h"

struct stats_request {
    const char *picks;
    int64_t length_ns;       /* of the recording; 0 if not given */
    struct coverage *during; /* what Share is of, if not the recording */
};

/* Takes the rows of pairing.h. */
struct row_sink *program_stats_new(struct stats_request request, struct row_sink *out, struct diag *diag);

#endif
