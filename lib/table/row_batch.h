/* Takes rows on any thread, and does as much of a sink's work on them as it allows: their text, or their sums. */
#ifndef TABLE_ROW_BATCH_H
#define TABLE_ROW_BATCH_H

#include "base/map.h"
#include "table/sink.h"

/* Past this much, its maker should leave the rest to the sink's own thread. */
#define ROW_BATCH_LIMIT (4 * MIB)

struct row_batch {
    struct row_sink sink;
    const struct row_sink *out;
    struct buf text; /* the rows, or the key of the last */
    size_t delivered;
    struct dict keys;
    VEC(fixed) sums; /* by key: how many rows, then each sum */
    size_t last;
    uint64_t refusals; /* rows that were dropped as refused fast I/O */
    VEC(struct cell) cells;
};

static inline bool sink_takes_batches(const struct row_sink *sink)
{
    return sink->combining || sink->format;
}

/* The batch is all zeros, or has been used. The sink has begun, and takes batches. */
void row_batch_start(struct row_batch *batch, const struct row_sink *out);
/* For sums: a faster put, of a row whose keys are known to be those of the last one put. */
void row_batch_put_alike(struct row_batch *batch, const struct cell *cells);
/* The place after the rows so far. */
static inline size_t row_batch_mark(const struct row_batch *batch)
{
    return batch->out->combining ? 0 : batch->text.len;
}

static inline bool row_batch_is_full(const struct row_batch *batch)
{
    return batch->text.len + batch->keys.arena.total > ROW_BATCH_LIMIT;
}

/* On the sink's thread: hands on the rows before a mark, and then all that is left. */
bool row_batch_deliver(struct row_batch *batch, struct row_sink *out, size_t mark);
bool row_batch_finish(struct row_batch *batch, struct row_sink *out);
void row_batch_free(struct row_batch *batch);

#endif
