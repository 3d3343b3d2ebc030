/* Thread events into threads, and context switches into stretches of time on a CPU. */
#ifndef SOURCE_ETL_TABLES_THREADS_H
#define SOURCE_ETL_TABLES_THREADS_H

#include "source/etl/model/switches.h"
#include "source/etl/tables/maker.h"

struct thread {
    struct actor actor;
    int64_t start, end; /* UNKNOWN if outside the recording */
    int64_t cpu_ns;     /* used in the window, by the timer's reckoning if that is all of the recording; or UNKNOWN */
    uint32_t name;      /* in the model's names */
    uint32_t records;   /* that tell of it */
};

/* Visits each thread as it ends, then those that outlive the recording. */
bool threads_walk(struct table_maker *maker, bool needs_cpu_time,
                  bool (*visit)(void *context, const struct thread *thread), void *context);

struct cpu_slice {
    struct actor actor;
    int64_t start, end;
    struct stack stack;
    const struct switch_event *last; /* NULL if it lasts until the trace ends */
    uint16_t cpu;
    bool is_broken; /* switches are missing in it, so who ran is not known */
};

/* The first switch of a processor ends a stretch whose start is UNKNOWN. */
static inline bool cpu_slice_is_whole(const struct cpu_slice *slice)
{
    return slice->start != UNKNOWN && !slice->is_broken;
}

/* Visits the stretch that each switch ends, then those that last until the trace ends. */
bool cpu_slices_walk(struct table_maker *maker, bool (*visit)(void *context, const struct cpu_slice *slice),
                     void *context);

/* A switch that ends a stretch whose other switches are missing. A compact one is only a part of its record. */
static inline void maker_loses_switch(struct table_maker *maker, const struct switch_event *event, struct actor actor,
                                      int64_t start)
{
    if (!event->is_compact)
        maker_loses(maker, REASON_BROKEN_SWITCH, actor, start, event->ticks, 1);
    else if (maker_has(maker, actor, start, event->ticks))
        ledger_add(&maker->ledger, REASON_MISSING_SWITCH, 1);
}

static inline uint64_t maker_broken_switches(const struct table_maker *maker)
{
    return maker->ledger.counts[REASON_BROKEN_SWITCH] + maker->ledger.counts[REASON_MISSING_SWITCH];
}

#endif
