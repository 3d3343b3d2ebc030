/* Which columns a summary groups by, filters on and sums. Private to summary.c. */
#ifndef FILTER_SUM_PLAN_H
#define FILTER_SUM_PLAN_H

#include "filter/sum/rules.h"
#include "filter/sum/summary.h"

enum derivation { AS_READ, IO_TYPE, FOLDER, EXTENSION, BUCKET };

/* A column of the input, or something made from one. */
struct term {
    struct column column;
    size_t source; /* NOT_FOUND if the input lacks it */
    enum derivation derivation;
    uint64_t levels;
    bool is_path; /* the rules rewrite it */
    size_t place; /* in the output */
};

struct condition {
    struct term term;
    struct str glob;
    bool negated;
};

struct plan {
    VEC(struct term) keys; /* in the order that sorts the rows */
    VEC(struct term) sums; /* the last is Count */
    VEC(struct condition) conditions;
    struct term stats;
    size_t stats_place;
    size_t type_filter, source_filter; /* the columns behind the usual choice of rows, or NOT_FOUND */
    struct rules *rules;
    VEC(struct column) columns;
};

enum { STATS_COLUMN_COUNT = 6 };

/* Free the plan whether or not this succeeds. */
bool plan_make(struct plan *plan, struct table *table, const struct summary_request *request);
void plan_free(struct plan *plan);

#endif
