/* Records with their schema and actor, for the events and counts tables and the public interface. */
#ifndef SOURCE_ETL_TABLES_EVENTS_H
#define SOURCE_ETL_TABLES_EVENTS_H

#include "source/etl/schema/decode.h"
#include "source/etl/tables/maker.h"

extern const struct trace_table events_table;

/* Whether --event takes events of this schema. */
bool event_is_selected(const struct trace_query *query, const struct etl_schema *schema);
void event_report_misfits(const struct table_maker *maker, uint64_t count, const struct etl_schema *first);

#endif
