/* A table as a tree: the work of csvtree. */
#include "filter/tree/tree.h"
#include "base/sort.h"
#include "base/text.h"

struct tree {
    struct row_sink sink, *rows;
    const struct tree_request *request;
    struct output *out;
    struct forest forest;
};

static bool is_named(struct forest *forest, const os_paths *names, uint32_t index, struct cell *cells)
{
    const struct node *node = &forest->nodes.items[index];
    if (node->is_row && names->count)
        forest_cells(forest, index, cells);
    for (size_t i = 0; i < names->count; i++) {
        struct str name = str_of(names->items[i]);
        if (forest_id_of(forest, cell_text(name)) == forest->tracker.lives.items[index].id ||
            (node->is_row && forest->image_column != NOT_FOUND &&
             program_matches(name, cells[forest->image_column].text)))
            return true;
    }
    return false;
}

/* Drops the other rows, for this reason. */
static void keep_shown(struct forest *forest, enum reason reason)
{
    struct node *nodes = forest->nodes.items;
    size_t hidden = 0;
    for (size_t i = 0; i < forest->row_count; i++)
        hidden += !nodes[i].shown;
    ledger_drop(&forest->diag->ledger, reason, hidden - forest->hidden_rows);
    forest->hidden_rows = hidden;
    for (size_t i = 0; i < forest->row_count; i++) {
        if (nodes[i].parent != NO_NODE && !nodes[nodes[i].parent].is_row && !nodes[nodes[i].parent].shown)
            forest->tracker.lives.items[i].parent_id = 0;
        nodes[i].parent = nodes[i].first_child = nodes[i].next_sibling = NO_NODE;
    }
    forest->nodes.count = forest->tracker.lives.count = forest->row_count;
    forest->first_root = NO_NODE;
    forest_arrange(forest);
}

/* Marks the subtrees and the lines of ancestors that were asked for, and keeps only those. */
static void select_nodes(struct forest *forest, const struct tree_request *request)
{
    struct cell *cells = mem_zeroed(forest->columns.count, sizeof *cells);
    struct node *nodes = forest->nodes.items;
    size_t subtree_depth = NOT_FOUND;
    bool any = false;
    for (struct tree_walk walk = TREE_WALK_START; forest_step(forest, &walk);) {
        if (walk.leaving) {
            subtree_depth = subtree_depth == walk.depth ? NOT_FOUND : subtree_depth;
            continue;
        }
        if (subtree_depth == NOT_FOUND && is_named(forest, &request->under, walk.node, cells))
            subtree_depth = walk.depth;
        nodes[walk.node].shown = subtree_depth != NOT_FOUND;
        if (is_named(forest, &request->ancestors, walk.node, cells)) {
            nodes[walk.node].shown = true;
            for (uint32_t up = nodes[walk.node].parent; up != NO_NODE && !nodes[up].shown; up = nodes[up].parent)
                nodes[up].shown = true;
        }
        any |= nodes[walk.node].shown;
    }
    free(cells);
    keep_shown(forest, REASON_OTHER_PROCESS);
    if (!any)
        diag_say(forest->diag, DIAG_WARNING,
                 "%s: no row matches --under or --ancestors; give an ID, or a name as the tree shows it",
                 forest->heading.origin->name);
}

/* Keeps the rows that lasted longest, or have a descendant that did. */
static void keep_longest(struct forest *forest, uint64_t top)
{
    struct cell *cells = mem_zeroed(forest->columns.count, sizeof *cells);
    struct node *nodes = forest->nodes.items;
    int64_t *longest = mem_zeroed(forest->nodes.count, sizeof *longest);
    VEC(struct ranked) order = {0};
    for (struct tree_walk walk = TREE_WALK_START; forest_step(forest, &walk);) {
        const struct node *node = &nodes[walk.node];
        if (walk.leaving && node->parent != NO_NODE)
            longest[node->parent] = MAX(longest[node->parent], longest[walk.node]);
        if (walk.leaving || !node->is_row)
            continue;
        forest_cells(forest, walk.node, cells);
        longest[walk.node] = MAX(fixed_ns(forest_number(cell_at(cells, forest->heading.at[COL_DURATION]))), 0);
        VEC_PUSH(order, (struct ranked){0, walk.node});
    }
    for (size_t i = 0; i < order.count; i++)
        order.items[i].key = ~(uint64_t)longest[order.items[i].item];
    sort_ranked(order.items, order.count);
    for (size_t i = top; i < order.count; i++)
        nodes[order.items[i].item].shown = false;
    if (order.count > top) {
        diag_say(forest->diag, DIAG_NOTE, "the %zu shortest-lived of %zu rows are left out", order.count - (size_t)top,
                 order.count);
        keep_shown(forest, REASON_NOT_TOP);
    }
    free(cells);
    free(longest);
    free(order.items);
}

static bool begin(struct row_sink *sink, const struct heading *heading)
{
    struct tree *tree = (struct tree *)sink;
    if (heading_is(heading, TABLE_OF_STARTS_AND_EXITS))
        diag_say(tree->out->diag, DIAG_WARNING,
                 "%s: these are starts and exits, so each process is shown twice; pipe them through proclife first",
                 heading->origin->name);
    return forest_begin(&tree->forest, heading, tree->request->ids, tree->out->diag);
}

static bool put(struct row_sink *sink, const struct cell *cells)
{
    forest_put(&((struct tree *)sink)->forest, cells);
    return true;
}

static void show(struct tree *tree)
{
    const struct tree_request *request = tree->request;
    struct forest *forest = &tree->forest;
    forest_link(forest);
    if (request->join && !forest_join(forest, request->join, request->reading))
        return;
    if (request->under.count || request->ancestors.count)
        select_nodes(forest, request);
    if (request->top)
        keep_longest(forest, request->top);
    if (request->critical)
        critical_write(forest, tree->rows);
    else if (request->style)
        forest_draw(forest, request->style, request->picks, tree->out);
    else
        forest_write(forest, tree->rows);
}

static void end(struct row_sink *sink)
{
    struct tree *tree = (struct tree *)sink;
    if (!tree->out->diag->failed)
        show(tree);
    forest_free(&tree->forest);
    free(tree);
}

struct row_sink *tree_new(const struct tree_request *request, struct row_sink *rows, struct output *out)
{
    struct tree *tree = NEW(struct tree);
    *tree = (struct tree){{.begin = begin, .put = put, .end = end}, rows, request, .out = out};
    return &tree->sink;
}
