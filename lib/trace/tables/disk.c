/* The disk and faults tables. */
#include "trace/model/model.h"

#define COMPLETION_ROLES ROLES(DISK_READ, DISK_FLUSH)

enum { TYPE = ACTION_COLUMN_COUNT, FILE_NAME, OFFSET, SIZE, SERVICE_DURATION, IO_DURATION, DISK, PRIORITY, SOURCE };

static const struct column disk_columns[] = {
    ACTION_COLUMNS,
    {"Type", COLUMN_TEXT, "Read, Write or Flush", false},
    {"FileName", COLUMN_TEXT, "path", false},
    {"Offset", COLUMN_ID, "on the disk", false},
    {"Size", COLUMN_BYTES, "bytes transferred", false},
    {"ServiceDuration", COLUMN_DURATION, "the disk's time on this request alone", false},
    {"IODuration", COLUMN_DURATION, "from issue to completion, queueing included", false},
    {"Disk", COLUMN_KEY, "disk number", false},
    {"Priority", COLUMN_TEXT, "Very Low, Low, Normal, High or Critical", false},
    {"Source", COLUMN_TEXT, "Original, Prefetch or VolumeSnapshot", false},
    COMMAND_LINE_COLUMN,
};

struct disk_walk {
    struct model *model;
    struct map issuers;     /* IRP to the header of its Init event */
    struct map completions; /* disk to the ticks of its last one, made nonzero */
};

static struct actor issuer(struct disk_walk *walk, const struct etl_record *record, int64_t start)
{
    uint64_t init = ~map_remove(&walk->issuers, etl_get(record, SLOT_IRP));
    uint32_t tid = etl_has(record, SLOT_THREAD) ? (uint32_t)etl_get(record, SLOT_THREAD)
                   : etl_is_classic(record)     ? record->tid
                                                : NO_ID;
    struct actor logger =
        record->tid == tid ? logger_of(record) : (struct actor){(uint32_t)(init >> 32), (uint32_t)init, NULL};
    return tid == NO_ID ? (struct actor){NO_ID, NO_ID, NULL} : model_thread(walk->model, tid, start, logger);
}

static struct str source_of(const struct etl_record *record, const struct etl_logfile *header)
{
    uint64_t bits = header->major > 6 || (header->major == 6 && header->minor >= 1) ? etl_get(record, SLOT_EXTRA) : 0;
    return bits & 1 ? STR("VolumeSnapshot") : bits & 2 ? STR("Prefetch") : STR("Original");
}

static bool put_completion(struct disk_walk *walk, const struct etl_record *record)
{
    static const char *const priorities[8] = {NULL, "Very Low", "Low", "Normal", "High", "Critical"};
    struct model *model = walk->model;
    const struct etl_logfile *header = &model->trace->sources.items[record->source].header;
    int64_t end = record->ticks;
    int64_t start =
        end - etl_ticks_from(model->trace, ticks_bounded(etl_get(record, SLOT_ELAPSED)), header->perf_frequency);
    uint64_t disk = etl_get(record, SLOT_DISK),
             previous = map_put(&walk->completions, disk, (uint64_t)(end + 2 * TICKS_LIMIT));
    bool flush = record->role == ROLE_DISK_FLUSH, certain;

    struct cell cells[COUNT(disk_columns)];
    cells[TYPE] = cell_of(CELL_PLAIN, record->layout->name);
    cells[FILE_NAME] =
        names_path(&model->names, flush ? 0 : names_at(&model->names, etl_get(record, SLOT_KEY), start, &certain));
    cells[OFFSET] = flush ? NO_CELL : cell_uint(etl_get(record, SLOT_OFFSET));
    cells[SIZE] = cell_uint(etl_get(record, SLOT_SIZE));
    cells[SERVICE_DURATION] = span_cell(model, MAX(start, (int64_t)previous - 2 * TICKS_LIMIT), end);
    cells[IO_DURATION] = span_cell(model, start, end);
    cells[DISK] = cell_uint(disk);
    cells[PRIORITY] = cell_of(CELL_PLAIN, str_of(priorities[etl_get(record, SLOT_FLAGS) >> 17 & 7]));
    cells[SOURCE] = cell_of(CELL_PLAIN, source_of(record, header));
    return model_put_action(model, cells, issuer(walk, record, start), end < TICKS_LIMIT ? start : end);
}

static bool visit_disk(void *context, const struct etl_record *record)
{
    struct disk_walk *walk = context;
    if (record->role < ROLE_DISK_INIT)
        return put_completion(walk, record);
    if (record->role > ROLE_DISK_INIT)
        names_follow(&walk->model->names, record);
    else if (record->tid == NO_ID)
        map_remove(&walk->issuers, etl_get(record, SLOT_IRP));
    else
        map_put(&walk->issuers, etl_get(record, SLOT_IRP), ~((uint64_t)record->pid << 32 | record->tid));
    return true;
}

static void write_disk(struct model *model)
{
    struct disk_walk walk = {.model = model};
    if (model_begin(model))
        model_walk(model,
                   model_with_renames(model, model_one_source(model, COMPLETION_ROLES, ROLES(DISK_READ, DISK_INIT))),
                   visit_disk, &walk);
    map_free(&walk.issuers);
    map_free(&walk.completions);
}

const struct trace_table disk_table = {
    "disk",
    "one row per disk read, write or flush",
    disk_columns,
    COUNT(disk_columns),
    ACTOR_ROLES | PATH_ROLES,
    COMPLETION_ROLES,
    "xperf -on PROC_THREAD+LOADER+DISK_IO+DISK_IO_INIT, or wpr -start DiskIO",
    0x100,
    write_disk,
};

static const struct column fault_columns[] = {
    ACTION_COLUMNS,
    {"FileName", COLUMN_TEXT, "the file that held the page", false},
    {"Offset", COLUMN_ID, "in the file", false},
    {"Size", COLUMN_BYTES, "bytes read; the disk table has them too", false},
    {"IODuration", COLUMN_DURATION, "how long the thread waited", false},
    {"Address", COLUMN_TEXT, "that faulted", false},
    COMMAND_LINE_COLUMN,
};

static bool visit_fault(void *context, const struct etl_record *record)
{
    struct model *model = context;
    if (record->role != ROLE_FAULT) {
        names_follow(&model->names, record);
        return true;
    }
    int64_t began = model_earlier_time(model, record), start = began == UNKNOWN ? record->ticks : began;
    char address[NUMBER_ROOM];
    bool certain;
    struct cell cells[COUNT(fault_columns)] = {
        [ACTION_COLUMN_COUNT] =
            names_path(&model->names, names_at(&model->names, etl_get(record, SLOT_KEY), start, &certain)),
        cell_uint(etl_get(record, SLOT_OFFSET)),
        cell_uint(etl_get(record, SLOT_SIZE)),
        span_cell(model, began, record->ticks),
        hex_cell(address, etl_get(record, SLOT_ADDRESS)),
    };
    return model_put_action(
        model, cells, model_thread(model, (uint32_t)etl_get(record, SLOT_THREAD), start, logger_of(record)), start);
}

static void write_faults(struct model *model)
{
    if (model_begin(model))
        model_walk(model, model_with_renames(model, (struct etl_filter){ROLE(FAULT), 0}), visit_fault, model);
}

const struct trace_table faults_table = {
    "faults",
    "one row per hard page fault",
    fault_columns,
    COUNT(fault_columns),
    ACTOR_ROLES | PATH_ROLES,
    ROLE(FAULT),
    "xperf -on PROC_THREAD+FILENAME+HARD_FAULTS, or the WPR keyword HardFaults",
    0x2000,
    write_faults,
};
