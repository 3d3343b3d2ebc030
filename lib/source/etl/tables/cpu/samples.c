/* The samples table. */
#include "source/etl/tables/run.h"

enum { CPU = ACTION_COLUMN_COUNT, MODULE, OFFSET, ADDRESS, SAMPLE_COUNT, STACK, COMMAND_LINE, FUNCTION, DURATION };

static const column_ref columns[] = {
    ACTION_COLUMNS,
    COL_CPU,
    COL_MODULE,
    COL_OFFSET,
    COL_ADDRESS,
    COL_COUNT,
    COL_STACK,
    ON_REQUEST(COL_COMMAND_LINE),
    ON_REQUEST(COL_FUNCTION),
    ON_REQUEST(COL_DURATION),
};

struct sample_walk {
    struct run *run;
    int64_t interval_ns;
};

/* In units of 100 ns, whatever the trace's clock. Other sources than the timer count events, not time. */
static bool take_interval(void *context, const struct etl_record *record)
{
    if (!load_u32(etl_payload(record).ptr) && etl_get(record, SLOT_SIZE))
        ((struct sample_walk *)context)->interval_ns = 100 * (int64_t)etl_get(record, SLOT_SIZE);
    return true;
}

static bool take_first_interval(void *context, const struct etl_record *record)
{
    return take_interval(context, record) && ((struct sample_walk *)context)->interval_ns == UNKNOWN;
}

static bool visit(void *context, const struct etl_record *record)
{
    struct sample_walk *walk = context;
    struct run *run = walk->run;
    if (record->role == ROLE_SAMPLE_INTERVAL)
        return take_interval(walk, record);
    uint32_t tid = (uint32_t)etl_get(record, SLOT_THREAD), pid = NO_ID;
    uint64_t address = etl_get(record, SLOT_ADDRESS), count = etl_get(record, SLOT_SIZE);
    struct stack stack = stacks_at(run->callers->stacks, tid, record->cpu, record->ticks, &pid);
    struct actor actor = lens_thread(&run->lens, tid, record->ticks, (struct actor){0, 0, NULL});
    actor = actor.pid == NO_ID ? lens_process(&run->lens, pid, tid, record->ticks) : actor;
    if (!run_takes(run, actor, record->ticks, record->ticks, 1))
        return true;
    struct frame frame = callers_frame(run->callers, actor, address, record->ticks)->frame;
    if (frame.symbols && !frame.function.len && tid)
        frame.symbols->unnamed_samples += count;
    /* A recording made without stacks still has its names in the usual columns. */
    if (frame.function.len && !model_has(run->model, STACK_ROLES))
        stack = stacks_single(run->callers->stacks, address);
    char digits[NUMBER_ROOM];
    struct cell cells[COUNT(columns)] = {
        [CPU] = cell_uint(record->cpu),
        cell_text(frame.image),
        frame.image.len ? cell_uint(frame.offset) : NO_CELL,
        hex_cell(digits, address),
        cell_uint(count),
        sink_uses(run->sink, STACK) ? run_stack_cell(run, stack, actor, record->ticks) : NO_CELL,
        [FUNCTION] = cell_text(frame.function),
        walk->interval_ns == UNKNOWN ? NO_CELL : cell_ns(walk->interval_ns * (int64_t)count),
    };
    return run_put_chosen_action(run, cells, actor, record->ticks);
}

static void write_samples(struct run *run)
{
    struct sample_walk walk = {run, UNKNOWN};
    run_claim(run, (struct etl_filter){ROLE(SAMPLE), 0});
    if (!run_begin(run) || !run_need_callers(run))
        return;
    model_walk(run->model, (struct etl_filter){ROLE(SAMPLE_INTERVAL), 0}, take_first_interval, &walk);
    if (walk.interval_ns == UNKNOWN && run_shows(run, DURATION) && model_has(run->model, ROLE(SAMPLE)))
        diag_say(run->diag, DIAG_WARNING,
                 "%s: the trace does not give the sampling interval, so Duration is empty; use Count", run->name);
    model_walk(run->model, (struct etl_filter){ROLE(SAMPLE) | ROLE(SAMPLE_INTERVAL), 0}, visit, &walk);
}

const struct trace_table samples_table = {
    .name = "samples",
    .help = "one row per CPU sample, with its stack",
    TABLE_COLUMNS(columns),
    .context = ACTOR_ROLES,
    .rows_from = ROLE(SAMPLE),
    .advice = "xperf -on PROC_THREAD+LOADER+PROFILE -stackwalk Profile, or wpr -start CPU",
    .capture_mask = UINT64_C(0x2) << 32,
    .also_reads = ROLE(SAMPLE_INTERVAL),
    .subject = OF_ACTIVITY,
    .write = write_samples,
};
