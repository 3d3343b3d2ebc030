/* Thread events into threads, and context switches into stretches of time on a CPU. */
#ifndef TRACE_TABLES_THREADS_H
#define TRACE_TABLES_THREADS_H

#include "trace/tables/run.h"

struct thread {
    struct actor actor;
    int64_t start, end; /* UNKNOWN if outside the recording */
    int64_t cpu_ns;     /* used during the recording, by the timer's reckoning; or UNKNOWN */
    uint32_t name;      /* in the model's names */
};

/* Visits each thread as it ends, then those that outlive the recording. */
bool threads_walk(struct run *run, bool (*visit)(void *context, const struct thread *thread), void *context);

struct stint {
    struct actor actor;
    int64_t start, end;
    int64_t state, wait_reason; /* after it; or UNKNOWN */
    uint16_t cpu;
};

#define SWITCH_ROLES (ROLE(SWITCH) | ROLE(SWITCH_BATCH))

/* Visits each stretch whose two ends are in the trace. `*broken` counts those that lost one. */
bool stints_walk(struct run *run, bool (*visit)(void *context, const struct stint *stint), void *context,
                 uint64_t *broken);

#endif
