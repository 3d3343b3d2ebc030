/* Process identity, for every source and filter: which holder of a reused ID a row means, and who its parent is. */
#ifndef TABLE_PROCESS_TRACKER_H
#define TABLE_PROCESS_TRACKER_H

#include "base/map.h"
#include "base/number.h"
#include "base/sort.h"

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

#endif
