/* A whole payload, by its schema, as a JSON object and as a list of top-level fields. */
#ifndef SOURCE_ETL_SCHEMA_DECODE_H
#define SOURCE_ETL_SCHEMA_DECODE_H

#include "source/etl/schema/value.h"

enum etl_decoded {
    DECODED_WHOLE,
    DECODED_PART,   /* a field of unknown type, and those after it, are left as Payload */
    DECODED_NONE,   /* there is no schema: all is Payload */
    DECODED_MISFIT, /* the payload does not fit its schema: all is Payload */
};

struct etl_member {
    struct str name;
    struct cell value; /* an array or a struct is CELL_JSON */
};

/* All zeros is ready for use. Results live until the next decode. */
struct etl_decoder {
    bool list_members;
    struct buf json;
    VEC(struct etl_member) members;
    struct buf member_text, text;
    VEC(uint64_t) last_values; /* of each field, for the counts and lengths that refer to it */
};

enum etl_decoded etl_decode(struct etl_decoder *decoder, const struct etl_record *record,
                            const struct etl_schema *schema);
void etl_decoder_free(struct etl_decoder *decoder);

#endif
