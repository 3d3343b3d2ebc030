/* Which processes and times a source keeps: --pid, --image, --under, --from and --to. */
#ifndef TABLE_PROCESS_SCOPE_H
#define TABLE_PROCESS_SCOPE_H

#include "os/os.h"
#include "table/process/tracker.h"

/* A row must match one entry of each list that has any. */
struct scope {
    os_paths pids, images, under;
    int64_t from_ns, to_ns; /* UNKNOWN for no bound; `to_ns` itself is outside */
};

#define WHOLE_SCOPE ((struct scope){.from_ns = UNKNOWN, .to_ns = UNKNOWN})

static inline bool scope_names_processes(const struct scope *scope)
{
    return scope->pids.count || scope->images.count || scope->under.count;
}

static inline bool scope_has_window(const struct scope *scope)
{
    return scope->from_ns != UNKNOWN || scope->to_ns != UNKNOWN;
}

/* Sets a flag per life, and returns how many are in scope. */
size_t scope_mark(const struct scope *scope, const struct tracker *tracker,
                  struct str (*image_of)(const void *context, uint32_t life), const void *context, bool *marks);
/* For a process of which only the PID is known. */
bool scope_has_bare_pid(const struct scope *scope, uint32_t pid);

/* A time is compared as it is printed, so that a time copied from a table is inside its own bound. */
static inline int64_t rounded_as_printed(int64_t ns)
{
    ns = MAX(MIN(ns, INT64_MAX - 100), INT64_MIN + 100);
    return (ns < 0 ? ns - 50 : ns + 50) / 100 * 100;
}

/* Whether any of a stretch of time is in the window; an UNKNOWN end is open. */
static inline bool scope_overlaps(const struct scope *scope, int64_t start_ns, int64_t end_ns)
{
    bool ends_before = scope->from_ns != UNKNOWN && end_ns != UNKNOWN && rounded_as_printed(end_ns) < scope->from_ns;
    bool starts_after = scope->to_ns != UNKNOWN && start_ns != UNKNOWN && rounded_as_printed(start_ns) >= scope->to_ns;
    return !ends_before && !starts_after;
}

#endif
