#include "table/parallel_rows.h"

#include <stdlib.h>

enum { BATCH_ROWS = 2048 };

struct batch {
    const struct parallel_rows *workers;
    struct buf items, text;
    size_t done; /* bytes of items */
    struct cell *cells;
    void *scratch;
};

static inline void make_next(struct batch *batch, const struct row_recipe *recipe)
{
    batch->done += parallel_rows_stride(recipe->make(recipe->context, batch->scratch, batch->items.ptr + batch->done,
                                                     batch->items.len - batch->done, batch->cells));
}

/* A small item can make a long row, so this stops early to bound memory; `deliver` does the rest. */
static void format_some(void *task)
{
    struct batch *batch = task;
    const struct row_sink *sink = batch->workers->sink;
    const struct row_recipe recipe = batch->workers->recipe;
    batch->text.len = 0;
    while (sink->format && batch->done < batch->items.len && batch->text.len < MIB) {
        make_next(batch, &recipe);
        sink->format(sink, &batch->text, batch->cells);
    }
}

static void release(void *task)
{
    struct batch *batch = task;
    const struct row_recipe *recipe = &batch->workers->recipe;
    if (recipe->retire)
        recipe->retire(recipe->context, batch->scratch);
    buf_free(&batch->items);
    buf_free(&batch->text);
    free(batch->cells);
    free(batch->scratch);
}

static void deliver(struct parallel_rows *workers, struct batch *batch)
{
    struct row_sink *sink = workers->sink;
    workers->stopped = workers->stopped || (batch->text.len && !sink->put_formatted(sink, buf_str(&batch->text)));
    while (!workers->stopped && batch->done < batch->items.len) {
        make_next(batch, &workers->recipe);
        workers->stopped = !sink->put(sink, batch->cells);
    }
}

void parallel_rows_start(struct parallel_rows *workers, struct row_sink *sink, struct row_recipe recipe)
{
    *workers = (struct parallel_rows){
        .recipe = recipe, .sink = sink, .pool = pool_new(sizeof(struct batch), format_some, release)};
    struct batch *batch;
    for (size_t i = 0; (batch = pool_task(workers->pool, i)); i++) {
        batch->workers = workers;
        batch->cells = mem_zeroed(recipe.width, sizeof *batch->cells);
        batch->scratch = mem_zeroed(1, recipe.scratch_size + CACHE_GAP);
    }
}

void parallel_rows_next_batch(struct parallel_rows *workers)
{
    if (workers->items)
        pool_submit(workers->pool);
    if (!pool_vacant(workers->pool))
        deliver(workers, pool_collect(workers->pool));
    struct batch *batch = pool_vacant(workers->pool);
    batch->items.len = batch->done = 0;
    workers->items = &batch->items;
    workers->room = BATCH_ROWS;
}

bool parallel_rows_finish(struct parallel_rows *workers)
{
    if (workers->items)
        pool_submit(workers->pool);
    for (struct batch *batch; (batch = pool_collect(workers->pool));)
        deliver(workers, batch);
    pool_free(workers->pool);
    return !workers->stopped;
}

bool parallel_rows_put_all(struct row_sink *sink, struct row_recipe recipe, const void *items, size_t count,
                           size_t size)
{
    struct parallel_rows workers;
    parallel_rows_start(&workers, sink, recipe);
    for (size_t i = 0; i < count && !workers.stopped; i++)
        memcpy(parallel_rows_add(&workers, size), (const char *)items + i * size, size);
    return parallel_rows_finish(&workers);
}
