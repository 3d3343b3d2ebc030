#include "source/etl/write/choose.h"

#include <stdlib.h>

#include "source/etl/model/switches.h"
#include "source/etl/tables/events.h"
#include "source/etl/write/keep_io.h"
#include "source/etl/write/keep_time.h"

/* All processes are kept, so that each has the Instance that it had. */
#define CONTEXT_ROLES \
    (ACTOR_ROLES | SCHEMA_ROLES | KEY_NAME_ROLES | ROLE(PROCESS_COUNTERS) | ROLE(THREAD_NAME) | ROLE(VOLUME) | \
     ROLE(MASKS) | ROLE(SERVICE) | ROLE(SAMPLE_INTERVAL) | ROLE(IMAGE_STAMP) | ROLE(IMAGE_PDB))

struct choice {
    struct keeper *keeper;
    struct io_joins io;
    struct time_joins time;
    uint64_t roles_seen[2];
    record_id last, last_timed[MAX_CPUS];
    struct etl_record last_kept;
    struct map runtime_events; /* thread to the last one + 1 */
    struct map waiting, stack_keys;
};

static void pin(struct keeper *keeper, record_id record)
{
    const etl_buffers *buffers = &keeper->maker->trace->buffers;
    size_t low = 0;
    for (size_t high = buffers->count; low + 1 < high;) {
        size_t middle = (low + high) / 2;
        *(buffers->items[middle].first_ordinal <= record ? &low : &high) = middle;
    }
    keeper->pinned[low] = true;
}

static bool is_in_scope(struct keeper *keeper, const struct etl_record *record)
{
    struct table_maker *maker = keeper->maker;
    if (!maker_overlaps(maker, record->ticks, record->ticks) ||
        (maker->query->events.count &&
         !event_is_selected(maker->query, etl_schema_of(maker->recording->schemas, record))))
        return false;
    if (!maker->recording->in_scope)
        return true;
    struct actor actor = event_actor(maker, record);
    /* A sample of an unknown thread can be placed by its stack. */
    return maker_has(maker, actor, record->ticks, record->ticks) ||
           (!actor.process && (record->role == ROLE_SAMPLE || (record->role && maker->query->scope.under.count)));
}

static void follow_runtime(struct choice *choice, const struct etl_record *record)
{
    if (record->role == ROLE_MANAGED_STACK) {
        uint64_t event = map_remove(&choice->runtime_events, record->tid);
        if (event && (is_kept(choice->keeper, (record_id)(event - 1)) || is_kept(choice->keeper, record->ordinal))) {
            keep(choice->keeper, record->ordinal);
            keep(choice->keeper, (record_id)(event - 1));
        }
    } else if (etl_catalog_class(choice->keeper->maker->trace->catalog, record->bytes + 24) == CLASS_RUNTIME) {
        map_put(&choice->runtime_events, record->tid, record->ordinal + UINT64_C(1));
    }
}

static bool is_context(struct keeper *keeper, const struct etl_record *record)
{
    struct table_maker *maker = keeper->maker;
    return etl_plays(record, CONTEXT_ROLES) ||
           (etl_plays(record, METHOD_ROLES) &&
            (!maker->recording->in_scope ||
             maker_has(maker, view_process(&maker->view, record->pid, NO_ID, record->ticks), UNKNOWN, UNKNOWN)));
}

static bool visit(void *context, const struct etl_record *record)
{
    enum { WPP_TIME = 0x18 };
    struct choice *choice = context;
    struct keeper *keeper = choice->keeper;
    bool chosen = is_in_scope(keeper, record);
    /* The first of each kind shows the tables which provider to believe. */
    if (chosen || is_context(keeper, record) || !etl_plays(record, choice->roles_seen[record->of_manifest]))
        keep(keeper, record->ordinal);
    choice->roles_seen[record->of_manifest] |= UINT64_C(1) << record->role;
    /* The stack is that of the thread that logged it, which may be outside the scope. */
    if (chosen && keeper->has_stacks && !etl_plays(record, STACK_ROLES) &&
        (keeper->maker->query->events.count || keeper->maker->recording->in_scope)) {
        uint32_t tid = record->tid == NO_ID ? event_actor(keeper->maker, record).tid : record->tid;
        if (!keeper_wants_thread(keeper, tid, logger_of(record), record->ticks, record->ticks))
            keep_with_stack(keeper, (struct stacked){record->ordinal, tid, record->ticks});
    }
    keep_io(keeper, &choice->io, record);
    keep_time(keeper, &choice->time, record);
    if (record->header == HEADER_EVENT)
        follow_runtime(choice, record);
    bool kept = is_kept(keeper, record->ordinal);
    /* A message with no time of its own has that of the record before it. */
    if (record->header != HEADER_WPP || record->bytes[6] & WPP_TIME)
        choice->last_timed[record->cpu] = record->ordinal;
    else if (kept)
        keep(keeper, choice->last_timed[record->cpu]);
    keeper->chosen |= chosen;
    choice->last = record->ordinal;
    keeper->largest = MAX(keeper->largest, record->size);
    if (kept && record->ticks == choice->last_kept.ticks && record->cpu != choice->last_kept.cpu) {
        pin(keeper, record->ordinal);
        pin(keeper, choice->last_kept.ordinal);
    }
    if (kept) {
        keeper->bytes += record->size;
        choice->last_kept = *record;
    }
    return true;
}

static bool visit_stack(void *context, const struct etl_record *record)
{
    struct choice *choice = context;
    struct keeper *keeper = choice->keeper;
    struct table_maker *maker = keeper->maker;
    if (record->role == ROLE_STACK_DEFINITION) {
        if (map_remove(&choice->stack_keys, etl_get(record, SLOT_KEY)))
            keep(keeper, record->ordinal);
        return true;
    }
    uint32_t tid = (uint32_t)etl_get(record, SLOT_THREAD);
    int64_t ticks = etl_ticks(maker->trace, record->source, etl_get(record, SLOT_TIME));
    bool of_kernel = stack_record_is_of_kernel(record);
    bool awaited = !of_kernel && map_remove(&choice->waiting, tid);
    if (!awaited && !is_kept(keeper, record->ordinal) && !map_get(&keeper->stacks, stack_key(tid, ticks)) &&
        !keeper_wants_thread(keeper, tid, (struct actor){(uint32_t)etl_get(record, SLOT_PROCESS), tid, NULL}, ticks,
                             ticks))
        return true;
    keep(keeper, record->ordinal);
    if (of_kernel)
        map_put(&choice->waiting, tid, 1);
    if (record->role == ROLE_STACK_KEY)
        map_put(&choice->stack_keys, etl_get(record, SLOT_KEY), 1);
    return true;
}

bool keeper_choose(struct keeper *keeper)
{
    const struct table_maker *maker = keeper->maker;
    struct choice *choice = NEW(struct choice);
    choice->keeper = keeper;
    keeper->kept = mem_zeroed(maker->trace->record_count / 64 + 2, sizeof *keeper->kept);
    keeper->pinned = mem_zeroed(maker->trace->buffers.count, sizeof *keeper->pinned);
    keeper->has_stacks = model_has(maker->model, STACK_ROLES);
    keeper->all_switches = etl_lost_anything(maker->trace) || model_has(maker->model, ROLE(SWITCH_BATCH));
    bool whole = model_walk(maker->model, (struct etl_filter){ALL_ROLES, ALL_ROLES}, visit, choice);
    keeper->all_switches &= !maker->query->events.count;
    keep(keeper, choice->last);
    io_joins_free(&choice->io);
    time_joins_finish(keeper, &choice->time);
    whole = whole &&
            model_walk(maker->model, (struct etl_filter){STACK_ROLES | ROLE(STACK_DEFINITION), 0}, visit_stack, choice);
    map_free(&choice->runtime_events);
    map_free(&choice->waiting);
    map_free(&choice->stack_keys);
    free(choice);
    return whole;
}

uint64_t keeper_late_roles(const struct keeper *keeper)
{
    return NAME_ROLES | (keeper->all_switches ? SWITCH_ROLES | ROLE(READY) : 0);
}

bool keeper_takes(const struct keeper *keeper, const struct etl_record *record)
{
    return is_kept(keeper, record->ordinal) ||
           (etl_plays(record, keeper_late_roles(keeper)) &&
            (!etl_plays(record, NAME_ROLES) || map_get(&keeper->keys, etl_get(record, SLOT_KEY))));
}

void keeper_free(struct keeper *keeper)
{
    free(keeper->kept);
    free(keeper->pinned);
    map_free(&keeper->keys);
    map_free(&keeper->stacks);
}
