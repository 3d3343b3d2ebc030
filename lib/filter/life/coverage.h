/* The time that a share is of: a recording, or the spans of another table. */
#ifndef FILTER_LIFE_COVERAGE_H
#define FILTER_LIFE_COVERAGE_H

#include "table/sink.h"

/* All zeros is empty. Add, seal, then measure. */
struct coverage {
    VEC(struct edge {
        int64_t time;
        int64_t open; /* how many spans are, from here on */
        fixed so_far;
    }) edges;
};

void coverage_add(struct coverage *coverage, int64_t start, int64_t end);
/* A filter that adds each row's Start and End. */
struct row_sink *coverage_filler(struct coverage *coverage, struct diag *diag);
void coverage_seal(struct coverage *coverage);
/* The nanoseconds of all spans that lie in this stretch; spans that overlap each count. */
fixed coverage_within(const struct coverage *coverage, int64_t start, int64_t end);

#endif
