/* Finds each event's stack, which is logged after it, by reading the stack records ahead of a walk. */
#ifndef SOURCE_ETL_MODEL_STACKS_H
#define SOURCE_ETL_MODEL_STACKS_H

#include "source/etl/model/model.h"

#define STACK_ROLES ROLE_STACK, ROLE_STACK_KEY

/* Its inner and its outer part, for stacks_frames; 0 is none. */
struct stack {
    uint32_t kernel, user;
};

struct frames {
    const uint64_t *items; /* innermost first */
    size_t count;
};

/* `of_runtime` also follows the stacks that the .NET runtime logs after its own events. */
struct stacks *stacks_open(const struct model *model, bool of_runtime);
/* The stack of a thread's event. Ask in time order. `*pid`, if given, is set if a stack record names one. */
struct stack stacks_at(struct stacks *stacks, uint32_t tid, uint16_t cpu, int64_t ticks, uint32_t *pid);
/* The same, but a record can also carry its own. */
struct stack stacks_of(struct stacks *stacks, const struct etl_record *record, uint32_t tid);
/* A stack of one frame. */
struct stack stacks_single(struct stacks *stacks, uint64_t address);
struct frames stacks_frames(const struct stacks *stacks, uint32_t part);
void stacks_close(struct stacks *stacks);

/* For a record with STACK_ROLES: whether it is the inner part. */
bool stack_record_is_of_kernel(const struct etl_record *record);

#endif
