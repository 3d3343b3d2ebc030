/* Shares a row that lasts out among the buckets that it covers. */
#ifndef FILTER_SUM_SPREAD_H
#define FILTER_SUM_SPREAD_H

#include "base/map.h"
#include "filter/sum/plan.h"
#include "table/groups.h"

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
/* Buckets that a row covers whole, and to each of which it adds the same. Only the first and the last are noted, so
 * that the work does not grow with rows times buckets. All zeros is empty. */
struct even_stretches {
    struct dict others; /* the keys of their groups, without the bucket */
    struct dict keys;
    struct groups
        changes; /* by those and a bucket: what each sum, and the number of rows that have it, changes by there */
};

/* Takes all but the row's first and last bucket, or returns false if their parts differ. `values` has one for each sum.
 */
bool even_stretches_add(struct even_stretches *even, const struct plan *plan, const struct spread_row *row,
                        struct str other_keys, const fixed *values);
/* Adds them to `groups`, whose first key is the bucket. */
void even_stretches_sum(struct even_stretches *even, const struct plan *plan, struct groups *groups);
void even_stretches_free(struct even_stretches *even);

bool spread_between(struct spread_row *row, const struct plan *plan, fixed start, fixed length);
/* A row with no length has one bucket. False if it covers too many. */
bool spread_begin(struct spread_row *row, const struct plan *plan, const struct cell *cells);
/* The part of a sum's value that falls into one of the buckets. The parts add up to it exactly. */
fixed spread_part(const struct spread_row *row, const struct term *sum, fixed value, uint64_t bucket);

#endif
