/* The places at which a series moved to another level and stayed there. tstrend(1) has the method. */
#ifndef FILTER_TREND_STEPS_H
#define FILTER_TREND_STEPS_H

#include "base/number.h"

enum { STEPS_LENGTH_LIMIT = 100000 };

struct step {
    size_t at;          /* the first value at the new level */
    size_t from, until; /* the old level's first, and one past the new level's last */
    fixed old, new;     /* their medians */
    double p;
    bool is_drift; /* it moved a little with each value; `old` and `new` are then its first and last */
};

typedef VEC(struct step) step_list;

step_list steps_find(const fixed *values, size_t count);

#endif
