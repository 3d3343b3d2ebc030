/* A forest as rows, indented text, nested JSON, a graph, or HTML that folds. */
#ifndef FILTER_TREE_DRAW_H
#define FILTER_TREE_DRAW_H

#include "filter/tree/forest.h"
#include "os/os.h"
#include "os/output.h"

/* NULL for a form that takes rows. */
const struct tree_style *tree_style_named(const char *name);
bool forest_draw(const struct forest *forest, const struct tree_style *style, const char *picks, struct output *out);
/* The rows in tree order, with Depth. */
bool forest_write(const struct forest *forest, struct row_sink *sink);

#endif
