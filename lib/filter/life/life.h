/* The lives of processes: the work of proclife. */
#ifndef FILTER_LIFE_LIFE_H
#define FILTER_LIFE_LIFE_H

#include "base/number.h"
#include "table/process/process.h"
#include "table/sink.h"

/* coverage.c */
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

/* pairing.c */
/* Writes `processes` rows as each life ends. A table that has lives already is passed on. Instances are numbered
 * in the order of the rows, so whoever joins by them `needs_order`, and fails without it. */
struct row_sink *pairing_new(struct row_sink *out, bool needs_order, struct diag *diag);
/* The columns that it looks at; COL_NONE ends them. */
extern const enum column_id pairing_reads[];

/* weights.c */
/* The lives have their parents, and all their times. Fills a weight per life, in milliseconds. */
void weigh_lives(const struct tracker *tracker, fixed *weights);

/* program_stats.c */
struct stats_request {
    const char *picks;
    int64_t length_ns;       /* of the recording; 0 if not given */
    struct coverage *during; /* what Share is of, if not the recording */
};

/* Takes the rows of pairing.h. */
struct row_sink *program_stats_new(struct stats_request request, struct row_sink *out, struct diag *diag);

#endif
