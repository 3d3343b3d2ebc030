/* Which records start or stop a span, and of what. */
#ifndef SOURCE_ETL_JOIN_SPAN_MARKS_H
#define SOURCE_ETL_JOIN_SPAN_MARKS_H

#include "source/etl/join/open_spans.h"
#include "source/etl/tables/maker.h"

struct span_mark {
    bool starts, stops;
    uint64_t keys[SPAN_LISTS];
    const struct etl_schema *schema;
    struct str name;
    bool is_collection; /* of .NET's garbage; some runtimes log its Start twice */
};

/* Neither flag is set for any other record. */
struct span_mark span_mark_of(struct table_maker *maker, const struct etl_record *record);

/* Adds a Start, with all but its serial, depth and fields. */
struct open_span *span_open(struct table_maker *maker, struct open_spans *spans, const struct etl_record *record,
                            const struct span_mark *mark);

#endif
