/* Finds two files that recorded the same thing. One session's buffers for a CPU follow each other, in however many
 * files, so buffers that overlap in time come from two sessions. */
#include <stdlib.h>

#include "base/sort.h"
#include "source/etl/format/scan.h"

static int by_cpu_and_time(const void *left, const void *right, void *context)
{
    (void)context;
    const struct etl_buffer *a = left, *b = right;
    return a->cpu != b->cpu ? COMPARE(a->cpu, b->cpu) : COMPARE(a->first_ticks, b->first_ticks);
}

bool etl_find_overlap(const struct etl_trace *trace, struct etl_filter wanted, size_t sources[2])
{
    etl_buffers holders = {0};
    for (size_t i = 0; trace->sources.count > 1 && i < trace->buffers.count; i++)
        if (etl_buffer_has(&trace->buffers.items[i], wanted))
            VEC_PUSH(holders, trace->buffers.items[i]);
    VEC_SORT(holders, by_cpu_and_time, NULL);
    bool found = false;
    for (size_t i = 1; i < holders.count && !found; i++) {
        const struct etl_buffer *a = &holders.items[i - 1], *b = a + 1;
        found = a->cpu == b->cpu && a->source != b->source &&
                (b->first_ticks < a->last_ticks || b->first_ticks == a->first_ticks);
        sources[0] = MIN(a->source, b->source);
        sources[1] = MAX(a->source, b->source);
    }
    free(holders.items);
    return found;
}
