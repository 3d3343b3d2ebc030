/* Records with their schema and actor, for the events and counts tables and the public interface. */
#ifndef SOURCE_ETL_TABLES_EVENTS_H
#define SOURCE_ETL_TABLES_EVENTS_H

#include "source/etl/schema/decode.h"
#include "source/etl/tables/maker.h"

extern const struct trace_table events_table;

/* Who an event is about: the payload's process or thread where it names one, else the header's. */
struct actor event_actor(struct table_maker *maker, const struct etl_record *record);
/* Whether --event takes events of this schema. */
bool event_is_selected(const struct trace_query *query, const struct etl_schema *schema);
void event_report_misfits(const struct table_maker *maker, uint64_t count, const struct etl_schema *first);

/* The pattern is like PROVIDER/EVENT. */
bool event_matches(struct str pattern, const struct etl_schema *schema);

#endif
