/* The disk table. */
#include "source/etl/join/open_files.h"

#define COMPLETION_ROLES (ROLE(DISK_READ) | ROLE(DISK_WRITE) | ROLE(DISK_FLUSH))

enum {
    TYPE = ACTION_COLUMN_COUNT,
    FILE_NAME,
    OFFSET,
    SIZE,
    SERVICE_DURATION,
    IO_DURATION,
    DISK,
    PRIORITY,
    SOURCE,
    COMMAND_LINE,
    STACK
};

static const column_ref columns[] = {
    ACTION_COLUMNS,
    COL_TYPE,
    COL_FILE_NAME,
    COL_OFFSET,
    COL_SIZE,
    COL_SERVICE_DURATION,
    COL_IO_DURATION,
    COL_DISK,
    COL_PRIORITY,
    COL_SOURCE,
    ON_REQUEST(COL_COMMAND_LINE),
    ON_REQUEST(COL_STACK),
};

struct disk_walk {
    struct table_maker *maker;
    struct open_files files;
    struct map issuers;     /* IRP to the header of its Init event */
    struct map stacks;      /* IRP to the stack of its Init event */
    struct map completions; /* disk to the ticks of its last one, made nonzero */
};

static struct actor issuer(struct disk_walk *walk, const struct etl_record *record, int64_t start)
{
    uint64_t init = ~map_remove(&walk->issuers, etl_get(record, SLOT_IRP));
    uint32_t tid = etl_has(record, SLOT_THREAD) ? (uint32_t)etl_get(record, SLOT_THREAD)
                   : etl_is_classic(record)     ? record->tid
                                                : NO_ID;
    tid = tid == NO_ID ? (uint32_t)init : tid;
    struct actor logger =
        record->tid == tid ? logger_of(record) : (struct actor){(uint32_t)(init >> 32), (uint32_t)init, NULL};
    return tid == NO_ID ? NOBODY : view_thread(&walk->maker->view, tid, start, logger);
}

static struct str source_of(const struct etl_record *record, const struct etl_logfile *header)
{
    uint64_t bits = header->major > 6 || (header->major == 6 && header->minor >= 1) ? etl_get(record, SLOT_EXTRA) : 0;
    return bits & 1 ? STR("VolumeSnapshot") : bits & 2 ? STR("Prefetch") : STR("Original");
}

static bool put_completion(struct disk_walk *walk, const struct etl_record *record)
{
    static const char *const priorities[8] = {NULL, "Very Low", "Low", "Normal", "High", "Critical"};
    struct table_maker *maker = walk->maker;
    const struct etl_logfile *header = &maker->trace->sources.items[record->source].header;
    int64_t end = record->ticks;
    int64_t start =
        end - etl_ticks_from(maker->trace, ticks_bounded(etl_get(record, SLOT_ELAPSED)), header->perf_frequency);
    uint64_t disk = etl_get(record, SLOT_DISK),
             previous = map_put(&walk->completions, disk, (uint64_t)(end + 2 * TICKS_LIMIT));
    bool flush = record->role == ROLE_DISK_FLUSH;

    struct cell cells[COUNT(columns)];
    cells[TYPE] = cell_of(CELL_PLAIN, record->layout->name);
    cells[FILE_NAME] =
        namer_path(&maker->view.namer, flush ? 0 : open_files_key_name(&walk->files, etl_get(record, SLOT_KEY), start));
    cells[OFFSET] = flush ? NO_CELL : cell_uint(etl_get(record, SLOT_OFFSET));
    cells[SIZE] = cell_uint(etl_get(record, SLOT_SIZE));
    cells[SERVICE_DURATION] = span_cell(maker, MAX(start, (int64_t)previous - 2 * TICKS_LIMIT), end);
    cells[IO_DURATION] = span_cell(maker, start, end);
    cells[DISK] = cell_uint(disk);
    cells[PRIORITY] = cell_of(CELL_PLAIN, str_of(priorities[etl_get(record, SLOT_FLAGS) >> 17 & 7]));
    cells[SOURCE] = cell_of(CELL_PLAIN, source_of(record, header));
    struct actor actor = issuer(walk, record, start);
    uint64_t stack = maker->callers ? map_remove(&walk->stacks, etl_get(record, SLOT_IRP)) : 0;
    cells[STACK] = maker_stack_cell(maker, (struct stack){(uint32_t)(stack >> 32), (uint32_t)stack}, actor, start);
    return maker_put_action(maker, cells, actor, end < TICKS_LIMIT ? start : end);
}

/* That of a completion would show only what the interrupt broke into. */
static void keep_stack(struct disk_walk *walk, const struct etl_record *record)
{
    struct stack stack =
        maker_stack(walk->maker, record, record->tid == NO_ID ? (uint32_t)etl_get(record, SLOT_THREAD) : record->tid);
    map_remove(&walk->stacks, etl_get(record, SLOT_IRP));
    if (stack.kernel | stack.user)
        map_put(&walk->stacks, etl_get(record, SLOT_IRP), (uint64_t)stack.kernel << 32 | stack.user);
}

static bool visit_disk(void *context, const struct etl_record *record)
{
    struct disk_walk *walk = context;
    if (etl_plays(record, COMPLETION_ROLES))
        return put_completion(walk, record);
    if (record->role == ROLE_DISK_INIT && walk->maker->callers)
        keep_stack(walk, record);
    if (record->role != ROLE_DISK_INIT)
        open_files_follow(&walk->files, record);
    else if (record->tid == NO_ID)
        map_remove(&walk->issuers, etl_get(record, SLOT_IRP));
    else
        map_put(&walk->issuers, etl_get(record, SLOT_IRP), ~((uint64_t)record->pid << 32 | record->tid));
    return true;
}

static void write_disk(struct table_maker *maker)
{
    struct disk_walk walk = {.maker = maker, .files.namer = &maker->view.namer};
    maker_claim(maker, model_one_source(maker->model, COMPLETION_ROLES, COMPLETION_ROLES));
    if (maker_begin(maker) && open_files_learn_long_names(maker))
        model_walk(maker->model,
                   open_files_wanted(maker->model, model_one_source(maker->model, COMPLETION_ROLES,
                                                                    COMPLETION_ROLES | ROLE(DISK_INIT))),
                   visit_disk, &walk);
    open_files_free(&walk.files);
    map_free(&walk.issuers);
    map_free(&walk.stacks);
    map_free(&walk.completions);
}

const struct trace_table disk_table = {
    .name = "disk",
    .help = "one row per disk read, write or flush",
    TABLE_COLUMNS(columns),
    .context = ACTOR_ROLES | PATH_ROLES,
    .rows_from = COMPLETION_ROLES,
    .advice = "xperf -on PROC_THREAD+LOADER+DISK_IO+DISK_IO_INIT, or wpr -start DiskIO",
    .capture_mask = 0x100,
    .also_reads = ROLE(DISK_INIT),
    .subject = OF_IO,
    .write = write_disk,
};
