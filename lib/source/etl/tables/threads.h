/* Thread events into threads, and context switches into stretches of time on a CPU. */
#ifndef SOURCE_ETL_TABLES_THREADS_H
#define SOURCE_ETL_TABLES_THREADS_H

#include "source/etl/model/switches.h"
#include "source/etl/tables/run.h"

struct thread {
    struct actor actor;
    int64_t start, end; /* UNKNOWN if outside the recording */
    int64_t cpu_ns;     /* used in the window, by the timer's reckoning if that is all of the recording; or UNKNOWN */
    uint32_t name;      /* in the model's names */
    uint32_t records;   /* that tell of it */
};

/* Visits each thread as it ends, then those that outlive the recording. */
bool threads_walk(struct run *run, bool needs_cpu_time, bool (*visit)(void *context, const struct thread *thread),
                  void *context);

struct stint {
    struct actor actor;
    int64_t start, end;
    struct stack stack;
    const struct switch_event *last; /* NULL if it lasts until the trace ends */
    uint16_t cpu;
    bool is_broken; /* switches are missing in it, so who ran is not known */
};

/* The first switch of a processor ends a stretch whose start is UNKNOWN. */
static inline bool stint_is_whole(const struct stint *stint)
{
    return stint->start != UNKNOWN && !stint->is_broken;
}

/* Visits the stretch that each switch ends, then those that last until the trace ends. */
bool stints_walk(struct run *run, bool (*visit)(void *context, const struct stint *stint), void *context);

/* A switch that ends a stretch whose other switches are missing. A compact one is only a part of its record. */
static inline void run_loses_switch(struct run *run, const struct switch_event *event, struct actor actor,
                                    int64_t start)
{
    if (!event->is_compact)
        run_loses(run, REASON_BROKEN_SWITCH, actor, start, event->ticks, 1);
    else if (run_has(run, actor, start, event->ticks))
        ledger_add(&run->ledger, REASON_MISSING_SWITCH, 1);
}

static inline uint64_t run_broken_switches(const struct run *run)
{
    return run->ledger.counts[REASON_BROKEN_SWITCH] + run->ledger.counts[REASON_MISSING_SWITCH];
}

#endif
