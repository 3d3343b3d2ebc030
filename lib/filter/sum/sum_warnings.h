/* Finds sums that have no meaning, and names the way to a figure that has one. */
#ifndef FILTER_SUM_SUM_WARNINGS_H
#define FILTER_SUM_SUM_WARNINGS_H

#include "base/map.h"
#include "filter/sum/plan.h"

/* All zeros is empty. */
struct sum_warnings {
    const struct plan *plan;
    bool watching; /* sum_warnings_see needs every row */
    const struct column *unaddable, *level, *lifetime, *counter,
        *span;        /* the sum that each warning is about, or NULL */
    VEC(fixed) times; /* by group */
    VEC(struct summed_life {
        uint64_t parent;
        size_t group;
    }) lives;
    struct map life_by_id;
    struct dict readings;
    bool merged, several_moments, several_notes;
    struct buf key;
};

void sum_warnings_start(struct sum_warnings *warnings, const struct plan *plan, struct reading reading);
/* Groups are numbered in order of arrival. */
void sum_warnings_see(struct sum_warnings *warnings, const struct cell *cells, size_t group);
void sum_warnings_tell(const struct sum_warnings *warnings);
void sum_warnings_free(struct sum_warnings *warnings);

#endif
