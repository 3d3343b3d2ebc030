/* Stable sorts, so that equal items come out the same way on every system. */
#ifndef BASE_SORT_H
#define BASE_SORT_H

#include "base/mem.h"

typedef int sort_order(const void *a, const void *b, void *context);
void sort_stable(void *items, size_t count, size_t size, sort_order *order, void *context);
#define VEC_SORT(vec, order, context) sort_stable((vec).items, (vec).count, sizeof *(vec).items, order, context)

struct ranked {
    uint64_t key;
    size_t item;
};

/* By rising key, in linear time. */
void sort_ranked(struct ranked *items, size_t count);

/* A key that sorts as the signed value does. */
static inline uint64_t rank_signed(int64_t value)
{
    return (uint64_t)value ^ (UINT64_C(1) << 63);
}

#endif
