/* Files into one stream of rows. */
#include "table/foreign/any_table.h"

#include <inttypes.h>
#include <stdlib.h>

#include "table/write/writer.h"

const char *table_where(struct table *table)
{
    table->text.len = 0;
    buf_printf(&table->text, table->header.from_json ? "%s: row %" PRIu64 : "%s:%" PRIu64, table->records.name,
               table->records.line);
    return buf_cstr(&table->text);
}

static const char *column_list(struct table *table, const table_columns *columns)
{
    struct buf list = {0};
    for (size_t i = 0; i < columns->count && list.len < 300; i++)
        buf_printf(&list, "%s%.60s", i ? ", " : "", columns->items[i].column.name);
    const char *copy = str_copy(&table->arena, buf_str(&list)).ptr;
    buf_free(&list);
    return copy;
}

size_t table_require(struct table *table, struct str name, const char *advice)
{
    size_t column = columns_find(&table->columns, name);
    if (column == NOT_FOUND)
        diag_fail(table->diag, "%s: no column \"%.*s\" (found %s); %s", table_where(table), STR_ARG(name),
                  column_list(table, &table->columns), advice);
    return column;
}

static bool wants_processes(const struct table *table)
{
    return str_among(str_of(table->diag->program), "csvtree proclife");
}

static const char *path_for_advice(const struct table *table)
{
    return strcmp(table->records.name, "<stdin>") == 0 ? "FILE" : table->paths[-1];
}

/* Peeking further than a short first line would stall a live stream, and a trace has zeros early on. */
static bool is_trace(struct input *input)
{
    struct str start = input_peek(input, 4);
    if (start.len < 4 || start.ptr[3] || (start.ptr[0] && !start.ptr[1] && start.ptr[2] > 0x10))
        return false;
    start = input_peek(input, 80);
    return start.len >= 80 && (start.ptr[74] == 1 || start.ptr[74] == 2) && start.ptr[75] == '\xC0';
}

/* Moves to the next file or archive member. */
static bool next_member(struct table *table)
{
    for (bool fresh = false; !table->diag->failed; fresh = true) {
        if (table->input && input_next_member(table->input))
            return true;
        if (fresh)
            return diag_fail(table->diag, "%s: the archive is empty; name one that holds a table",
                             input_name(table->input));
        if (!table->paths_left)
            break;
        input_close(table->input);
        table->paths_left--;
        table->input = input_open(*table->paths++, table->diag);
    }
    return false;
}

static bool read_header(struct table *table, table_columns *columns)
{
    records_close(&table->records);
    memset(&table->records, 0, sizeof table->records);
    table->records.name = str_copy(&table->arena, str_of(input_name(table->input))).ptr;
    table->header = (struct table_header){.titles = {table->header.titles.items, 0, table->header.titles.capacity}};
    table->surveyed = false;
    if (is_trace(table->input))
        return diag_fail(table->diag, "%s: this is an ETW trace, not a table; try: etl2csv -t %s %s | %s",
                         table->records.name, wants_processes(table) ? "processes" : "disk", path_for_advice(table),
                         strcmp(table->diag->program, "tsdiff") == 0 ? "iosum --stable > summary.csv"
                                                                     : table->diag->program);
    if (!text_source_open(&table->records.source, table->input, table->options.encoding, table->diag) ||
        !dialect_detect(&table->records, &table->header, &table->arena))
        return false;
    vocabulary_apply(&table->records, &table->header, columns, &table->arena);
    for (const char *first = " \t\n,;|\xEF\xC2(TtGg"; *first; first++)
        table->suspect[(uint8_t)*first] = true;
    if (table->records.style == STYLE_XPERF)
        memset(table->suspect, true, sizeof table->suspect);
    if (table->header.titles.count)
        table->suspect[(uint8_t)table->header.titles.items[0].ptr[0]] = true;
    if (!table->options.accept_procmon && columns_find(columns, STR("Operation")) != NOT_FOUND &&
        columns_find(columns, STR("Detail")) != NOT_FOUND)
        return diag_fail(table->diag, "%s: this is a Process Monitor export; try: procmon2csv -t %s %s | %s",
                         table->records.name, wants_processes(table) ? "processes" : "file", path_for_advice(table),
                         table->diag->program);
    return true;
}

/* Puts a later file's columns in the order of the first file's. */
static bool adopt_columns(struct table *table, table_columns *found)
{
    bool same = found->count == table->columns.count;
    for (size_t i = 0; same && i < found->count; i++)
        same = columns_find(found, str_of(table_column(table, i)->name)) != NOT_FOUND;
    if (!same)
        return !found->count ||
               diag_fail(table->diag,
                         "%s: its columns (%s) are not those of the file before it (%s); read the two apart",
                         table->records.name, column_list(table, found), column_list(table, &table->columns));
    for (size_t i = 0; i < found->count; i++) {
        struct table_column column = found->items[columns_find(found, str_of(table_column(table, i)->name))];
        column.column = *table_column(table, i);
        if (column.minus != NOT_FOUND)
            column.minus = table_find(table, found->items[column.minus].column.name);
        table->columns.items[i] = column;
    }
    return true;
}

static bool open_later_file(struct table *table)
{
    table_columns found = {0};
    bool opened = next_member(table) && read_header(table, &found) && adopt_columns(table, &found);
    free(found.items);
    return opened;
}

struct table *table_open(const char *const *paths, size_t count, struct table_options options, struct diag *diag)
{
    struct table *table = NEW(struct table);
    table->diag = diag;
    table->options = options;
    table->paths = paths;
    table->paths_left = count;
    table->dates.earliest = (struct moment){INT64_MAX, INT64_MAX, false};
    while (!table->columns.count && next_member(table) && read_header(table, &table->columns))
        continue;
    if (!diag->failed)
        return table;
    table_close(table);
    return NULL;
}

void table_close(struct table *table)
{
    if (!table)
        return;
    records_close(&table->records);
    input_close(table->input);
    free(table->header.titles.items);
    free(table->columns.items);
    free(table->dates.days.items);
    buf_free(&table->text);
    arena_free(&table->arena);
    free(table);
}

/* Blank rows, and the header again where files were joined with cat. */
static bool is_filler(const struct table *table, const struct records *records)
{
    bool blank = true, header = !table->header.from_json && records->count == table->header.titles.count;
    for (size_t i = 0; i < records->count && (blank || header); i++) {
        struct str field = str_trim(record_field(records, i));
        blank &= !field.len;
        header = header && str_equal(str_skip(field, !i && str_starts(field, "\xEF\xBB\xBF") ? 3 : 0),
                                     table->header.titles.items[i]);
    }
    struct str first = record_field(records, 0);
    return blank || header ||
           (records->count == 1 && records->expected > 1 &&
            (str_is(first, "```") || str_is(first, "\x1A") || str_starts(first, "#TYPE ")));
}

/* A spreadsheet's last row would count everything twice. It has a label, and no other text. */
static bool is_total(const struct table *table, const struct records *records)
{
    size_t label = 0;
    while (label + 1 < records->count && !str_trim(record_field(records, label)).len)
        label++;
    struct str text = str_trim(record_field(records, label));
    bool total = text.len < 16 && (names_match(text, STR("Total")) || names_match(text, STR("Grand Total")) ||
                                   names_match(text, STR("Gesamt")));
    bool ours = false;
    for (size_t i = 0; total && i < table->columns.count; i++) {
        const struct table_column *column = &table->columns.items[i];
        if (column->field == label)
            ours |= vocabulary_type(str_of(column->column.name)) != COLUMN_UNKNOWN &&
                    !str_among(str_of(column->column.name), "Metric Event Symbol");
        else if (column->column.type == COLUMN_TEXT)
            total = !str_trim(record_field(records, column->field)).len;
    }
    return total && ours;
}

bool table_is_row(const struct table *table, struct records *records, bool report)
{
    if (!records->garbled && is_filler(table, records))
        return false;
    if (records->style == STYLE_XPERF && records->count > 2 && !str_is(record_field(records, 2), "Process"))
        return false;
    size_t expected = table->header.titles.count;
    while (records->count > expected && !str_trim(record_field(records, records->count - 1)).len)
        records->count--;
    /* Rows from JSON lack the keys that came later, and any row may lack a header's nameless tail. */
    for (; records->count < expected && !records->garbled &&
           (table->header.from_json || !table->header.titles.items[records->count].len);
         records->count++)
        records->starts[records->count + 1] = records->starts[records->count] + 1;
    if (records->garbled && report)
        diag_say(table->diag, DIAG_DAMAGE,
                 "%s:%" PRIu64 ": a quote is misplaced or never closed, so this row is left out; quote the whole "
                 "field, and double the quotes in it",
                 records->name, records->line);
    else if (records->count != expected && report)
        diag_say(table->diag, DIAG_DAMAGE,
                 "%s:%" PRIu64 ": %zu fields where the header has %zu, so this row is left out; mend it, or quote "
                 "fields that hold the separator",
                 records->name, records->line, records->count, expected);
    if (records->garbled || records->count != expected)
        return false;
    bool total = !table->header.from_json && is_total(table, records);
    if (total && report)
        diag_say(table->diag, DIAG_NOTE, "%s:%" PRIu64 ": taking this row as a total of the others, and leaving it out",
                 records->name, records->line);
    return !total;
}

bool table_next_slowly(struct table *table, bool have_record)
{
    while (!have_record || !table_is_row(table, &table->records, true)) {
        if (table->diag->failed || (!have_record && !open_later_file(table)))
            return false;
        have_record = records_next(&table->records);
    }
    table->rows++;
    return true;
}
