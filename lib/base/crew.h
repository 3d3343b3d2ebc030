/* Makes rows, and their text, on several threads. They reach the sink in the order their items were added. */
#ifndef BASE_CREW_H
#define BASE_CREW_H

#include "base/jobs.h"
#include "base/row.h"

struct row_recipe {
    /* Fills the cells from the first item and returns its size. It runs on any thread, so it may change only `scratch`,
     * which starts as zeros. `left` bytes of items follow from `item` on, which allows prefetching. */
    size_t (*make)(const void *context, void *scratch, const void *item, size_t left, struct cell *cells);
    /* Optional: called on the caller's thread for each scratch, when all is done. */
    void (*retire)(void *context, void *scratch);
    void *context;
    size_t width, scratch_size;
};

struct crew {
    struct row_recipe recipe;
    struct row_sink *sink;
    struct jobs *jobs;
    struct buf *items; /* of the batch being filled */
    size_t room;       /* how many more it takes */
    bool stopped;
};

/* The sink must have begun. The crew must not move until it is finished. */
void crew_start(struct crew *crew, struct row_sink *sink, struct row_recipe recipe);
/* Hands on the last rows and frees the crew. False if the sink stopped. */
bool crew_finish(struct crew *crew);
void crew_next_batch(struct crew *crew);

static inline size_t crew_stride(size_t item_size)
{
    return (item_size + 7) & ~(size_t)7;
}

/* Room for one item, for the caller to fill. Stop adding once `stopped` is set. */
static inline void *crew_add(struct crew *crew, size_t size)
{
    if (!crew->room || crew->items->len >= 128 * KIB)
        crew_next_batch(crew);
    crew->room--;
    char *item = buf_reserve(crew->items, crew_stride(size));
    crew->items->len += crew_stride(size);
    return item;
}

/* One row for each of `count` items that lie in an array. */
bool crew_put_all(struct row_sink *sink, struct row_recipe recipe, const void *items, size_t count, size_t size);

#endif
