/* The waits table: from each switch out of a thread to its next switch in. */
#include <inttypes.h>
#include <stdlib.h>

#include "source/etl/tables/threads.h"

enum {
    STATE = LIFE_COLUMN_COUNT,
    REASON,
    READY_DURATION,
    READY_PID,
    READY_TID,
    READY_IMAGE,
    COMMAND_LINE,
    STACK,
    READY_STACK,
    CLIPPED
};

static const column_ref columns[] = {
    LIFE_COLUMNS,
    COL_STATE,
    COL_REASON,
    COL_READY_DURATION,
    COL_READY_PID,
    COL_READY_TID,
    COL_READY_IMAGE_NAME,
    ON_REQUEST(COL_COMMAND_LINE),
    ON_REQUEST(COL_STACK),
    ON_REQUEST(COL_READY_STACK),
    ON_REQUEST(COL_CLIPPED),
};

struct waiter {
    enum { UNSEEN, RUNS, WAITS } phase;
    uint8_t state, reason;
    int64_t since, ready; /* the second may be UNKNOWN */
    uint32_t tid, waker;
    struct stack waker_stack;
};

struct wait_walk {
    struct table_maker *maker;
    struct map by_tid; /* to a place + 1 */
    VEC(struct waiter) waiters;
    struct processor {
        bool known;
        uint32_t running;
        int64_t since;
    } cpus[MAX_CPUS];
    /* Stretches in which a processor's switches are missing, in order of their ends. */
    VEC(struct hole {
        int64_t from, until; /* `from` is the earliest of this and all later ones */
    }) holes;
    int64_t last_hole;
    bool is_over; /* the trace has ended */
};

static struct waiter *waiter_of(struct wait_walk *walk, uint32_t tid)
{
    uint64_t place = map_get(&walk->by_tid, tid);
    if (!place) {
        VEC_PUSH(walk->waiters, (struct waiter){.tid = tid});
        map_put(&walk->by_tid, tid, place = walk->waiters.count);
    }
    return &walk->waiters.items[place - 1];
}

/* Returns when the processor was last seen, if switches are missing since; else UNKNOWN. */
static int64_t follow_processor(struct wait_walk *walk, const struct switch_event *event)
{
    struct processor before = walk->cpus[event->cpu];
    walk->cpus[event->cpu] = (struct processor){true, event->to, event->ticks};
    return before.known && before.running != NO_ID && before.running != event->from ? before.since : UNKNOWN;
}

static bool find_holes(void *context, const struct switch_event *event)
{
    struct wait_walk *walk = context;
    int64_t since = follow_processor(walk, event);
    if (since != UNKNOWN)
        VEC_PUSH(walk->holes, (struct hole){since, event->ticks});
    return true;
}

static bool crosses_hole(const struct wait_walk *walk, int64_t start, int64_t end)
{
    size_t low = 0;
    for (size_t high = walk->holes.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (walk->holes.items[middle].until <= start)
            low = middle + 1;
        else
            high = middle;
    }
    return low < walk->holes.count && walk->holes.items[low].from < end;
}

/* Whether the thread may have run unseen. A filtered trace has all switches only of the threads that it describes. */
static bool is_doubtful(const struct wait_walk *walk, const struct waiter *waiter, const struct switch_event *event,
                        struct actor actor)
{
    if (crosses_hole(walk, waiter->since, event->ticks))
        return true;
    if (walk->last_hole <= waiter->since)
        return false;
    /* The kernel's own count of the wait is coarse, but shows a much shorter one. */
    const struct etl_trace *trace = walk->maker->trace;
    fixed longest = ((fixed)event->waited + 2) * 100 * trace->header->timer_resolution;
    return (actor.pid == NO_ID && walk->maker->model->threads->marks.count) ||
           (event->waited && waiter->ready == UNKNOWN &&
            etl_span_ns(trace, event->ticks - waiter->since) > 2 * longest);
}

static bool put_wait(struct wait_walk *walk, const struct waiter *waiter, const struct switch_event *event)
{
    struct table_maker *maker = walk->maker;
    struct actor actor = view_thread(&maker->view, event->to, waiter->since, NOBODY);
    if (is_doubtful(walk, waiter, event, actor)) {
        if (!walk->is_over)
            maker_loses_switch(maker, event, actor, waiter->since);
        return true;
    }
    struct actor waker = waiter->waker == NO_ID
                             ? NOBODY
                             : view_thread(&maker->view, waiter->waker, waiter->ready, (struct actor){0, 0, NULL});
    char state[NUMBER_ROOM], reason[NUMBER_ROOM];
    struct cell cells[COUNT(columns)];
    cells[STATE] = cell_of(CELL_PLAIN, state_name(waiter->state, state));
    cells[REASON] = cell_of(CELL_PLAIN, reason_name(waiter->reason, reason));
    cells[READY_DURATION] =
        waiter->ready == UNKNOWN ? NO_CELL : cell_ns(maker_clipped_ns(maker, waiter->ready, event->ticks));
    cells[READY_PID] = id_cell(waker.pid);
    cells[READY_TID] = id_cell(waker.tid);
    cells[READY_IMAGE] = waker.process ? waker.process->image : NO_CELL;
    cells[STACK] = cells[READY_STACK] = NO_CELL;
    cells[CLIPPED] = walk->is_over ? maker_clipped_at_end(maker) : NO_CELL;
    if (maker->callers) {
        maker->text.len = 0;
        buf_add(&maker->text, callers_text(maker->callers, waiter->waker_stack, waker, waiter->ready));
        cells[READY_STACK] = cell_text(buf_str(&maker->text));
        if (!walk->is_over)
            cells[STACK] =
                maker_stack_cell(maker, stacks_at(maker->callers->stacks, event->to, event->cpu, event->ticks, NULL),
                                 actor, event->ticks);
    }
    return maker_put_clipped(maker, cells, actor, waiter->since, event->ticks, !walk->is_over && !event->is_compact);
}

static void take_wake(struct wait_walk *walk, const struct switch_event *event)
{
    struct waiter *waiter = waiter_of(walk, event->to);
    const struct processor *cpu = &walk->cpus[event->cpu];
    if (event->kind == CREATED)
        waiter->phase = UNSEEN;
    if (waiter->phase != WAITS || waiter->ready != UNKNOWN)
        return;
    waiter->ready = event->ticks;
    /* A timer or a device wakes a thread from within whichever other it interrupts. */
    waiter->waker = event->by_interrupt    ? NO_ID
                    : event->from != NO_ID ? event->from
                    : cpu->known           ? cpu->running
                                           : NO_ID;
    if (walk->maker->callers && waiter->waker != NO_ID)
        waiter->waker_stack = stacks_at(walk->maker->callers->stacks, waiter->waker, event->cpu, event->ticks, NULL);
}

static bool visit(void *context, const struct switch_event *event)
{
    struct wait_walk *walk = context;
    if (event->kind != SWITCHED) {
        take_wake(walk, event);
        return true;
    }
    struct table_maker *maker = walk->maker;
    if (follow_processor(walk, event) != UNKNOWN)
        walk->last_hole = event->ticks;
    if (event->from) {
        struct waiter *leaving = waiter_of(walk, event->from);
        bool ready =
            (event->state >= STATE_READY && event->state <= STATE_STANDBY) || event->state == STATE_DEFERRED_READY;
        /* The switch that ended its last wait is not in the trace. */
        if (leaving->phase == WAITS && maker_has(maker, view_thread(&maker->view, event->from, event->ticks, NOBODY),
                                                 leaving->since, event->ticks))
            ledger_add(&maker->ledger, REASON_MISSING_SWITCH, 1);
        *leaving = (struct waiter){event->state == STATE_TERMINATED ? UNSEEN : WAITS,
                                   event->state,
                                   event->reason,
                                   event->ticks,
                                   ready ? event->ticks : UNKNOWN,
                                   event->from,
                                   .waker = NO_ID};
    }
    struct waiter *entering =
        event->to && event->to != NO_ID ? waiter_of(walk, event->to) : &(struct waiter){.phase = UNSEEN};
    struct waiter before = *entering;
    entering->phase = RUNS;
    if (before.phase == WAITS)
        return put_wait(walk, &before, event);
    if (before.phase == RUNS)
        maker_loses_switch(maker, event, view_thread(&maker->view, event->to, event->ticks, NOBODY), event->ticks);
    else
        ledger_add(&maker->ledger, REASON_CONTEXT, !event->is_compact);
    return true;
}

/* A thread that hangs never comes back, and its wait is the one that matters most. */
static bool put_unfinished_waits(struct wait_walk *walk)
{
    const struct table_maker *maker = walk->maker;
    struct switch_event end = {.ticks = maker->trace->last_ticks};
    bool more = walk->is_over = true;
    for (size_t i = 0; more && i < walk->waiters.count; i++) {
        const struct waiter *waiter = &walk->waiters.items[i];
        end.to = waiter->tid;
        if (waiter->phase == WAITS && waiter->since < end.ticks &&
            model_thread_lasts(maker->model, waiter->tid, waiter->since))
            more = put_wait(walk, waiter, &end);
    }
    return more;
}

static void write_waits(struct table_maker *maker)
{
    struct wait_walk *walk = NEW(struct wait_walk);
    walk->maker = maker;
    walk->last_hole = UNKNOWN;
    bool more = maker_begin(maker) && (!maker_shows(maker, READY_STACK) || maker_need_callers(maker));
    /* With a buffer lost, any thread may have run in the hole, which shows only at its end. */
    if (more && etl_lost_anything(maker->trace))
        more = switches_walk(maker->model, false, find_holes, walk);
    for (size_t i = walk->holes.count; i-- > 1;)
        walk->holes.items[i - 1].from = MIN(walk->holes.items[i - 1].from, walk->holes.items[i].from);
    memset(walk->cpus, 0, sizeof walk->cpus);
    maker_claim(maker, (struct etl_filter){ROLE(SWITCH), 0});
    if (more && switches_walk(maker->model, true, visit, walk) && put_unfinished_waits(walk) &&
        maker_broken_switches(maker))
        diag_say(maker->diag, DIAG_WARNING,
                 "%s: context switches are missing around %" PRIu64
                 " wait%s, left out of the table; use a trace that is not filtered and lost no events",
                 maker->name, maker_broken_switches(maker), plural_s(maker_broken_switches(maker)));
    map_free(&walk->by_tid);
    free(walk->waiters.items);
    free(walk->holes.items);
    free(walk);
}

const struct trace_table waits_table = {
    .name = "waits",
    .help = "one row per stretch of time that a thread was off the CPU",
    TABLE_COLUMNS(columns),
    .context = ACTOR_ROLES,
    .rows_from = SWITCH_ROLES,
    .advice = "xperf -on PROC_THREAD+LOADER+CSWITCH+DISPATCHER -stackwalk CSwitch+ReadyThread, or wpr -start CPU",
    .capture_mask = UINT64_C(0x104) << 32,
    .also_reads = ROLE(SWITCH_BATCH) | ROLE(READY),
    .subject = OF_ACTIVITY,
    .write = write_waits,
};
