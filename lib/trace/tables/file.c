/* The file table: each operation's start joined to its end. */
#include <stdlib.h>

#include "base/sort.h"
#include "trace/tables/open_files.h"

#define START_ROLES (FILE_START_ROLES | PATH_EVENT_ROLES)
#define STATUS_FAILURE 0xC0000000u
enum { IRP_PAGING = 0x2 };

static const column_ref columns[] = {FILE_COLUMNS, ON_REQUEST(COL_STACK)};

struct operation {
    const struct etl_schema *layout; /* NULL if this entry is free */
    int64_t start;
    uint64_t serial, offset, object;
    struct actor actor;
    struct stack stack;
    uint32_t name, new_name, requested;
    bool paging, has_start, has_path; /* a rename or delete can be told by either of two events, or by both */
};

struct file_walk {
    struct run *run;
    struct map in_flight; /* IRP to entry + 1 */
    struct open_files files;
    VEC(struct operation) entries;
    VEC(size_t) free_entries;
    uint64_t serial;
};

static struct str type_of(const struct etl_schema *layout)
{
    return str_head(layout->name, layout->name.len - (PATH_EVENT_ROLES >> layout->role & 1 ? strlen("Path") : 0));
}

/* `end` is NULL for an operation whose end is not in the trace. */
static bool put_operation(struct run *run, const struct operation *op, const struct etl_record *end)
{
    bool transfer = op->layout->role == ROLE_FILE_READ || op->layout->role == ROLE_FILE_WRITE;
    uint32_t status = end ? (uint32_t)etl_get(end, SLOT_STATUS) : 0;
    struct cell cells[COUNT(columns)];
    cells[FILE_OP_TYPE] = cell_of(CELL_PLAIN, type_of(op->layout));
    cells[FILE_OP_NAME] = namer_path(&run->lens.namer, op->name);
    cells[FILE_OP_OFFSET] = transfer && op->offset <= INT64_MAX ? cell_uint(op->offset) : NO_CELL;
    cells[FILE_OP_SIZE] =
        transfer && end ? cell_uint(status >= STATUS_FAILURE ? 0 : etl_get(end, SLOT_EXTRA)) : NO_CELL;
    cells[FILE_OP_REQUESTED] = transfer ? cell_uint(op->requested) : NO_CELL;
    cells[FILE_OP_DURATION] = end ? span_cell(run, op->start, end->ticks) : NO_CELL;
    cells[FILE_OP_STATUS] = end ? cell_status(status) : NO_CELL;
    cells[FILE_OP_NEW_NAME] = namer_path(&run->lens.namer, op->new_name);
    cells[FILE_OP_PAGING] = cell_uint(op->paging);
    cells[FILE_COLUMN_COUNT] = run_stack_cell(run, op->stack, op->actor, op->start);
    return run_put_action(run, cells, op->actor, op->start);
}

static void add_path(struct file_walk *walk, struct operation *op, const struct etl_record *record)
{
    op->has_path = true;
    *(str_is(type_of(record->layout), "Delete") ? &op->name : &op->new_name) =
        namer_add(walk->files.namer, etl_tail_text(record));
}

static void describe(struct file_walk *walk, struct operation *op, const struct etl_record *record)
{
    op->layout = record->layout;
    op->start = record->ticks;
    op->serial = walk->serial++;
    op->offset = etl_get(record, SLOT_OFFSET);
    op->object = etl_get(record, SLOT_OBJECT);
    op->actor = lens_thread(&walk->run->lens, (uint32_t)etl_get(record, SLOT_THREAD), record->ticks, logger_of(record));
    op->name = open_files_name(&walk->files, record);
    op->stack = run_stack(walk->run, record, op->actor.tid);
    op->new_name = 0;
    op->requested = (uint32_t)etl_get(record, SLOT_SIZE);
    op->paging = etl_get(record, SLOT_FLAGS) & IRP_PAGING;
    op->has_start = !etl_plays(record, PATH_EVENT_ROLES);
    op->has_path = false;
    if (!op->has_start)
        add_path(walk, op, record);
}

static bool start_operation(struct file_walk *walk, const struct etl_record *record)
{
    uint64_t irp = etl_get(record, SLOT_IRP), number = map_get(&walk->in_flight, irp);
    struct operation *op = number ? &walk->entries.items[number - 1] : NULL, aside;
    bool is_path = etl_plays(record, PATH_EVENT_ROLES), same_object = op && op->object == etl_get(record, SLOT_OBJECT);
    if (same_object && !(is_path ? op->has_path : op->has_start) &&
        str_equal(type_of(op->layout), type_of(record->layout))) {
        if (is_path)
            add_path(walk, op, record);
        op->has_start = true;
        return true;
    }
    /* An open or a close can delete, and the end that follows is still its own. */
    if (same_object && is_path && !op->has_path) {
        describe(walk, &aside, record);
        return put_operation(walk->run, &aside, NULL);
    }
    if (op && !put_operation(walk->run, op, NULL))
        return false;
    if (!op) {
        if (!walk->free_entries.count)
            VEC_PUSH(walk->entries, (struct operation){0});
        number = walk->free_entries.count ? walk->free_entries.items[--walk->free_entries.count] : walk->entries.count;
        map_put(&walk->in_flight, irp, number);
    }
    describe(walk, &walk->entries.items[number - 1], record);
    return true;
}

static bool end_operation(struct file_walk *walk, const struct etl_record *record)
{
    uint64_t number = map_remove(&walk->in_flight, etl_get(record, SLOT_IRP));
    if (!number)
        return true;
    struct operation *op = &walk->entries.items[number - 1];
    bool more = put_operation(walk->run, op, record);
    op->layout = NULL;
    VEC_PUSH(walk->free_entries, number);
    return more;
}

static bool visit(void *context, const struct etl_record *record)
{
    struct file_walk *walk = context;
    if (etl_plays(record, FILE_START_ROLES | ROLE(FILE_PATH)))
        return start_operation(walk, record);
    struct namer *namer = &walk->run->lens.namer;
    const struct rename *rename =
        record->role == ROLE_FILE_NEW_NAME || namer->renaming.count ? namer_follow(namer, record) : NULL;
    if (rename)
        map_put(&walk->files.by_object, rename->object, rename->name);
    return (record->role == ROLE_FILE_END ? end_operation : start_operation)(walk, record);
}

static int by_serial(const void *a, const void *b, void *context)
{
    (void)context;
    return COMPARE(((const struct operation *)a)->serial, ((const struct operation *)b)->serial);
}

static void write_file(struct run *run)
{
    struct etl_filter wanted = model_one_source(run->model, START_ROLES, START_ROLES | ROLE(FILE_END));
    uint64_t present =
        (wanted.classic & run->trace->present.classic) | (wanted.manifest & run->trace->present.manifest);
    if ((present & START_ROLES) && !(present & ROLE(FILE_END)))
        diag_say(run->diag, DIAG_WARNING,
                 "%s: no ends of file operations, so Size, IODuration and Status are empty; record with %s", run->name,
                 run->table->advice);
    struct file_walk walk = {.run = run, .files.namer = &run->lens.namer};
    bool more = run_begin(run) && open_files_learn_long_names(run) && model_walk(run->model, wanted, visit, &walk);
    VEC_SORT(walk.entries, by_serial, NULL);
    for (size_t i = 0; more && i < walk.entries.count; i++)
        more = !walk.entries.items[i].layout || put_operation(run, &walk.entries.items[i], NULL);
    map_free(&walk.in_flight);
    open_files_free(&walk.files);
    free(walk.entries.items);
    free(walk.free_entries.items);
}

const struct trace_table file_table = {
    .name = "file",
    .help = "one row per file operation, cached or not",
    TABLE_COLUMNS(columns),
    .context = ACTOR_ROLES | PATH_ROLES,
    .rows_from = START_ROLES,
    .advice = "xperf -on PROC_THREAD+FILENAME+FILE_IO+FILE_IO_INIT, or wpr -start FileIO",
    .capture_mask = 0x4000000,
    .activity = IO_ACTIVITY,
    .write = write_file,
};
