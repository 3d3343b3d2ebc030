/* Rows as a forest of parents and children: the work of csvtree. */
#ifndef FILTER_TREE_FOREST_H
#define FILTER_TREE_FOREST_H

#include "base/map.h"
#include "table/foreign/any_table.h"
#include "table/write/writer.h"

#define NO_NODE UINT32_MAX

struct forest_request {
    const char *id, *parent; /* NULL for Pid and ParentPid */
    const char *join;
    bool may_be_flat; /* a table without parents is a list of roots */
    os_paths under, ancestors;
};

struct node {
    const char *cells;      /* packed; read them with forest_cells */
    uint64_t id, parent_id; /* see forest.c; 0 for none */
    int64_t start;
    uint32_t parent, first_child, next_sibling;
    bool is_row; /* otherwise it stands for a parent that the table lacks */
    bool shown;
};

struct forest {
    struct diag *diag;
    VEC(struct column) columns; /* the table's, then the joined ones */
    size_t table_width, id_column, parent_column, image_column;
    VEC(struct node) nodes; /* the rows in input order, then the missing parents */
    size_t row_count;
    uint32_t first_root;
    struct map by_instance;
    struct dict text_ids;
    fixed *joined; /* by row: its own amounts, then its subtree's */
    struct arena arena;
};

/* Free the forest whether or not this succeeds. */
bool forest_build(struct forest *forest, struct table *table, const struct forest_request *request);
void forest_free(struct forest *forest);
/* Fills a cell per column. */
void forest_cells(const struct forest *forest, uint32_t node, struct cell *cells);

/* A walk in tree order with no stack. It comes to each shown node twice: entering, and leaving. */
struct tree_walk {
    uint32_t node;
    size_t depth;
    bool leaving;
};

#define TREE_WALK_START ((struct tree_walk){NO_NODE, 0, false})
bool forest_step(const struct forest *forest, struct tree_walk *walk);

/* For forest_build. */
uint64_t forest_id_of(struct forest *forest, struct cell cell);
bool forest_join(struct forest *forest, const char *path, struct table_options options);

enum tree_format { TREE_TEXT, TREE_JSON, TREE_DOT, TREE_HTML };
bool forest_draw(const struct forest *forest, enum tree_format format, const char *picks, struct output *out);
/* The rows in tree order, with Depth. */
bool forest_write(const struct forest *forest, struct row_sink *sink);

#endif
