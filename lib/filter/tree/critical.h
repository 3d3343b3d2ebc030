/* The chain of processes that decided when a root ended, inferred from their times. */
#ifndef FILTER_TREE_CRITICAL_H
#define FILTER_TREE_CRITICAL_H

#include "filter/tree/forest.h"

struct critical_step {
    uint32_t node;
    int64_t start, end;
};

typedef VEC(struct critical_step) critical_path;

/* In order of time, with no gaps; empty if no row has times. Returns the root: the only one, or else the longest tree.
 */
uint32_t critical_find(const struct forest *forest, critical_path *path);
bool critical_write(const struct forest *forest, struct row_sink *sink);

#endif
