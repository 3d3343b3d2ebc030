/* One limit of a gate. */
#ifndef FILTER_DIFF_LIMIT_H
#define FILTER_DIFF_LIMIT_H

#include "base/diag.h"
#include "base/number.h"

struct limit {
    const char *text; /* like "Size>10%,5MiB" */
    bool per_row;
    /* Set by limit_parse: */
    struct str metric_name;
    int sign;              /* 1 limits a rise, and -1 a fall */
    fixed percent, amount; /* FIXED_NONE if not given */
    const struct unit *unit;
};

bool limit_parse(struct limit *limit, struct diag *diag);
bool limit_is_exceeded(const struct limit *limit, fixed old, fixed new);
/* How large a change from `old` it allows. */
double limit_allowance(const struct limit *limit, fixed old);

#endif
