/* What several forms share in showing a cell or a row. */
#include "base/text.h"
#include "table/total_labels.h"
#include "table/write/writer.h"

void buf_cell_for_people(struct buf *buf, const struct cell *cell, enum column_unit unit)
{
    uint64_t whole;
    fixed bytes;
    if (unit != UNIT_BYTES)
        bytes = FIXED_NONE;
    else if (parse_uint(text_at(cell, 0), &whole))
        bytes = (fixed)whole * FIXED_ONE;
    else
        bytes = cell_number(cell);
    if (bytes == FIXED_NONE)
        buf_cell(buf, cell);
    else
        buf_size(buf, bytes);
}

void buf_amount_with_unit(struct buf *buf, const struct cell *cell, enum column_unit unit)
{
    fixed time = unit == UNIT_MS ? cell_number(cell) : FIXED_NONE;
    if (time != FIXED_NONE && fixed_abs(time) >= (fixed)1000 * FIXED_ONE) {
        buf_duration(buf, time);
        return;
    }
    buf_cell_for_people(buf, cell, unit);
    buf_puts(buf, time == FIXED_NONE ? "" : " ms");
}

static inline bool is_blank(const struct cell *cell)
{
    if (!cell_holds_text(cell))
        return cell->kind == CELL_EMPTY;
    bool starts_visibly = cell->text.len && (is_letter(*cell->text.ptr) || is_digit(*cell->text.ptr));
    return !starts_visibly && !str_trim(cell->text).len;
}

bool writer_could_be_misread(const struct table_writer *writer, const struct cell *cells)
{
    const size_t *shown = writer->shown.items;
    struct str first = text_at(cells, shown[0]), label = STR("");
    if (!writer->begun)
        return false;

    if (str_ends_nocase(first, writer_column(writer, 0)->name) &&
        first.len <= strlen(writer_column(writer, 0)->name) + 8)
        return true;
    /* A lone column does not show whether it is CSV or TSV. */
    if (writer->shown.count == 1 && needs_dollar_quotes(first))
        return true;
    if (cells[shown[0]].kind == CELL_NUMERAL && !is_blank(&cells[shown[0]]))
        return false;
    size_t filled = 0, texts = 0;
    bool lacks_usual_cell = false, has_count = false;
    for (size_t i = 0; i < writer->shown.count && texts < 2; i++) {
        const struct cell *cell = &cells[shown[i]];
        enum column_id id = writer_column(writer, i)->id;
        lacks_usual_cell |= (id == COL_TYPE || id == COL_COUNT) && is_blank(cell);
        has_count |= id == COL_COUNT && !is_blank(cell);
        if (is_blank(cell))
            continue;
        label = filled++ ? label : text_at(cell, 0);
        texts += writer_column(writer, i)->unit == UNIT_TEXT;
    }
    bool looks_worked_out = lacks_usual_cell && !has_count && (!texts || is_statistic_label(label));
    return !filled || (texts < 2 && (looks_worked_out || is_total_label(label)));
}

void writer_put_names(struct table_writer *writer)
{
    struct cell *names = arena_zeroed(&writer->arena, writer->heading.count, sizeof *names);
    for (size_t i = 0; i < writer->shown.count; i++) {
        struct str name = str_of(writer_column(writer, i)->name);
        names[writer->shown.items[i]] = cell_text(name);
        if (writer->form->put)
            writer->form->put(writer, i, name, NULL);
    }
    if (writer->form->format)
        writer->form->format(&writer->sink, &writer->out->buf, names);
}
