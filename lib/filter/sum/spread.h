/* Shares a row that lasts out among the buckets that it covers. */
#ifndef FILTER_SUM_SPREAD_H
#define FILTER_SUM_SPREAD_H

#include "filter/sum/plan.h"

struct spread_row {
    fixed start, length, step, first_bucket;
    uint64_t buckets;
};

/* A row with no length has one bucket. False if it covers too many. */
bool spread_begin(struct spread_row *row, const struct plan *plan, const struct cell *cells);
/* The part of a sum's value that falls into one of the buckets. The parts add up to it exactly. */
fixed spread_part(const struct spread_row *row, const struct term *sum, fixed value, uint64_t bucket);

#endif
