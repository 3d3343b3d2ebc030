/* Opens the files of a recording and puts them on one clock. */
#include "source/etl/format/reader.h"

#include <inttypes.h>

#include "base/date.h"
#include "os/streams.h"
#include "source/etl/container/container.h"

int64_t etl_scale_slowly(int64_t value, uint64_t multiplier, uint64_t divisor)
{
    uint64_t product;
    if (value >= 0 && !__builtin_mul_overflow((uint64_t)value, multiplier, &product) && product <= INT64_MAX)
        return (int64_t)(product / divisor);
    fixed scaled = floor_divide((fixed)value * multiplier, divisor);
    return scaled == (int64_t)scaled ? (int64_t)scaled : UNKNOWN;
}

int64_t etl_ticks_from(const struct etl_trace *trace, int64_t count, uint64_t hz)
{
    int64_t ticks = hz == trace->header->hz || !hz ? count : etl_scale_slowly(count, trace->header->hz, hz);
    return ticks == UNKNOWN ? TICKS_LIMIT : MAX(MIN(ticks, TICKS_LIMIT), -TICKS_LIMIT);
}

static bool refuse(struct input *input, struct str start, struct diag *diag)
{
    const char *name = input_name(input);
    const uint8_t *bytes = (const uint8_t *)start.ptr;
    bool text = start.len && (!memchr(bytes, 0, start.len) || str_starts(start, "\xFF\xFE"));
    if (all_zero(bytes, start.len))
        return diag_fail(diag, "%s: offset 0: %s where the logfile header should be; stop the trace and copy it again",
                         name, start.len ? "only zeros" : "nothing");
    if (str_starts(start, "MIKE"))
        return diag_fail(diag,
                         "%s: this is a .vsp file of Visual Studio's older profiler, not an ETW trace; record a "
                         ".diagsession or an .etl file",
                         name);
    if (str_starts(start, "PML_"))
        return diag_fail(diag, "%s: this is a log of Process Monitor, not an ETW trace; try: procmon2csv %s", name,
                         name);
    if (str_starts(start, LFS_POINTER_START))
        return diag_fail(diag, LFS_POINTER_REFUSAL, name);
    if (text)
        return diag_fail(diag, "%s: this is text, not an ETW trace; for a table try: iosum %s", name, name);
    return diag_fail(
        diag,
        "%s: offset 72: no logfile header, so this is not an ETW trace or its start is damaged; name an .etl file",
        name);
}

static bool is_repeat(const struct etl_trace *trace, const struct etl_source *source)
{
    for (size_t i = 0; i < trace->sources.count; i++) {
        const struct etl_source *other = &trace->sources.items[i];
        bool same = other->size == source->size;
        char a[16384], b[sizeof a];
        for (uint64_t at = 0; same && at < source->size; at += sizeof a) {
            int64_t got = os_read_at(source->fd, a, sizeof a, at);
            same = got > 0 && os_read_at(other->fd, b, sizeof b, at) == got && memcmp(a, b, (size_t)got) == 0;
        }
        if (same) {
            diag_say(trace->diag, DIAG_NOTE, "%s: the same trace as %s, so it is read only once", source->name,
                     other->name);
            return true;
        }
    }
    return false;
}

static void add_source(void *context, const char *name, int fd, uint64_t size)
{
    struct etl_trace *trace = context;
    struct etl_source source = {.fd = fd, .size = size};
    /* While it is listed, the trace closes the file if memory runs out. */
    VEC_PUSH(trace->sources, source);
    source.name = str_copy(&trace->arena, str_of(name)).ptr;
    trace->sources.count--;
    if (trace->sources.count == MAX_SOURCES)
        diag_fail(trace->diag, "%s: more than %d traces; name only the files of one recording", name, MAX_SOURCES);
    if (!trace->diag->failed && etl_source_start(&source, trace->catalog, trace->diag) && !is_repeat(trace, &source))
        VEC_PUSH(trace->sources, source);
    else
        os_close(fd);
}

static bool holds_traces(struct str start)
{
    return etl_has_signature(start) || str_starts(start, COMPOUND_SIGNATURE);
}

static bool add_member(struct etl_trace *trace, struct input *input, bool is_compound)
{
    uint64_t size;
    VEC_RESERVE(trace->sources, trace->sources.count + 1);
    int fd = input_take_file(input, &size);
    if (fd >= 0 && is_compound) {
        diagsession_unpack(fd, size, input_name(input), etl_has_signature, add_source, trace, trace->diag);
        os_close(fd);
    } else if (fd >= 0) {
        add_source(trace, input_name(input), fd, size);
    }
    return !trace->diag->failed;
}

static void keep_pdb(struct etl_trace *trace, struct input *input)
{
    struct packed_file pdb = {str_copy(&trace->arena, str_of(input_name(input))).ptr,
                              trace->pdbs.count ? VEC_LAST(trace->pdbs).offset + VEC_LAST(trace->pdbs).size : 0, 0};
    trace->pdb_fd = trace->pdbs.count ? trace->pdb_fd : spool_open(trace->diag);
    char bytes[32 * KIB];
    for (size_t got; trace->pdb_fd >= 0 && (got = input_read(input, bytes, sizeof bytes)) &&
                     spool_write(trace->pdb_fd, (struct str){bytes, got}, trace->diag);)
        pdb.size += got;
    VEC_PUSH(trace->pdbs, pdb);
}

static bool add_path(struct etl_trace *trace, const char *path)
{
    struct input *input = trace->input = input_open_known(path, holds_traces, trace->diag);
    bool found = false;
    while (input && !trace->diag->failed && input_next_member(input)) {
        if (input_is_hard_link(input))
            continue;
        struct str start = input_peek(input, ETL_SIGNATURE_SIZE);
        bool may_be_session = !input_is_archive(input) || str_ends_nocase(str_of(input_name(input)), ".diagsession)");
        if (etl_has_signature(start) || (may_be_session && holds_traces(start)))
            found |= add_member(trace, input, !etl_has_signature(start));
        else if (!input_is_archive(input))
            refuse(input, start, trace->diag);
        else if (trace->keeps_pdbs && str_ends_nocase(str_of(input_name(input)), ".pdb)"))
            keep_pdb(trace, input);
        else if (!trace->diag->failed && str_ends_nocase(str_of(input_name(input)), ".etl)"))
            diag_damage(trace->diag, REASON_BAD_ARCHIVE,
                        "%s: no logfile header, so this member is left out; record it again", input_name(input));
    }
    if (input && !found)
        diag_fail(trace->diag,
                  "%s: the archive holds no ETW trace; name one that has an .etl file in it, not packed again",
                  input_name(input));
    input_close(input);
    trace->input = NULL;
    return !trace->diag->failed;
}

/* Sessions of one boot share their tick counter, which is more exact than their start times. */
static void align_clock(const struct etl_trace *trace, struct etl_source *source)
{
    const struct etl_logfile *own = &source->header, *first = trace->header;
    int64_t later = etl_ticks_from(trace, ticks_bounded(own->start_time - first->start_time), FILETIME_SECOND);
    bool shared = own->hz == first->hz && own->clock_type == first->clock_type &&
                  (uint64_t)llabs(own->origin - first->origin - later) < first->hz;
    source->shift = shared ? own->origin : first->origin + later;
}

bool etl_check_one_boot(const struct etl_trace *trace)
{
    uint64_t first = trace->header->boot_time;
    for (size_t i = 0; i < trace->sources.count; i++) {
        uint64_t own = trace->sources.items[i].header.boot_time;
        if (own && first && MAX(own, first) - MIN(own, first) > 60 * FILETIME_SECOND)
            return diag_fail(trace->diag,
                             "%s: from another boot or machine than the earliest trace, so their processes and files "
                             "would be confused; read each alone with etl2csv --each",
                             trace->sources.items[i].name);
    }
    return true;
}

static void report_losses(const struct etl_source *source, bool flagged, struct diag *diag)
{
    const struct etl_logfile *header = &source->header;
    if (header->events_lost || header->buffers_lost)
        diag_say(diag, DIAG_WARNING,
                 "%s: the recorder lost %" PRIu32 " event%s and %" PRIu32
                 " buffer%s, so totals can be low; record with more buffers (xperf -BufferSize 1024 -MinBuffers 256)",
                 source->name, header->events_lost, plural_s(header->events_lost), header->buffers_lost,
                 plural_s(header->buffers_lost));
    else if (flagged)
        diag_say(diag, DIAG_WARNING,
                 "%s: a buffer says that the recorder lost events, so totals can be low; record with more buffers",
                 source->name);
    if (source->wrapped)
        diag_say(diag, DIAG_WARNING,
                 "%s: this circular file was full, and its oldest events are overwritten; record to a larger file",
                 source->name);
    if (!header->end_time)
        diag_say(diag, DIAG_WARNING,
                 "%s: the trace was never closed, so its last events and most file names can be missing; stop it "
                 "before you copy it",
                 source->name);
}

static void index_sources(struct etl_trace *trace)
{
    trace->header = &trace->sources.items[0].header;
    for (size_t i = 1; i < trace->sources.count; i++)
        if (trace->sources.items[i].header.start_time < trace->header->start_time)
            trace->header = &trace->sources.items[i].header;
    trace->ns_per_tick = 1000000000 % trace->header->hz ? 0 : (int64_t)(1000000000 / trace->header->hz);
    for (size_t i = 0; i < trace->sources.count; i++) {
        struct etl_source *source = &trace->sources.items[i];
        size_t first = trace->buffers.count;
        align_clock(trace, source);
        if (!etl_source_index(source, trace->catalog, &trace->buffers, trace->diag))
            return;
        bool flagged = false;
        for (size_t b = first; b < trace->buffers.count; b++) {
            trace->buffers.items[b].source = (uint8_t)i;
            flagged |= trace->buffers.items[b].flags & BUFFER_EVENTS_LOST;
        }
        report_losses(source, flagged, trace->diag);
    }
}

bool etl_trace_open(struct etl_trace *trace, const char *const *paths, size_t count, struct diag *diag)
{
    trace->diag = diag;
    trace->catalog = etl_catalog_new();
    for (size_t i = 0; i < count && add_path(trace, paths[i]);)
        i++;
    if (!trace->sources.count)
        diag_fail(diag, "no trace was named; name an .etl file");
    else if (!diag->failed)
        index_sources(trace);
    return !diag->failed;
}

void etl_trace_close(struct etl_trace *trace)
{
    pool_free(trace->scan_pool);
    input_close(trace->input);
    for (size_t i = 0; i < trace->sources.count; i++)
        os_close(trace->sources.items[i].fd);
    if (trace->pdbs.count)
        os_close(trace->pdb_fd);
    free(trace->pdbs.items);
    etl_census_free(&trace->census);
    etl_catalog_free(trace->catalog);
    free(trace->sources.items);
    free(trace->buffers.items);
    arena_free(&trace->arena);
}

struct etl_losses etl_losses_of(const struct etl_trace *trace)
{
    struct etl_losses losses = {0};
    for (size_t i = 0; i < trace->sources.count; i++) {
        const struct etl_source *source = &trace->sources.items[i];
        losses.events += source->header.events_lost;
        losses.buffers += source->header.buffers_lost;
        losses.unclosed |= !source->header.end_time;
        losses.overwritten |= source->wrapped;
    }
    for (size_t i = 0; i < trace->buffers.count; i++)
        losses.flagged_buffers += (trace->buffers.items[i].flags & BUFFER_EVENTS_LOST) != 0;
    return losses;
}

bool etl_lost_anything(const struct etl_trace *trace)
{
    struct etl_losses losses = etl_losses_of(trace);
    return losses.events || losses.buffers || losses.flagged_buffers || losses.overwritten || trace->diag->damages;
}
