/* The pool of threads: work done ahead on other threads, and handed back in the order it was given,
 * so that the result cannot depend on the number of threads. */
#ifndef OS_POOL_H
#define OS_POOL_H

#include "base/mem.h"

/* A ring of zeroed task records of `task_size` bytes, reused in turn. `release` frees what one holds. */
struct pool *pool_new(size_t task_size, void (*work)(void *task), void (*release)(void *task));
/* The next record to fill and then submit, or NULL if all are waiting to be collected.
 * It is also the record that was collected last, so finish with that one first. */
void *pool_vacant(struct pool *pool);
void pool_submit(struct pool *pool);
/* The oldest submitted task, once done, or NULL if there is none. The caller works while it waits. */
void *pool_collect(struct pool *pool);
/* Every record in turn, then NULL; for use when nothing is submitted. */
void *pool_task(struct pool *pool, size_t index);
void pool_free(struct pool *pool);

/* For a thread whose attempt may be given up: no helper of its later pool then goes on with what was on its stack. */
void pool_stop_when_memory_runs_out(void);

#endif
