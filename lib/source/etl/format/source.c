#include "source/etl/format/source.h"

#include <errno.h>

#include "os/os.h"
#include "source/etl/format/xpress.h"

bool etl_has_signature(struct str start)
{
    const uint8_t *bytes = (const uint8_t *)start.ptr;
    return start.len >= ETL_SIGNATURE_SIZE && (bytes[74] == 1 || bytes[74] == 2) && bytes[75] == 0xC0 && !bytes[78] &&
           !bytes[79];
}

static bool parse_logfile(const struct etl_record *record, struct etl_logfile *header)
{
    struct cursor cur = cursor_over(etl_payload(record));
    header->origin = record->ticks;
    header->pointer_size = (uint8_t)etl_pointer_size(record);
    header->buffer_size = (uint32_t)cursor_uint(&cur, 4);
    header->major = (uint8_t)cursor_uint(&cur, 1);
    header->minor = (uint8_t)cursor_uint(&cur, 1);
    cursor_bytes(&cur, 2);
    header->build = (uint32_t)cursor_uint(&cur, 4);
    header->cpus = (uint32_t)cursor_uint(&cur, 4);
    header->end_time = cursor_uint(&cur, 8);
    header->timer_resolution = (uint32_t)cursor_uint(&cur, 4);
    header->max_size = cursor_uint(&cur, 4);
    header->mode = (uint32_t)cursor_uint(&cur, 4);
    header->max_size *= header->mode & MODE_SIZE_IN_KIB ? KIB : MIB;
    header->buffers_written = (uint32_t)cursor_uint(&cur, 4);
    cursor_bytes(&cur, 8);
    header->events_lost = (uint32_t)cursor_uint(&cur, 4);
    header->cpu_mhz = (uint32_t)cursor_uint(&cur, 4);
    cursor_bytes(&cur, 2 * (size_t)header->pointer_size + 176); /* two pointers and the time zone */
    header->boot_time = cursor_uint(&cur, 8);
    header->perf_frequency = cursor_uint(&cur, 8);
    header->start_time = cursor_uint(&cur, 8);
    header->clock_type = (uint32_t)cursor_uint(&cur, 4);
    header->buffers_lost = (uint32_t)cursor_uint(&cur, 4);
    if (header->clock_type == 2)
        header->hz = 10000000;
    else if (header->clock_type == 3)
        header->hz = header->cpu_mhz * UINT64_C(1000000);
    else
        header->hz = header->perf_frequency;
    return !cur.failed;
}

bool etl_source_start(struct etl_source *source, const struct etl_catalog *catalog, struct diag *diag)
{
    uint8_t start[BUFFER_HEADER_SIZE + UINT16_MAX];
    int64_t got = os_read_at(source->fd, start, sizeof start, 0);
    if (got < 0)
        return diag_fail(diag, "%s: cannot read: %s; name a readable file", source->name, strerror(errno));
    struct etl_record record = {0};
    if (got < ETL_SIGNATURE_SIZE ||
        !etl_record_parse(catalog, start + BUFFER_HEADER_SIZE, (size_t)got - BUFFER_HEADER_SIZE, &record) ||
        !parse_logfile(&record, &source->header))
        return diag_fail(
            diag,
            "%s: offset 72: the logfile header is cut short, and nothing can be read without it; copy the trace again",
            source->name);
    if (!source->header.hz)
        return diag_fail(diag,
                         "%s: offset 72: the clock's frequency is 0, so no time can be told; record the trace again",
                         source->name);
    unsigned algorithm = load_u16(start + 44);
    if ((source->header.mode & MODE_COMPRESSED) && (algorithm == 2 || algorithm == 4))
        return diag_fail(diag,
                         "%s: offset 44: compression algorithm %u is not supported, only 3 (XPRESS); on Windows, "
                         "rewrite the trace with xperf -merge",
                         source->name, algorithm);
    return true;
}

enum etl_load etl_buffer_load(const struct etl_source *source, const struct etl_buffer *buffer, struct buf *body,
                              struct buf *packed)
{
    bool compressed = buffer->flags & BUFFER_COMPRESSED;
    size_t filled = buffer->filled - BUFFER_HEADER_SIZE,
           stored = compressed ? buffer->size - BUFFER_HEADER_SIZE : filled;
    body->len = packed->len = 0;
    uint8_t *records = (uint8_t *)buf_reserve(body, filled + XPRESS_SLACK);
    uint8_t *raw = compressed ? (uint8_t *)buf_reserve(packed, stored + XPRESS_SLACK) : records;
    int64_t got = os_read_at(source->fd, raw, stored, buffer->offset + BUFFER_HEADER_SIZE);
    if (got != (int64_t)stored)
        return got < 0 ? LOAD_UNREADABLE : LOAD_GONE;
    memset(raw + stored, 0, XPRESS_SLACK);
    if (compressed && !xpress_decode(raw, stored, records, filled))
        return LOAD_BAD_COMPRESSION;
    body->len = filled;
    return LOAD_OK;
}
