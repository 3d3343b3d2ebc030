#include "base/crew.h"

#include <stdlib.h>

enum { BATCH_ROWS = 2048 };

struct batch {
    const struct crew *crew;
    struct buf items, text;
    size_t done; /* bytes of items */
    struct cell *cells;
    void *scratch;
};

static inline void make_next(struct batch *batch, const struct row_recipe *recipe)
{
    batch->done += crew_stride(recipe->make(recipe->context, batch->scratch, batch->items.ptr + batch->done,
                                            batch->items.len - batch->done, batch->cells));
}

/* A small item can make a long row, so this stops early to bound memory; `deliver` does the rest. */
static void format_some(void *job)
{
    struct batch *batch = job;
    const struct row_sink *sink = batch->crew->sink;
    const struct row_recipe recipe = batch->crew->recipe;
    batch->text.len = 0;
    while (sink->format && batch->done < batch->items.len && batch->text.len < MIB) {
        make_next(batch, &recipe);
        sink->format(sink, &batch->text, batch->cells);
    }
}

static void release(void *job)
{
    struct batch *batch = job;
    const struct row_recipe *recipe = &batch->crew->recipe;
    if (recipe->retire)
        recipe->retire(recipe->context, batch->scratch);
    buf_free(&batch->items);
    buf_free(&batch->text);
    free(batch->cells);
    free(batch->scratch);
}

static void deliver(struct crew *crew, struct batch *batch)
{
    struct row_sink *sink = crew->sink;
    crew->stopped = crew->stopped || (batch->text.len && !sink->put_formatted(sink, buf_str(&batch->text)));
    while (!crew->stopped && batch->done < batch->items.len) {
        make_next(batch, &crew->recipe);
        crew->stopped = !sink->put(sink, batch->cells);
    }
}

void crew_start(struct crew *crew, struct row_sink *sink, struct row_recipe recipe)
{
    *crew = (struct crew){.recipe = recipe, .sink = sink, .jobs = jobs_new(sizeof(struct batch), format_some, release)};
    struct batch *batch;
    for (size_t i = 0; (batch = jobs_record(crew->jobs, i)); i++) {
        batch->crew = crew;
        batch->cells = mem_zeroed(recipe.width, sizeof *batch->cells);
        batch->scratch = mem_zeroed(1, recipe.scratch_size + CACHE_GAP);
    }
}

void crew_next_batch(struct crew *crew)
{
    if (crew->items)
        jobs_submit(crew->jobs);
    if (!jobs_vacant(crew->jobs))
        deliver(crew, jobs_collect(crew->jobs));
    struct batch *batch = jobs_vacant(crew->jobs);
    batch->items.len = batch->done = 0;
    crew->items = &batch->items;
    crew->room = BATCH_ROWS;
}

bool crew_finish(struct crew *crew)
{
    if (crew->items)
        jobs_submit(crew->jobs);
    for (struct batch *batch; (batch = jobs_collect(crew->jobs));)
        deliver(crew, batch);
    jobs_free(crew->jobs);
    return !crew->stopped;
}

bool crew_put_all(struct row_sink *sink, struct row_recipe recipe, const void *items, size_t count, size_t size)
{
    struct crew crew;
    crew_start(&crew, sink, recipe);
    for (size_t i = 0; i < count && !crew.stopped; i++)
        memcpy(crew_add(&crew, size), (const char *)items + i * size, size);
    return crew_finish(&crew);
}
