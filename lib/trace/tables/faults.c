/* The faults table. */
#include "trace/tables/run.h"

static const column_ref columns[] = {
    ACTION_COLUMNS, COL_FILE_NAME, COL_OFFSET, COL_SIZE, COL_IO_DURATION, COL_ADDRESS, ON_REQUEST(COL_COMMAND_LINE),
};

static bool visit_fault(void *context, const struct etl_record *record)
{
    struct run *run = context;
    if (record->role != ROLE_FAULT) {
        namer_follow(&run->lens.namer, record);
        return true;
    }
    int64_t began = model_earlier_time(run->model, record), start = began == UNKNOWN ? record->ticks : began;
    char address[NUMBER_ROOM];
    bool certain;
    struct cell cells[COUNT(columns)] = {
        [ACTION_COLUMN_COUNT] =
            namer_path(&run->lens.namer, namer_at(&run->lens.namer, etl_get(record, SLOT_KEY), start, &certain)),
        cell_uint(etl_get(record, SLOT_OFFSET)),
        cell_uint(etl_get(record, SLOT_SIZE)),
        span_cell(run, began, record->ticks),
        hex_cell(address, etl_get(record, SLOT_ADDRESS)),
    };
    return run_put_action(
        run, cells, lens_thread(&run->lens, (uint32_t)etl_get(record, SLOT_THREAD), start, logger_of(record)), start);
}

static void write_faults(struct run *run)
{
    if (run_begin(run))
        model_walk(run->model, model_with_renames(run->model, (struct etl_filter){ROLE(FAULT), 0}), visit_fault, run);
}

const struct trace_table faults_table = {
    .name = "faults",
    .help = "one row per hard page fault",
    TABLE_COLUMNS(columns),
    .context = ACTOR_ROLES | PATH_ROLES,
    .rows_from = ROLE(FAULT),
    .advice = "xperf -on PROC_THREAD+FILENAME+HARD_FAULTS, or the WPR keyword HardFaults",
    .capture_mask = 0x2000,
    .activity = IO_ACTIVITY,
    .write = write_faults,
};
