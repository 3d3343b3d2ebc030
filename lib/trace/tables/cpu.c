/* The cpu table, from context switches in both their forms. */
#include <inttypes.h>
#include <stdlib.h>

#include "trace/tables/threads.h"

struct cpu_state {
    bool known;
    uint32_t running; /* NO_ID after a compact switch, which does not say */
    int64_t since;
    struct stack stack;
};

struct switch_walk {
    struct run *run;
    bool (*visit)(void *context, const struct stint *stint);
    void *context;
    uint64_t broken;
    struct cpu_state cpus[MAX_CPUS];
};

static bool switch_out(void *context, const struct switch_event *event)
{
    struct switch_walk *walk = context;
    struct run *run = walk->run;
    struct cpu_state *cpu = &walk->cpus[event->cpu], before = *cpu;
    if (before.known && event->ticks < before.since) {
        walk->broken++;
        return true;
    }
    *cpu = (struct cpu_state){true, event->to, event->ticks, {0}};
    if (run->callers)
        cpu->stack = stacks_at(run->callers->stacks, event->to, event->cpu, event->ticks, NULL);
    if (!before.known)
        return true;
    if (before.running != NO_ID && before.running != event->from) {
        walk->broken += run_overlaps(run, before.since, event->ticks);
        return true;
    }
    struct actor actor = lens_thread(&run->lens, event->from, before.since, (struct actor){0, 0, NULL});
    return walk->visit(walk->context, &(struct stint){actor, before.since, event->ticks, before.stack, event});
}

bool stints_walk(struct run *run, bool (*visit)(void *context, const struct stint *stint), void *context,
                 uint64_t *broken)
{
    struct switch_walk *walk = NEW(struct switch_walk);
    walk->run = run;
    walk->visit = visit;
    walk->context = context;
    bool more = switches_walk(run->model, false, switch_out, walk);
    *broken = walk->broken;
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
};

static bool put_stint(void *context, const struct stint *stint)
{
    const struct switch_event *last = stint->last;
    char state[NUMBER_ROOM], reason[NUMBER_ROOM];
    struct cell cells[COUNT(columns)] = {
        [LIFE_COLUMN_COUNT] = cell_uint(last->cpu),
        last->is_compact && last->raw_state == NO_CODE ? NO_CELL : cell_uint(last->raw_state),
        last->is_compact || last->state != STATE_WAITING ? NO_CELL : cell_uint(last->reason),
        NO_CELL,
        run_stack_cell(context, stint->stack, stint->actor, stint->start),
        cell_of(CELL_PLAIN, state_name(last->state, state)),
        cell_of(CELL_PLAIN, reason_name(last->reason, reason))};
    return run_put_clipped(context, cells, stint->actor, stint->start, stint->end);
}

static void write_cpu(struct run *run)
{
    uint64_t broken;
    if (run_begin(run) && stints_walk(run, put_stint, run, &broken) && broken)
        diag_say(run->diag, DIAG_WARNING,
                 "%s: context switches are missing in %" PRIu64
                 " places, and the time around them has no row; use a trace that is not filtered and lost no events",
                 run->name, broken);
}

const struct trace_table cpu_table = {
    .name = "cpu",
    .help = "one row per stretch of time that a thread ran on a CPU",
    TABLE_COLUMNS(columns),
    .context = ACTOR_ROLES,
    .rows_from = SWITCH_ROLES,
    .advice = "xperf -on PROC_THREAD+CSWITCH, or the WPR keyword CSwitch",
    .capture_mask = UINT64_C(0x104) << 32,
    .activity = ACTIVITY,
    .write = write_cpu,
};
