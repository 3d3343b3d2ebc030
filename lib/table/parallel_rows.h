/* Makes rows from small items on several threads. They reach the sink in the order their items were added. */
#ifndef TABLE_PARALLEL_ROWS_H
#define TABLE_PARALLEL_ROWS_H

#include "os/pool.h"
#include "table/sink.h"

struct row_recipe {
    /* Fills the cells from an item, on any thread. `left` items lie from `item` on, which allows prefetching. */
    void (*make)(const void *context, const void *item, size_t left, struct cell *cells);
    const void *context;
    size_t width, item_size;
};

struct parallel_rows {
    struct row_recipe recipe;
    struct row_sink *sink;
    struct pool *pool;
    struct row_batch *batch; /* that is being filled */
    char *next, *end;        /* in its items */
    bool stopped;
};

/* The sink must have begun. The workers must not move until they are finished. */
void parallel_rows_start(struct parallel_rows *workers, struct row_sink *sink, struct row_recipe recipe);
/* Hands on the last rows and frees the workers. False if the sink stopped. */
bool parallel_rows_finish(struct parallel_rows *workers);
void parallel_rows_next_batch(struct parallel_rows *workers);

/* Room for one item, for the caller to fill. Stop adding once `stopped` is set. */
static inline void *parallel_rows_add(struct parallel_rows *workers)
{
    if (workers->next == workers->end)
        parallel_rows_next_batch(workers);
    prefetch_ahead(workers->next);
    workers->next += workers->recipe.item_size;
    return workers->next - workers->recipe.item_size;
}

/* One row for each of `count` items that lie in an array. */
bool parallel_rows_put_all(struct row_sink *sink, struct row_recipe recipe, const void *items, size_t count);

#endif
