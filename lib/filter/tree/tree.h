/* A table as a tree: the work of csvtree. */
#ifndef FILTER_TREE_TREE_H
#define FILTER_TREE_TREE_H

#include "filter/tree/draw.h"
#include "table/import/reading_options.h"

struct tree_request {
    struct forest_ids ids;
    os_paths under, ancestors;
    const char *join;
    struct table_options reading; /* for that */
    const struct tree_style *style;
    const char *picks;
    bool critical;
    uint64_t top; /* 0 for all */
};

/* Draws into `out` in the request's style; without one, it writes `rows`. */
struct row_sink *tree_new(const struct tree_request *request, struct row_sink *rows, struct output *out);

#endif
