#include "table/row_batch.h"

#include <stdlib.h>

#include "table/operations.h"
#include "table/packed.h"

static bool put_as_text(struct row_sink *sink, const struct cell *cells)
{
    struct row_batch *batch = (struct row_batch *)sink;
    batch->out->format(batch->out, &batch->text, cells);
    return true;
}

static inline bool lacks_number(const struct cell *cell)
{
    return cell->kind == CELL_EMPTY || cell_holds_text(cell);
}

static inline bool is_refusal(const struct combining *how, const struct cell *cells)
{
    return how->refusal != NOT_FOUND && is_refused_fast_io(&cells[how->refusal]);
}

static inline void add_to_last(struct row_batch *batch, const struct cell *cells)
{
    const size_t *places = batch->out->combining->sums.items, count = batch->out->combining->sums.count;
    fixed *sums = batch->sums.items + batch->last * (1 + count);
    sums[0]++;
    for (size_t i = 0; i < count; i++)
        if (!lacks_number(&cells[places[i]]))
            sums[1 + i] += cell_number(&cells[places[i]]);
}

static bool put_into_sums(struct row_sink *sink, const struct cell *cells)
{
    struct row_batch *batch = (struct row_batch *)sink;
    const struct combining *how = batch->out->combining;
    struct buf *key = &batch->text;
    size_t width = 1 + how->sums.count;
    key->len = 0;
    if (is_refusal(how, cells)) {
        batch->refusals++;
        return true;
    }
    pack_cells(key, cells, how->keys.items, how->keys.count);
    if (how->time != NOT_FOUND) {
        fixed time = cell_number(&cells[how->time]);
        struct cell bucket = cell_typed(time == FIXED_NONE ? time : floor_divide(time, how->step) * how->step, UNIT_MS);
        pack_cells(key, &bucket, &(size_t){0}, 1);
    }
    /* Rows that lack a value stay apart, so that they can be counted. */
    char *lacks = buf_reserve(key, width);
    for (const size_t *place = how->sums.items, *end = place + how->sums.count; place < end; place++)
        *lacks++ = (char)lacks_number(&cells[*place]);
    buf_commit(key, lacks);
    if (!batch->sums.count || !str_equal(batch->keys.keys.items[batch->last], buf_str(key)))
        batch->last = dict_add(&batch->keys, buf_str(key));
    if (batch->last * width == batch->sums.count) {
        VEC_RESERVE(batch->sums, batch->sums.count + width);
        memset(batch->sums.items + batch->sums.count, 0, width * sizeof(fixed));
        batch->sums.count += width;
    }
    add_to_last(batch, cells);
    return true;
}

void row_batch_put_alike(struct row_batch *batch, const struct cell *cells)
{
    const struct combining *how = batch->out->combining;
    bool alike = batch->text.len && !is_refusal(how, cells);
    for (size_t i = 0, lacks_at = batch->text.len - how->sums.count; alike && i < how->sums.count; i++)
        alike = batch->text.ptr[lacks_at + i] == lacks_number(&cells[how->sums.items[i]]);
    if (alike)
        add_to_last(batch, cells);
    else
        put_into_sums(&batch->sink, cells);
}

void row_batch_start(struct row_batch *batch, const struct row_sink *out)
{
    batch->sink = (struct row_sink){.put = out->combining ? put_into_sums : put_as_text,
                                    .used = out->used,
                                    .admits = out->admits,
                                    .sieve = out->sieve};
    batch->out = out;
    batch->text.len = batch->delivered = batch->sums.count = batch->refusals = 0;
    dict_clear(&batch->keys);
}

bool row_batch_deliver(struct row_batch *batch, struct row_sink *out, size_t mark)
{
    struct str rows = str_skip(str_head(buf_str(&batch->text), mark), batch->delivered);
    batch->delivered += rows.len;
    return !rows.len || out->put_formatted(out, rows);
}

bool row_batch_finish(struct row_batch *batch, struct row_sink *out)
{
    const struct combining *how = out->combining;
    if (!how)
        return row_batch_deliver(batch, out, batch->text.len);
    while (batch->cells.count < how->width)
        VEC_PUSH(batch->cells, NO_CELL);
    struct cell *cells = batch->cells.items;
    for (size_t group = 0; group < batch->keys.keys.count; group++) {
        const char *at = batch->keys.keys.items[group].ptr;
        const fixed *sums = batch->sums.items + group * (1 + how->sums.count);
        for (size_t i = 0; i < how->keys.count; i++)
            at = unpack_cell(at, &cells[how->keys.items[i]]);
        if (how->time != NOT_FOUND)
            at = unpack_cell(at, &cells[how->time]);
        for (size_t i = 0; i < how->sums.count; i++)
            cells[how->sums.items[i]] = at[i] ? NO_CELL : cell_fixed(sums[1 + i], DECIMALS_AS_NEEDED);
        if (!out->put_sum(out, cells, (uint64_t)sums[0]))
            return false;
    }
    return true;
}

void row_batch_free(struct row_batch *batch)
{
    buf_free(&batch->text);
    dict_free(&batch->keys);
    free(batch->sums.items);
    free(batch->cells.items);
}
