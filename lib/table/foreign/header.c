#include "table/foreign/header.h"

#include <inttypes.h>

#include "base/text.h"
#include "table/foreign/numeral.h"
#include "table/foreign/titles.h"

enum { LINES_SAMPLED = 40 };

/* One line of the sample, under one separator. */
struct line_shape {
    size_t at;
    uint64_t line;
    size_t fields, filled, known, numbers;
};

static bool refuse_other_kinds(struct records *records, struct str start)
{
    struct diag *diag = records->source.diag;
    const char *name = records->name, *path = strcmp(name, "<stdin>") == 0 ? "FILE" : name;
    struct str first_line = str_head(start, 256);
    first_line = str_cut(&first_line, '\n');
    if (first_line.len && memchr(first_line.ptr, 0, first_line.len))
        return diag_fail(diag, "%s:1: this is binary data, not a table; give CSV or JSON", name);
    start = str_head(str_trim(start), 4096);
    static const char *const wperf_keys[] = {"\"Performance_counter\"", "\"sampling\"", "\"count_duration\"",
                                             "\"Predefined_Events\"", "\"Multiplexing\""};
    for (size_t i = 0; i < COUNT(wperf_keys) && str_starts(start, "{"); i++)
        if (str_find(start, wperf_keys[i]) != NOT_FOUND)
            return diag_fail(diag, "%s: this is wperf's JSON, not a table; try: wperf2csv %s | %s", name, path,
                             diag->program);
    if (str_starts(start, "<"))
        return diag_fail(diag, "%s:1: this is XML or HTML, not a table; export it as CSV", name);
    return true;
}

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

struct place {
    size_t at;
    uint64_t line;
    bool exhausted;
};

/* Until go_back, records come only from the text at hand, which therefore stays where it is. */
static struct place remember(struct records *records)
{
    struct place place = {records->at, records->next_line, records->exhausted};
    records->exhausted = true;
    return place;
}

static void go_back(struct records *records, struct place place)
{
    records->at = place.at;
    records->next_line = place.line;
    records->exhausted = place.exhausted;
}

/* Reads lines of the text at hand, and leaves the position where it was. */
static size_t sample_lines(struct records *records, struct line_shape *shapes, size_t limit)
{
    struct place start = remember(records);
    size_t count = 0;
    struct diag quiet = {0}, *diag = records->source.diag;
    records->source.diag = &quiet;
    for (size_t at = start.at; count < limit && records_next(records); at = records->at) {
        struct line_shape shape = {.at = at, .line = records->line, .fields = records->count};
        for (size_t i = 0; i < records->count; i++) {
            struct str field = str_trim(record_field(records, i));
            struct numeral numeral;
            shape.filled += field.len > 0;
            shape.known += vocabulary_knows(field);
            shape.numbers += numeral_parse(field, &numeral);
        }
        if (shape.filled)
            shapes[count++] = shape;
    }
    records->source.diag = diag;
    if (quiet.failed && !count)
        diag_fail(diag, "%s", quiet.error);
    go_back(records, start);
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
    return typical && (!index || !shape->numbers) ? 10 + 10 * shape->known + (alike ? 5u : 0)
           : index                                ? 0
           : shape->filled > 1                    ? 2
                                                  : 1;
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

/* Its headers are translated, so it is known by a row: name, PID, session name, session, "7,116 K". */
static bool is_tasklist_row(const struct records *records)
{
    uint64_t number;
    struct numeral memory;
    return (records->count == 5 || records->count == 9) && parse_uint(record_field(records, 1), &number) &&
           parse_uint(record_field(records, 3), &number) && numeral_parse(record_field(records, 4), &memory) &&
           memory.unit == unit_named(STR("K"));
}

static void detect_tasklist(struct records *records, struct table_header *header)
{
    static const char titles[] = "ImageName Pid SessionName Session WorkingSet Status User CpuTime WindowTitle";
    struct place first_row = remember(records);
    for (int row = 0; row < 2 && !header->tasklist; row++) {
        size_t row_at = records->at;
        if (!records_next(records) || !is_tasklist_row(records))
            continue;
        header->tasklist = true;
        struct str rest = str_of(titles);
        for (size_t i = 0; i < records->count; i++)
            VEC_PUSH(header->titles, str_word(&rest));
        first_row.at = row_at;
        first_row.line = records->line;
    }
    go_back(records, first_row);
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
static void read_units_row(struct records *records, struct table_header *header, struct arena *arena)
{
    struct place place = remember(records);
    bool units = memchr(records->text.ptr + records->at, '\n', records->text.len - records->at) &&
                 records_next(records) && records->count == header->titles.count;
    for (size_t i = 0; units && i < records->count; i++) {
        struct str cell = unit_in_cell(record_field(records, i));
        units = !cell.len || str_is(cell, "-") ||
                (unit_named(cell) && vocabulary_type(header->titles.items[i]) != COLUMN_TEXT);
    }
    struct buf title = {0};
    for (size_t i = 0; units && i < records->count; i++) {
        struct str cell = unit_in_cell(record_field(records, i));
        title.len = 0;
        buf_printf(&title, "%.*s (%.*s)", STR_ARG(header->titles.items[i]), STR_ARG(cell));
        if (unit_named(cell) && !str_ends_nocase(header->titles.items[i], ")"))
            header->titles.items[i] = str_copy(arena, buf_str(&title));
    }
    buf_free(&title);
    go_back(records, units ? (struct place){records->at, records->next_line, place.exhausted} : place);
}

static void read_titles(struct records *records, struct table_header *header, struct arena *arena)
{
    records->padded = records->count > 1 && records->separator != '\t';
    for (size_t i = 0; i < records->count; i++) {
        struct str title = record_field(records, i);
        VEC_PUSH(header->titles, plain_title(str_trim(title), arena));
        records->padded &= !i || !title.len || title.ptr[0] == ' ';
        if (str_is(str_trim(title), "CommandLine"))
            records->greedy = i;
    }
    struct str first = header->titles.items[0];
    if (str_is(first, "Node") && records->separator == ',' && records->greedy && !records->padded) {
        records->style = STYLE_WMIC;
    } else if (str_is(first, "Start Time") && records->count >= 8 && str_is(header->titles.items[3], "DataPtr")) {
        records->style = STYLE_XPERF;
        records->greedy = records->count - 1;
    }
}

bool dialect_detect(struct records *records, struct table_header *header, struct arena *arena)
{
    records->next_line = 1;
    records->separator = ',';
    while (records_fill(records, true) && records->text.len < 2 * SPLIT_SLACK &&
           !memchr(records->text.ptr, '\n', records->text.len))
        continue;
    char named = skip_preamble(records);
    struct str start = str_trim(str_skip(buf_str(&records->text), records->at));
    if (!start.len)
        return diag_fail(records->source.diag, "%s: no header and no rows; check the step that was to write it",
                         records->name);
    if (!refuse_other_kinds(records, start))
        return false;
    if (str_starts(start, "{") || (str_starts(start, "[") && (str_trim(str_skip(start, 1)).len == 0 ||
                                                              strchr("{]", str_trim(str_skip(start, 1)).ptr[0]))))
        return json_rows_convert(records, header, arena);

    /* A live stream must not be kept waiting for a sample when its first line is plainly the header. */
    bool plain = choose_header(records, named, 1, false) >= 3000;
    while (!plain && records->text.len < 256 * KIB && records_fill(records, true))
        continue;
    choose_header(records, named, plain ? 1 : LINES_SAMPLED, true);
    bool quoted = records->text.ptr[records->at] == '"';
    if (quoted)
        detect_tasklist(records, header);
    if (!header->tasklist) {
        if (!records_next(records))
            return false;
        read_titles(records, header, arena);
        read_units_row(records, header, arena);
    }
    if (quoted && records->style == STYLE_WMIC)
        records->style = STYLE_CSV;
    records->expected = header->titles.count;
    records->split = records->style == STYLE_CSV && !records->padded ? split_best() : NULL;
    return true;
}
