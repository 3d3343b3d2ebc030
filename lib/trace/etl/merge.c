/* Each buffer is a sorted run, loaded when the merge reaches its earliest
 * record, so nothing depends on the order of buffers in the file or on the header's CPU count. */
#include "trace/etl/merge.h"

#include <stdlib.h>

#include "base/sort.h"
#include "trace/etl/batch.h"

#define OVERLAP_LIMIT (1024 * MIB)

struct stream {
    int64_t ticks; /* of `next` */
    size_t buffer;
    const struct etl_record *next, *end;
    struct etl_run *run;
};

struct etl_merge {
    const struct etl_trace *trace;
    struct etl_feed feed;
    VEC(size_t) order;
    size_t loaded;
    struct stream waiting; /* the place in time of the next buffer to load */
    VEC(struct stream) heap;
    VEC(struct etl_run *) spare;
    size_t held; /* bytes in the heap's runs */
    bool given;  /* the top stream's record has been returned */
};

static inline bool before(const struct stream *a, const struct stream *b)
{
    return a->ticks < b->ticks || (a->ticks == b->ticks && a->buffer < b->buffer);
}

static int by_first_ticks(const void *a, const void *b, void *context)
{
    const struct etl_buffer *buffers = context;
    return COMPARE(buffers[*(const size_t *)a].first_ticks, buffers[*(const size_t *)b].first_ticks);
}

static void look_ahead(struct etl_merge *merge)
{
    bool more = merge->loaded < merge->order.count;
    merge->waiting.buffer = more ? merge->order.items[merge->loaded] : NOT_FOUND;
    merge->waiting.ticks = more ? merge->trace->buffers.items[merge->waiting.buffer].first_ticks : INT64_MAX;
}

struct etl_merge *etl_merge_open(const struct etl_trace *trace, struct etl_filter wanted)
{
    struct etl_merge *merge = NEW(struct etl_merge);
    merge->trace = trace;
    for (size_t i = 0; i < trace->buffers.count; i++)
        if (etl_buffer_has(&trace->buffers.items[i], wanted))
            VEC_PUSH(merge->order, i);
    VEC_SORT(merge->order, by_first_ticks, trace->buffers.items);
    merge->feed = (struct etl_feed){
        .model = {.trace = trace, .wanted = wanted}, .order = merge->order.items, .count = merge->order.count};
    etl_feed_start(&merge->feed);
    look_ahead(merge);
    return merge;
}

static size_t weight(const struct etl_run *run)
{
    return run->bytes.capacity + run->records.capacity * sizeof *run->records.items;
}

static void push(struct etl_merge *merge, struct etl_run *loaded)
{
    VEC_RESERVE(merge->heap, merge->heap.count + 1);
    struct etl_run *run = merge->spare.count ? merge->spare.items[--merge->spare.count] : NEW(struct etl_run);
    struct etl_run emptied = *run;
    *run = *loaded;
    *loaded = emptied;
    merge->held += weight(run);
    const struct etl_record *first = run->records.items;
    struct stream stream = {first->ticks, run->buffer, first, first + run->records.count, run};
    VEC_PUSH(merge->heap, stream);
    size_t at = merge->heap.count - 1;
    for (; at && before(&stream, &merge->heap.items[(at - 1) / 2]); at = (at - 1) / 2)
        merge->heap.items[at] = merge->heap.items[(at - 1) / 2];
    merge->heap.items[at] = stream;
}

static bool load_next(struct etl_merge *merge)
{
    const struct etl_trace *trace = merge->trace;
    struct etl_run *run = etl_feed_next(&merge->feed);
    if (run->load == LOAD_OK && run->record_count != trace->buffers.items[run->buffer].record_count)
        run->load = LOAD_CHANGED;
    if (run->load != LOAD_OK)
        etl_report_load(trace, run);
    else if (run->records.count)
        push(merge, run);
    diag_progress(trace->diag, "reading", merge->loaded++, merge->order.count);
    look_ahead(merge);
    /* Each processor has a buffer of its own at all times, which with its records takes up to four times its size. */
    size_t limit = OVERLAP_LIMIT + 4 * MIN(trace->header->cpus, MAX_CPUS) * MIN(trace->header->buffer_size, MIB);
    return merge->held <= limit ||
           diag_fail(trace->diag,
                     "%s: more than %zu MiB of buffers overlap in time, which no recorder writes; check the file",
                     trace->sources.items[0].name, limit / MIB);
}

static inline void advance(struct etl_merge *merge)
{
    struct stream *heap = merge->heap.items, moved = heap[0];
    if (++moved.next < moved.end) {
        moved.ticks = moved.next->ticks;
        __builtin_prefetch(moved.next->bytes + 128);
        __builtin_prefetch(moved.next + 4);
    } else {
        merge->held -= weight(moved.run);
        VEC_PUSH(merge->spare, moved.run);
        moved = heap[--merge->heap.count];
    }
    size_t at = 0, count = merge->heap.count;
    for (size_t child = 1; child < count; at = child, child = 2 * child + 1) {
        child += child + 1 < count && before(&heap[child + 1], &heap[child]);
        if (!before(&heap[child], &moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

const struct etl_record *etl_merge_next(struct etl_merge *merge)
{
    if (merge->given)
        advance(merge);
    merge->given = false;
    while (!merge->heap.count || before(&merge->waiting, merge->heap.items))
        if (merge->loaded == merge->order.count || !load_next(merge))
            return NULL;
    merge->given = true;
    return merge->heap.items[0].next;
}

static void free_run(struct etl_run *run)
{
    etl_run_free(run);
    free(run);
}

void etl_merge_close(struct etl_merge *merge)
{
    if (!merge)
        return;
    jobs_free(merge->feed.jobs);
    for (size_t i = 0; i < merge->heap.count; i++)
        free_run(merge->heap.items[i].run);
    for (size_t i = 0; i < merge->spare.count; i++)
        free_run(merge->spare.items[i]);
    free(merge->spare.items);
    free(merge->heap.items);
    free(merge->order.items);
    free(merge);
}
