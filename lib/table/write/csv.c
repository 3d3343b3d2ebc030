/* RFC 4180, plain and for Excel. */
#include "base/quoting.h"
#include "table/write/writer.h"

/* The hot path of every pipeline: room is reserved per row, and again only after a long text. */
static void format_csv(const struct row_sink *sink, struct buf *buf, const struct cell *cells)
{
    const struct table_writer *writer = (const struct table_writer *)sink;
    const size_t *shown = writer->shown.items, count = writer->shown.count, room = count * (NUMBER_ROOM + 1) + 4;
    size_t i = writer_must_quote(writer, cells);
    if (i) {
        buf_quoted(buf, "", text_at(cells, shown[0]));
        buf_char(buf, ',');
    }
    char *out = buf_reserve(buf, room);
    prefetch_ahead(out);
    for (; i < count; i++) {
        const struct cell *cell = &cells[shown[i]];
        if (cell->kind == CELL_UINT) {
            out = put_uint(out, cell->natural);
        } else if (!cell_holds_text(cell)) {
            out = put_cell(out, cell);
        } else if (cell->text.len <= NUMBER_ROOM && (cell->kind == CELL_PLAIN || cell->kind == CELL_NUMERAL)) {
            out = copy_short(out, cell->text);
        } else {
            buf_commit(buf, out);
            (cell->kind == CELL_PLAIN ? buf_add : buf_csv)(buf, cell->text);
            out = buf_reserve(buf, room);
        }
        *out++ = ',';
    }
    out[-1] = '\n';
    buf_commit(buf, out);
}

static void format_excel(const struct row_sink *sink, struct buf *buf, const struct cell *cells)
{
    const struct table_writer *writer = (const struct table_writer *)sink;
    for (size_t i = 0; i < writer->shown.count; i++) {
        const struct cell *cell = &cells[writer->shown.items[i]];
        struct str text = cell->kind == CELL_NUMERAL ? STR("") : text_at(cell, 0);
        const char *guard = looks_like_formula(text) ? "'" : "";
        buf_puts(buf, i ? "," : "");
        if (csv_needs_quotes(text) || (!i && writer_must_quote(writer, cells))) {
            buf_quoted(buf, guard, text_at(cell, 0));
        } else {
            buf_puts(buf, guard);
            buf_cell(buf, cell);
        }
    }
    buf_char(buf, '\n');
}

const struct table_form csv_form = {.name = "csv", .format = format_csv, .delimiter = ','};
const struct table_form excel_form = {
    .name = "excel", .opening = "\xEF\xBB\xBF", .format = format_excel, .delimiter = ','};
