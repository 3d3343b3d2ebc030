/* The parts of a PDB that say which function was inlined where. */
#ifndef SOURCE_ETL_SYMBOLS_INLINE_SITES_H
#define SOURCE_ETL_SYMBOLS_INLINE_SITES_H

#include "source/etl/symbols/functions.h"

/* The stream of types or of IDs. Fill `bytes`, and then index it. */
struct type_stream {
    struct buf bytes;
    uint32_t first_index;
    VEC(struct str) records;
};

void type_stream_index(struct type_stream *stream);
void type_stream_free(struct type_stream *stream);

/* Adds the ranges of an inline site's record, given without its kind, to the last function that was added. */
void inline_site_take(struct functions *functions, struct str body, bool has_count, const struct type_stream *types,
                      const struct type_stream *ids);

#endif
