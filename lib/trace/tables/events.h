/* Records with their schema and actor, for the events and counts tables and the public interface. */
#ifndef TRACE_TABLES_EVENTS_H
#define TRACE_TABLES_EVENTS_H

#include "trace/model/model.h"
#include "trace/schema/decode.h"

/* Who an event is about: the payload's process or thread where it names one, else the header's. */
struct actor event_actor(struct model *model, const struct etl_record *record);
/* Whether --event takes events of this schema. */
bool event_is_selected(const struct trace_query *query, const struct etl_schema *schema);
void event_report_misfits(const struct model *model, uint64_t count, const struct etl_schema *first);

#endif
