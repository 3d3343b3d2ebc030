/* One trace file: its logfile header, its clock, and where its buffers are. */
#ifndef SOURCE_ETL_FORMAT_SOURCE_H
#define SOURCE_ETL_FORMAT_SOURCE_H

#include "base/diag.h"
#include "source/etl/format/record.h"

enum { MAX_CPUS = 2048, BUFFER_SIZE_LIMIT = 16 * 1024 * 1024 };
enum { MODE_CIRCULAR = 0x2, MODE_SIZE_IN_KIB = 0x2000, MODE_COMPRESSED = 0x04000000 };
enum { BUFFER_EVENTS_LOST = 0x02, BUFFER_WIDE_CPU = 0x20, BUFFER_COMPRESSED = 0x40 };

struct etl_logfile {
    uint32_t buffer_size, build, cpus, timer_resolution, mode, buffers_written, events_lost, buffers_lost, cpu_mhz,
        clock_type;
    uint8_t major, minor, pointer_size;
    uint64_t start_time, end_time, boot_time, perf_frequency, max_size;
    int64_t origin; /* the ticks at start_time */
    uint64_t hz;
};

struct etl_source {
    const char *name;
    int fd;
    uint64_t size;
    struct etl_logfile header;
    bool wrapped;  /* a circular file that has overwritten its oldest events */
    int64_t shift; /* the reader's ticks at this file's origin */
};

struct etl_buffer {
    uint64_t offset, sequence;
    uint32_t size, filled;
    uint16_t cpu, flags;
    uint8_t source;
    /* Learnt by the scan: */
    struct etl_filter present;
    uint32_t record_count, first_ordinal;
    int64_t first_ticks, last_ticks; /* the earliest and the latest */
    int64_t inherited_ticks;         /* for records at its start that have no time */
};

typedef VEC(struct etl_buffer) etl_buffers;

enum { ETL_SIGNATURE_SIZE = 80 };
bool etl_has_signature(struct str start);

/* Reads the logfile header of a source whose name, fd and size are set. */
bool etl_source_start(struct etl_source *source, const struct etl_catalog *catalog, struct diag *diag);
/* Adds the buffers that look intact, oldest first, and reports what is damaged or missing. */
bool etl_source_index(struct etl_source *source, const struct etl_catalog *catalog, etl_buffers *buffers,
                      struct diag *diag);

enum etl_load { LOAD_OK, LOAD_UNREADABLE, LOAD_GONE, LOAD_CHANGED, LOAD_BAD_COMPRESSION };
/* Leaves the buffer's records, decompressed, in `body`. `packed` is working space. */
enum etl_load etl_buffer_load(const struct etl_source *source, const struct etl_buffer *buffer, struct buf *body,
                              struct buf *packed);

/* Whether a record starts `at` bytes into a buffer's body. */
static inline bool etl_body_continues(const struct buf *body, size_t at)
{
    return at + 8 <= body->len && load_u32(body->ptr + at) != UINT32_MAX;
}

/* From a record of this size to the next. */
static inline size_t etl_record_stride(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

#endif
