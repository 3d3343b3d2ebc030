#include "source/etl/format/scan.h"

#include <inttypes.h>
#include <stdlib.h>

#include "source/etl/format/batch.h"

static void report(const struct etl_trace *trace, const struct etl_run *run)
{
    const struct etl_buffer *buffer = &trace->buffers.items[run->buffer];
    const char *name = trace->sources.items[buffer->source].name;
    if (run->load != LOAD_OK)
        etl_report_load(trace, run);
    else if (run->bad_at || (!run->record_count && buffer->filled >= BUFFER_HEADER_SIZE + 16))
        diag_damage(trace->diag, REASON_BAD_BUFFER,
                    "%s: offset %" PRIu64
                    ": bad record %zu bytes into the buffer, whose later records are lost; copy the trace again",
                    name, buffer->offset, MAX(run->bad_at, BUFFER_HEADER_SIZE));
    /* Their fate depends on the table, as the events table shows them. */
    if (run->short_count)
        diag_say(trace->diag, DIAG_DAMAGE,
                 "%s: offset %" PRIu64 ": %" PRIu32 " of the buffer's records are too short for their layout, and "
                 "count for nothing; -t events shows their bytes",
                 name, buffer->offset, run->short_count);
}

/* Notes what the merge needs to know of a buffer. `*cpu_ticks` is the last time seen on its CPU. */
static void learn(struct etl_trace *trace, const struct etl_run *run, int64_t *cpu_ticks)
{
    struct etl_buffer *buffer = &trace->buffers.items[run->buffer];
    buffer->first_ordinal = (uint32_t)trace->record_count;
    buffer->record_count = run->record_count;
    buffer->classic_roles = run->present.classic;
    buffer->manifest_roles = run->present.manifest;
    buffer->last_ticks = run->latest;
    buffer->inherited_ticks = *cpu_ticks;
    buffer->first_ticks =
        run->earliest == UNKNOWN || (run->starts_untimed && *cpu_ticks < run->earliest) ? *cpu_ticks : run->earliest;
    if (run->last != UNKNOWN)
        *cpu_ticks = run->last;
    trace->present.classic |= run->present.classic;
    trace->present.manifest |= run->present.manifest;
    trace->record_count += run->record_count;
    trace->census.too_short += run->short_count;
    if (run->latest < TICKS_LIMIT)
        trace->last_ticks = MAX(trace->last_ticks, run->latest);
}

static void gather_census(struct etl_trace *trace, struct jobs *jobs)
{
    size_t layouts = trace->catalog->layouts.count;
    trace->census.by_layout = mem_zeroed(layouts, sizeof(uint64_t));
    const struct etl_batch *batch;
    for (size_t job = 0; (batch = jobs_record(jobs, job)) && batch->census.by_layout; job++) {
        for (size_t i = 0; i < 2 * ROLE_COUNT; i++)
            trace->census.by_role[i % 2][i / 2] += batch->census.by_role[i % 2][i / 2];
        for (size_t i = 0; i < layouts; i++)
            trace->census.by_layout[i] += batch->census.by_layout[i];
        for (size_t i = 0; i < batch->census.by_identity.count; i++) {
            size_t number = etl_census_number(&trace->census, batch->census.identities.keys.items[i]);
            trace->census.by_identity.items[number] += batch->census.by_identity.items[i];
        }
    }
}

bool etl_scan(struct etl_trace *trace, struct etl_filter wanted, bool count_identities,
              void (*take)(void *context, const struct etl_record *record), void *context)
{
    struct etl_feed feed = {.model = {.trace = trace,
                                      .wanted = wanted,
                                      .scanning = true,
                                      .seeks_short_names = wanted.classic & ROLE(SHORT_NAME),
                                      .count_identities = count_identities},
                            .count = trace->buffers.count};
    int64_t cpu_ticks[MAX_CPUS];
    size_t source = NOT_FOUND;
    trace->last_ticks = trace->header->origin;
    etl_feed_start(&feed);
    trace->scan_jobs = feed.jobs;
    for (struct etl_run *run; (run = etl_feed_next(&feed));) {
        const struct etl_buffer *buffer = &trace->buffers.items[run->buffer];
        for (size_t cpu = 0; buffer->source != source && cpu < MAX_CPUS; cpu++)
            cpu_ticks[cpu] = trace->sources.items[buffer->source].shift;
        source = buffer->source;
        report(trace, run);
        learn(trace, run, &cpu_ticks[buffer->cpu]);
        for (size_t i = 0; i < run->records.count; i++) {
            if (run->records.items[i].ticks == UNKNOWN)
                run->records.items[i].ticks = buffer->inherited_ticks;
            take(context, &run->records.items[i]);
        }
        diag_progress(trace->diag, "scanning", run->buffer, trace->buffers.count);
    }
    gather_census(trace, feed.jobs);
    jobs_free(feed.jobs);
    trace->scan_jobs = NULL;
    return !trace->diag->failed;
}
