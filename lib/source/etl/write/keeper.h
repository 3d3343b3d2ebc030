/* Which records a cut keeps: those in its scope, and those that the tables join them to. */
#ifndef SOURCE_ETL_WRITE_KEEPER_H
#define SOURCE_ETL_WRITE_KEEPER_H

#include "source/etl/join/open_spans.h"
#include "source/etl/tables/maker.h"

/* A record by its ordinal. The first, which is a logfile header, is always kept, so 0 can stand for none. */
typedef uint32_t record_id;

/* An event to which a stack may belong. */
struct stacked {
    record_id record;
    uint32_t tid;
    int64_t ticks;
};

struct keeper {
    struct table_maker *maker;
    uint64_t *kept;                        /* a bit per record */
    bool *pinned;                          /* by buffer: its place in the file decides a tie in time */
    struct map keys;                       /* of files whose names are needed */
    struct map stacks;                     /* events outside the scope whose stacks are needed, by stack_key */
    bool all_switches, has_stacks, chosen; /* the last: some record is in the scope */
    uint64_t bytes;                        /* roughly, of what is kept */
    size_t largest;                        /* record */
};

static inline void keep(struct keeper *keeper, record_id record)
{
    keeper->kept[record / 64] |= UINT64_C(1) << record % 64;
}

static inline bool is_kept(const struct keeper *keeper, record_id record)
{
    return keeper->kept[record / 64] >> record % 64 & 1;
}

static inline uint64_t stack_key(uint32_t tid, int64_t ticks)
{
    return (uint64_t)ticks ^ (uint64_t)tid << 40;
}

static inline void keep_with_stack(struct keeper *keeper, struct stacked event)
{
    keep(keeper, event.record);
    if (keeper->has_stacks && event.record)
        map_put(&keeper->stacks, stack_key(event.tid, event.ticks), 1);
}

/* Whether a row of this actor and time is wanted. What --under cannot place is, so that the same gap shows. */
static inline bool keeper_wants(struct keeper *keeper, struct actor actor, int64_t start, int64_t end)
{
    struct table_maker *maker = keeper->maker;
    return !maker->query->events.count &&
           (maker_has(maker, actor, start, end) ||
            (!actor.process && maker->query->scope.under.count && maker_overlaps(maker, start, end)));
}

static inline bool keeper_wants_thread(struct keeper *keeper, uint32_t tid, struct actor logger, int64_t start,
                                       int64_t end)
{
    return keeper_wants(keeper, view_thread(&keeper->maker->view, tid, start, logger), start, end);
}

#endif
