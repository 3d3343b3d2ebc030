/* What a reused identifier (a PID, a TID, a file key) stood for at each time. */
#ifndef SOURCE_ETL_MODEL_TIMELINE_H
#define SOURCE_ETL_MODEL_TIMELINE_H

#include "base/map.h"
#include "source/etl/format/record.h"

enum mark_kind { MARK_BEGIN, MARK_END, MARK_ALIVE };

struct mark {
    int64_t ticks;
    uint32_t value;
    uint32_t identifier : 30;
    uint32_t kind : 2;
};

/* All zeros is empty. Add marks in any order, seal, then look up. */
struct timeline {
    struct map identifiers; /* to a number, and once sealed to the span of its marks */
    VEC(struct mark) marks;
    VEC(uint64_t) by_number; /* the identifiers, until it is sealed */
};

/* Most look-ups repeat a recent one. Each thread has its own of these; all zeros is empty. */
struct timeline_memo {
    struct recent_life {
        uint64_t identifier;
        int64_t from, until;
        const struct mark *mark;
    } recent[1024];
};

static inline enum mark_kind mark_kind_of(const struct etl_record *record)
{
    if (etl_plays(record, ROLE_PROCESS_START, ROLE_THREAD_BEGIN, ROLE_NAME_BEGIN, ROLE_KEY_BEGIN, ROLE_IMAGE_BEGIN,
                  ROLE_METHOD_BEGIN))
        return MARK_BEGIN;
    bool ends = etl_plays(record, ROLE_PROCESS_END, ROLE_THREAD_END, ROLE_NAME_END, ROLE_KEY_END, ROLE_IMAGE_END,
                          ROLE_METHOD_END);
    return ends ? MARK_END : MARK_ALIVE;
}

void timeline_add(struct timeline *timeline, uint64_t identifier, int64_t ticks, enum mark_kind kind, uint32_t value);
void timeline_seal(struct timeline *timeline);
void timeline_free(struct timeline *timeline);

struct timeline_hit {
    const struct mark *mark; /* NULL if the identifier was never seen */
    bool within_life;        /* otherwise the mark is merely the nearest */
};

/* `recent` is set to the life that was found. */
struct timeline_hit timeline_search(const struct timeline *timeline, struct recent_life *recent, uint64_t identifier,
                                    int64_t ticks);

static inline struct timeline_hit timeline_at(const struct timeline *timeline, struct timeline_memo *memo,
                                              uint64_t identifier, int64_t ticks)
{
    struct recent_life *recent = &memo->recent[identifier * 0x9E3779B97F4A7C15u >> 54];
    if (recent->identifier == identifier && ticks >= recent->from && ticks < recent->until)
        return (struct timeline_hit){recent->mark, true};
    return timeline_search(timeline, recent, identifier, ticks);
}

/* The first mark of the holder at that time, or NULL. */
const struct mark *timeline_life(const struct timeline *timeline, uint64_t identifier, int64_t ticks);
/* The first mark at or after `ticks`, or NULL. */
const struct mark *timeline_from(const struct timeline *timeline, uint64_t identifier, int64_t ticks);

#endif
