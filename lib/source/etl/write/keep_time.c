/* Every switch in the window is kept, whatever its threads: with some left out, the others' waits would be false. */
#include "source/etl/write/keep_time.h"

#include <stdlib.h>

#include "source/etl/join/span_marks.h"

static struct sleeper *sleeper_of(struct time_joins *joins, uint32_t tid)
{
    if (!map_get(&joins->by_tid, tid)) {
        VEC_PUSH(joins->sleepers, (struct sleeper){0});
        map_put(&joins->by_tid, tid, joins->sleepers.count);
    }
    return &joins->sleepers.items[map_get(&joins->by_tid, tid) - 1];
}

static void take_switch(struct keeper *keeper, struct time_joins *joins, const struct etl_record *record)
{
    struct table_maker *maker = keeper->maker;
    uint32_t from = (uint32_t)etl_get(record, SLOT_OLD_THREAD), to = (uint32_t)etl_get(record, SLOT_THREAD);
    struct stacked own = {record->ordinal, to, record->ticks}, before = joins->cpus[record->cpu];
    struct sleeper woken = *sleeper_of(joins, to);
    const struct actor idle = {0, 0, NULL};
    joins->cpus[record->cpu] = own;
    *sleeper_of(joins, to) = (struct sleeper){0};
    *sleeper_of(joins, from) = (struct sleeper){record->ticks, from ? record->ordinal : 0, 0, {0}};
    /* Which waits are in doubt then depends on switches far from the window. */
    keeper->all_switches |=
        (before.record && before.tid != from) || view_thread(&maker->view, to, record->ticks, idle).pid == NO_ID;
    if (maker->query->events.count)
        return;
    if (before.record && maker_overlaps(maker, before.ticks, record->ticks)) {
        keep(keeper, before.record);
        keep(keeper, own.record);
        if (keeper_wants_thread(keeper, from, idle, before.ticks, record->ticks))
            keep_with_stack(keeper, before);
    }
    if (!woken.out || !maker_overlaps(maker, woken.since, record->ticks))
        return;
    keep(keeper, woken.out);
    keep(keeper, own.record);
    if (keeper_wants_thread(keeper, to, idle, woken.since, record->ticks)) {
        keep_with_stack(keeper, own);
        keep_with_stack(keeper, woken.ready);
        keep(keeper, woken.waker_in);
    }
}

static void take_ready(struct time_joins *joins, const struct etl_record *record)
{
    struct sleeper *sleeper = sleeper_of(joins, (uint32_t)etl_get(record, SLOT_THREAD));
    struct stacked running = joins->cpus[record->cpu];
    if (sleeper->ready.record)
        return;
    sleeper->ready = (struct stacked){record->ordinal, record->tid == NO_ID ? running.tid : record->tid, record->ticks};
    sleeper->waker_in = record->tid == NO_ID ? running.record : 0;
}

static bool wants_span(struct keeper *keeper, const struct open_span *span, int64_t end)
{
    return keeper_wants(keeper, view_process(&keeper->maker->view, span->pid, span->tid, span->ticks), span->ticks,
                        end);
}

static void take_span_mark(struct keeper *keeper, struct time_joins *joins, const struct etl_record *record)
{
    struct span_mark mark = span_mark_of(keeper->maker, record);
    if (mark.starts && mark.is_collection && open_spans_have(&joins->spans, mark.keys))
        return;
    struct open_span *span = mark.stops    ? open_spans_take(&joins->spans, mark.keys)
                             : mark.starts ? span_open(keeper->maker, &joins->spans, record, &mark)
                                           : NULL;
    if (!span)
        return;
    uint64_t thread = (uint64_t)span->pid << 32 | span->tid, sum = MAX(map_get(&joins->open_sums, thread), 1);
    if (mark.starts) {
        span->serial = record->ordinal;
        span->depth = (uint32_t)sum;
        map_put(&joins->open_sums, thread, sum + (span->may_be_lone ? 0 : span->serial));
        return;
    }
    map_put(&joins->open_sums, thread, sum -= span->may_be_lone ? 0 : span->serial);
    /* One that began inside it and is still open has it in its Depth. */
    if (is_kept(keeper, record->ordinal) || is_kept(keeper, (record_id)span->serial) ||
        wants_span(keeper, span, record->ticks) ||
        (span->depth != (uint32_t)sum && wants_span(keeper, span, UNKNOWN))) {
        keep(keeper, (record_id)span->serial);
        keep(keeper, record->ordinal);
    }
    span->serial = 0;
}

void keep_time(struct keeper *keeper, struct time_joins *joins, const struct etl_record *record)
{
    if (record->role == ROLE_SWITCH)
        take_switch(keeper, joins, record);
    else if (record->role == ROLE_READY)
        take_ready(joins, record);
    else if (!record->layout || record->layout->defers)
        take_span_mark(keeper, joins, record);
}

void time_joins_finish(struct keeper *keeper, struct time_joins *joins)
{
    for (size_t i = 0; i < joins->spans.all.count; i++)
        if (wants_span(keeper, &joins->spans.all.items[i], UNKNOWN))
            keep(keeper, (record_id)joins->spans.all.items[i].serial);
    /* What is still going on at the end is a row too. */
    const struct table_maker *maker = keeper->maker;
    int64_t end = maker->trace->last_ticks;
    for (size_t i = 0; !maker->query->events.count && i < MAX_CPUS; i++)
        if (joins->cpus[i].record && maker_overlaps(maker, joins->cpus[i].ticks, end))
            keep_with_stack(keeper, joins->cpus[i]);
    for (size_t i = 0; !maker->query->events.count && i < joins->sleepers.count; i++) {
        const struct sleeper *sleeper = &joins->sleepers.items[i];
        if (!sleeper->out || !maker_overlaps(maker, sleeper->since, end))
            continue;
        keep(keeper, sleeper->out);
        keep_with_stack(keeper, sleeper->ready);
        keep(keeper, sleeper->waker_in);
    }
    open_spans_free(&joins->spans);
    map_free(&joins->by_tid);
    map_free(&joins->open_sums);
    free(joins->sleepers.items);
}
