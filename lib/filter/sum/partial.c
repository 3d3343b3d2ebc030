#include "filter/sum/partial.h"

#include <stdlib.h>

#include "filter/sum/request.h"
#include "table/operations.h"
#include "table/row_batch.h"

enum { GROUP_LIMIT = 1 << 15 };

struct partial {
    struct row_sink sink, *out;
    const char *picks;
    struct diag *diag;
    struct combining combining;
    struct row_batch batch; /* of the rows that come singly */
    VEC(struct column) columns;
    column_choice sources;
    size_t weight; /* the table's own Count, or NOT_FOUND */
    struct cell *cells;
    struct arena arena;
};

static bool is_kept(const struct partial *partial, const struct column *column)
{
    if (column->optional || column->id == COL_TIME || column->id == COL_STATUS || column->id == COL_ADDRESS)
        return picks_have(partial->picks, column->id);
    return column->id == COL_PID || column->id == COL_INSTANCE || column->kind == KIND_KEY ||
           column->kind == KIND_AMOUNT || (column->kind == KIND_IDENTIFIER && picks_have(partial->picks, column->id));
}

static bool begin(struct row_sink *sink, const struct heading *heading)
{
    struct partial *partial = (struct partial *)sink;
    struct combining *how = &partial->combining;
    struct reading reading = sink_reads(sink, heading, &partial->arena);
    *how =
        (struct combining){.width = heading->count, .time = NOT_FOUND, .step = (fixed)PARTIAL_TIME_STEP_NS * FIXED_NS};
    for (size_t i = 0; i < heading->count; i++) {
        struct column column = heading->columns[i];
        if (!is_kept(partial, &column))
            continue;
        column.optional = false;
        VEC_PUSH(partial->columns, column);
        VEC_PUSH(partial->sources, i);
        read_column(reading, i);
        if (column.id == COL_TIME)
            how->time = i;
        else if (column_adds_up(&column))
            VEC_PUSH(how->sums, i);
        else
            VEC_PUSH(how->keys, i);
    }
    VEC_PUSH(partial->columns, column_of(COL_COUNT));
    if ((partial->weight = heading->at[COL_COUNT]) != NOT_FOUND)
        VEC_PUSH(how->sums, partial->weight);
    read_column(reading, partial->weight);
    partial->cells = arena_zeroed(&partial->arena, partial->columns.count, sizeof *partial->cells);
    sink->combining = how;
    sink->sieve = heading->at[COL_TYPE];
    sink->admits = heading->is.operations ? may_move_data : NULL;
    how->refusal =
        heading->is.operations && !picks_have(partial->picks, COL_STATUS) ? heading->at[COL_STATUS] : NOT_FOUND;
    read_column(reading, how->refusal);
    row_batch_start(&partial->batch, sink);
    return sink_begin(partial->out, partial->columns.items, partial->columns.count);
}

static bool put_sum(struct row_sink *sink, const struct cell *cells, uint64_t rows)
{
    struct partial *partial = (struct partial *)sink;
    for (size_t i = 0; i < partial->sources.count; i++) {
        partial->cells[i] = cells[partial->sources.items[i]];
        if (partial->cells[i].kind == CELL_FIXED)
            partial->cells[i] = cell_typed(partial->cells[i].number, partial->columns.items[i].unit);
    }
    partial->cells[partial->sources.count] = partial->weight == NOT_FOUND ? cell_uint(rows) : cells[partial->weight];
    return partial->out->put(partial->out, partial->cells);
}

static bool put(struct row_sink *sink, const struct cell *cells)
{
    struct partial *partial = (struct partial *)sink;
    if (sink->admits && !sink->admits(text_at(cells, sink->sieve)))
        return true;
    partial->batch.sink.put(&partial->batch.sink, cells);
    if (partial->batch.keys.keys.count < GROUP_LIMIT)
        return true;
    bool more = row_batch_finish(&partial->batch, sink);
    row_batch_start(&partial->batch, sink);
    return more;
}

static void end(struct row_sink *sink)
{
    struct partial *partial = (struct partial *)sink;
    if (sink->combining && !partial->diag->failed)
        row_batch_finish(&partial->batch, sink);
    sink_end(partial->out);
    row_batch_free(&partial->batch);
    free(partial->combining.keys.items);
    free(partial->combining.sums.items);
    free(partial->columns.items);
    free(partial->sources.items);
    arena_free(&partial->arena);
    free(partial);
}

struct row_sink *partial_sums_new(const char *picks, struct row_sink *out, struct diag *diag)
{
    struct partial *partial = NEW(struct partial);
    *partial = (struct partial){{.begin = begin, .put = put, .end = end, .put_sum = put_sum}, out, picks, .diag = diag};
    return &partial->sink;
}
