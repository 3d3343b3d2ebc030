#include "trace/etl/writer.h"

#include <stdlib.h>

#include "base/text.h"
#include "trace/etl/reader.h"
#include "trace/etl/xpress.h"

struct etl_writer {
    struct output *out;
    struct etl_logfile header;
    struct etl_catalog *catalog;
    struct buf bodies[MAX_CPUS], record;
    uint32_t buffer_count;
};

static void flush_cpu(struct etl_writer *writer, size_t cpu)
{
    struct buf *body = &writer->bodies[cpu];
    bool first = writer->buffer_count++ == 0, packed_file = writer->header.mode & MODE_COMPRESSED;
    if (writer->out) {
        struct buf *out = &writer->out->buf;
        size_t start = out->len, filled = BUFFER_HEADER_SIZE + body->len;
        buf_repeat(out, 0, BUFFER_HEADER_SIZE);
        if (packed_file && !first) {
            xpress_encode(buf_str(body), out);
        } else {
            buf_add(out, buf_str(body));
            buf_repeat(out, '\xFF', packed_file ? 0 : writer->header.buffer_size - filled);
        }
        char *header = out->ptr + start;
        store_uint(header, out->len - start, 4);
        store_uint(header + 4, filled, 4);
        store_uint(header + 24, writer->buffer_count - 1, 8);
        store_uint(header + 40, cpu, 2);
        store_uint(header + 44, packed_file && first ? 3 : 0, 4);
        store_uint(header + 48, filled, 4);
        store_uint(header + 52, BUFFER_WIDE_CPU | (packed_file && !first ? BUFFER_COMPRESSED : 0), 2);
        store_uint(header + 54, first ? 4 : 0, 2);
        output_drain(writer->out);
    }
    body->len = 0;
}

static void add_value(struct buf *out, const struct etl_field *field, struct etl_argument value, size_t pointer_size)
{
    size_t start = out->len, unit = field->type == ETL_WSTR ? 2 : 1;
    if (field->type == ETL_TOKEN) {
        /* The number is the last part of a SID like S-1-5-18. */
        buf_repeat(out, 1, 2 * pointer_size);
        buf_bytes(out, "\1\1\0\0\0\0\0\5", 8);
        buf_uint_le(out, value.number, 4);
    } else if (field->type == ETL_WSTR || field->type == ETL_STR || field->type == ETL_BINARY) {
        (unit == 2 ? buf_to_utf16 : buf_add)(out, str_of(value.text));
        buf_repeat(out, 0, unit * (field->length + 1u));
        if (field->length_is == ETL_STATED)
            out->len = start + unit * field->length;
    } else {
        size_t size = etl_type_size(field->type, pointer_size);
        buf_uint_le(out, value.number, MIN(size, 8));
        buf_repeat(out, 0, size - MIN(size, 8));
    }
}

void etl_write(struct etl_writer *writer, struct etl_emit event, const struct etl_argument *arguments, size_t count)
{
    const struct etl_schema *layout = etl_catalog_find(writer->catalog, event.class, event.opcode, event.version);
    struct buf *record = &writer->record, *body = &writer->bodies[event.cpu];
    bool wide = writer->header.pointer_size == 8, classic = event.class >= CLASS_GROUP_LIMIT;
    bool perfinfo = !classic && event.tid == NO_ID;
    record->len = 0;
    buf_repeat(record, 0, classic ? 48 : perfinfo ? 16 : 32);
    for (size_t i = 0, used = 0; i < layout->field_count && (used < count || !layout->fields[i].optional); i++) {
        bool given = layout->fields[i].name.len && used < count;
        add_value(record, &layout->fields[i], given ? arguments[used++] : (struct etl_argument){0},
                  writer->header.pointer_size);
    }
    char *header = record->ptr;
    store_uint(header + 2, 0xC000u + (classic ? 10u + 10u * wide : (perfinfo ? 16u : 1u) + wide), 2);
    store_uint(header + (classic ? 0 : 4), record->len, 2);
    store_uint(header + (classic ? 4 : 6), event.opcode, 1);
    store_uint(header + (classic ? 6 : 0), event.version, 1);
    store_uint(header + (perfinfo ? 8 : 16), (uint64_t)event.ticks, 8);
    if (!perfinfo)
        store_uint(header + 8, (uint64_t)event.pid << 32 | event.tid, 8);
    if (classic)
        memcpy(header + 24, writer->catalog->guids[event.class], GUID_SIZE);
    else
        store_uint(header + 7, event.class, 1);
    buf_repeat(record, 0, -record->len & 7);
    if (BUFFER_HEADER_SIZE + body->len + record->len > writer->header.buffer_size)
        flush_cpu(writer, event.cpu);
    buf_add(body, buf_str(record));
}

struct etl_writer *etl_writer_open(struct output *out, const struct etl_logfile *header, const char *session)
{
    struct etl_writer *writer = NEW(struct etl_writer);
    writer->out = out;
    writer->header = *header;
    writer->catalog = etl_catalog_new();
    const struct etl_argument fields[] = {
        {.number = header->buffer_size},
        {.number = (uint64_t)header->minor << 8 | header->major},
        {.number = header->build},
        {.number = header->cpus},
        {.number = header->end_time},
        {.number = header->timer_resolution},
        [7] = {.number = header->mode},
        {.number = header->buffers_written},
        {.number = 1},
        {.number = header->pointer_size},
        {.number = header->events_lost},
        {.number = header->cpu_mhz},
        [18] = {.number = header->boot_time},
        {.number = header->perf_frequency},
        {.number = header->start_time},
        {.number = header->clock_type},
        {.number = header->buffers_lost},
        {.text = session},
    };
    etl_write(writer, (struct etl_emit){.class = CLASS_EVENT_TRACE, .version = 2, .ticks = header->origin}, fields,
              COUNT(fields));
    flush_cpu(writer, 0);
    return writer;
}

uint32_t etl_writer_close(struct etl_writer *writer)
{
    for (size_t cpu = 0; cpu < MAX_CPUS; cpu++) {
        if (writer->bodies[cpu].len)
            flush_cpu(writer, cpu);
        buf_free(&writer->bodies[cpu]);
    }
    uint32_t count = writer->buffer_count;
    etl_catalog_free(writer->catalog);
    buf_free(&writer->record);
    free(writer);
    return count;
}
