#include "trace/etl/batch.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/sort.h"

#define NAMING_ROLES (ROLE(FILE_CREATE) | ROLE(NAME_BEGIN) | ROLE(NAME_ALIVE))

static void count_identity(struct etl_batch *batch, struct etl_record record)
{
    etl_record_identity(batch->trace->catalog, &record, &batch->identity);
    etl_census_add(&batch->census, buf_str(&batch->identity), 1);
}

__attribute__((always_inline)) static inline void count_record(struct etl_batch *batch, struct etl_run *run,
                                                               const struct etl_record *record)
{
    const struct etl_schema *layout = record->layout;
    if (layout && !layout->defers) {
        batch->census.by_layout[layout->number]++;
        run->short_count += record->role != layout->role;
    } else if (batch->count_identities) {
        count_identity(batch, *record);
    }
}

static int by_ticks(const void *a, const void *b, void *context)
{
    (void)context;
    return COMPARE(((const struct etl_record *)a)->ticks, ((const struct etl_record *)b)->ticks);
}

/* Inlined twice, so that neither pass tests `scanning` for each record. Returns the bytes wanted. */
__attribute__((always_inline)) static inline size_t walk(struct etl_batch *batch, struct etl_run *run, bool scanning)
{
    const struct etl_trace *trace = batch->trace;
    const struct etl_buffer *buffer = &trace->buffers.items[run->buffer];
    const struct etl_catalog *catalog = trace->catalog;
    const struct buf body = batch->body;
    const struct etl_filter wanted = batch->wanted;
    bool foreign_clock = &trace->sources.items[buffer->source].header != trace->header, in_order = true;
    int64_t previous = scanning ? UNKNOWN : buffer->inherited_ticks, earliest = INT64_MAX, latest = UNKNOWN;
    uint64_t present[2] = {0, 0};
    size_t kept = 0;
    uint32_t count = 0;
    struct etl_record record = {.cpu = buffer->cpu, .source = buffer->source};
    for (size_t at = 0; etl_body_continues(&body, at); at += etl_record_stride(&record), count++) {
        if (!etl_record_parse(catalog, (const uint8_t *)body.ptr + at, body.len - at, &record)) {
            run->bad_at = BUFFER_HEADER_SIZE + at;
            break;
        }
        if (!record.ticks) {
            record.ticks = previous;
            run->starts_untimed |= !count;
        } else {
            if (foreign_clock)
                record.ticks = etl_ticks(trace, record.source, (uint64_t)record.ticks);
            earliest = MIN(earliest, record.ticks);
            latest = MAX(latest, record.ticks);
        }
        in_order &= record.ticks >= previous || !count;
        previous = record.ticks;
        if (scanning) {
            present[etl_is_classic(&record)] |= UINT64_C(1) << record.role;
            count_record(batch, run, &record);
            if (etl_plays(&record, NAMING_ROLES) && etl_is_short_name(etl_tail(&record)))
                present[true] |= ROLE(SHORT_NAME);
        }
        if (etl_filter_takes(wanted, &record)) {
            record.ordinal = buffer->first_ordinal + count;
            VEC_PUSH(run->records, record);
            if (!scanning && batch->sieve && !batch->sieve(batch->sieve_context, &VEC_LAST(run->records)))
                run->records.count--;
            else
                kept += record.size;
        }
    }
    run->record_count = count;
    run->present = (struct etl_filter){present[1], present[0]};
    run->earliest = latest == UNKNOWN ? UNKNOWN : earliest;
    run->latest = latest;
    run->last = previous;
    if (!scanning && !in_order)
        VEC_SORT(run->records, by_ticks, NULL);
    return kept;
}

/* A few records are copied out, so that the next buffer loads into memory that is still in the cache. */
static void keep_bytes(struct etl_batch *batch, struct etl_run *run, size_t kept)
{
    if (kept > batch->body.len / 2) {
        struct buf spare = run->bytes;
        run->bytes = batch->body;
        batch->body = spare;
        return;
    }
    run->bytes.len = 0;
    char *out = buf_reserve(&run->bytes, kept);
    for (size_t i = 0; i < run->records.count; i++) {
        struct etl_record *record = &run->records.items[i];
        record->bytes = memcpy(out, record->bytes, record->size);
        out += record->size;
    }
}

static void work(void *job)
{
    struct etl_batch *batch = job;
    const struct etl_trace *trace = batch->trace;
    if (batch->scanning && !batch->census.by_layout)
        batch->census.by_layout = mem_zeroed(trace->catalog->layouts.count, sizeof(uint64_t));
    for (struct etl_run *run = batch->runs; run < batch->runs + batch->run_count; run++) {
        const struct etl_buffer *buffer = &trace->buffers.items[run->buffer];
        run->records.count = run->bad_at = run->short_count = 0;
        run->starts_untimed = false;
        run->load = etl_buffer_load(&trace->sources.items[buffer->source], buffer, &batch->body, &batch->packed);
        keep_bytes(batch, run, batch->scanning ? walk(batch, run, true) : walk(batch, run, false));
    }
}

void etl_run_free(struct etl_run *run)
{
    buf_free(&run->bytes);
    free(run->records.items);
}

static void release(void *job)
{
    struct etl_batch *batch = job;
    for (size_t i = 0; i < BATCH_RUNS; i++)
        etl_run_free(&batch->runs[i]);
    etl_census_free(&batch->census);
    buf_free(&batch->body);
    buf_free(&batch->packed);
    buf_free(&batch->identity);
}

void etl_feed_start(struct etl_feed *feed)
{
    feed->jobs = jobs_new(sizeof feed->model, work, release);
    for (size_t i = 0; jobs_record(feed->jobs, i); i++)
        *(struct etl_batch *)jobs_record(feed->jobs, i) = feed->model;
}

struct etl_run *etl_feed_next(struct etl_feed *feed)
{
    if (feed->current && feed->taken < feed->current->run_count)
        return &feed->current->runs[feed->taken++];
    for (struct etl_batch *batch; feed->submitted < feed->count && (batch = jobs_vacant(feed->jobs));) {
        batch->run_count = 0;
        for (size_t bytes = 0; bytes < 480 * KIB && batch->run_count < BATCH_RUNS && feed->submitted < feed->count;
             feed->submitted++) {
            size_t buffer = feed->order ? feed->order[feed->submitted] : feed->submitted;
            batch->runs[batch->run_count++].buffer = buffer;
            bytes += batch->trace->buffers.items[buffer].filled;
        }
        jobs_submit(feed->jobs);
    }
    feed->current = jobs_collect(feed->jobs);
    feed->taken = 1;
    return feed->current ? &feed->current->runs[0] : NULL;
}

void etl_report_load(const struct etl_trace *trace, const struct etl_run *run)
{
    static const char *const reasons[] = {
        [LOAD_UNREADABLE] = "the buffer cannot be read; check the disk",
        [LOAD_GONE] = "the file shrank while it was being read; run again once nothing writes to it",
        [LOAD_CHANGED] = "the file changed while it was being read; run again once nothing writes to it",
        [LOAD_BAD_COMPRESSION] = "the buffer does not decompress, so its records are lost; copy the trace again",
    };
    const struct etl_buffer *buffer = &trace->buffers.items[run->buffer];
    diag_say(trace->diag, DIAG_DAMAGE, "%s: offset %" PRIu64 ": %s", trace->sources.items[buffer->source].name,
             buffer->offset, reasons[run->load]);
}
