#include "source/etl/join/open_spans.h"

#include <stdlib.h>

struct open_span *open_spans_add(struct open_spans *spans, const uint64_t keys[SPAN_LISTS])
{
    if (!spans->vacant.count)
        VEC_PUSH(spans->all, (struct open_span){0});
    uint32_t place = spans->vacant.count ? spans->vacant.items[--spans->vacant.count] : (uint32_t)spans->all.count;
    struct open_span *span = &spans->all.items[place - 1];
    for (size_t list = 0; list < SPAN_LISTS; list++) {
        span->keys[list] = keys[list];
        span->newer[list] = 0;
        span->older[list] = keys[list] ? (uint32_t)map_put(&spans->newest[list], keys[list], place) : 0;
        if (span->older[list])
            spans->all.items[span->older[list] - 1].newer[list] = place;
    }
    return span;
}

static uint32_t find(const struct open_spans *spans, const uint64_t keys[SPAN_LISTS])
{
    enum { TRIES = 64 };
    const struct open_span *all = spans->all.items;
    uint32_t by_activity = (uint32_t)map_get(&spans->newest[BY_ACTIVITY], keys[BY_ACTIVITY]),
             by_thread = (uint32_t)map_get(&spans->newest[BY_THREAD], keys[BY_THREAD]);
    /* Threads that work for one activity each end their own. */
    for (uint32_t place = by_activity, tries = 0; place && tries < TRIES;
         place = all[place - 1].older[BY_ACTIVITY], tries++)
        if (all[place - 1].keys[BY_THREAD] == keys[BY_THREAD])
            return place;
    if (by_activity)
        return by_activity;
    /* Two different activities are no pair. */
    if (by_thread && !(keys[BY_ACTIVITY] && all[by_thread - 1].keys[BY_ACTIVITY]))
        return by_thread;
    return (uint32_t)map_get(&spans->newest[BY_ACTIVITY_ALONE], keys[BY_ACTIVITY_ALONE]);
}

struct open_span *open_spans_take(struct open_spans *spans, const uint64_t keys[SPAN_LISTS])
{
    uint32_t place = find(spans, keys);
    if (!place)
        return NULL;
    struct open_span *all = spans->all.items, *span = &all[place - 1];
    for (size_t list = 0; list < SPAN_LISTS; list++) {
        uint32_t older = span->older[list], newer = span->newer[list];
        if (older)
            all[older - 1].newer[list] = newer;
        if (newer)
            all[newer - 1].older[list] = older;
        else if (older)
            map_put(&spans->newest[list], span->keys[list], older);
        else
            map_remove(&spans->newest[list], span->keys[list]);
    }
    VEC_PUSH(spans->vacant, place);
    return span;
}

bool open_spans_have(const struct open_spans *spans, const uint64_t keys[SPAN_LISTS])
{
    return map_get(&spans->newest[BY_THREAD], keys[BY_THREAD]);
}

void open_spans_free(struct open_spans *spans)
{
    for (size_t i = 0; i < spans->all.count; i++)
        buf_free(&spans->all.items[i].fields);
    free(spans->all.items);
    free(spans->vacant.items);
    for (size_t list = 0; list < SPAN_LISTS; list++)
        map_free(&spans->newest[list]);
    *spans = (struct open_spans){0};
}
