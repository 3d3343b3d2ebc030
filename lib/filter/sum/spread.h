/* Shares a row that lasts out among the buckets that it covers. */
#ifndef FILTER_SUM_SPREAD_H
#define FILTER_SUM_SPREAD_H

#include "base/map.h"
#include "filter/sum/plan.h"

struct spread_row {
    fixed start, length, step, first_bucket;
    uint64_t buckets;
};

/* What began before the recording or outlives it has no Duration, but is going on all the same, so it is in Load. */
struct open_ended {
    struct dict keys; /* of their groups, without the bucket */
    VEC(struct open_ended_row {
        size_t key;
        fixed start, end;
    }) rows;
    fixed first, last; /* the recording, as far as the rows show it */
};

/* Takes each row. True if it is open-ended, and the caller is to add it to `rows`. */
bool open_ended_see(struct open_ended *open, const struct plan *plan, const struct cell *cells);
bool spread_between(struct spread_row *row, const struct plan *plan, fixed start, fixed length);
/* A row with no length has one bucket. False if it covers too many. */
bool spread_begin(struct spread_row *row, const struct plan *plan, const struct cell *cells);
/* The part of a sum's value that falls into one of the buckets. The parts add up to it exactly. */
fixed spread_part(const struct spread_row *row, const struct term *sum, fixed value, uint64_t bucket);

#endif
