/* The cpu table, from context switches in both their forms. */
#include <inttypes.h>

#include "source/etl/join/cpu_slices.h"
#include "source/etl/tables/maker.h"

static const column_ref columns[] = {
    LIFE_COLUMNS,
    COL_CPU,
    COL_STATE,
    COL_WAIT_REASON,
    ON_REQUEST(COL_COMMAND_LINE),
    ON_REQUEST(COL_STACK),
    ON_REQUEST(COL_STATE_NAME),
    ON_REQUEST(COL_REASON),
    ON_REQUEST(COL_CLIPPED),
};

static bool put_cpu_slice(void *context, const struct cpu_slice *slice, const struct used_records *used)
{
    static const struct switch_event no_switch = {
        .state = NO_CODE, .reason = NO_CODE, .raw_state = NO_CODE, .is_compact = true};
    struct table_maker *maker = context;
    const struct switch_event *last = slice->last ? slice->last : &no_switch;
    /* Which slices and waits are in doubt then depends on switches far from a cut's window. */
    if (maker->cut && (slice->is_broken || !slice->last || slice->actor.pid == NO_ID))
        cut_needs_all_switches(maker->cut);
    if (slice->is_broken)
        maker_loses_switch(maker, slice->actor, MIN(slice->start, slice->end), slice->end, used);
    else if (slice->start == UNKNOWN)
        ledger_add(&maker->ledger, REASON_GIVES_CONTEXT, used->count);
    if (!cpu_slice_is_whole(slice))
        return true;
    char state[NUMBER_ROOM], reason[NUMBER_ROOM];
    struct cell cells[COUNT(columns)] = {
        [LIFE_COLUMN_COUNT] = cell_uint(slice->cpu),
        last->is_compact && last->raw_state == NO_CODE ? NO_CELL : cell_uint(last->raw_state),
        last->is_compact || last->state != STATE_WAITING ? NO_CELL : cell_uint(last->reason),
        NO_CELL,
        maker_stack_cell(maker, slice->stack, slice->actor, slice->start),
        cell_of(CELL_PLAIN, state_name(last->state, state)),
        cell_of(CELL_PLAIN, reason_name(last->reason, reason)),
        slice->last ? NO_CELL : maker_clipped_at_end(maker)};
    return maker_put_clipped(maker, cells, slice->actor, slice->start, slice->end, used);
}

static void write_cpu(struct table_maker *maker)
{
    maker_claim(maker, CLASSIC(ROLE_SWITCH));
    if (!maker_begin(maker) || !cpu_slices_join(&maker->view, maker_stacks(maker), put_cpu_slice, maker))
        return;
    uint64_t broken = maker_broken_switches(maker);
    if (broken)
        diag_say(maker->diag, DIAG_WARNING,
                 "%s: context switches are missing in %" PRIu64
                 " place%s, and the time there has no row; use a trace that is not filtered and lost no events",
                 maker->name, broken, plural_s(broken));
}

const struct trace_table cpu_table = {
    .name = "cpu",
    .help = "one row per stretch of time that a thread ran on a CPU",
    TABLE_COLUMNS(columns),
    .context = ROLES(ACTOR_ROLES),
    .rows_from = ROLES(SWITCH_ROLES),
    .advice = "xperf -on PROC_THREAD+CSWITCH, or the WPR keyword CSwitch",
    .capture_mask = UINT64_C(0x104) << 32,
    .also_reads = ROLES(ROLE_SWITCH_BATCH),
    .subject = OF_ACTIVITY,
    .write = write_cpu,
};
