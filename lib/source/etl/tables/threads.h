/* Thread events into threads, with their CPU time in the window. The processes table adds those times up. */
#ifndef SOURCE_ETL_TABLES_THREADS_H
#define SOURCE_ETL_TABLES_THREADS_H

#include "source/etl/join/cpu_slices.h"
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

#endif
