/* Finds a file's header, and how its records are written. */
#include "table/import/private.h"

#include <inttypes.h>

#include "base/text.h"

enum { LINES_SAMPLED = 40 };

static const struct adapter *const adapters[] = {ADAPTERS};

/* One line of the sample, under one separator. */
struct line_shape {
    size_t at;
    uint64_t line;
    size_t fields, filled, known, numbers;
};

/* Skips blank lines and those that exporters put first. Returns the separator that one names, or 0. */
static char skip_preamble(struct records *records)
{
    char named = 0;
    for (;;) {
        struct str rest = str_skip(buf_str(&records->text), records->at);
        size_t len = 0;
        while (len < rest.len && rest.ptr[len] != '\n' && rest.ptr[len] != '\r')
            len++;
        bool whole = len + 1 < rest.len || (len < rest.len && rest.ptr[len] == '\n');
        if (!whole && len < RECORD_SIZE_LIMIT && !records->exhausted) {
            records_fill(records, false);
            continue;
        }
        /* iconv keeps a byte order mark, and adds its own. */
        if (str_starts(rest, UTF8_BOM)) {
            records->at += strlen(UTF8_BOM);
            continue;
        }
        struct str line = str_head(rest, len), value = line, word = str_trim(str_cut(&value, '='));
        word = str_skip(word, str_starts(word, "\""));
        if (str_is_nocase(word, "sep") && value.len)
            named = (str_trim(value).len ? str_trim(value) : value).ptr[0];
        else if (!rest.len || (str_trim(line).len && !str_starts(line, "#TYPE") && !str_starts(line, "```")))
            return named;
        records->at += MIN(len + (str_starts(str_skip(rest, len), "\r\n") ? 2 : 1), rest.len);
        records->next_line++;
    }
}

/* Reads lines of the text at hand, and leaves the position where it was. */
static size_t sample_lines(struct records *records, struct line_shape *shapes, size_t limit)
{
    struct records_place start = records_remember(records);
    size_t count = 0;
    struct diag quiet = {0}, *diag = records->source.diag;
    records->source.diag = &quiet;
    for (size_t at = start.at; count < limit && records_next(records); at = records->at) {
        struct line_shape shape = {.at = at, .line = records->line, .fields = records->count};
        for (size_t i = 0; i < records->count; i++) {
            struct str field = str_trim(record_field(records, i));
            struct numeral numeral;
            shape.filled += field.len > 0;
            shape.known += title_is_known(field);
            shape.numbers += numeral_parse(field, &numeral);
        }
        if (shape.filled)
            shapes[count++] = shape;
    }
    records->source.diag = diag;
    if (quiet.failed && !count)
        diag_fail(diag, "%s", quiet.error);
    records_go_back(records, start);
    return count;
}

/* Higher is more like the header. Titles above a header have fewer cells than the rows below it. */
static size_t header_score(const struct line_shape *shapes, size_t count, size_t index)
{
    const struct line_shape *shape = &shapes[index];
    size_t alike = 0, wider = 0;
    for (size_t i = index + 1; i < count; i++) {
        alike += shapes[i].fields == shape->fields;
        wider += shapes[i].filled > shape->filled + 1;
    }
    bool typical = shape->filled > 1 && 2 * alike >= count - index - 1 && !wider;
    if (shape->known >= 2 && !shape->numbers)
        return 1000 * MIN(shape->known, 3) + 500 * typical + MIN(shape->known, 400);
    if (typical && (!index || !shape->numbers))
        return 10 + 10 * shape->known + (alike ? 5u : 0);
    if (index)
        return 0;
    if (shape->filled > 1)
        return 2;
    return 1;
}

/* Chooses the separator and moves to the header's line. Returns its score. */
static size_t choose_header(struct records *records, char named, size_t lines, bool move)
{
    struct line_shape shapes[LINES_SAMPLED], best = {.at = records->at, .line = records->next_line};
    size_t best_score = 0;
    char best_separator = ',';
    for (const char *separator = named ? (char[]){named, 0} : ",;\t|"; *separator; separator++) {
        records->separator = *separator;
        size_t count = sample_lines(records, shapes, lines);
        /* No line below one with known names, or below the first row of numbers, is the header. */
        for (size_t i = 0; i < count && (!i || best_score < 3000); i++) {
            size_t score = header_score(shapes, count, i);
            bool earlier_will_do = best_separator == *separator && best_score >= 10 && score < 1000;
            if (!earlier_will_do && (score > best_score || (score == best_score && shapes[i].at == best.at &&
                                                            shapes[i].filled > best.filled))) {
                best = shapes[i];
                best_score = score;
                best_separator = *separator;
            }
            if (shapes[i].numbers >= 2 && i + 1 < count && shapes[i + 1].numbers >= 2 && shapes[i].fields > 3)
                break;
        }
    }
    records->separator = best_separator;
    if (move && best.at != records->at)
        diag_say(records->source.diag, DIAG_NOTE,
                 "%s:%" PRIu64 ": taking this line as the header, and what is above it as a title", records->name,
                 best.line);
    if (move) {
        records->at = best.at;
        records->next_line = best.line;
    }
    return best_score;
}

/* East Asian keyboards give full-width forms of the ASCII characters. */
static struct str plain_title(struct str title, struct arena *arena)
{
    struct buf plain = {0};
    while (title.len) {
        uint32_t c = utf8_next(&title);
        buf_codepoint(&plain, c >= 0xFF01 && c <= 0xFF5E ? c - 0xFF01 + '!' : c);
    }
    title = str_copy(arena, buf_str(&plain));
    buf_free(&plain);
    return title;
}

static struct str unit_in_cell(struct str cell)
{
    cell = str_trim(cell);
    return cell.len > 2 && strchr("([", cell.ptr[0]) ? (struct str){cell.ptr + 1, cell.len - 2} : cell;
}

/* A row of nothing but units and dashes under the header is part of it. */
static void read_units_row(struct sheet *sheet)
{
    struct records *records = &sheet->records;
    bool any = !sheet->our_names;
    struct records_place place = records_remember(records);
    bool units = memchr(records->text.ptr + records->at, '\n', records->text.len - records->at) &&
                 records_next(records) && records->count == sheet->titles.count;
    for (size_t i = 0; units && i < records->count; i++) {
        struct str cell = unit_in_cell(record_field(records, i));
        struct column titled = column_of(column_named(sheet->titles.items[i]));
        units = !cell.len || str_is(cell, "-") || (unit_named(cell) && titled.unit != UNIT_TEXT);
        any |= unit_named(cell) && column_is_numeric(&titled);
    }
    units &= any;
    sheet->our_names &= !units;
    struct buf title = {0};
    for (size_t i = 0; units && i < records->count; i++) {
        struct str cell = unit_in_cell(record_field(records, i));
        title.len = 0;
        buf_printf(&title, "%.*s (%.*s)", STR_ARG(sheet->titles.items[i]), STR_ARG(cell));
        if (unit_named(cell) && !str_ends_nocase(sheet->titles.items[i], ")"))
            sheet->titles.items[i] = str_copy(sheet->arena, buf_str(&title));
    }
    buf_free(&title);
    records_go_back(records, units ? (struct records_place){records->at, records->next_line, place.exhausted} : place);
}

static bool read_titles(struct sheet *sheet)
{
    struct records *records = &sheet->records;
    sheet->our_quoting = !str_starts(sheet_ahead(sheet), "\"");
    if (!records_next(records))
        return false;
    records->padded = records->count > 1 && records->separator != '\t' && !sheet->our_names;
    for (size_t i = 0; i < records->count; i++) {
        struct str title = record_field(records, i);
        VEC_PUSH(sheet->titles,
                 sheet->our_names ? str_copy(sheet->arena, title) : plain_title(str_trim(title), sheet->arena));
        records->padded &= !i || !title.len || title.ptr[0] == ' ';
    }
    /* A copy from a terminal has spaces around every line. */
    records->padded |= records->separator != '\t' && (str_starts(record_field(records, 0), " ") ||
                                                      str_ends_nocase(record_field(records, records->count - 1), " "));
    read_units_row(sheet);
    return true;
}

static bool is_json(struct str start)
{
    struct str inside = str_trim(str_skip(start, 1));
    return str_starts(start, "{") || (str_starts(start, "[") && (!inside.len || strchr("{]", inside.ptr[0])));
}

static bool find_foreign_header(struct sheet *sheet, char named)
{
    struct records *records = &sheet->records;
    /* A live stream must not be kept waiting for a sample when its first line is plainly the header. */
    struct diag *diag = records->source.diag, quiet = {0};
    records->source.diag = &quiet;
    bool json = is_json(str_trim(sheet_ahead(sheet))), plain = json || choose_header(records, named, 1, false) >= 3000;
    records->source.diag = diag;
    while (!plain && records->text.len < 256 * KIB && records_fill(records, true))
        continue;
    for (size_t i = 0; i < COUNT(adapters) && !sheet->titles.count; i++)
        if (adapters[i]->open && !adapters[i]->open(sheet))
            return false;
    if (json) {
        sheet->rewritten = sheet->from_json = true;
        return json_rows_convert(records, sheet->origin->live ? sheet->options->live_columns : NULL, &sheet->titles,
                                 sheet->arena);
    }
    if (sheet->titles.count)
        return true;
    choose_header(records, named, plain ? 1 : LINES_SAMPLED, true);
    return read_titles(sheet);
}

/* Whether JSON's keys are a header that we write. */
static bool has_our_keys(const struct sheet *sheet)
{
    struct buf line = {0};
    for (size_t i = 0; i < sheet->titles.count; i++)
        buf_printf(&line, "%s%.*s", i ? "," : "", STR_ARG(sheet->titles.items[i]));
    bool ours = strict_separator(buf_str(&line));
    buf_free(&line);
    return ours;
}

bool header_read(struct sheet *sheet)
{
    struct records *records = &sheet->records;
    records->next_line = 1;
    records->separator = ',';
    records->read = read_loosely;
    records_fill(records, true);
    char named = skip_preamble(records);
    struct str rest = sheet_ahead(sheet), line = str_line(&rest);
    if (!str_trim(sheet_ahead(sheet)).len)
        return diag_fail(sheet->diag, "%s: no header and no rows; check the step that was to write it", records->name);
    char ours = strict_separator(line);
    sheet->our_names = ours;
    if (ours)
        records->separator = (char)(memchr(line.ptr, ours, line.len) ? ours : NO_SEPARATOR);
    if (!(ours ? read_titles(sheet) : find_foreign_header(sheet, named)))
        return false;
    sheet->our_names |= sheet->from_json && has_our_keys(sheet);
    sheet->separator = records->separator;
    records->expected = sheet->from_json ? 0 : sheet->titles.count;
    records->split = records->padded ? NULL : *splitters();
    records->splits_quoted = sheet->our_names && records->separator == ',';
    for (size_t i = 0; i < COUNT(adapters) && sheet->titles.count && !sheet->our_names; i++)
        if (adapters[i]->take_rows && !adapters[i]->take_rows(sheet))
            return false;
    return true;
}
