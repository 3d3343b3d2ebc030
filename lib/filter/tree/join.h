/* csvtree --join: another table's numbers, summed by process and then by subtree. */
#ifndef FILTER_TREE_JOIN_H
#define FILTER_TREE_JOIN_H

#include "filter/tree/forest.h"
#include "table/import/reading_options.h"

bool forest_join(struct forest *forest, const char *path, struct table_options options);

#endif
