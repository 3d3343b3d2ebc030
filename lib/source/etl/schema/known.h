/* Schemas from known_rows.c. */
#ifndef SOURCE_ETL_SCHEMA_KNOWN_H
#define SOURCE_ETL_SCHEMA_KNOWN_H

#include "source/etl/format/layouts.h"

/* NULL if there is none. A slip in the row makes it opaque. */
const struct etl_schema *known_schema(enum etl_class class, unsigned id, unsigned version, struct arena *arena);

#endif
