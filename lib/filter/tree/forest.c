#include "filter/tree/forest.h"

#include <stdlib.h>

#include "base/sort.h"
#include "base/text.h"

/* An identifier is a number plus 1, or this bit and a place in `text_ids`. */
#define TEXT_ID (UINT64_C(1) << 63)
#define LOOK_AHEAD ((size_t)12)

uint64_t forest_id_of(struct forest *forest, struct cell cell)
{
    char digits[NUMBER_ROOM];
    struct str text =
        cell_holds_text(&cell) ? str_trim(cell.text) : (struct str){digits, (size_t)(put_cell(digits, &cell) - digits)};
    uint64_t number;
    if (!text.len)
        return 0;
    return parse_uint(text, &number) && number < INT64_MAX ? number + 1 : TEXT_ID | dict_add(&forest->text_ids, text);
}

static inline uint64_t quick_id(struct forest *forest, const struct cell *cell)
{
    return cell->kind == CELL_INT && cell->natural < INT64_MAX ? cell->natural + 1 : forest_id_of(forest, *cell);
}

/* Each cell is its kind, then its text after a length of one byte, or of 255 and four more. */
static inline void pack_cell(struct buf *row, const struct cell *cell)
{
    bool text = cell_holds_text(cell);
    size_t len = text ? cell->text.len : 0;
    char *head = buf_reserve(row, 6 + NUMBER_ROOM + len), *out = head + (len >= UINT8_MAX ? 6 : 2);
    head[0] = (char)(text || cell->kind == CELL_EMPTY ? cell->kind : CELL_NUMERAL);
    store_uint(head + 2, len, 4);
    const char *end = text ? copy_text(out, cell->text) : put_cell(out, cell);
    head[1] = (char)MIN(end - out, UINT8_MAX);
    buf_commit(row, end);
}

void forest_cells(const struct forest *forest, uint32_t node, struct cell *cells)
{
    const char *at = forest->nodes.items[node].cells;
    for (size_t i = 0; i < forest->table_width; i++) {
        size_t len = (uint8_t)at[1], head = len == UINT8_MAX ? 6 : 2;
        len = len == UINT8_MAX ? load_u32(at + 2) : len;
        cells[i] = cell_of((enum cell_kind)at[0], (struct str){at + head, len});
        at += head + len;
    }
    size_t joined = forest->columns.count - forest->table_width;
    for (size_t i = 0; i < joined; i++)
        cells[forest->table_width + i] =
            cell_typed(forest->joined[node * joined + i], forest->columns.items[forest->table_width + i].type);
}

struct links {
    size_t start, instance, parent_instance;
    VEC(uint64_t) parent_instances; /* by row */
    bool repeated_instances;
};

static bool read_rows(struct forest *forest, struct table *table, struct links *links)
{
    struct buf row = {0};
    while (table_next(table)) {
        if (forest->nodes.count >= NO_NODE / 2)
            mem_exhausted();
        struct node node = {.start = UNKNOWN,
                            .parent = NO_NODE,
                            .first_child = NO_NODE,
                            .next_sibling = NO_NODE,
                            .is_row = true,
                            .shown = true};
        row.len = 0;
        for (size_t i = 0; i < forest->table_width; i++) {
            struct cell cell = table_cell(table, i);
            pack_cell(&row, &cell);
            if (i == forest->id_column)
                node.id = quick_id(forest, &cell);
            if (i == forest->parent_column)
                node.parent_id = quick_id(forest, &cell);
            if (i == links->start && cell.kind == CELL_FIXED)
                node.start = fixed_ns(cell.number);
            if (i == links->instance && cell.kind != CELL_EMPTY)
                links->repeated_instances |=
                    map_put(&forest->by_instance, quick_id(forest, &cell), forest->nodes.count + 1) != 0;
            if (i == links->parent_instance)
                VEC_PUSH(links->parent_instances, quick_id(forest, &cell));
        }
        node.cells = arena_copy(&forest->arena, row.ptr, row.len);
        VEC_PUSH(forest->nodes, node);
    }
    buf_free(&row);
    forest->row_count = forest->nodes.count;
    return !table->diag->failed;
}

static void link_by_instance(struct forest *forest, const struct links *links)
{
    for (size_t i = 0; i < forest->row_count; i++)
        forest->nodes.items[i].parent = (uint32_t)map_get(&forest->by_instance, links->parent_instances.items[i]) - 1;
}

/* Among rows that started at the same time, or equally long before the recording, a parent may be listed after its
 * child. Only that can make a loop; the result says whether it happened. */
static bool link_among_peers(struct node *nodes, const struct map *holders, const struct ranked *peers, size_t count)
{
    bool relinked = false;
    for (; count > 1; count--, peers++) {
        struct node *node = &nodes[peers->item];
        bool settled = node->parent != NO_NODE && nodes[node->parent].start == node->start;
        uint32_t last =
            settled || node->parent_id == node->id ? NO_NODE : (uint32_t)map_get(holders, node->parent_id) - 1;
        relinked |= last != NO_NODE && last != node->parent;
        node->parent = last == NO_NODE ? node->parent : last;
    }
    return relinked;
}

/* Takes the rows from oldest to youngest, remembering the last holder of each identifier. True if there may be a loop.
 */
static bool link_by_id(struct forest *forest, const struct ranked *by_age)
{
    struct node *nodes = forest->nodes.items;
    struct map holders = {0};
    bool may_loop = false;
    map_reserve(&holders, forest->row_count);
    for (size_t first = 0, end; first < forest->row_count; first = end) {
        for (end = first; end < forest->row_count && by_age[end].key == by_age[first].key; end++) {
            struct node *node = &nodes[by_age[end].item];
            if (end + 2 * LOOK_AHEAD < forest->row_count) {
                __builtin_prefetch(&nodes[by_age[end + 2 * LOOK_AHEAD].item].id);
                map_prefetch(&holders, nodes[by_age[end + LOOK_AHEAD].item].id);
            }
            node->parent = (uint32_t)map_get(&holders, node->parent_id) - 1;
            if (node->id)
                map_put(&holders, node->id, by_age[end].item + 1);
        }
        may_loop |= link_among_peers(nodes, &holders, by_age + first, end - first);
    }
    map_free(&holders);
    return may_loop;
}

static void cut_loops(struct forest *forest, const char *name)
{
    struct node *nodes = forest->nodes.items;
    uint32_t *walked = mem_zeroed(forest->row_count, sizeof *walked); /* by which walk, from 1 */
    for (uint32_t first = 0; first < forest->row_count; first++) {
        uint32_t at = first;
        for (; at != NO_NODE && !walked[at]; at = nodes[at].parent)
            walked[at] = first + 1;
        if (at == NO_NODE || walked[at] != first + 1)
            continue;
        uint32_t oldest = at;
        for (uint32_t member = nodes[at].parent; member != at; member = nodes[member].parent)
            if (nodes[member].start != nodes[oldest].start ? nodes[member].start < nodes[oldest].start
                                                           : member < oldest)
                oldest = member;
        if (nodes[oldest].parent != oldest)
            diag_say(forest->diag, DIAG_WARNING,
                     "%s: row %u is its own ancestor, so the loop is cut there; a Start column tells reused IDs apart",
                     name, oldest + 1);
        nodes[oldest].parent = NO_NODE;
        nodes[oldest].parent_id = 0;
    }
    free(walked);
}

static void append_child(struct forest *forest, uint32_t *last_child, uint32_t parent, uint32_t child)
{
    uint32_t *last = &last_child[parent + 1]; /* NO_NODE, the roots' parent, wraps to 0 */
    struct node *nodes = forest->nodes.items;
    *(*last               ? &nodes[*last - 1].next_sibling
      : parent == NO_NODE ? &forest->first_root
                          : &nodes[parent].first_child) = child;
    *last = child + 1;
    nodes[child].parent = parent;
}

static void order_children(struct forest *forest, const struct ranked *by_age)
{
    uint32_t *last_child = mem_zeroed(2 * forest->row_count + 1, sizeof *last_child);
    struct map missing = {0};
    for (size_t i = 0; i < forest->row_count; i++) {
        uint32_t child = (uint32_t)by_age[i].item;
        __builtin_prefetch(&forest->nodes.items[by_age[MIN(i + LOOK_AHEAD, forest->row_count - 1)].item].parent);
        const struct node node = forest->nodes.items[child];
        uint32_t parent = node.parent;
        if (!node.shown)
            continue;
        if (parent != NO_NODE && !forest->nodes.items[parent].shown) {
            parent = NO_NODE;
        } else if (parent == NO_NODE && node.parent_id && node.parent_id != node.id) {
            parent = (uint32_t)map_get(&missing, node.parent_id) - 1;
            if (parent == NO_NODE) {
                parent = (uint32_t)forest->nodes.count;
                VEC_PUSH(forest->nodes,
                         (struct node){NULL, node.parent_id, 0, UNKNOWN, NO_NODE, NO_NODE, NO_NODE, false, true});
                map_put(&missing, node.parent_id, parent + 1u);
                append_child(forest, last_child, NO_NODE, parent);
            }
        }
        append_child(forest, last_child, parent, child);
    }
    map_free(&missing);
    free(last_child);
}

bool forest_step(const struct forest *forest, struct tree_walk *walk)
{
    const struct node *node = walk->node == NO_NODE ? NULL : &forest->nodes.items[walk->node];
    if (!node)
        *walk = (struct tree_walk){forest->first_root, 0, false};
    else if (!walk->leaving && node->first_child != NO_NODE)
        *walk = (struct tree_walk){node->first_child, walk->depth + 1, false};
    else if (!walk->leaving)
        walk->leaving = true;
    else if (node->next_sibling != NO_NODE)
        *walk = (struct tree_walk){node->next_sibling, walk->depth, false};
    else
        *walk = (struct tree_walk){node->parent, walk->depth - 1, true};
    return walk->node != NO_NODE;
}

static bool is_named(struct forest *forest, const os_paths *names, uint32_t index, struct cell *cells)
{
    const struct node *node = &forest->nodes.items[index];
    if (node->is_row && names->count)
        forest_cells(forest, index, cells);
    for (size_t i = 0; i < names->count; i++) {
        struct str name = str_of(names->items[i]);
        if (forest_id_of(forest, cell_text(name)) == node->id ||
            (node->is_row && forest->image_column != NOT_FOUND &&
             program_matches(name, cells[forest->image_column].text)))
            return true;
    }
    return false;
}

/* Marks the subtrees and the lines of ancestors that were asked for, and unlinks the tree. */
static void select_nodes(struct forest *forest, const struct forest_request *request, const char *name)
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
    for (size_t i = 0; i < forest->row_count; i++) {
        if (nodes[i].parent != NO_NODE && !nodes[nodes[i].parent].is_row) {
            nodes[i].parent_id = nodes[nodes[i].parent].shown ? nodes[i].parent_id : 0;
            nodes[i].parent = NO_NODE;
        }
        nodes[i].first_child = nodes[i].next_sibling = NO_NODE;
    }
    forest->nodes.count = forest->row_count;
    forest->first_root = NO_NODE;
    if (!any)
        diag_say(forest->diag, DIAG_WARNING,
                 "%s: no row matches --under or --ancestors; give an ID, or a name as the tree shows it", name);
}

static bool find_columns(struct forest *forest, struct table *table, const struct forest_request *request)
{
    const char *advice = "try: etl2csv -t processes TRACE | csvtree, or name the columns with --id and --parent";
    if (!table->columns.count) {
        VEC_PUSH(forest->columns, (struct column){"Pid", COLUMN_ID, "", false});
        forest->image_column = NOT_FOUND;
        return true;
    }
    forest->id_column = table_require(table, str_of(request->id ? request->id : "Pid"), advice);
    forest->parent_column = request->may_be_flat
                                ? table_find(table, "ParentPid")
                                : table_require(table, str_of(request->parent ? request->parent : "ParentPid"), advice);
    forest->image_column = table_has(table, "ImageName") ? table_find(table, "ImageName") : table_find(table, "Name");
    forest->table_width = table->columns.count;
    for (size_t i = 0; i < table->columns.count; i++) {
        VEC_PUSH(forest->columns, *table_column(table, i));
        VEC_LAST(forest->columns).name = str_copy(&forest->arena, str_of(table_column(table, i)->name)).ptr;
    }
    return !table->diag->failed;
}

bool forest_build(struct forest *forest, struct table *table, const struct forest_request *request)
{
    *forest = (struct forest){.diag = table->diag, .first_root = NO_NODE};
    bool own_ids = request->id || request->parent;
    struct links links = {table_has(table, "Start") ? table_find(table, "Start") : table_find(table, "Time"),
                          table_find(table, "Instance"),
                          own_ids || !table_has(table, "Instance") ? NOT_FOUND : table_find(table, "ParentInstance"),
                          {0},
                          false};
    if (find_columns(forest, table, request) && read_rows(forest, table, &links)) {
        const char *name = table->records.name;
        struct ranked *by_age = mem_resize(NULL, forest->row_count, sizeof *by_age);
        for (size_t i = 0; i < forest->row_count; i++)
            by_age[i] = (struct ranked){rank_signed(forest->nodes.items[i].start), i};
        sort_ranked(by_age, forest->row_count);
        if (links.repeated_instances) {
            diag_say(forest->diag, DIAG_WARNING,
                     "%s: Instance repeats, so parents are found by ID and Start; give each recording its own csvtree",
                     name);
            map_free(&forest->by_instance);
        }
        bool by_instance = links.parent_instance != NOT_FOUND && forest->by_instance.count;
        if (by_instance)
            link_by_instance(forest, &links);
        if (by_instance || link_by_id(forest, by_age))
            cut_loops(forest, name);
        order_children(forest, by_age);
        if ((!request->join || forest_join(forest, request->join, table->options)) &&
            (request->under.count || request->ancestors.count)) {
            select_nodes(forest, request, name);
            order_children(forest, by_age);
        }
        free(by_age);
    }
    free(links.parent_instances.items);
    return !forest->diag->failed;
}

void forest_free(struct forest *forest)
{
    free(forest->columns.items);
    free(forest->nodes.items);
    map_free(&forest->by_instance);
    dict_free(&forest->text_ids);
    arena_free(&forest->arena);
}
