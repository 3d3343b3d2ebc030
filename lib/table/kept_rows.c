#include "table/kept_rows.h"

#include <stdlib.h>

static bool begin(struct row_sink *sink, const struct heading *heading)
{
    struct kept_rows *rows = (struct kept_rows *)sink;
    heading_copy(&rows->heading, heading, &rows->arena);
    return true;
}

static bool put(struct row_sink *sink, const struct cell *cells)
{
    struct kept_rows *rows = (struct kept_rows *)sink;
    for (const struct cell *cell = cells; cell < cells + rows->heading.count; cell++)
        VEC_PUSH(rows->cells, cell_holds_text(cell) ? cell_of(cell->kind, str_copy(&rows->arena, cell->text)) : *cell);
    return ++rows->count != rows->limit;
}

struct row_sink *kept_rows_open(struct kept_rows *rows, size_t limit)
{
    kept_rows_free(rows);
    *rows = (struct kept_rows){{.begin = begin, .put = put}, .limit = limit};
    return &rows->sink;
}

struct cell kept_cell(const struct kept_rows *rows, size_t row, const char *column)
{
    if (row >= rows->count)
        return NO_CELL;
    return cell_at(rows->cells.items + row * rows->heading.count, heading_find(&rows->heading, str_of(column)));
}

bool kept_rows_send(const struct kept_rows *rows, struct row_sink *sink)
{
    bool more = sink_begin(sink, rows->heading.columns, rows->heading.count);
    for (size_t row = 0; more && row < rows->count; row++)
        more = sink->put(sink, rows->cells.items + row * rows->heading.count);
    return more;
}

void kept_rows_free(struct kept_rows *rows)
{
    free(rows->cells.items);
    arena_free(&rows->arena);
    *rows = (struct kept_rows){0};
}
