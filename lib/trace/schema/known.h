/* Schemas from known_rows.c. */
#ifndef TRACE_SCHEMA_KNOWN_H
#define TRACE_SCHEMA_KNOWN_H

#include "trace/etl/layouts.h"

/* NULL if there is none. A slip in the row makes it opaque. */
const struct etl_schema *known_schema(enum etl_class class, unsigned id, unsigned version, struct arena *arena);

#endif
