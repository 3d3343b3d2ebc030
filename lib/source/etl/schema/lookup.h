/* Chooses each record's schema: its own, a built-in layout, the trace's, or a manifest the user gave. */
#ifndef SOURCE_ETL_SCHEMA_LOOKUP_H
#define SOURCE_ETL_SCHEMA_LOOKUP_H

#include "source/etl/format/reader.h"

#define SCHEMA_ROLES ROLE_EVENT_INFO, ROLE_MAP_INFO, ROLE_MANIFEST

struct etl_schemas *etl_schemas_new(const struct etl_trace *trace);
void etl_schemas_free(struct etl_schemas *schemas);

/* Reads a manifest, those in a folder, or the schemas of another trace. What was taken before comes first. */
bool etl_schemas_load(struct etl_schemas *schemas, const char *path);
/* Takes the scan's records with SCHEMA_ROLES; all must come before the first look-up. */
void etl_schemas_take(struct etl_schemas *schemas, const struct etl_record *record);

/* Never NULL, and always with a provider and a name. The schema lives as long as `schemas`. */
const struct etl_schema *etl_schema_of(struct etl_schemas *schemas, const struct etl_record *record);
const struct etl_schema *etl_schema_of_identity(struct etl_schemas *schemas, struct str identity);

/* Chooses the schema of every identity that the scan counted. After that, several threads may call the next. */
void etl_schemas_settle(struct etl_schemas *schemas);
/* NULL if it is not chosen yet. `identity` is working space. */
const struct etl_schema *etl_schema_known(const struct etl_schemas *schemas, const struct etl_record *record,
                                          struct buf *identity);

/* The pattern is like PROVIDER/EVENT, and both parts are globs. */
bool etl_schema_matches(const struct etl_schema *schema, struct str pattern);

#endif
