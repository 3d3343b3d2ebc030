/* Rows as a forest of parents and children. */
#include "filter/tree/tree.h"
#include "table/import/numeral.h"
#include "table/packed.h"

/* An identifier is a life_id, or this bit and a place in `text_ids`. */
#define TEXT_ID (UINT64_C(1) << 63)

uint64_t forest_id_of(struct forest *forest, struct cell cell)
{
    char digits[NUMBER_ROOM];
    struct str text = str_trim(cell_as_text(&cell, digits).text);
    uint64_t number;
    if (!text.len)
        return 0;
    return parse_uint(text, &number) && number < INT64_MAX ? number + 1 : TEXT_ID | dict_add(&forest->text_ids, text);
}

static inline uint64_t quick_id(struct forest *forest, const struct cell *cell)
{
    return cell->kind == CELL_INT && cell->natural < INT64_MAX ? cell->natural + 1 : forest_id_of(forest, *cell);
}

fixed forest_number(struct cell cell)
{
    fixed value;
    const struct unit *unit;
    return cell.kind != CELL_EMPTY && parse_amount(cell.text, &value, &unit) ? value : FIXED_NONE;
}

void forest_cells(const struct forest *forest, uint32_t node, struct cell *cells)
{
    const char *at = forest->nodes.items[node].cells;
    for (size_t i = 0; i < forest->table_width; i++)
        at = unpack_cell(at, &cells[i]);
    size_t joined = forest->columns.count - forest->table_width;
    for (size_t i = 0; i < joined; i++)
        cells[forest->table_width + i] =
            cell_typed(forest->joined[node * joined + i], forest->columns.items[forest->table_width + i].unit);
}

bool forest_begin(struct forest *forest, const struct heading *given, struct forest_ids ids, struct diag *diag)
{
    const char *advice = "try: etl2csv -t processes TRACE | csvtree, or name the columns with --id and --parent";
    struct heading *heading = &forest->heading;
    forest->diag = diag;
    forest->first_root = NO_NODE;
    heading_copy(heading, given, &forest->arena);
    forest->image_column = HEADING_FIRST(heading, COL_IMAGE_NAME, COL_NAME);
    forest->start_column = HEADING_FIRST(heading, COL_START, COL_TIME);
    forest->follows_instances =
        !ids.id && !ids.parent && heading_has(heading, COL_INSTANCE) && heading_has(heading, COL_PARENT_INSTANCE);
    forest->table_width = heading->count;
    for (size_t i = 0; i < heading->count; i++) {
        VEC_PUSH(forest->columns, heading->columns[i]);
        VEC_LAST(forest->columns).optional = false;
    }
    if (!heading->count) {
        VEC_PUSH(forest->columns, column_of(COL_PID));
        return true;
    }
    forest->id_column = heading_require(heading, str_of(ids.id ? ids.id : "Pid"), advice, diag);
    if (ids.may_be_flat)
        forest->parent_column = heading->at[COL_PARENT_PID];
    else
        forest->parent_column = heading_require(heading, str_of(ids.parent ? ids.parent : "ParentPid"), advice, diag);
    return !diag->failed;
}

static uint64_t id_at(struct forest *forest, const struct cell *cells, size_t column)
{
    return column == NOT_FOUND ? 0 : quick_id(forest, &cells[column]);
}

static void add_node(struct forest *forest, const char *cells)
{
    VEC_PUSH(forest->nodes, (struct node){cells, NO_NODE, NO_NODE, NO_NODE, cells != NULL, true});
}

void forest_put(struct forest *forest, const struct cell *cells)
{
    const size_t *at = forest->heading.at;
    uint32_t row = tracker_add(&forest->tracker, id_at(forest, cells, forest->id_column),
                               fixed_ns(number_at(cells, forest->start_column)));
    forest->tracker.lives.items[row].parent_id = id_at(forest, cells, forest->parent_column);
    uint64_t instance = id_at(forest, cells, at[COL_INSTANCE]);
    forest->repeated_instances |= instance && map_put(&forest->by_instance, instance, row) != MAP_ABSENT;
    if (forest->follows_instances)
        VEC_PUSH(forest->parent_instances, id_at(forest, cells, at[COL_PARENT_INSTANCE]));
    forest->packed.len = 0;
    for (size_t i = 0; i < forest->table_width; i++) {
        char digits[NUMBER_ROOM];
        const struct cell text = cell_as_text(&cells[i], digits);
        pack_cell(&forest->packed, &text);
    }
    add_node(forest, arena_copy(&forest->arena, forest->packed.ptr, forest->packed.len));
    forest->row_count++;
}

static void append_child(struct forest *forest, uint32_t *last_child, uint32_t parent, uint32_t child)
{
    uint32_t *last = &last_child[parent + 1]; /* NO_NODE, the roots' parent, wraps to 0 */
    struct node *nodes = forest->nodes.items;
    if (*last)
        nodes[*last - 1].next_sibling = child;
    else if (parent == NO_NODE)
        forest->first_root = child;
    else
        nodes[parent].first_child = child;
    *last = child + 1;
    nodes[child].parent = parent;
}

void forest_arrange(struct forest *forest)
{
    uint32_t *last_child = mem_zeroed(2 * forest->row_count + 1, sizeof *last_child);
    struct map missing = {0};
    for (size_t i = 0; i < forest->row_count; i++) {
        enum { AHEAD = 12 };
        size_t later = forest->by_age[MIN(i + AHEAD, forest->row_count - 1)].item;
        __builtin_prefetch(&forest->nodes.items[later]);
        __builtin_prefetch(&forest->tracker.lives.items[later].parent);
        uint32_t child = (uint32_t)forest->by_age[i].item;
        const struct life life = forest->tracker.lives.items[child];
        uint32_t parent = life.parent;
        if (!forest->nodes.items[child].shown)
            continue;
        if (parent != NO_NODE && !forest->nodes.items[parent].shown) {
            parent = NO_NODE;
        } else if (parent == NO_NODE && life.parent_id && life.parent_id != life.id) {
            parent = (uint32_t)map_get(&missing, life.parent_id);
            if (parent == NO_NODE) {
                parent = tracker_add(&forest->tracker, life.parent_id, UNKNOWN);
                add_node(forest, NULL);
                map_put(&missing, life.parent_id, parent);
                append_child(forest, last_child, NO_NODE, parent);
            }
        }
        append_child(forest, last_child, parent, child);
    }
    map_free(&missing);
    free(last_child);
}

static void tell_of_loop(void *context, uint32_t row)
{
    const struct forest *forest = context;
    diag_say(forest->diag, DIAG_WARNING,
             "%s: row %u is its own ancestor, so the loop is cut there; a Start column tells reused IDs apart",
             forest->heading.origin->name, row + 1);
}

void forest_link(struct forest *forest)
{
    if (forest->repeated_instances) {
        if (forest->parent_column != NOT_FOUND)
            diag_say(forest->diag, DIAG_WARNING,
                     "%s: Instance repeats, so parents are found by ID and Start; give each recording its own csvtree",
                     forest->heading.origin->name);
        map_free(&forest->by_instance);
    }
    for (size_t i = 0; forest->by_instance.count && i < forest->parent_instances.count; i++) {
        struct life *life = &forest->tracker.lives.items[i];
        life->parent = (uint32_t)map_get(&forest->by_instance, forest->parent_instances.items[i]);
        life->parent_settled = true;
    }
    forest->by_age = tracker_link(&forest->tracker);
    tracker_cut_loops(&forest->tracker, tell_of_loop, forest);
    forest_arrange(forest);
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

void forest_free(struct forest *forest)
{
    free(forest->columns.items);
    free(forest->nodes.items);
    free(forest->parent_instances.items);
    free(forest->by_age);
    tracker_free(&forest->tracker);
    map_free(&forest->by_instance);
    dict_free(&forest->text_ids);
    buf_free(&forest->packed);
    arena_free(&forest->arena);
}
