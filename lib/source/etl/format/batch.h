/* The work that both passes hand to threads: loading a few buffers and picking out their records. */
#ifndef SOURCE_ETL_FORMAT_BATCH_H
#define SOURCE_ETL_FORMAT_BATCH_H

#include "os/pool.h"
#include "source/etl/format/reader.h"

typedef VEC(struct etl_record) record_list;

/* A record, or what a join has decoded from one, with its time. */
struct timed_item {
    int64_t ticks;
    const void *item;
};

/* The wanted records of one buffer. */
struct loaded_buffer {
    size_t buffer;
    struct buf bytes;
    record_list records;
    VEC(struct timed_item) items; /* after the scan: one for each record, in time order */
    struct arena copies;          /* for a decoder's use */
    enum etl_load load;
    size_t wanted_bytes;
    size_t bad_at;         /* where in the buffer a bad record ended the walk, or 0 */
    uint32_t record_count; /* wanted or not, like the rest below */
    uint32_t short_count;  /* records that a table needs, with too short a payload */
    struct etl_filter present;
    int64_t earliest, latest, last; /* of the scan; UNKNOWN if no record has a time */
    bool starts_untimed;
};

/* Lets a join do, on the thread that loaded a buffer, all that does not depend on other buffers. Only what it needs of
 * each record then travels between threads. */
struct record_decoder {
    size_t item_limit; /* the size of its largest item */
    size_t own_size;   /* of the state that `decode` keeps on each thread, which starts as zeros */
    /* Makes an item of each record, in `room`, and fills `loaded->items`, which has the right count. Returns the bytes
     * used. */
    size_t (*decode)(const void *context, void *own, struct loaded_buffer *loaded, char *room);
};

/* For a decoder: a copy that lives as long as the items. */
const struct etl_record *loaded_buffer_copy(struct loaded_buffer *loaded, const struct etl_record *record);

/* Kernel records whose first 8 bytes agree, but for the size, are of one kind. What follows from those is kept here. */
struct etl_kind {
    uint64_t head;
    struct etl_record prototype;
    uint16_t least_size; /* for its role; 0 if this entry is empty */
    uint8_t ticks_at;
    bool wanted, needs_look; /* the second: by the scan, at each record */
    uint16_t least_to_pass;  /* least_size if it is neither, else 0 */
    uint32_t count;          /* in this buffer */
};

enum { BATCH_KINDS = 256, BATCH_BUFFERS = 8 };

struct etl_batch {
    const struct etl_trace *trace;
    struct etl_filter wanted;
    /* Optional, and asked on any thread: which of the wanted records to keep. */
    bool (*keeps)(const void *context, const struct etl_record *record);
    const struct record_decoder *decoder; /* optional */
    const void *context;                  /* for those two */
    void *decoder_state;
    record_list undecoded;
    bool scanning, seeks_short_names, count_identities;
    struct loaded_buffer loaded[BATCH_BUFFERS];
    size_t buffer_count;
    struct etl_kind kinds[BATCH_KINDS];
    VEC(size_t) kinds_in_use;
    struct recent_event {
        uint64_t low, high, rest; /* its provider, and the other parts of its identity */
        size_t number;            /* in the census, + 1 */
    } events[256];
    struct etl_census census; /* of every scan that used this batch */
    struct buf body, packed, identity;
};

/* Hands the buffers listed in `order` (NULL: all, in file order) to threads, and back, loaded, in that order. */
struct etl_feed {
    struct etl_batch prototype;
    const size_t *order;
    size_t count, submitted, taken;
    struct pool *pool;
    struct etl_batch *current;
};

void etl_feed_start(struct etl_feed *feed);
/* The buffer lives until the next call, unless the caller swaps in another. NULL at the end. */
struct loaded_buffer *etl_feed_next(struct etl_feed *feed);
void loaded_buffer_free(struct loaded_buffer *loaded);
/* Says why a buffer could not be loaded. */
void etl_report_load(const struct etl_trace *trace, const struct loaded_buffer *loaded);

#endif
