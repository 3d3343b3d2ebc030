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
    struct run *run;
    bool (*visit)(void *context, const struct stint *stint);
    void *context;
    struct cpu_state cpus[MAX_CPUS];
};

static bool switch_out(void *context, const struct switch_event *event)
{
    struct switch_walk *walk = context;
    struct run *run = walk->run;
    struct cpu_state *cpu = &walk->cpus[event->cpu], before = *cpu;
    bool steps_back = before.known && event->ticks < before.since;
    struct stint stint = {
        .start = before.known ? before.since : UNKNOWN, .end = event->ticks, before.stack, event, .cpu = event->cpu};
    stint.is_broken = steps_back || (before.known && before.running != NO_ID && before.running != event->from);
    stint.actor = lens_thread(&run->lens, event->from, stint_is_whole(&stint) ? before.since : event->ticks, IDLE);
    if (!steps_back)
        *cpu = (struct cpu_state){true,
                                  before.has_holes || (stint.is_broken && run_overlaps(run, stint.start, stint.end)),
                                  event->to,
                                  event->ticks,
                                  {0}};
    if (!steps_back && run->callers)
        cpu->stack = stacks_at(run->callers->stacks, event->to, event->cpu, event->ticks, NULL);
    return walk->visit(walk->context, &stint);
}

/* Recorders stop logging switches a little before their trace ends, so only a long last stretch shows that a thread
 * kept its processor. A processor that lacks other switches may lack its last ones too. */
static bool visit_last_stint(struct switch_walk *walk, uint16_t number)
{
    const int64_t shortest_ns = 1000000000;
    struct run *run = walk->run;
    const struct cpu_state *cpu = &walk->cpus[number];
    bool is_busy = cpu->known && !cpu->has_holes && cpu->running && cpu->running != NO_ID;
    if (!is_busy || etl_span_ns(run->trace, run->trace->last_ticks - cpu->since) < shortest_ns ||
        !model_thread_lasts(run->model, cpu->running, cpu->since))
        return true;
    struct stint stint = {lens_thread(&run->lens, cpu->running, cpu->since, IDLE), cpu->since, run->trace->last_ticks,
                          cpu->stack, .cpu = number};
    return walk->visit(walk->context, &stint);
}

bool stints_walk(struct run *run, bool (*visit)(void *context, const struct stint *stint), void *context)
{
    struct switch_walk *walk = NEW(struct switch_walk);
    walk->run = run;
    walk->visit = visit;
    walk->context = context;
    bool more = switches_walk(run->model, false, switch_out, walk);
    for (uint16_t cpu = 0; more && cpu < MAX_CPUS; cpu++)
        more = visit_last_stint(walk, cpu);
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

static bool put_stint(void *context, const struct stint *stint)
{
    static const struct switch_event no_switch = {
        .state = NO_CODE, .reason = NO_CODE, .raw_state = NO_CODE, .is_compact = true};
    struct run *run = context;
    const struct switch_event *last = stint->last ? stint->last : &no_switch;
    if (stint->is_broken)
        run_loses_switch(run, last, stint->actor, MIN(stint->start, stint->end));
    else if (stint->start == UNKNOWN)
        ledger_add(&run->ledger, REASON_CONTEXT, !last->is_compact);
    if (!stint_is_whole(stint))
        return true;
    char state[NUMBER_ROOM], reason[NUMBER_ROOM];
    struct cell cells[COUNT(columns)] = {
        [LIFE_COLUMN_COUNT] = cell_uint(stint->cpu),
        last->is_compact && last->raw_state == NO_CODE ? NO_CELL : cell_uint(last->raw_state),
        last->is_compact || last->state != STATE_WAITING ? NO_CELL : cell_uint(last->reason),
        NO_CELL,
        run_stack_cell(run, stint->stack, stint->actor, stint->start),
        cell_of(CELL_PLAIN, state_name(last->state, state)),
        cell_of(CELL_PLAIN, reason_name(last->reason, reason)),
        stint->last ? NO_CELL : run_clipped_at_end(run)};
    return run_put_clipped(run, cells, stint->actor, stint->start, stint->end, !last->is_compact);
}

static void write_cpu(struct run *run)
{
    run_claim(run, (struct etl_filter){ROLE(SWITCH), 0});
    if (!run_begin(run) || !stints_walk(run, put_stint, run))
        return;
    uint64_t broken = run_broken_switches(run);
    if (broken)
        diag_say(run->diag, DIAG_WARNING,
                 "%s: context switches are missing in %" PRIu64
                 " place%s, and the time there has no row; use a trace that is not filtered and lost no events",
                 run->name, broken, plural_s(broken));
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
