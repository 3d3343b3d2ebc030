/* The cpu table, from context switches in both their forms. */
#include <inttypes.h>
#include <stdlib.h>

#include "trace/tables/threads.h"

struct cpu_state {
    bool known;
    uint32_t running; /* NO_ID after a compact switch, which does not say */
    int64_t since;
};

struct switch_walk {
    struct run *run;
    bool (*visit)(void *context, const struct stint *stint);
    void *context;
    uint64_t broken;
    struct cpu_state cpus[MAX_CPUS];
};

/* `stint` has all but its start and process. */
static bool switch_out(struct switch_walk *walk, struct stint stint, uint32_t incoming)
{
    struct cpu_state *cpu = &walk->cpus[stint.cpu], before = *cpu;
    if (before.known && stint.end < before.since) {
        walk->broken++;
        return true;
    }
    *cpu = (struct cpu_state){true, incoming, stint.end};
    if (!before.known)
        return true;
    if (before.running != NO_ID && before.running != stint.actor.tid) {
        walk->broken++;
        return true;
    }
    stint.start = before.since;
    stint.actor = lens_thread(&walk->run->lens, stint.actor.tid, stint.start, (struct actor){0, 0, NULL});
    return walk->visit(walk->context, &stint);
}

static bool visit_batch(struct switch_walk *walk, const struct etl_record *record)
{
    const char *tids = etl_payload(record).ptr + 8;
    uint64_t written = etl_get(record, SLOT_TIME);
    for (struct cursor cur = cursor_over(etl_tail(record)); cur.left >= 2;) {
        unsigned kind = *cur.next & 3;
        uint64_t packet = cursor_uint(&cur, kind == 0 ? 2 : kind == 3 ? 8 : 4);
        if (cur.failed)
            break;
        written += kind == 2 ? packet >> 15 : (packet & UINT32_MAX) >> 2;
        struct stint stint = {.end = etl_ticks(walk->run->trace, record->source, written),
                              .state = UNKNOWN,
                              .wait_reason = UNKNOWN,
                              .cpu = record->cpu};
        if (kind >= 2) {
            stint.actor.tid = load_u32(tids + 4 * (packet >> (kind == 2 ? 2 : 32) & 15));
            stint.state = (int64_t)(packet >> (kind == 2 ? 9 : 36) & 63);
        }
        if (!switch_out(walk, stint, NO_ID))
            return false;
    }
    return true;
}

static bool visit_record(void *context, const struct etl_record *record)
{
    enum { WAITING = 5 };
    if (record->role == ROLE_SWITCH_BATCH)
        return visit_batch(context, record);
    struct stint stint = {.actor.tid = (uint32_t)etl_get(record, SLOT_OLD_THREAD),
                          .end = record->ticks,
                          .state = (int64_t)etl_get(record, SLOT_STATUS),
                          .cpu = record->cpu};
    stint.wait_reason = stint.state == WAITING ? (int64_t)etl_get(record, SLOT_FLAGS) : UNKNOWN;
    return switch_out(context, stint, (uint32_t)etl_get(record, SLOT_THREAD));
}

bool stints_walk(struct run *run, bool (*visit)(void *context, const struct stint *stint), void *context,
                 uint64_t *broken)
{
    struct switch_walk *walk = NEW(struct switch_walk);
    walk->run = run;
    walk->visit = visit;
    walk->context = context;
    bool more = model_walk(run->model, (struct etl_filter){SWITCH_ROLES, 0}, visit_record, walk);
    *broken = walk->broken;
    free(walk);
    return more;
}

static const column_ref columns[] = {
    LIFE_COLUMNS, COL_CPU, COL_STATE, COL_WAIT_REASON, ON_REQUEST(COL_COMMAND_LINE), ON_REQUEST(COL_STACK),
};

static bool put_stint(void *context, const struct stint *stint)
{
    struct cell cells[COUNT(columns)] = {
        [LIFE_COLUMN_COUNT] = cell_uint(stint->cpu), cell_int(stint->state), cell_int(stint->wait_reason)};
    return run_put_life(context, cells, stint->actor, stint->start, stint->end);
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
