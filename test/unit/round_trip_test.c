/* Whatever we write, in any form for machines, reads back exactly. */
#include "support.h"
#include "table/import/any_table.h"

/* Each looks like something that another program's export means differently. */
static const char *const pieces[] = {
    "a",       ",",     "\"",       "\n",   "\r\n", "\r", " ",  "\t",     "\\",       "\u00E9",     "\x01", "total",
    "(total)", "Total", "n/a",      "-",    "=1+1", "'",  "$'", "1,234",  "512.000",  "007",        ";",    "|",
    "#",       "sep=;", "FileName", "Size", "null", "{",  "[",  "\uFEFF", "1/2/2026", "x.exe (12)", NULL};

struct notebook {
    struct row_sink sink;
    struct buf text;
    size_t width;
};

static bool note_names(struct row_sink *sink, const struct heading *heading)
{
    struct notebook *notebook = (struct notebook *)sink;
    notebook->width = heading->count;
    for (size_t i = 0; i < heading->count; i++)
        buf_printf(&notebook->text, "<%s>", heading->columns[i].name);
    return true;
}

static bool note_row(struct row_sink *sink, const struct cell *cells)
{
    struct notebook *notebook = (struct notebook *)sink;
    for (size_t i = 0; i < notebook->width; i++) {
        buf_puts(&notebook->text, cell_holds_text(&cells[i]) ? "[text " : "[");
        buf_add(&notebook->text, text_at(cells, i));
        if (cell_number(&cells[i]) != FIXED_NONE)
            buf_fixed(&notebook->text, cell_number(&cells[i]), DECIMALS_AS_NEEDED);
        buf_char(&notebook->text, ']');
    }
    buf_char(&notebook->text, '\n');
    return true;
}

static size_t random_columns(column_ref *refs, size_t most)
{
    static const column_ref common[] = {COL_FILE_NAME, COL_IMAGE_NAME, COL_SIZE, COL_TYPE, COL_PID, COL_COUNT};
    size_t count = 0;
    bool taken[COL_LIMIT] = {[COL_NONE] = true, [COL_GAP] = true};
    for (size_t wanted = 1 + random_below(most); count < wanted;) {
        column_ref id = random_below(2) ? common[random_below(COUNT(common))] : (column_ref)random_below(COL_LIMIT);
        if (!taken[id] && column_of(id).unit != UNIT_ANY)
            refs[count++] = id;
        taken[id] = true;
    }
    return count;
}

static struct cell random_cell(struct column column, struct buf *text)
{
    /* Small numbers make rows that equal the sum of those before them. */
    uint64_t number = random_below(2) ? random_below(3) : random_below(UINT64_MAX) >> random_below(64);
    text->len = 0;
    add_random_text(text, pieces, 1 + 3 * random_below(2));
    return !random_below(5)           ? NO_CELL
           : column.unit == UNIT_TEXT ? cell_text(buf_str(text))
           : column.unit == UNIT_MS   ? cell_ns((int64_t)(number >> 2) * (random_below(4) ? 1 : -1))
           : column.unit == UNIT_NUMBER
               ? cell_fixed((fixed)number * (fixed)(random_below(2) ? 1000000 : 1), DECIMALS_AS_NEEDED)
               : cell_uint(number);
}

static void round_trip(const struct table_form *form)
{
    enum { MOST = 6 };
    struct notebook written = {.sink = {.begin = note_names, .put = note_row}}, read = written;
    struct buf file = {0}, texts[MOST] = {{0}};
    for (int trial = 0; trial < 4000; trial++) {
        struct capture capture;
        struct row_sink *sink = capture_begin(&capture, form);
        column_ref refs[MOST];
        size_t count = random_columns(refs, MOST);
        written.text.len = read.text.len = 0;
        sink_begin_known(sink, refs, count);
        sink_begin_known(&written.sink, refs, count);
        for (uint64_t rows = 1 + random_below(4); rows; rows--) {
            struct cell cells[MOST];
            for (size_t i = 0; i < count; i++)
                cells[i] = random_cell(column_of(refs[i]), &texts[i]);
            sink->put(sink, cells);
            note_row(&written.sink, cells);
        }
        capture_end(&capture, &file);
        const char *path = file_of(0, buf_str(&file));
        struct table *table = table_open(&path, 1, (struct table_options){0}, &capture.diag);
        if (!table || !table_send(table, &read.sink) || capture.diag.damages || capture.diag.warnings ||
            !str_equal(buf_str(&read.text), buf_str(&written.text)))
            fail_msg("%s\n%s\nreads as\n%s\nand not\n%s", capture.diag.error, file.ptr, buf_cstr(&read.text),
                     buf_cstr(&written.text));
        table_close(table);
    }
    for (size_t i = 0; i < MOST; i++)
        buf_free(&texts[i]);
    buf_free(&file);
    buf_free(&written.text);
    buf_free(&read.text);
}

TEST(csv_reads_back_exactly)
{
    round_trip(&csv_form);
}

TEST(tsv_reads_back_exactly)
{
    round_trip(&tsv_form);
}

TEST(excel_reads_back_exactly)
{
    round_trip(&excel_form);
}

TEST(json_reads_back_exactly)
{
    round_trip(&json_form);
}

TEST(jsonl_reads_back_exactly)
{
    round_trip(&jsonl_form);
}

RUN_TESTS(cmocka_unit_test(csv_reads_back_exactly), cmocka_unit_test(tsv_reads_back_exactly),
          cmocka_unit_test(excel_reads_back_exactly), cmocka_unit_test(json_reads_back_exactly),
          cmocka_unit_test(jsonl_reads_back_exactly))
