/* Files into one stream of rows: our own strictly, and other programs' through their adapters. */
#include "table/import/any_table.h"
#include "base/map.h"
#include "base/text.h"
#include "table/import/private.h"
#include "table/operations.h"

struct table {
    struct diag *diag;
    struct table_options options;
    const char *const *paths;
    size_t paths_left;
    struct input *input;
    struct row_origin origin;
    struct column *columns; /* the first file's */
    struct heading heading;
    struct date_survey dates;
    struct totals totals;
    struct row_filter filter;
    VEC(size_t) text_places;
    struct dict members; /* of the archive at hand */
    struct arena arena;
    struct sheet sheet; /* its fields are in the order of `columns` */
};

/* A baseline's settings are no table. But a comparison needs them, and cannot take them from an archive. */
static bool next_table_in_input(struct table *table)
{
    while (input_next_member(table->input))
        if (table->options.is_one_run || !str_ends_nocase(str_of(input_name(table->input)), ".settings)"))
            return true;
    return false;
}

/* Moves to the next file or archive member. */
static bool next_member(struct table *table)
{
    if (table->options.opened && !table->input) {
        table->paths_left--;
        table->paths++;
        return (table->input = table->options.opened);
    }
    for (bool fresh = false; !table->diag->failed; fresh = true) {
        if (table->input && next_table_in_input(table))
            return fresh || !table->options.is_one_run ||
                   diag_fail(
                       table->diag,
                       "%s: the archive holds several tables; if each is a run, unpack them into a folder, and if "
                       "they are parts of one, add them up with iosum",
                       table->paths[-1]);
        if (fresh)
            return diag_fail(table->diag, "%s: the archive is empty; name one that holds a table",
                             input_name(table->input));
        if (!table->paths_left)
            break;
        input_close(table->input);
        dict_free(&table->members);
        table->paths_left--;
        table->input = input_open(*table->paths++, table->diag);
    }
    return false;
}

/* The newer kinds are archives, and an .xls is a compound file. */
static bool is_workbook(struct input *input)
{
    struct str name = str_of(input_name(input));
    return str_glob(STR("*.xlsx(*"), name) || str_glob(STR("*.ods(*"), name) ||
           str_starts(input_peek(input, 4), "\xD0\xCF\x11\xE0");
}

/* Whether an archive's member is a table of its own, as it would be in the unpacked folder. Fails otherwise. */
static bool is_plain_member(struct table *table)
{
    size_t known = table->members.keys.count;
    const char *fault = NULL;
    if (dict_add(&table->members, str_of(table->origin.name)) < known)
        fault = "the archive holds this file twice, as after tar -u";
    else if (input_is_hard_link(table->input))
        fault = "this is a hard link to another member";
    else if (input_is_packed(table->input))
        fault = "this member is packed again";
    return !fault ||
           diag_fail(table->diag, "%s: %s; unpack the archive, and name the folder", table->origin.name, fault);
}

static bool open_sheet(struct table *table)
{
    struct sheet *sheet = &table->sheet;
    struct buf name = {0};
    buf_utf8(&name, str_of(input_name(table->input)));
    table->origin = (struct row_origin){.name = str_copy(&table->arena, buf_str(&name)).ptr,
                                        .line = 1,
                                        .part = table->origin.part + 1,
                                        .live = input_size(table->input) < 0};
    buf_free(&name);
    sheet_close(sheet);
    *sheet = (struct sheet){.diag = table->diag,
                            .options = &table->options,
                            .dates = &table->dates,
                            .origin = &table->origin,
                            .arena = &table->arena,
                            .path = strcmp(table->paths[-1], "-") == 0 ? "FILE" : table->paths[-1],
                            .records.name = table->origin.name};
    if (str_starts(input_peek(table->input, 4), "PML_"))
        return diag_fail(table->diag,
                         "%s: this is a log of Process Monitor, not a table; try: procmon2csv -t %s %s | %s",
                         table->origin.name, table->options.wants_processes ? "processes" : "file", sheet->path,
                         table->options.consumer);
    if (is_workbook(table->input))
        return diag_fail(table->diag, "%s: this is a spreadsheet's workbook; save its sheet as CSV", sheet->path);
    if (input_is_archive(table->input) && !is_plain_member(table))
        return false;
    if (input_is_trace(table->input))
        return diag_fail(table->diag, "%s: this is an ETW trace, not a table; try: etl2csv -t %s %s | %s",
                         table->origin.name, table->options.wants_processes ? "processes" : "disk", sheet->path,
                         table->options.consumer);
    if (!text_source_open(&sheet->records.source, table->input, table->options.encoding, table->diag) ||
        !header_read(sheet))
        return false;
    table->origin.line = MAX(sheet->records.line, 1);
    table->origin.counts_rows = sheet->rewritten;
    table->origin.has_our_names = sheet->our_names || sheet->from_json;
    titles_resolve(sheet);
    return true;
}

static struct column *sheet_columns(struct table *table, struct heading *heading)
{
    const struct sheet *sheet = &table->sheet;
    struct column *columns = arena_zeroed(&table->arena, sheet->fields.count, sizeof *columns);
    for (size_t i = 0; i < sheet->fields.count; i++)
        columns[i] = sheet->fields.items[i].column;
    heading_init(heading, columns, sheet->fields.count, &table->origin);
    heading_refine(heading, columns);
    return columns;
}

static void start_rows(struct table *table)
{
    table->text_places.count = 0;
    for (size_t i = 0; i < table->sheet.fields.count; i++) {
        struct field *field = &table->sheet.fields.items[i];
        field->column = table->columns[i];
        if (field->column.unit == UNIT_TEXT)
            VEC_PUSH(table->text_places, field->place);
    }
    const struct heading *heading = &table->heading;
    bool is_recording =
        heading_is(heading, TABLE_OF_OPERATIONS) && heading_has(heading, COL_TID) && heading_has(heading, COL_TIME);
    table->sheet.recorded_type_place =
        is_recording ? table->sheet.fields.items[heading->at[COL_TYPE]].place : NOT_FOUND;
    totals_start(&table->totals, &table->sheet);
}

/* Puts a later file's fields in the order of the first file's. */
static bool adopt_columns(struct table *table)
{
    struct heading found;
    sheet_columns(table, &found);
    size_t count = table->heading.count, *places = mem_zeroed(2 * count, sizeof *places), *back = places + count;
    bool same = found.count == count;
    for (size_t i = 0; same && i < count; i++) {
        const char *name = table->columns[i].name;
        places[i] = strcmp(name, found.columns[i].name) == 0 ? i : heading_find(&found, str_of(name));
        same = places[i] != NOT_FOUND && !back[places[i]];
        if (same)
            back[places[i]] = i + 1;
    }
    struct field *fields = table->sheet.fields.items,
                 *unordered = same ? arena_copy(&table->arena, fields, count * sizeof *fields) : NULL;
    for (size_t i = 0; same && i < count; i++) {
        fields[i] = unordered[places[i]];
        fields[i].minus = fields[i].minus == NOT_FOUND ? NOT_FOUND : back[fields[i].minus] - 1;
    }
    free(places);
    return same ||
           diag_fail(table->diag, "%s: its columns (%s) are not those of the file before it (%s); read the two apart",
                     table->origin.name, columns_listed(found.columns, found.count).text,
                     columns_listed(table->columns, count).text);
}

/* An empty JSON array has no columns, and is passed over. */
static bool open_next_sheet(struct table *table)
{
    while (next_member(table) && open_sheet(table))
        if (table->sheet.fields.count)
            return true;
    return false;
}

struct table *table_open(const char *const *paths, size_t count, struct table_options options, struct diag *diag)
{
    struct table *table = NEW(struct table);
    table->diag = diag;
    table->options = options;
    table->options.consumer = options.consumer ? options.consumer : "iosum";
    table->paths = paths;
    table->paths_left = count;
    table->dates.earliest = (struct moment){INT64_MAX, INT64_MAX, false};
    open_next_sheet(table);
    if (diag->failed) {
        table_close(table);
        return NULL;
    }
    table->columns = sheet_columns(table, &table->heading);
    start_rows(table);
    return table;
}

const struct heading *table_heading(const struct table *table)
{
    return &table->heading;
}

bool table_settle_units(struct table *table)
{
    bool settled = survey_units(&table->sheet);
    for (size_t i = 0; i < table->sheet.fields.count; i++)
        table->columns[i] = table->sheet.fields.items[i].column;
    return settled;
}

/* A number in a column of texts does not count, as a row of totals can have one. */
static inline size_t texts_up_to_two(const struct table *table)
{
    const uint32_t *starts = table->sheet.records.starts;
    size_t texts = 0;
    for (size_t i = 0; i < table->text_places.count && texts < 2; i++) {
        size_t place = table->text_places.items[i];
        texts += starts[place + 1] - starts[place] > 1 && !is_digit(table->sheet.records.base[starts[place]]);
    }
    return texts;
}

/* Most records are plainly rows: they have the right fields, with a number first or two texts. */
static inline bool is_row(struct table *table)
{
    struct sheet *sheet = &table->sheet;
    struct records *records = &sheet->records;
    bool fits = records->count == sheet->titles.count && !records->garbled && !sheet->is_wanted;
    char first = *record_field(records, 0).ptr;
    bool like_header = first == *sheet->titles.items[0].ptr;
    if (fits && !like_header && !lacks_recorded_type(sheet->recorded_type_place, records) &&
        (is_digit(first) || (is_letter(first) && texts_up_to_two(table) == 2)))
        return true;
    if (!sheet_is_row(sheet, records, true)) {
        if (fits && like_header) {
            totals_restart(&table->totals);
            table->origin.part++;
        }
        return false;
    }
    sheet->on_row = true;
    return sheet_vouches(sheet, records) || !totals_claim_row(&table->totals, sheet);
}

static inline bool next_row_of_sheet(struct table *table)
{
    while (!table->diag->failed && records_next(&table->sheet.records))
        if (is_row(table))
            return table->sheet.on_row = true;
    return table->sheet.on_row = false;
}

static bool open_later_sheet(struct table *table)
{
    if (table->diag->failed || !open_next_sheet(table) || !adopt_columns(table))
        return false;
    start_rows(table);
    return true;
}

bool table_has_rows(struct table *table)
{
    while (table->sheet.fields.count && !table->sheet.on_row && !next_row_of_sheet(table) && open_later_sheet(table))
        continue;
    return table->sheet.on_row;
}

__attribute__((always_inline)) static inline void read_cell(struct sheet *sheet, struct field *field, struct cell *cell)
{
    const struct records *records = &sheet->records;
    struct str text = record_field(records, field->place);
    if (field->watches_names && is_odd_name(text))
        foreign_note_odd_name(sheet, field);
    if (field->strict && (field->column.unit == UNIT_TEXT || !text.len))
        *cell = cell_of(records->plain && records->separator == ',' ? CELL_PLAIN : CELL_TEXT, text);
    else if (!field->strict || field->column.unit == UNIT_ANY || !strict_number(text, field->column.unit, cell) ||
             (cell->kind == CELL_FIXED && field->column.kind == KIND_IDENTIFIER))
        *cell = foreign_cell(sheet, field);
    else if (cell->kind == CELL_FIXED && !field->saw_point && memchr(text.ptr, '.', text.len))
        foreign_note_mark(sheet, field, '.');
}

/* `known` is the amount's cell, if that has been read. */
static inline void add_to_totals(struct table *table, const struct cell *known)
{
    struct totals *totals = &table->totals;
    struct str text = record_field(&table->sheet.records, totals->amount->place);
    fixed value;
    if (!text.len)
        value = FIXED_NONE;
    else if (known && !cell_holds_text(known))
        value = cell_number(known);
    else
        value = foreign_number(&table->sheet, totals->amount, &table->sheet.records);
    totals->sum += value == FIXED_NONE || fixed_abs(totals->sum) > FIXED_LIMIT ? 0 : value;
    totals->rows++;
}

/* `used` lists the columns that the sink looks at. */
static bool send_sheet(struct table *table, struct row_sink *sink, const size_t *used, size_t used_count,
                       struct cell *cells)
{
    struct sheet *sheet = &table->sheet;
    struct field *fields = sheet->fields.items, *amount = table->totals.amount;
    for (size_t i = 0; sink->needs.units && i < sheet->fields.count; i++)
        fields[i].column.unit = sink->needs.units[i];
    struct field *type = sink->needs.only_transfers ? &fields[table->heading.at[COL_TYPE]] : NULL;
    const struct cell *amount_cell =
        amount && sink_uses(sink, (size_t)(amount - fields)) ? &cells[amount - fields] : NULL;
    /* After each row that needs care, twice as many are read carefully before the threads try again. */
    uint64_t careful = parallel_reading_suits(sheet, sink) ? 1000 : UINT64_MAX, since = 0;
    for (bool more = sheet->on_row || next_row_of_sheet(table); more; more = next_row_of_sheet(table)) {
        bool admitted = !type || may_move_data(field_text(type, &sheet->records));
        for (size_t i = 0; admitted && i < used_count; i++)
            read_cell(sheet, &fields[used[i]], &cells[used[i]]);
        if (amount)
            add_to_totals(table, admitted ? amount_cell : NULL);
        table->origin.line = sheet->records.line;
        ledger_add(&table->diag->ledger, admitted ? REASON_USED : REASON_NO_TRANSFER, 1);
        if (admitted && (table->diag->failed || !sink->put(sink, cells)))
            return false;
        if (++since == careful) {
            uint64_t line = sheet->records.line;
            if (!parallel_reading_run(sheet, &table->totals, type, sink))
                return false;
            careful = sheet->records.line - line > 16 * careful ? 1000 : 2 * careful;
            since = 0;
        }
    }
    if (sheet->records.open_line == table->origin.line && !table->diag->failed)
        diag_say(table->diag, DIAG_NOTE, LINE_IS_OPEN, origin_place(&table->origin).text);
    return true;
}

static bool settle_units(void *table)
{
    return table_settle_units(table);
}

bool table_send(struct table *table, struct row_sink *sink)
{
    table->diag->gaps.may_follow = true;
    table->origin.settle_units = settle_units;
    table->origin.reader = table;
    sink = row_filter_open(&table->filter, table->options.rows, sink, table->diag);
    if (!sink->begin(sink, &table->heading))
        return false;
    size_t count = table->heading.count, used_count = 0, *used = arena_zeroed(&table->arena, count, sizeof *used);
    struct cell *cells = arena_zeroed(&table->arena, count, sizeof *cells);
    for (size_t i = 0; i < count; i++)
        if (sink_uses(sink, i))
            used[used_count++] = i;
    while (table->sheet.fields.count && send_sheet(table, sink, used, used_count, cells) && open_later_sheet(table))
        continue;
    table->diag->gaps.may_follow = false;
    return !table->diag->failed;
}

void table_close(struct table *table)
{
    if (!table)
        return;
    row_filter_close(&table->filter);
    sheet_close(&table->sheet);
    input_close(table->input);
    free(table->dates.days.items);
    free(table->text_places.items);
    dict_free(&table->members);
    arena_free(&table->arena);
    free(table);
}

bool table_run(const char *const *paths, size_t count, struct table_options options, struct row_sink *filter,
               struct diag *diag)
{
    if (options.supplier && !diag->failed) {
        struct row_filter where;
        options.supplier->send(options.supplier, paths[0], row_filter_open(&where, options.rows, filter, diag), diag);
        row_filter_close(&where);
        return !diag->failed;
    }
    struct table *table = diag->failed ? NULL : table_open(paths, count, options, diag);
    if (table)
        table_send(table, filter);
    sink_end(filter);
    table_close(table);
    return !diag->failed;
}
