/* Exact percentiles of many groups at once. Memory follows distinct values, not rows. */
#ifndef TABLE_QUANTILES_H
#define TABLE_QUANTILES_H

#include "base/map.h"
#include "base/number.h"

/* All zeros is empty. Add values, seal, then ask. */
struct quantiles {
    struct dict distinct;
    VEC(struct tallied_value {
        fixed value;
        uint64_t group, count;
    }) values;
};

struct spread {
    uint64_t count;
    fixed total, min, mean, p50, p95, p99, max; /* FIXED_NONE if there are no values */
};

void quantiles_add(struct quantiles *quantiles, size_t group, fixed value);
/* Moves each group's values to the group that `into` names, then sorts. `into` may be NULL. */
void quantiles_seal(struct quantiles *quantiles, const size_t *into);
/* Percentiles are by nearest rank, so each is a value that occurred. */
struct spread quantiles_of(const struct quantiles *quantiles, size_t group);
void quantiles_free(struct quantiles *quantiles);

#endif
