/* A trace on disk, and the ways through its records. */
#ifndef SOURCE_ETL_FORMAT_READER_H
#define SOURCE_ETL_FORMAT_READER_H

#include "base/map.h"
#include "base/number.h"
#include "os/pool.h"
#include "source/etl/format/fields.h"
#include "source/etl/format/source.h"

/* census.c */
struct etl_census {
    uint64_t by_role[2][ROLE_COUNT]; /* classic, then manifest; without the next */
    uint64_t too_short;              /* for their layout */
    uint64_t *by_layout;
    struct dict identities;
    VEC(uint64_t) by_identity;
};

void etl_census_free(struct etl_census *census);

/* Its place in `by_identity`, which may move. */
size_t etl_census_number(struct etl_census *census, struct str identity);

/* reader.c */
enum { MAX_SOURCES = 255 };

static inline bool etl_is_classic(const struct etl_record *record)
{
    return !record->of_manifest;
}

static inline bool etl_filter_takes(const struct etl_filter *filter, const struct etl_record *record)
{
    return etl_filter_has(filter, record->of_manifest, record->role);
}

static inline bool etl_buffer_has(const struct etl_buffer *buffer, struct etl_filter filter)
{
    return etl_filters_meet(buffer->present, filter);
}

struct etl_trace {
    struct diag *diag;
    struct etl_catalog *catalog;
    VEC(struct etl_source) sources;
    etl_buffers buffers;
    struct arena arena;
    /* If set before opening, the PDB files in an archive are unpacked, one after another, into `pdb_fd`. */
    bool keeps_pdbs;
    int pdb_fd;
    VEC(struct packed_file {
        const char *name;
        uint64_t offset, size;
    }) pdbs;
    /* Kept here while in use, so that closing stops and frees them if memory runs out. */
    struct input *input;
    struct pool *scan_pool;
    /* All ticks are on the clock of the source that started first. */
    const struct etl_logfile *header;
    int64_t ns_per_tick; /* 0 unless that is a whole number */
    /* Learnt by the scan: */
    struct etl_filter present;
    struct etl_census census;
    uint64_t record_count;
    int64_t last_ticks;
};

/* Opens the files and finds their buffers. The trace starts as zeros; close it whether or not this succeeds. */
bool etl_trace_open(struct etl_trace *trace, const char *const *paths, size_t count, struct diag *diag);
/* Fails if the files are of several boots or machines. */
bool etl_check_one_boot(const struct etl_trace *trace);
void etl_trace_close(struct etl_trace *trace);

/* Of all the files together. */
struct etl_losses {
    uint64_t events, buffers;
    uint64_t flagged_buffers; /* which say that events were lost, but not how many */
    bool unclosed, overwritten;
};

struct etl_losses etl_losses_of(const struct etl_trace *trace);
/* Also by damage, once it is scanned. */
bool etl_lost_anything(const struct etl_trace *trace);

int64_t etl_scale_slowly(int64_t value, uint64_t multiplier, uint64_t divisor);

/* Nanoseconds, rounded down; UNKNOWN if the ticks are, or if the result does not fit. */
static inline int64_t etl_span_ns(const struct etl_trace *trace, int64_t ticks)
{
    int64_t ns;
    if (ticks == UNKNOWN)
        return UNKNOWN;
    if (!trace->ns_per_tick)
        return etl_scale_slowly(ticks, 1000000000, trace->header->hz);
    return __builtin_mul_overflow(ticks, trace->ns_per_tick, &ns) ? UNKNOWN : ns;
}

static inline int64_t etl_time_ns(const struct etl_trace *trace, int64_t ticks)
{
    return ticks == UNKNOWN || ticks >= TICKS_LIMIT ? UNKNOWN : etl_span_ns(trace, ticks - trace->header->origin);
}

/* The moment as a FILETIME, rounded down as Windows does; 0 if it is not known. */
static inline uint64_t etl_utc(const struct etl_trace *trace, int64_t ticks)
{
    int64_t ns = etl_time_ns(trace, ticks), start = ticks_bounded(trace->header->start_time);
    if (ns == UNKNOWN || !start || start == TICKS_LIMIT)
        return 0;
    return (uint64_t)MAX(start + ns / 100 - (ns % 100 < 0), 0);
}

/* A length of time counted at `hz` as the trace's ticks. */
int64_t etl_ticks_from(const struct etl_trace *trace, int64_t count, uint64_t hz);

/* A timestamp that a source wrote as the trace's ticks. */
static inline int64_t etl_ticks(const struct etl_trace *trace, size_t source, uint64_t written)
{
    const struct etl_source *from = &trace->sources.items[source];
    if (&from->header == trace->header)
        return ticks_bounded(written);
    int64_t ticks = from->shift + etl_ticks_from(trace, ticks_bounded(written) - from->header.origin, from->header.hz);
    return MAX(MIN(ticks, TICKS_LIMIT), -TICKS_LIMIT);
}

/* batch.c */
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

/* scan.c */
/* Gives `take` the wanted records in file order; they live until it returns. Reports damage. */
bool etl_scan(struct etl_trace *trace, struct etl_filter wanted, bool count_identities,
              void (*take)(void *context, const struct etl_record *record), void *context);

/* After the scan: whether two files hold wanted records of the same stretch of time on one CPU, and which. */
bool etl_find_overlap(const struct etl_trace *trace, struct etl_filter wanted, size_t sources[2]);

/* merge.c */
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

/* xpress.c */
/* The decoder copies in wide steps: both its buffers need this many spare bytes after their end. */
enum { XPRESS_SLACK = 64 };

/* True if the input gives exactly `out_len` bytes. Input left over is ignored. */
bool xpress_decode(const uint8_t *in, size_t in_len, uint8_t *out, size_t out_len);
void xpress_encode(struct str input, struct buf *out);

#endif
