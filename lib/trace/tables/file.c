/* The file table: each operation's start joined to its end. */
#include <stdlib.h>

#include "base/sort.h"
#include "trace/model/model.h"

#define START_ROLES ROLES(FILE_CREATE, FILE_OTHER)
#define STATUS_FAILURE 0xC0000000u
enum { IRP_PAGING = 0x2 };

static const struct column columns[] = {FILE_COLUMNS, COMMAND_LINE_COLUMN};

struct operation {
    const struct etl_schema *layout; /* NULL if this entry is free */
    int64_t start;
    uint64_t serial, offset, object;
    struct actor actor;
    uint32_t name, requested;
    bool paging;
};

struct file_walk {
    struct model *model;
    struct map in_flight;  /* IRP to entry + 1 */
    struct map open_files; /* file object to name */
    VEC(struct operation) entries;
    VEC(size_t) free_entries;
    uint64_t serial;
};

/* `end` is NULL for an operation whose end is not in the trace. */
static bool put_operation(struct model *model, const struct operation *op, const struct etl_record *end)
{
    bool transfer = op->layout->role == ROLE_FILE_READ || op->layout->role == ROLE_FILE_WRITE;
    uint32_t status = end ? (uint32_t)etl_get(end, SLOT_STATUS) : 0;
    struct cell cells[COUNT(columns)];
    cells[FILE_OP_TYPE] = cell_of(CELL_PLAIN, op->layout->name);
    cells[FILE_OP_NAME] = names_path(&model->names, op->name);
    cells[FILE_OP_OFFSET] = transfer ? cell_uint(op->offset) : NO_CELL;
    cells[FILE_OP_SIZE] =
        transfer && end ? cell_uint(status >= STATUS_FAILURE ? 0 : etl_get(end, SLOT_EXTRA)) : NO_CELL;
    cells[FILE_OP_REQUESTED] = transfer ? cell_uint(op->requested) : NO_CELL;
    cells[FILE_OP_DURATION] = end ? span_cell(model, op->start, end->ticks) : NO_CELL;
    cells[FILE_OP_STATUS] = end ? cell_status(status) : NO_CELL;
    cells[FILE_OP_PAGING] = cell_uint(op->paging);
    return model_put_action(model, cells, op->actor, op->start);
}

static uint32_t name_of(struct file_walk *walk, const struct etl_record *record, uint64_t object)
{
    struct names *names = &walk->model->names;
    if (record->role == ROLE_FILE_CREATE) {
        uint32_t own = names_add(names, etl_tail_text(record));
        if (own)
            map_put(&walk->open_files, object, own);
        else
            map_remove(&walk->open_files, object);
        return own;
    }
    bool certain, closing = record->role == ROLE_FILE_CLOSE;
    uint32_t by_key = names_at(names, etl_get(record, SLOT_KEY), record->ticks, &certain);
    certain &= by_key != 0;
    uint32_t by_object = (uint32_t)(closing   ? map_remove(&walk->open_files, object)
                                    : certain ? 0
                                              : map_get(&walk->open_files, object));
    return certain || !by_object ? by_key : by_object;
}

static bool start_operation(struct file_walk *walk, const struct etl_record *record)
{
    uint64_t irp = etl_get(record, SLOT_IRP), number = map_get(&walk->in_flight, irp);
    if (number && !put_operation(walk->model, &walk->entries.items[number - 1], NULL))
        return false;
    if (!number) {
        if (!walk->free_entries.count)
            VEC_PUSH(walk->entries, (struct operation){0});
        number = walk->free_entries.count ? walk->free_entries.items[--walk->free_entries.count] : walk->entries.count;
        map_put(&walk->in_flight, irp, number);
    }
    struct operation *op = &walk->entries.items[number - 1];
    op->layout = record->layout;
    op->start = record->ticks;
    op->serial = walk->serial++;
    op->offset = etl_get(record, SLOT_OFFSET);
    op->object = etl_get(record, SLOT_OBJECT);
    op->actor = model_thread(walk->model, (uint32_t)etl_get(record, SLOT_THREAD), record->ticks, logger_of(record));
    op->name = name_of(walk, record, op->object);
    op->requested = (uint32_t)etl_get(record, SLOT_SIZE);
    op->paging = etl_get(record, SLOT_FLAGS) & IRP_PAGING;
    return true;
}

static bool end_operation(struct file_walk *walk, const struct etl_record *record)
{
    uint64_t number = map_remove(&walk->in_flight, etl_get(record, SLOT_IRP));
    if (!number)
        return true;
    struct operation *op = &walk->entries.items[number - 1];
    bool more = put_operation(walk->model, op, record);
    op->layout = NULL;
    VEC_PUSH(walk->free_entries, number);
    return more;
}

static bool visit(void *context, const struct etl_record *record)
{
    struct file_walk *walk = context;
    if (record->role < ROLE_FILE_END)
        return start_operation(walk, record);
    struct names *names = &walk->model->names;
    const struct rename *rename =
        record->role == ROLE_FILE_NEW_NAME || names->renaming.count ? names_follow(names, record) : NULL;
    if (rename)
        map_put(&walk->open_files, rename->object, rename->name);
    return record->role != ROLE_FILE_END || end_operation(walk, record);
}

static int by_serial(const void *a, const void *b, void *context)
{
    (void)context;
    return COMPARE(((const struct operation *)a)->serial, ((const struct operation *)b)->serial);
}

static void write_file(struct model *model)
{
    struct etl_filter wanted = model_one_source(model, START_ROLES, ROLES(FILE_CREATE, FILE_NEW_NAME));
    uint64_t present =
        (wanted.classic & model->trace->present.classic) | (wanted.manifest & model->trace->present.manifest);
    if ((present & START_ROLES) && !(present & ROLE(FILE_END)))
        diag_say(model->diag, DIAG_WARNING,
                 "%s: no ends of file operations, so Size, IODuration and Status are empty; record with %s",
                 model->trace->sources.items[0].name, file_table.advice);
    struct file_walk walk = {.model = model};
    bool more = model_begin(model) && model_walk(model, wanted, visit, &walk);
    VEC_SORT(walk.entries, by_serial, NULL);
    for (size_t i = 0; more && i < walk.entries.count; i++)
        more = !walk.entries.items[i].layout || put_operation(model, &walk.entries.items[i], NULL);
    map_free(&walk.in_flight);
    map_free(&walk.open_files);
    free(walk.entries.items);
    free(walk.free_entries.items);
}

const struct trace_table file_table = {
    "file",
    "one row per file operation, cached or not",
    columns,
    COUNT(columns),
    ACTOR_ROLES | PATH_ROLES,
    START_ROLES,
    "xperf -on PROC_THREAD+FILENAME+FILE_IO+FILE_IO_INIT, or wpr -start FileIO",
    0x4000000,
    write_file,
};
