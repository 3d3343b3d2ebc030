/* The file table: each operation's start joined to its end. */
#include <stdlib.h>

#include "base/sort.h"
#include "trace/tables/run.h"

#define START_ROLES (ROLE(FILE_CREATE) | ROLE(FILE_READ) | ROLE(FILE_WRITE) | ROLE(FILE_CLOSE) | ROLE(FILE_OTHER))
#define STATUS_FAILURE 0xC0000000u
enum { IRP_PAGING = 0x2 };

static const column_ref columns[] = {FILE_COLUMNS};

struct operation {
    const struct etl_schema *layout; /* NULL if this entry is free */
    int64_t start;
    uint64_t serial, offset, object;
    struct actor actor;
    uint32_t name, requested;
    bool paging;
};

struct file_walk {
    struct run *run;
    struct map in_flight;  /* IRP to entry + 1 */
    struct map open_files; /* file object to name */
    VEC(struct operation) entries;
    VEC(size_t) free_entries;
    uint64_t serial;
};

/* `end` is NULL for an operation whose end is not in the trace. */
static bool put_operation(struct run *run, const struct operation *op, const struct etl_record *end)
{
    bool transfer = op->layout->role == ROLE_FILE_READ || op->layout->role == ROLE_FILE_WRITE;
    uint32_t status = end ? (uint32_t)etl_get(end, SLOT_STATUS) : 0;
    struct cell cells[COUNT(columns)];
    cells[FILE_OP_TYPE] = cell_of(CELL_PLAIN, op->layout->name);
    cells[FILE_OP_NAME] = namer_path(&run->lens.namer, op->name);
    cells[FILE_OP_OFFSET] = transfer ? cell_uint(op->offset) : NO_CELL;
    cells[FILE_OP_SIZE] =
        transfer && end ? cell_uint(status >= STATUS_FAILURE ? 0 : etl_get(end, SLOT_EXTRA)) : NO_CELL;
    cells[FILE_OP_REQUESTED] = transfer ? cell_uint(op->requested) : NO_CELL;
    cells[FILE_OP_DURATION] = end ? span_cell(run, op->start, end->ticks) : NO_CELL;
    cells[FILE_OP_STATUS] = end ? cell_status(status) : NO_CELL;
    cells[FILE_OP_PAGING] = cell_uint(op->paging);
    return run_put_action(run, cells, op->actor, op->start);
}

static uint32_t name_of(struct file_walk *walk, const struct etl_record *record, uint64_t object)
{
    struct namer *namer = &walk->run->lens.namer;
    if (record->role == ROLE_FILE_CREATE) {
        uint32_t own = namer_add(namer, etl_tail_text(record));
        if (own)
            map_put(&walk->open_files, object, own);
        else
            map_remove(&walk->open_files, object);
        return own;
    }
    bool certain, closing = record->role == ROLE_FILE_CLOSE;
    uint32_t by_key = namer_at(namer, etl_get(record, SLOT_KEY), record->ticks, &certain);
    certain &= by_key != 0;
    uint32_t by_object = (uint32_t)(closing   ? map_remove(&walk->open_files, object)
                                    : certain ? 0
                                              : map_get(&walk->open_files, object));
    return certain || !by_object ? by_key : by_object;
}

static bool start_operation(struct file_walk *walk, const struct etl_record *record)
{
    uint64_t irp = etl_get(record, SLOT_IRP), number = map_get(&walk->in_flight, irp);
    if (number && !put_operation(walk->run, &walk->entries.items[number - 1], NULL))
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
    op->actor = lens_thread(&walk->run->lens, (uint32_t)etl_get(record, SLOT_THREAD), record->ticks, logger_of(record));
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
    bool more = put_operation(walk->run, op, record);
    op->layout = NULL;
    VEC_PUSH(walk->free_entries, number);
    return more;
}

static bool visit(void *context, const struct etl_record *record)
{
    struct file_walk *walk = context;
    if (etl_plays(record, START_ROLES))
        return start_operation(walk, record);
    struct namer *namer = &walk->run->lens.namer;
    const struct rename *rename =
        record->role == ROLE_FILE_NEW_NAME || namer->renaming.count ? namer_follow(namer, record) : NULL;
    if (rename)
        map_put(&walk->open_files, rename->object, rename->name);
    return record->role != ROLE_FILE_END || end_operation(walk, record);
}

static int by_serial(const void *a, const void *b, void *context)
{
    (void)context;
    return COMPARE(((const struct operation *)a)->serial, ((const struct operation *)b)->serial);
}

static void write_file(struct run *run)
{
    struct etl_filter wanted =
        model_one_source(run->model, START_ROLES, START_ROLES | ROLE(FILE_END) | ROLE(FILE_NEW_NAME));
    uint64_t present =
        (wanted.classic & run->trace->present.classic) | (wanted.manifest & run->trace->present.manifest);
    if ((present & START_ROLES) && !(present & ROLE(FILE_END)))
        diag_say(run->diag, DIAG_WARNING,
                 "%s: no ends of file operations, so Size, IODuration and Status are empty; record with %s", run->name,
                 run->table->advice);
    struct file_walk walk = {.run = run};
    bool more = run_begin(run) && model_walk(run->model, wanted, visit, &walk);
    VEC_SORT(walk.entries, by_serial, NULL);
    for (size_t i = 0; more && i < walk.entries.count; i++)
        more = !walk.entries.items[i].layout || put_operation(run, &walk.entries.items[i], NULL);
    map_free(&walk.in_flight);
    map_free(&walk.open_files);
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
