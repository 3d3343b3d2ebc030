/* The pass in time order. It comes in slices of time, each of which is put in order on any thread. */
#ifndef SOURCE_ETL_FORMAT_MERGE_H
#define SOURCE_ETL_FORMAT_MERGE_H
#include "source/etl/format/batch.h"

struct slice {
    const void *const *items; /* records, unless the walk has a decoder */
    size_t count;
    void *own; /* zeros at first; later slices reuse it */
};

/* These two also fetch what follows, which lies in several buffers. */
static inline const void *slice_item(const struct slice *slice, size_t place)
{
    enum { AHEAD = 24 };
    if (place + AHEAD < slice->count) {
        __builtin_prefetch(slice->items[place + AHEAD]);
        __builtin_prefetch((const char *)slice->items[place + AHEAD] + sizeof(struct etl_record) - 1);
    }
    return slice->items[place];
}

static inline const struct etl_record *slice_record(const struct slice *slice, size_t place)
{
    enum { AHEAD = 12, USUAL_PAYLOAD_SIZE = 40 };
    if (place + AHEAD < slice->count) {
        const struct etl_record *later = slice->items[place + AHEAD];
        __builtin_prefetch(later->bytes + SYSTEM_HEADER_SIZE);
        __builtin_prefetch(later->bytes + SYSTEM_HEADER_SIZE + USUAL_PAYLOAD_SIZE);
    }
    return slice_item(slice, place);
}

/* More for a slice's thread to do. */
struct slice_work {
    size_t own_size;
    void (*prepare)(const void *context, struct slice slice);
    void (*release)(void *own);
    const void *context;
    /* Optional, and asked on any thread: which of the wanted records to have in the slices. */
    bool (*keeps)(const void *context, const struct etl_record *record);
    const struct record_decoder *decoder; /* optional */
};

/* After the scan: the wanted records by time, with ties in file order. `work` may be NULL. */
struct etl_merge *etl_merge_open(const struct etl_trace *trace, struct etl_filter wanted,
                                 const struct slice_work *work);
/* Use one of these two. What they give lives until the next call. NULL at the end, or after a failure. */
const struct slice *etl_merge_next_slice(struct etl_merge *merge);
const struct etl_record *etl_merge_next(struct etl_merge *merge);
void etl_merge_close(struct etl_merge *merge);

#endif
