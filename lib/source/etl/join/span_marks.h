/* Which records start or stop a span, and of what. */
#ifndef SOURCE_ETL_JOIN_SPAN_MARKS_H
#define SOURCE_ETL_JOIN_SPAN_MARKS_H

#include "source/etl/join/open_spans.h"
#include "source/etl/model/view.h"
#include "source/etl/schema/lookup.h"

struct span_rules {
    struct etl_schemas *schemas;
    const char *begin, *end; /* the events that make a span; NULL for every Start and Stop */
};

struct span_mark {
    bool starts, stops;
    bool is_collection; /* of .NET's garbage; some runtimes log its Start twice */
    bool may_be_lone;   /* the .NET runtime also marks mere facts as Starts */
    uint64_t keys[SPAN_LISTS];
    struct actor actor;
    const struct etl_schema *schema;
    struct str name;
};

/* Neither `starts` nor `stops` is set for any other record. `key` is working space. */
struct span_mark span_mark_of(struct model_view *view, const struct span_rules *rules, const struct etl_record *record,
                              struct buf *key);

#endif
