/* csvtree --join: another table's numbers, summed by process and then by subtree. */
#include "filter/sum/sum.h"
#include "filter/tree/tree.h"
#include "table/groups.h"

struct join {
    struct row_sink sink; /* takes the sums by process */
    struct forest *forest;
    const char *name; /* the table's */
    bool by_instance, by_image, checks_pid;
    size_t amounts;
    struct dict holders; /* by PID, and by PID and name */
    VEC(struct holder {
        uint32_t node;
        bool shared;
    }) by_holder;
    size_t unmatched;
    struct buf key;
};

static struct str holder_key(struct join *join, uint64_t id, struct str image)
{
    join->key.len = 0;
    buf_uint_le(&join->key, id, 8);
    buf_add(&join->key, image);
    return buf_str(&join->key);
}

static void index_holders(struct join *join)
{
    struct forest *forest = join->forest;
    struct cell *cells = mem_zeroed(forest->columns.count, sizeof *cells);
    for (uint32_t node = 0; node < forest->row_count; node++) {
        forest_cells(forest, node, cells);
        struct str image = join->by_image ? cells[forest->image_column].text : STR("");
        for (int round = image.len ? 0 : 1; round < 2; round++) {
            size_t number = dict_add(&join->holders,
                                     holder_key(join, forest->tracker.lives.items[node].id, round ? STR("") : image));
            if (number == join->by_holder.count)
                VEC_PUSH(join->by_holder, (struct holder){node, false});
            else
                join->by_holder.items[number].shared = true;
        }
    }
    free(cells);
}

static void add_column(struct forest *forest, const char *prefix, const struct column *amount)
{
    struct buf name = {0};
    buf_printf(&name, "%s%s", prefix, amount->name);
    for (size_t i = 0; i < forest->columns.count; i++)
        if (strcmp(forest->columns.items[i].name, buf_cstr(&name)) == 0)
            buf_puts(&name, "Joined");
    VEC_PUSH(forest->columns, (struct column){.name = str_copy(&forest->arena, buf_str(&name)).ptr,
                                              .unit = amount->unit,
                                              .kind = amount->kind});
    buf_free(&name);
}

static size_t key_count(const struct join *join)
{
    return join->by_image || join->checks_pid ? 2 : 1;
}

static bool begin(struct row_sink *sink, const struct heading *heading)
{
    const struct column *columns = heading->columns;
    struct join *join = (struct join *)sink;
    struct forest *forest = join->forest;
    join->amounts = heading->at[COL_COUNT] + 1 - key_count(join);
    struct reading reading = sink_reads(sink, heading, &forest->arena);
    for (size_t i = 0; i <= heading->at[COL_COUNT]; i++)
        read_column(reading, i);
    for (size_t i = 0; i < 2 * join->amounts; i++)
        add_column(forest, i < join->amounts ? "" : "Total", &columns[key_count(join) + i % join->amounts]);
    forest->joined = arena_zeroed(&forest->arena, forest->row_count * 2 * join->amounts, sizeof(fixed));
    for (size_t i = 0; i < forest->row_count * 2 * join->amounts; i++)
        forest->joined[i] = FIXED_NONE;
    return true;
}

static uint32_t find_node(struct join *join, const struct cell *cells)
{
    uint64_t id = forest_id_of(join->forest, cells[0]);
    if (join->by_instance) {
        uint32_t node = (uint32_t)map_get(&join->forest->by_instance, id);
        uint64_t pid = join->checks_pid ? forest_id_of(join->forest, cells[1]) : 0;
        if (node != NO_NODE && pid && pid != join->forest->tracker.lives.items[node].id)
            diag_fail(join->forest->diag, INSTANCES_DISAGREE, join->name);
        return node;
    }
    size_t number = dict_find(
        &join->holders, holder_key(join, id, join->by_image && cells[1].kind != CELL_EMPTY ? cells[1].text : STR("")));
    if (number == NOT_FOUND)
        number = dict_find(&join->holders, holder_key(join, id, STR("")));
    if (number == NOT_FOUND || !id)
        return NO_NODE;
    if (join->by_holder.items[number].shared) {
        char digits[NUMBER_ROOM];
        struct str named = cell_as_text(&cells[0], digits).text;
        diag_fail(join->forest->diag,
                  "%s: the ID %.*s belongs to several processes of the tree, so its numbers cannot be placed; keep the "
                  "column Instance in both tables",
                  join->name, STR_ARG(named));
    }
    return join->by_holder.items[number].node;
}

static bool put(struct row_sink *sink, const struct cell *cells)
{
    struct join *join = (struct join *)sink;
    uint32_t node = find_node(join, cells);
    join->unmatched += node == NO_NODE;
    for (size_t i = 0; node != NO_NODE && i < join->amounts; i++)
        if (cells[key_count(join) + i].kind == CELL_FIXED)
            fixed_add(&join->forest->joined[2 * join->amounts * node + i], cells[key_count(join) + i].number);
    return true;
}

/* A process that the other table does not mention did nothing, so a known amount is 0 for it. */
static void add_up_subtrees(struct forest *forest, size_t amounts)
{
    for (size_t i = 0; i < amounts; i++) {
        bool known = false;
        for (size_t node = 0; node < forest->row_count; node++)
            known |= forest->joined[2 * amounts * node + i] != FIXED_NONE;
        for (size_t node = 0; known && node < forest->row_count; node++)
            if (forest->joined[2 * amounts * node + amounts - 1] == FIXED_NONE)
                forest->joined[2 * amounts * node + i] = 0;
    }
    for (struct tree_walk walk = TREE_WALK_START; forest_step(forest, &walk);) {
        uint32_t parent = forest->nodes.items[walk.node].parent;
        if (!walk.leaving || walk.node >= forest->row_count)
            continue;
        fixed *own = forest->joined + 2 * amounts * walk.node;
        for (size_t i = 0; i < amounts; i++) {
            fixed_add(&own[amounts + i], own[i]);
            if (parent < forest->row_count)
                fixed_add(&forest->joined[2 * amounts * parent + amounts + i], own[amounts + i]);
        }
    }
}

/* Takes the table, and sums it by whichever columns name a process in both it and the tree. */
struct summing {
    struct relay relay;
    struct join *join;
    struct summary_request request;
};

static bool begin_sums(struct row_sink *sink, const struct heading *heading)
{
    struct summing *summing = (struct summing *)sink;
    struct join *join = summing->join;
    struct forest *forest = join->forest;
    join->name = str_copy(&forest->arena, str_of(heading->origin->name)).ptr;
    join->by_instance = heading_has(heading, COL_INSTANCE) && (forest->by_instance.count || !forest->row_count);
    join->by_image = !join->by_instance && heading_has(heading, COL_IMAGE_NAME) && forest->image_column != NOT_FOUND;
    join->checks_pid =
        join->by_instance && heading_has(heading, COL_PID) && forest->id_column == forest->heading.at[COL_PID];
    const char *id = join->by_instance ? "Instance" : forest->columns.items[forest->id_column].name;
    if (heading_require(heading, str_of(id), "--join needs it; try: iosum --by Instance", forest->diag) == NOT_FOUND)
        return false;
    if (!join->by_instance)
        index_holders(join);
    summing->request.by =
        arena_printf(&forest->arena, "%s%s%s", id, join->by_image ? ",ImageName" : "", join->checks_pid ? ",Pid" : "");
    summing->relay.next = summary_new(&summing->request, &join->sink, forest->diag);
    return relay_begin(&summing->relay, heading);
}

bool forest_join(struct forest *forest, const char *path, struct table_options options)
{
    struct join join = {.sink = {.begin = begin, .put = put}, .forest = forest};
    struct summing summing = {.relay.sink = {.begin = begin_sums, .end = relay_end}, .join = &join};
    table_run(&path, 1, options, &summing.relay.sink, forest->diag);
    if (!forest->diag->failed)
        add_up_subtrees(forest, join.amounts);
    if (join.unmatched)
        diag_say(forest->diag, DIAG_NOTE,
                 "%s: %zu of its processes are not in the tree, so their numbers are in no total", join.name,
                 join.unmatched);
    dict_free(&join.holders);
    free(join.by_holder.items);
    buf_free(&join.key);
    return !forest->diag->failed;
}
