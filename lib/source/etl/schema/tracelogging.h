/* The schemas that TraceLogging events carry with them. */
#ifndef SOURCE_ETL_SCHEMA_TRACELOGGING_H
#define SOURCE_ETL_SCHEMA_TRACELOGGING_H

#include "source/etl/format/fields.h"

/* Parses ITEM_SCHEMA. A malformed one gives an opaque schema, with the name if that could be read. */
struct etl_schema *tracelogging_parse(struct str item, struct arena *arena);
/* The name in ITEM_PROVIDER; not yet known to be valid UTF-8. */
struct str tracelogging_provider(struct str item);

#endif
