/* The cpu table, from context switches in both their forms. */
#include <inttypes.h>
#include <stdlib.h>

#include "source/etl/tables/threads.h"

struct cpu_state {
    bool known, has_holes;
    uint32_t running; /* NO_ID after a compact switch, which does not say */
    int64_t since;
    struct stack stack;
};

struct switch_walk {
    struct table_maker *maker;
    bool (*visit)(void *context, const struct cpu_slice *slice);
    void *context;
    struct cpu_state cpus[MAX_CPUS];
};

static bool switch_out(void *context, const struct switch_event *event)
{
    struct switch_walk *walk = context;
    struct table_maker *maker = walk->maker;
    struct cpu_state *cpu = &walk->cpus[event->cpu], before = *cpu;
    bool steps_back = before.known && event->ticks < before.since;
    struct cpu_slice slice = {
        .start = before.known ? before.since : UNKNOWN, .end = event->ticks, before.stack, event, .cpu = event->cpu};
    slice.is_broken = steps_back || (before.known && before.running != NO_ID && before.running != event->from);
    slice.actor =
        view_thread(&maker->view, event->from, cpu_slice_is_whole(&slice) ? before.since : event->ticks, IDLE);
    if (!steps_back)
        *cpu =
            (struct cpu_state){true,
                               before.has_holes || (slice.is_broken && maker_overlaps(maker, slice.start, slice.end)),
                               event->to,
                               event->ticks,
                               {0}};
    if (!steps_back && maker->callers)
        cpu->stack = stacks_at(maker->callers->stacks, event->to, event->cpu, event->ticks, NULL);
    return walk->visit(walk->context, &slice);
}

/* Recorders stop logging switches a little before their trace ends, so only a long last stretch shows that a thread
 * kept its processor. A processor that lacks other switches may lack its last ones too. */
static bool visit_last_cpu_slice(struct switch_walk *walk, uint16_t number)
{
    const int64_t shortest_ns = 1000000000;
    struct table_maker *maker = walk->maker;
    const struct cpu_state *cpu = &walk->cpus[number];
    bool is_busy = cpu->known && !cpu->has_holes && cpu->running && cpu->running != NO_ID;
    if (!is_busy || etl_span_ns(maker->trace, maker->trace->last_ticks - cpu->since) < shortest_ns ||
        !model_thread_lasts(maker->model, cpu->running, cpu->since))
        return true;
    struct cpu_slice slice = {view_thread(&maker->view, cpu->running, cpu->since, IDLE), cpu->since,
                              maker->trace->last_ticks, cpu->stack, .cpu = number};
    return walk->visit(walk->context, &slice);
}

bool cpu_slices_walk(struct table_maker *maker, bool (*visit)(void *context, const struct cpu_slice *slice),
                     void *context)
{
    struct switch_walk *walk = NEW(struct switch_walk);
    walk->maker = maker;
    walk->visit = visit;
    walk->context = context;
    bool more = switches_walk(maker->model, false, switch_out, walk);
    for (uint16_t cpu = 0; more && cpu < MAX_CPUS; cpu++)
        more = visit_last_cpu_slice(walk, cpu);
    free(walk);
    return more;
}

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

static bool put_cpu_slice(void *context, const struct cpu_slice *slice)
{
    static const struct switch_event no_switch = {
        .state = NO_CODE, .reason = NO_CODE, .raw_state = NO_CODE, .is_compact = true};
    struct table_maker *maker = context;
    const struct switch_event *last = slice->last ? slice->last : &no_switch;
    if (slice->is_broken)
        maker_loses_switch(maker, last, slice->actor, MIN(slice->start, slice->end));
    else if (slice->start == UNKNOWN)
        ledger_add(&maker->ledger, REASON_CONTEXT, !last->is_compact);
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
    return maker_put_clipped(maker, cells, slice->actor, slice->start, slice->end, !last->is_compact);
}

static void write_cpu(struct table_maker *maker)
{
    maker_claim(maker, (struct etl_filter){ROLE(SWITCH), 0});
    if (!maker_begin(maker) || !cpu_slices_walk(maker, put_cpu_slice, maker))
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
    .context = ACTOR_ROLES,
    .rows_from = SWITCH_ROLES,
    .advice = "xperf -on PROC_THREAD+CSWITCH, or the WPR keyword CSwitch",
    .capture_mask = UINT64_C(0x104) << 32,
    .also_reads = ROLE(SWITCH_BATCH),
    .subject = OF_ACTIVITY,
    .write = write_cpu,
};
