/* Work done ahead on other threads, and handed back in the order it was given,
 * so that the result cannot depend on the number of threads. */
#ifndef OS_JOBS_H
#define OS_JOBS_H

#include "base/mem.h"

/* Room after a block that one thread writes, which keeps the next block out of its cache lines. */
enum { CACHE_GAP = 128 };

/* A ring of zeroed job records of `job_size` bytes, reused in turn. `release` frees what one holds. */
struct jobs *jobs_new(size_t job_size, void (*work)(void *job), void (*release)(void *job));
/* The next record to fill and then submit, or NULL if all are waiting to be collected.
 * It is also the record that was collected last, so finish with that one first. */
void *jobs_vacant(struct jobs *jobs);
void jobs_submit(struct jobs *jobs);
/* The oldest submitted job, once done, or NULL if there is none. The caller works while it waits. */
void *jobs_collect(struct jobs *jobs);
/* Every record in turn, then NULL; for use when nothing is submitted. */
void *jobs_record(struct jobs *jobs, size_t index);
void jobs_free(struct jobs *jobs);

/* For a thread whose attempt may be given up: no helper of its later jobs then goes on with what was on its stack. */
void jobs_stop_when_memory_runs_out(void);

#endif
