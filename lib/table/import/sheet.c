/* One file of a table as it is being read, and all that has been learnt of how it is written. */
#include "table/import/private.h"

#include <inttypes.h>

/* Blank rows, and the header again where files were joined with cat. */
static bool is_filler(const struct sheet *sheet, const struct records *records)
{
    bool blank = true, header = records->count == sheet->titles.count;
    for (size_t i = 0; i < records->count && (blank || header); i++) {
        struct str field = str_trim(record_field(records, i));
        blank &= !field.len;
        str_take(&field, UTF8_BOM);
        header = header && str_equal(field, sheet->titles.items[i]);
    }
    struct str first = record_field(records, 0);
    /* The end of a Markdown block, DOS's end of file, and the first line of another PowerShell export. */
    bool is_marker = str_is(first, "```") || str_is(first, "\x1A") || str_starts(first, "#TYPE ");
    bool is_lone_field = records->count == 1 && records->expected > 1;
    return blank || header || (is_lone_field && is_marker);
}

/* Empty unless every cell that is filled names a gap. */
static struct str gap_of(const struct records *records)
{
    struct str gap = STR("");
    for (size_t i = 0; i < records->count; i++) {
        struct str field = str_trim(record_field(records, i));
        if (field.len && !str_take(&field, GAP_PREFIX))
            return STR("");
        gap = field.len ? field : gap;
    }
    return gap;
}

static void pass_gap_on(const struct sheet *sheet, struct str cause)
{
    size_t known = sheet->diag->gaps.count;
    cause.len -= str_ends_nocase(cause, ")");
    diag_lack(sheet->diag, REASON_INPUT_GAP, 1, "%.*s", STR_ARG(cause));
    if (sheet->diag->gaps.count > known)
        diag_say(sheet->diag, DIAG_WARNING,
                 "%s: the table is incomplete (%.*s), so its totals can be low; make it again", sheet->records.name,
                 STR_ARG(cause));
}

static enum reason reason_to_skip(const struct sheet *sheet, const struct records *records)
{
    if (gap_of(records).len)
        return REASON_GAP_ROW;
    if (!records->garbled && !sheet_vouches(sheet, records) && is_filler(sheet, records))
        return REASON_FILLER;
    return sheet->is_wanted && !sheet->is_wanted(records) ? REASON_OTHER_TABLE : REASON_USED;
}

bool sheet_is_row(const struct sheet *sheet, struct records *records, bool report)
{
    enum reason reason = reason_to_skip(sheet, records);
    if (reason == REASON_GAP_ROW && report)
        pass_gap_on(sheet, gap_of(records));
    if (reason != REASON_USED) {
        ledger_add(&sheet->diag->ledger, reason, report);
        return false;
    }
    size_t expected = sheet->titles.count;
    while (records->count > expected && !str_trim(record_field(records, records->count - 1)).len)
        records->count--;
    /* Rows from JSON lack the keys that came later, and any row may lack a header's nameless tail. */
    for (; records->count < expected && !records->garbled &&
           (sheet->rewritten || !sheet->titles.items[records->count].len);
         records->count++)
        records->starts[records->count + 1] = records->starts[records->count] + 1;
    if (records->garbled && report)
        diag_damage(sheet->diag, REASON_BAD_ROW,
                    "%s:%" PRIu64 ": a quote is misplaced or never closed, so this row is left out; quote the whole "
                    "field, and double the quotes in it",
                    records->name, records->line);
    else if (records->count < expected && report && records->exhausted && records->at == records->text.len)
        diag_damage(sheet->diag, REASON_BAD_ROW,
                    "%s:%" PRIu64
                    ": the last row has %zu fields where the header has %zu, as if the file was cut short, "
                    "so it is left out; make the file again",
                    records->name, records->line, records->count, expected);
    else if (records->count != expected && report)
        diag_damage(sheet->diag, REASON_BAD_ROW,
                    "%s:%" PRIu64 ": %zu fields where the header has %zu, so this row is left out; mend it, or quote "
                    "fields that hold the separator",
                    records->name, records->line, records->count, expected);
    return !records->garbled && records->count == expected;
}

bool names_among(struct str name, const char *names)
{
    for (struct str rest = str_of(names); name.len && rest.len;)
        if (names_match(name, str_cut(&rest, ' ')))
            return true;
    return false;
}

size_t sheet_titled(const struct sheet *sheet, const char *titles)
{
    for (size_t i = 0; i < sheet->titles.count; i++)
        if (names_among(i < sheet->fields.count ? sheet->fields.items[i].bare_title : sheet->titles.items[i], titles))
            return i;
    return NOT_FOUND;
}

void sheet_retitle(struct sheet *sheet, const char *titles)
{
    sheet->titles.count = 0;
    for (struct str rest = str_of(titles); rest.len;)
        VEC_PUSH(sheet->titles, str_copy(sheet->arena, str_word(&rest)));
}

struct str sheet_ahead(const struct sheet *sheet)
{
    return str_skip(buf_str(&sheet->records.text), sheet->records.at);
}

struct message_part sheet_place(const struct sheet *sheet)
{
    sheet->origin->line = sheet->records.line;
    return origin_place(sheet->origin);
}

void sheet_close(struct sheet *sheet)
{
    records_close(&sheet->records);
    for (size_t i = 0; i < sheet->fields.count; i++)
        buf_free(&sheet->fields.items[i].scratch);
    free(sheet->fields.items);
    free(sheet->titles.items);
}
