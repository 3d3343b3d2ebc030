#include "os/jobs.h"

#include <stdlib.h>

#include "base/number.h"
#include "os/os.h"

enum { MAX_THREADS = 64, MAX_JOBS = 2 * MAX_THREADS + 2 };
enum outcome { PENDING, DONE, NO_MEMORY };

struct jobs {
    void (*work)(void *), (*release)(void *);
    void *records[MAX_JOBS];
    enum outcome outcomes[MAX_JOBS];
    size_t ring_size, submitted, started, collected;
    bool closing, caller_works;
    struct jobs *older; /* of the same thread */
    struct os_monitor *monitor;
    struct os_thread *helpers[MAX_THREADS];
    size_t helper_count, helpers_wanted;
};

static _Thread_local struct jobs *newest;
static _Thread_local bool tracks;

static size_t thread_count(void)
{
    uint64_t asked;
    bool set = parse_uint(str_of(getenv("ETWPIPE_THREADS")), &asked) && asked;
    return MIN(set ? asked : os_cpu_count(), MAX_THREADS);
}

struct jobs *jobs_new(size_t job_size, void (*work)(void *job), void (*release)(void *job))
{
    size_t threads = thread_count();
    struct jobs *jobs = NEW(struct jobs);
    *jobs =
        (struct jobs){.work = work,
                      .release = release,
                      .monitor = os_monitor_new(),
                      .ring_size = threads > 1 ? 2 * threads + 2 : 1,
                      .helpers_wanted = threads - 1,
                      /* With more threads than processors it need not, which shows how much only the caller can do. */
                      .caller_works = threads <= os_cpu_count()};
    jobs->older = tracks ? newest : NULL;
    newest = tracks ? jobs : NULL;
    for (size_t i = 0; i < jobs->ring_size; i++)
        jobs->records[i] = mem_zeroed(1, job_size + CACHE_GAP);
    return jobs;
}

/* With the monitor held: does the next job, or else waits for a change. */
static void work_or_wait(struct jobs *jobs)
{
    if (jobs->started == jobs->submitted) {
        os_monitor_wait(jobs->monitor);
        return;
    }
    size_t slot = jobs->started++ % jobs->ring_size;
    os_monitor_leave(jobs->monitor);
    /* Running out of memory is passed to the collecting thread, which knows what to do about it. */
    enum outcome outcome = mem_attempt(jobs->work, jobs->records[slot]) ? DONE : NO_MEMORY;
    os_monitor_enter(jobs->monitor);
    jobs->outcomes[slot] = outcome;
    os_monitor_wake_all(jobs->monitor);
}

static void help(void *argument)
{
    struct jobs *jobs = argument;
    os_monitor_enter(jobs->monitor);
    while (!jobs->closing)
        work_or_wait(jobs);
    os_monitor_leave(jobs->monitor);
}

void *jobs_vacant(struct jobs *jobs)
{
    return jobs->submitted - jobs->collected < jobs->ring_size ? jobs->records[jobs->submitted % jobs->ring_size]
                                                               : NULL;
}

void jobs_submit(struct jobs *jobs)
{
    os_monitor_enter(jobs->monitor);
    jobs->outcomes[jobs->submitted++ % jobs->ring_size] = PENDING;
    /* Helpers sleep until half the ring is waiting: a wake-up costs as much as a small job. */
    if (jobs->submitted - jobs->started >= jobs->ring_size / 2)
        os_monitor_wake_all(jobs->monitor);
    os_monitor_leave(jobs->monitor);
    if (jobs->submitted > 1 && jobs->helper_count < jobs->helpers_wanted) {
        struct os_thread *helper = os_thread_start(help, jobs);
        if (helper)
            jobs->helpers[jobs->helper_count++] = helper;
        else
            jobs->helpers_wanted = 0;
    }
}

void *jobs_collect(struct jobs *jobs)
{
    if (jobs->collected == jobs->submitted)
        return NULL;
    size_t slot = jobs->collected++ % jobs->ring_size;
    os_monitor_enter(jobs->monitor);
    if (!jobs->caller_works)
        os_monitor_wake_all(jobs->monitor);
    while (jobs->outcomes[slot] == PENDING) {
        if (jobs->caller_works || !jobs->helper_count)
            work_or_wait(jobs);
        else
            os_monitor_wait(jobs->monitor);
    }
    os_monitor_leave(jobs->monitor);
    if (jobs->outcomes[slot] == NO_MEMORY)
        mem_exhausted();
    return jobs->records[slot];
}

void *jobs_record(struct jobs *jobs, size_t index)
{
    return index < jobs->ring_size ? jobs->records[index] : NULL;
}

static void dismiss_helpers(struct jobs *jobs)
{
    os_monitor_enter(jobs->monitor);
    jobs->closing = true;
    os_monitor_wake_all(jobs->monitor);
    os_monitor_leave(jobs->monitor);
    for (size_t i = 0; i < jobs->helper_count; i++)
        os_thread_join(jobs->helpers[i]);
    jobs->helper_count = jobs->helpers_wanted = 0;
}

static void dismiss_all(void)
{
    for (struct jobs *jobs = newest; jobs; jobs = jobs->older)
        dismiss_helpers(jobs);
}

void jobs_stop_when_memory_runs_out(void)
{
    tracks = true;
    mem_before_giving_up(dismiss_all);
}

void jobs_free(struct jobs *jobs)
{
    if (!jobs)
        return;
    dismiss_helpers(jobs);
    struct jobs **link = &newest;
    while (*link && *link != jobs)
        link = &(*link)->older;
    *link = jobs->older;
    for (size_t i = 0; i < jobs->ring_size; i++) {
        jobs->release(jobs->records[i]);
        free(jobs->records[i]);
    }
    os_monitor_free(jobs->monitor);
    free(jobs);
}
