/* The records of one recording, which may be several files. It takes two passes: a scan in file
 * order, which learns what the trace holds, and then any number of merges in time order. */
#ifndef SOURCE_ETL_FORMAT_READER_H
#define SOURCE_ETL_FORMAT_READER_H

#include "base/map.h"
#include "base/number.h"
#include "source/etl/format/census.h"
#include "source/etl/format/source.h"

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

#endif
