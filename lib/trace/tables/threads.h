/* Thread events into threads, and context switches into stretches of time on a CPU. */
#ifndef TRACE_TABLES_THREADS_H
#define TRACE_TABLES_THREADS_H

#include "trace/model/switches.h"
#include "trace/tables/run.h"

struct thread {
    struct actor actor;
    int64_t start, end; /* UNKNOWN if outside the recording */
    int64_t cpu_ns;     /* used in the window, by the timer's reckoning if that is all of the recording; or UNKNOWN */
    uint32_t name;      /* in the model's names */
};

/* Visits each thread as it ends, then those that outlive the recording. */
bool threads_walk(struct run *run, bool needs_cpu_time, bool (*visit)(void *context, const struct thread *thread),
                  void *context);

struct stint {
    struct actor actor;
    int64_t start, end;
    struct stack stack;
    const struct switch_event *last;
};

/* Visits each stretch whose two ends are in the trace. `*broken` counts those that lost one. */
bool stints_walk(struct run *run, bool (*visit)(void *context, const struct stint *stint), void *context,
                 uint64_t *broken);

#endif
