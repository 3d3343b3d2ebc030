#include "table/write/writer.h"

#include <stdlib.h>

#include "base/quoting.h"

const char *const table_format_names[FORMAT_COUNT] = {"csv",   "tsv",      "json",  "jsonl",
                                                      "table", "markdown", "excel", "html"};

static char next_name_character(struct str name, size_t *at)
{
    while (*at < name.len) {
        char c = name.ptr[(*at)++];
        if (is_letter(c) || is_digit(c) || (c & 0x80) || c == '#' || c == '%')
            return ascii_lower(c);
    }
    return '\0';
}

bool names_match(struct str a, struct str b)
{
    for (size_t i = 0, j = 0;;) {
        char c = next_name_character(a, &i);
        if (c != next_name_character(b, &j))
            return false;
        if (!c)
            return true;
    }
}

static bool pick(const struct column *columns, size_t count, struct str name, column_choice *choice, struct diag *diag)
{
    size_t found = NOT_FOUND;
    for (size_t i = 0; i < count; i++)
        if (str_is(name, columns[i].name) || (found == NOT_FOUND && names_match(name, str_of(columns[i].name))))
            found = i;
    for (size_t i = 0; i < choice->count; i++)
        if (choice->items[i] == found)
            return true;
    if (found != NOT_FOUND) {
        VEC_PUSH(*choice, found);
        return true;
    }
    struct buf known = {0};
    for (size_t i = 0; i < count; i++)
        buf_printf(&known, "%s%s", i ? ", " : "", columns[i].name);
    diag_fail(diag, "-c: no column \"%.*s\"; choose from %s", STR_ARG(name), buf_cstr(&known));
    buf_free(&known);
    return false;
}

bool table_pick_columns(const struct column *columns, size_t count, const char *picks, column_choice *choice,
                        struct diag *diag)
{
    struct str rest = str_trim(str_of(picks));
    for (size_t i = 0; i < count && (!picks || str_starts(rest, "+")); i++)
        if (!columns[i].optional)
            VEC_PUSH(*choice, i);
    while (rest.len) {
        struct str name = str_trim(str_cut(&rest, ','));
        if (!pick(columns, count, str_skip(name, str_starts(name, "+")), choice, diag))
            return false;
    }
    return choice->count || diag_fail(diag, "-c: no columns; name at least one");
}

static bool finish_row(struct table_writer *writer)
{
    writer->rows++;
    return writer->live ? output_flush(writer->out) : output_drain(writer->out);
}

/* The hot path of every pipeline: room is reserved per row, and again only after a long text. */
static void format_csv(const struct row_sink *sink, struct buf *buf, const struct cell *cells)
{
    const struct table_writer *writer = (const struct table_writer *)sink;
    const size_t *shown = writer->shown.items, count = writer->shown.count, room = count * (NUMBER_ROOM + 1) + 4;
    char *out = buf_reserve(buf, room);
    for (size_t i = 0; i < count; i++) {
        const struct cell *cell = &cells[shown[i]];
        if (!cell_holds_text(cell)) {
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
    buf_commit(buf, out - 1);
    if (count == 1 && cells[shown[0]].kind == CELL_EMPTY)
        buf_puts(buf, "\"\""); /* readers skip a blank line */
    buf_char(buf, '\n');
}

/* One line per row, for cut and awk. Quotes are needed only where a reader would take one as opening. */
static void add_tsv_text(struct buf *buf, struct str text)
{
    bool quoted = str_starts(text, "\"");
    buf_puts(buf, quoted ? "\"" : "");
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '\t' || c == '\n' || c == '\r')
            buf_puts(buf, c == '\t' ? "\\t" : c == '\n' ? "\\n" : "\\r");
        else
            buf_repeat(buf, c, c == '"' && quoted ? 2 : 1);
    }
    buf_puts(buf, quoted ? "\"" : "");
}

static void add_excel_text(struct buf *buf, struct str text)
{
    bool guarded = looks_like_formula(text);
    size_t start = buf->len;
    buf_puts(buf, guarded ? "'" : "");
    buf_csv(buf, text);
    if (guarded && csv_needs_quotes(text))
        memcpy(buf->ptr + start, (char[]){'"', '\''}, 2); /* the guard belongs inside the quotes */
}

void buf_cell_json(struct buf *buf, const struct cell *cell)
{
    if (cell->kind == CELL_TEXT || cell->kind == CELL_PLAIN) {
        buf_json(buf, cell->text);
        return;
    }
    buf_puts(buf, cell->kind == CELL_EMPTY ? "null" : cell->kind == CELL_STATUS ? "\"" : "");
    buf_cell(buf, cell);
    buf_puts(buf, cell->kind == CELL_STATUS ? "\"" : "");
}

static void format_delimited(const struct row_sink *sink, struct buf *buf, const struct cell *cells)
{
    const struct table_writer *writer = (const struct table_writer *)sink;
    for (size_t i = 0; i < writer->shown.count; i++) {
        const struct cell *cell = &cells[writer->shown.items[i]];
        if (i)
            buf_char(buf, writer->format == FORMAT_TSV ? '\t' : ',');
        if (!cell_holds_text(cell) || cell->kind == CELL_NUMERAL)
            buf_cell(buf, cell);
        else if (writer->format == FORMAT_TSV)
            add_tsv_text(buf, cell->text);
        else
            add_excel_text(buf, cell->text);
    }
    buf_char(buf, '\n');
}

static void format_json(const struct row_sink *sink, struct buf *buf, const struct cell *cells)
{
    const struct table_writer *writer = (const struct table_writer *)sink;
    if (writer->format == FORMAT_JSON)
        buf_puts(buf, ",\n");
    for (size_t i = 0; i < writer->shown.count; i++) {
        buf_add(buf, writer->json_keys.items[i]);
        buf_cell_json(buf, &cells[writer->shown.items[i]]);
    }
    buf_puts(buf, writer->format == FORMAT_JSON ? "}" : "}\n");
}

/* A JSON array has no comma before its first row. */
static bool opens_array(const struct table_writer *writer)
{
    return writer->format == FORMAT_JSON && !writer->rows;
}

static bool put_formatted(struct row_sink *sink, struct str rows)
{
    struct table_writer *writer = (struct table_writer *)sink;
    return output_add(writer->out, str_skip(rows, opens_array(writer))) && finish_row(writer);
}

static bool put_row(struct row_sink *sink, const struct cell *cells)
{
    struct table_writer *writer = (struct table_writer *)sink;
    if (opens_array(writer)) {
        writer->text.len = 0;
        sink->format(sink, &writer->text, cells);
        return put_formatted(sink, buf_str(&writer->text));
    }
    sink->format(sink, &writer->out->buf, cells);
    return finish_row(writer);
}

static bool put_for_people(struct row_sink *sink, const struct cell *cells)
{
    aligned_put((struct table_writer *)sink, cells);
    return finish_row((struct table_writer *)sink);
}

static void begin_json(struct table_writer *writer)
{
    for (size_t i = 0; i < writer->shown.count; i++) {
        writer->text.len = 0;
        buf_char(&writer->text, i ? ',' : '{');
        buf_json(&writer->text, str_of(writer->columns.items[writer->shown.items[i]].name));
        buf_char(&writer->text, ':');
        VEC_PUSH(writer->json_keys, str_copy(&writer->arena, buf_str(&writer->text)));
    }
    buf_puts(&writer->out->buf, writer->format == FORMAT_JSON ? "[" : "");
}

static bool begin(struct row_sink *sink, const struct column *columns, size_t count)
{
    struct table_writer *writer = (struct table_writer *)sink;
    if (!table_pick_columns(columns, count, writer->picks, &writer->shown, writer->out->diag))
        return false;
    struct cell *header = arena_zeroed(&writer->arena, count, sizeof *header);
    for (size_t i = 0; i < count; i++) {
        header[i] = cell_text(str_copy(&writer->arena, str_of(columns[i].name)));
        VEC_PUSH(writer->columns, (struct column){header[i].text.ptr, columns[i].type, "", false});
    }
    sink->used = writer->used = arena_zeroed(&writer->arena, count, sizeof(bool));
    for (size_t i = 0; i < writer->shown.count; i++)
        writer->used[writer->shown.items[i]] = true;
    writer->begun = true;
    if (sink->format == format_json) {
        begin_json(writer);
    } else if (sink->put == put_for_people) {
        aligned_begin(writer);
    } else {
        buf_puts(&writer->out->buf, writer->format == FORMAT_EXCEL ? "\xEF\xBB\xBF" : "");
        return sink->put(sink, header);
    }
    return true;
}

void table_writer_init(struct table_writer *writer, struct output *out, enum table_format format, const char *picks)
{
    static void (*const formatters[FORMAT_COUNT])(const struct row_sink *, struct buf *, const struct cell *) = {
        [FORMAT_CSV] = format_csv,   [FORMAT_TSV] = format_delimited, [FORMAT_EXCEL] = format_delimited,
        [FORMAT_JSON] = format_json, [FORMAT_JSONL] = format_json,
    };
    *writer = (struct table_writer){.sink = {.begin = begin,
                                             .put = formatters[format] ? put_row : put_for_people,
                                             .format = formatters[format],
                                             .put_formatted = put_formatted},
                                    .out = out,
                                    .format = format,
                                    .picks = picks,
                                    .for_people = format == FORMAT_TABLE || format == FORMAT_HTML};
}

void table_writer_finish(struct table_writer *writer)
{
    if (writer->begun && writer->format == FORMAT_JSON)
        buf_puts(&writer->out->buf, writer->rows ? "\n]\n" : "]\n");
    else if (writer->begun && writer->sink.put == put_for_people)
        aligned_end(writer);
    free(writer->columns.items);
    free(writer->shown.items);
    free(writer->json_keys.items);
    free(writer->held.items);
    free(writer->widths.items);
    arena_free(&writer->arena);
    buf_free(&writer->text);
    *writer = (struct table_writer){0};
}
