/* Schemas from an instrumentation manifest. */
#ifndef SOURCE_ETL_SCHEMA_MANIFEST_H
#define SOURCE_ETL_SCHEMA_MANIFEST_H

#include "source/etl/format/fields.h"

#define MANIFEST_SIZE_LIMIT (32 * MIB)

/* Returns NULL, with the reason in `problem`, if the text is not a manifest. */
struct etl_manifest *manifest_parse(struct str xml, struct buf *problem);
/* NULL if it has no such event; opaque if the event's template is malformed. */
const struct etl_schema *manifest_find(struct etl_manifest *manifest, const uint8_t *guid, uint16_t id,
                                       uint8_t version);
/* Empty if it has no such provider. */
struct str manifest_provider(struct etl_manifest *manifest, const uint8_t *guid);
void manifest_free(struct etl_manifest *manifest);

#endif
