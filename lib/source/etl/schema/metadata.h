/* The schemas and value maps that merging a trace stores in it. */
#ifndef SOURCE_ETL_SCHEMA_METADATA_H
#define SOURCE_ETL_SCHEMA_METADATA_H

#include "base/map.h"
#include "source/etl/format/fields.h"

/* All zeros is empty. Records are kept as they come, and parsed when first needed. */
struct etl_metadata {
    struct dict keys;
    VEC(struct metadata_entry {
        struct str payload;
        const void *parsed;
    }) entries;
    struct arena arena;
    struct buf key, text;
};

void metadata_add_event(struct etl_metadata *metadata, struct str payload);
void metadata_add_map(struct etl_metadata *metadata, struct str payload);
/* For a classic event, `id` is its opcode. NULL if there is none; opaque if it is malformed. */
const struct etl_schema *metadata_find(struct etl_metadata *metadata, const uint8_t *guid, bool classic, uint16_t id,
                                       uint8_t version);
/* Empty if no record names the provider. */
struct str metadata_provider(struct etl_metadata *metadata, const uint8_t *guid);
void metadata_free(struct etl_metadata *metadata);

/* Windows' numbering of out-types, which manifests share. */
enum etl_format metadata_format(unsigned out_type);

#endif
