/* Makes rows, and their text, on several threads. They reach the sink in the order their items were added. */
#ifndef TABLE_PARALLEL_ROWS_H
#define TABLE_PARALLEL_ROWS_H

#include "os/pool.h"
#include "table/sink.h"

struct row_recipe {
    /* Fills the cells from the first item and returns its size. It runs on any thread, so it may change only `scratch`,
     * which starts as zeros. `left` bytes of items follow from `item` on, which allows prefetching. */
    size_t (*make)(const void *context, void *scratch, const void *item, size_t left, struct cell *cells);
    /* Optional: called on the caller's thread for each scratch, when all is done. */
    void (*retire)(void *context, void *scratch);
    void *context;
    size_t width, scratch_size;
};

struct parallel_rows {
    struct row_recipe recipe;
    struct row_sink *sink;
    struct pool *pool;
    struct buf *items; /* of the batch being filled */
    size_t room;       /* how many more it takes */
    bool stopped;
};

/* The sink must have begun. They must not move until they are finished. */
void parallel_rows_start(struct parallel_rows *workers, struct row_sink *sink, struct row_recipe recipe);
/* Hands on the last rows and frees the workers. False if the sink stopped. */
bool parallel_rows_finish(struct parallel_rows *workers);
void parallel_rows_next_batch(struct parallel_rows *workers);

static inline size_t parallel_rows_stride(size_t item_size)
{
    return (item_size + 7) & ~(size_t)7;
}

/* Room for one item, for the caller to fill. Stop adding once `stopped` is set. */
static inline void *parallel_rows_add(struct parallel_rows *workers, size_t size)
{
    if (!workers->room || workers->items->len >= 128 * KIB)
        parallel_rows_next_batch(workers);
    workers->room--;
    char *item = buf_reserve(workers->items, parallel_rows_stride(size));
    workers->items->len += parallel_rows_stride(size);
    return item;
}

/* One row for each of `count` items that lie in an array. */
bool parallel_rows_put_all(struct row_sink *sink, struct row_recipe recipe, const void *items, size_t count,
                           size_t size);

#endif
