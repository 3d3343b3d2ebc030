/* What a reused identifier (a PID, a TID, a file key) stood for at each time. */
#ifndef TRACE_MODEL_TIMELINE_H
#define TRACE_MODEL_TIMELINE_H

#include "base/map.h"

/* In the order of the BEGIN, END and ALIVE roles. */
enum mark_kind { MARK_BEGIN, MARK_END, MARK_ALIVE };

struct mark {
    int64_t ticks;
    uint32_t value;
    uint32_t identifier : 30;
    uint32_t kind : 2;
};

/* All zeros is empty. Add marks in any order, seal, then look up. */
struct timeline {
    struct map identifiers;
    VEC(struct mark) marks;
    struct mark_span {
        uint32_t first, end;
        uint32_t hint; /* where the last look-up ended; the next is usually the same */
    } * spans;
    /* Most look-ups repeat a recent one. */
    struct recent_life {
        uint64_t identifier;
        int64_t from, until;
        const struct mark *mark;
    } recent[256];
};

void timeline_add(struct timeline *timeline, uint64_t identifier, int64_t ticks, enum mark_kind kind, uint32_t value);
void timeline_seal(struct timeline *timeline);
void timeline_free(struct timeline *timeline);

struct sighting {
    const struct mark *mark; /* NULL if the identifier was never seen */
    bool within_life;        /* otherwise the mark is merely the nearest */
};

struct sighting timeline_search(struct timeline *timeline, uint64_t identifier, int64_t ticks);

static inline struct recent_life *timeline_recent(struct timeline *timeline, uint64_t identifier)
{
    return &timeline->recent[identifier * 0x9E3779B97F4A7C15u >> 56];
}

static inline struct sighting timeline_at(struct timeline *timeline, uint64_t identifier, int64_t ticks)
{
    const struct recent_life *recent = timeline_recent(timeline, identifier);
    if (recent->identifier == identifier && ticks >= recent->from && ticks < recent->until)
        return (struct sighting){recent->mark, true};
    return timeline_search(timeline, identifier, ticks);
}

/* The first mark at or after `ticks`, or NULL. */
const struct mark *timeline_from(struct timeline *timeline, uint64_t identifier, int64_t ticks);

#endif
