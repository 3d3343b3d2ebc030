/* Processes, for every source and filter: identity, scope and command lines. */
#ifndef TABLE_PROCESS_PROCESS_H
#define TABLE_PROCESS_PROCESS_H

#include "base/map.h"
#include "base/number.h"
#include "base/sort.h"
#include "base/str.h"
#include "os/os.h"

/* tracker.c */
/* Also what is left of MAP_ABSENT in 32 bits. */
#define NO_LIFE UINT32_MAX

/* One holder of an ID. Its place among the lives, plus 1, is its Instance. */
struct life {
    uint64_t id, parent_id; /* 0 for none; see life_id */
    int64_t start, end;     /* UNKNOWN if outside the recording */
    uint32_t parent;
    uint32_t earlier_holder;
    uint32_t listed[2];  /* its place in up to two lists that run from oldest to youngest, or 0 */
    bool parent_settled; /* its source knew */
};

/* All zeros is empty. */
struct tracker {
    VEC(struct life) lives;
    struct map holders; /* ID to its latest life */
};

static inline uint64_t life_id(int64_t pid)
{
    return pid == UNKNOWN ? 0 : (uint64_t)pid + 1;
}

static inline int64_t life_instance(uint32_t life)
{
    return life == NO_LIFE ? UNKNOWN : (int64_t)life + 1;
}

/* A process with an exit code and neither time was still listed, though it exited before the recording. */
static inline bool life_is_over_before(bool has_start, bool has_end, bool has_exit_code)
{
    return has_exit_code && !has_start && !has_end;
}

/* For rows in any order: adds a life, and returns its place. */
uint32_t tracker_add(struct tracker *tracker, uint64_t id, int64_t start);
/* For events in time order: the same, and it becomes the holder of its ID. */
uint32_t tracker_begin(struct tracker *tracker, uint64_t id, int64_t start);

/* NO_LIFE if nothing has held the ID so far. */
static inline uint32_t tracker_holder(const struct tracker *tracker, uint64_t id)
{
    return (uint32_t)map_get(&tracker->holders, id);
}

/* Settles a life's parent as `candidate`, which may be NO_LIFE, unless that began after it. */
void tracker_adopt(struct tracker *tracker, uint32_t child, uint32_t candidate);
/* Gives every unsettled life the last holder of its parent's ID that is no younger than itself. Returns the lives from
 * oldest to youngest, which the caller frees. This ends the use of tracker_holder. */
struct ranked *tracker_link(struct tracker *tracker);
/* Cuts each loop of parents at its oldest member, and tells of those that had several. */
void tracker_cut_loops(struct tracker *tracker, void (*tell)(void *context, uint32_t life), void *context);
void tracker_free(struct tracker *tracker);

/* scope.c */
/* A row must match one entry of each list that has any. */
struct scope {
    os_paths pids, images, under;
    int64_t from_ns, to_ns;   /* UNKNOWN for no bound; `to_ns` itself is outside */
    int64_t from_utc, to_utc; /* a bound that was given as a date, as a FILETIME; or 0 */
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

/* Sets a bound from a time like 1.5s, or a date. False if the text is neither. */
bool scope_set_bound(struct scope *scope, bool is_end, struct str text);
/* With its dates as times in a recording that began at `start`, a FILETIME. */
struct scope scope_dated(struct scope scope, int64_t start);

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

/* A date is printed cut off, and not rounded. */
static inline int64_t as_bound_is_written(int64_t ns, bool is_date)
{
    return is_date ? ns : rounded_as_printed(ns);
}

/* Whether any of a stretch of time is in the window; an UNKNOWN end is open. */
static inline bool scope_overlaps(const struct scope *scope, int64_t start_ns, int64_t end_ns)
{
    bool ends_before =
        scope->from_ns != UNKNOWN && end_ns != UNKNOWN && as_bound_is_written(end_ns, scope->from_utc) < scope->from_ns;
    bool starts_after =
        scope->to_ns != UNKNOWN && start_ns != UNKNOWN && as_bound_is_written(start_ns, scope->to_utc) >= scope->to_ns;
    return !ends_before && !starts_after;
}

/* cmdline.c */
/* Splits by the rules of CommandLineToArgvW. Start with the whole line in `rest`. */
struct argument_walk {
    struct str rest;
    bool started;
};

/* Replaces the content of `argument`. False when there are no more; an empty line has none. */
bool cmdline_next(struct argument_walk *walk, struct buf *argument);
/* Adds an argument so that cmdline_next gives it back. */
void cmdline_add(struct buf *line, struct str argument);
/* An IIS worker's pool: the argument after -ap. Empty if there is none. */
struct str cmdline_app_pool(struct str line, struct buf *pool);
/* The name in Windows' performance counters. */
struct str counter_name(int64_t pid, struct str image);

/* job.c */
/* Empty for any other program. The result is in `job`. */
struct str job_of(struct str command_line, struct buf *job);

/* Whether a program or its path is one of these names, between spaces; also as x86_64-linux-gnu-gcc-12 or CL.EXE. */
bool program_is_among(struct str program, const char *names);

/* For a join by Instance. The format takes the name of one of the tables. */
#define INSTANCES_DISAGREE \
    "%s: an Instance has another Pid in the other table, as if one of them was sorted or filtered, or they are not " \
    "of " \
    "the same recording; give both as they were written"

#endif
