/* Finds sums that have no meaning, and names the way to a figure that has one. */
#ifndef FILTER_SUM_DOUBTS_H
#define FILTER_SUM_DOUBTS_H

#include "base/map.h"
#include "filter/sum/plan.h"

/* All zeros is empty. */
struct doubts {
    const struct plan *plan;
    bool watching;                                                      /* doubts_see needs every row */
    const struct column *unaddable, *level, *lifetime, *counter, *span; /* the sum that each doubt is about, or NULL */
    VEC(fixed) times;                                                   /* by group */
    VEC(struct doubted_life {
        uint64_t parent;
        size_t group;
    }) lives;
    struct map life_by_id;
    struct dict readings;
    bool merged, several_moments, several_notes;
    struct buf key;
};

void doubts_start(struct doubts *doubts, const struct plan *plan, struct reading reading);
/* Groups are numbered in order of arrival. */
void doubts_see(struct doubts *doubts, const struct cell *cells, size_t group);
void doubts_tell(const struct doubts *doubts);
void doubts_free(struct doubts *doubts);

#endif
