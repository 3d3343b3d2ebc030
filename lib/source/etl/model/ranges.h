/* What lay at an address at a time. Images and compiled methods both give their place up to others. */
#ifndef SOURCE_ETL_MODEL_RANGES_H
#define SOURCE_ETL_MODEL_RANGES_H

#include "base/number.h"
#include "source/etl/model/timeline.h"

/* The times for which an answer holds, both ends included. */
struct validity {
    int64_t from, until;
};

#define ALWAYS ((struct validity){INT64_MIN, INT64_MAX})

struct range {
    uint64_t space, base, size; /* a space is one process's addresses */
    int64_t start, end;         /* UNKNOWN if outside the recording */
    uint32_t tag;
};

/* All zeros is empty. */
struct ranges {
    VEC(struct range) all; /* in order of first appearance */
    struct dict places;
    VEC(size_t) latest; /* by place */
    struct range_entry {
        uint64_t space, base, reach; /* the highest end so far in the space */
        struct validity life;
        uint32_t range, first; /* the first entry with this base */
    } * sorted;
};

/* Takes events in time order, and returns the range's place in `all`. One with another tag is another range. */
size_t ranges_mark(struct ranges *ranges, struct range seen, enum mark_kind kind, int64_t ticks);
void ranges_seal(struct ranges *ranges);
/* NULL if nothing was there. Narrows `valid`. */
const struct range *ranges_find(const struct ranges *ranges, uint64_t space, uint64_t address, int64_t ticks,
                                struct validity *valid);
void ranges_free(struct ranges *ranges);

#endif
