/* The Starts that wait for their Stops, each found by its activity or by its thread. */
#ifndef SOURCE_ETL_JOIN_OPEN_SPANS_H
#define SOURCE_ETL_JOIN_OPEN_SPANS_H

#include "base/map.h"
#include "source/etl/format/record.h"

/* The first two keys include what the span is of. The last is the activity alone, for a Stop of another name. */
enum span_list { BY_THREAD, BY_ACTIVITY, BY_ACTIVITY_ALONE, SPAN_LISTS };

struct open_span {
    uint64_t keys[SPAN_LISTS];                   /* 0 for no activity */
    size_t older[SPAN_LISTS], newer[SPAN_LISTS]; /* places, or NOT_FOUND */
    uint64_t serial;                             /* 0 if this entry is free */
    int64_t ticks;
    uint32_t record, pid, tid, depth;
    uint64_t sum_of_outer_serials; /* of those that were open on its thread as it began */
    bool may_be_lone;
    const struct etl_schema *schema;
    struct str name;
    struct buf fields;
};

/* All zeros is empty. */
struct open_spans {
    VEC(struct open_span) all;
    VEC(size_t) vacant;
    struct map newest[SPAN_LISTS];
};

/* The caller fills in the rest. */
struct open_span *open_spans_add(struct open_spans *spans, const uint64_t keys[SPAN_LISTS]);
/* Takes out the Start that a Stop ends, or returns NULL. It lives until the next is added. */
struct open_span *open_spans_take(struct open_spans *spans, const uint64_t keys[SPAN_LISTS]);
/* The newest Start with the same key BY_THREAD, or NULL. */
const struct open_span *open_spans_newest(const struct open_spans *spans, const uint64_t keys[SPAN_LISTS]);
void open_spans_free(struct open_spans *spans);

#endif
