/* The forms that people read: aligned text, Markdown and HTML. */
#include "base/quoting.h"
#include "base/text.h"
#include "table/write/writer.h"

/* An aligned table takes its widths from this many rows, and then streams. */
enum { ROWS_HELD = 10000, WIDEST_PADDING = 100 };

void buf_cell_for_people(struct buf *buf, const struct cell *cell, enum column_type type)
{
    uint64_t whole;
    if (type != COLUMN_BYTES || cell->kind == CELL_EMPTY || (cell_holds_text(cell) && !parse_uint(cell->text, &whole)))
        buf_cell(buf, cell);
    else if (cell->kind == CELL_FIXED)
        buf_size(buf, cell->number);
    else
        buf_size(buf, (cell_holds_text(cell)    ? whole
                       : cell->kind == CELL_INT ? (fixed)cell->integer
                                                : cell->natural) *
                          FIXED_ONE);
}

static const struct column *shown_column(const struct table_writer *writer, size_t place)
{
    return &writer->columns.items[writer->shown.items[place]];
}

static bool is_numeric(const struct column *column)
{
    return column->type != COLUMN_TEXT && column->type != COLUMN_UNKNOWN;
}

static void add_aligned(struct table_writer *writer, size_t place, struct str text)
{
    struct buf *buf = &writer->out->buf;
    size_t width = text_width(text), padding = writer->widths.items[place] - MIN(width, writer->widths.items[place]);
    bool right = is_numeric(shown_column(writer, place));
    buf_repeat(buf, ' ', (place ? 2 : 0) + (right ? padding : 0));
    buf_add(buf, text);
    buf_repeat(buf, ' ', right ? 0 : padding);
    if (place + 1 < writer->shown.count)
        return;
    while (buf->len && buf->ptr[buf->len - 1] == ' ')
        buf->len--;
    buf_char(buf, '\n');
}

static void release_held(struct table_writer *writer)
{
    for (size_t i = 0; i < writer->held.count; i++)
        add_aligned(writer, i % writer->shown.count, writer->held.items[i]);
    writer->held.count = 0;
}

static void put_aligned(struct table_writer *writer, size_t place, struct str text, bool hold)
{
    struct buf visible = {0};
    buf_visible(&visible, text);
    if (hold) {
        VEC_PUSH(writer->held, str_copy(&writer->arena, buf_str(&visible)));
        writer->widths.items[place] =
            MIN(MAX(writer->widths.items[place], text_width(buf_str(&visible))), WIDEST_PADDING);
    } else {
        release_held(writer);
        add_aligned(writer, place, buf_str(&visible));
    }
    buf_free(&visible);
}

/* `cell` is NULL in the header. */
static void put_text(struct table_writer *writer, size_t place, struct str text, const struct cell *cell)
{
    struct buf *buf = &writer->out->buf;
    bool last = place + 1 == writer->shown.count;
    if (writer->format == FORMAT_TABLE) {
        put_aligned(writer, place, text, !cell || (writer->rows < ROWS_HELD && !writer->live));
    } else if (writer->format == FORMAT_MARKDOWN) {
        buf_puts(buf, "| ");
        buf_markdown(buf, text);
        buf_puts(buf, last ? " |\n" : " ");
    } else {
        buf_printf(buf, "%s<%s", place ? "" : "<tr>", cell ? "td" : "th");
        buf_puts(buf, is_numeric(shown_column(writer, place)) ? " class=\"number\"" : "");
        if (cell && cell->kind != CELL_EMPTY && !cell_holds_text(cell)) {
            buf_puts(buf, " data-value=\"");
            buf_cell(buf, cell);
            buf_char(buf, '"');
        }
        buf_char(buf, '>');
        buf_xml(buf, text);
        buf_printf(buf, "</%s>%s", cell ? "td" : "th", last ? "</tr>\n" : "");
    }
}

void aligned_begin(struct table_writer *writer)
{
    struct buf *buf = &writer->out->buf;
    buf_puts(buf, writer->format == FORMAT_HTML ? "<table>\n<thead>" : "");
    for (size_t i = 0; i < writer->shown.count; i++) {
        VEC_PUSH(writer->widths, writer->live ? 11 : 0);
        put_text(writer, i, str_of(shown_column(writer, i)->name), NULL);
    }
    buf_puts(buf, writer->format == FORMAT_HTML ? "</thead>\n<tbody>\n" : "");
    for (size_t i = 0; writer->format == FORMAT_MARKDOWN && i < writer->shown.count; i++)
        buf_printf(buf, "|%s%s", is_numeric(shown_column(writer, i)) ? "---:" : "---",
                   i + 1 == writer->shown.count ? "|\n" : "");
}

void aligned_put(struct table_writer *writer, const struct cell *cells)
{
    for (size_t i = 0; i < writer->shown.count; i++) {
        const struct cell *cell = &cells[writer->shown.items[i]];
        writer->text.len = 0;
        buf_cell_for_people(&writer->text, cell, writer->for_people ? shown_column(writer, i)->type : COLUMN_TEXT);
        put_text(writer, i, buf_str(&writer->text), cell);
    }
}

void aligned_end(struct table_writer *writer)
{
    release_held(writer);
    buf_puts(&writer->out->buf, writer->format == FORMAT_HTML ? "</tbody>\n</table>\n" : "");
}

void table_write_prose(struct output *out, enum table_format format, enum prose_kind kind, struct str text)
{
    static const char *const markdown[][2] = {{"\n### ", "\n\n"}, {"", "\n\n"}, {"**", "**\n\n"}, {"**", "**\n\n"}};
    static const char *const html[][2] = {
        {"<h3>", "</h3>\n"}, {"<p>", "</p>\n"}, {"<p class=\"pass\">", "</p>\n"}, {"<p class=\"fail\">", "</p>\n"}};
    static const char *const plain[][2] = {{"\n", ":\n"}, {"", "\n"}, {"", "\n"}, {"", "\n"}};
    const char *const *around = (format == FORMAT_MARKDOWN ? markdown : format == FORMAT_HTML ? html : plain)[kind];
    buf_puts(&out->buf, around[0]);
    (format == FORMAT_MARKDOWN ? buf_markdown : format == FORMAT_HTML ? buf_xml : buf_visible)(&out->buf, text);
    buf_puts(&out->buf, around[1]);
}
