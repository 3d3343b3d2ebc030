/* The rows of totals that spreadsheets add, which would count everything twice. A total has no other text, and
 * equals the rows that it stands for in the table's first amount. */
#include "table/import/private.h"
#include "table/total_labels.h"

void totals_start(struct totals *totals, struct sheet *sheet)
{
    *totals = (struct totals){0};
    struct field *fields = sheet->fields.items, *unknown = NULL;
    for (size_t i = 0; i < sheet->fields.count && !sheet->rewritten; i++) {
        bool amount = column_adds_up(&fields[i].column) && column_is_numeric(&fields[i].column);
        if (fields[i].column.id == COL_SIZE || (amount && !totals->amount))
            totals->amount = &fields[i];
        unknown = i && fields[i].column.unit == UNIT_ANY ? &fields[i] : unknown;
    }
    totals->amount = totals->amount ? totals->amount : unknown;
}

void totals_restart(struct totals *totals)
{
    for (size_t i = 0; i < TOTAL_LEVELS; i++)
        totals->since[i] = totals->sum;
}

/* What a row looks like, apart from its numbers. */
struct look {
    struct str label; /* empty if there is none */
    size_t level, empty_keys;
    bool possible, worded, in_numbers;
};

static struct look look_at(const struct sheet *sheet, const struct records *records)
{
    struct look look = {.possible = true};
    size_t first = 0;
    while (first + 1 < records->count && !str_trim(record_field(records, first)).len)
        first++;
    struct str text = str_trim(record_field(records, first));
    struct numeral number;
    look.label =
        text.len && (is_digit(text.ptr[0]) || text.ptr[0] == '-') && numeral_parse(text, &number) ? STR("") : text;
    look.level = look.label.len ? MIN(first, TOTAL_LEVELS - 1) : 0;
    for (size_t i = 0; i < sheet->fields.count; i++) {
        const struct field *field = &sheet->fields.items[i];
        if (look.label.len && field->place == first) {
            look.in_numbers |= column_is_numeric(&field->column) && !field->view;
        } else if (field->column.unit == UNIT_TEXT) {
            /* Excel's Total Row counts the rows under the last column. */
            struct str cell = str_trim(record_field(records, field->place));
            bool is_row_count = i + 1 == sheet->fields.count && parse_uint(cell, &(uint64_t){0});
            look.possible &= !cell.len || (is_row_count && is_total_label(look.label));
            look.empty_keys++;
        }
    }
    look.worded = look.possible && is_total_label(look.label);
    return look;
}

static bool equals(const struct totals *totals, fixed value, fixed sum)
{
    const struct unit *unit = totals->amount->unit;
    bool exact =
        unit ? unit->whole : totals->amount->column.unit == UNIT_BYTES || totals->amount->column.unit == UNIT_WHOLE;
    /* The rows were rounded one by one. */
    if (totals->is_claim_rounded)
        return fixed_abs(value - sum) <= fixed_abs(sum) / 50;
    return fixed_abs(value - sum) <= (exact ? 0 : fixed_abs(sum) / 1000);
}

/* Adds up to `most` rows after this one, and says whether there are any. */
static bool sum_the_rest(struct totals *totals, struct sheet *sheet, uint64_t most, fixed *sum)
{
    struct records *fork = records_fork(&sheet->records);
    uint64_t rows = 0;
    while (fork && rows < most && records_next(fork)) {
        if (!sheet_is_row(sheet, fork, false))
            continue;
        rows++;
        fixed value = foreign_number(sheet, totals->amount, fork);
        if (value != FIXED_NONE && !look_at(sheet, fork).worded && fixed_abs(*sum) < FIXED_LIMIT)
            *sum += value;
    }
    if (fork)
        records_free_fork(fork);
    return rows;
}

/* A total can also stand above its rows. */
static bool equals_whole(struct totals *totals, struct sheet *sheet, fixed value)
{
    if (!totals->has_whole) {
        totals->whole = totals->sum;
        sum_the_rest(totals, sheet, UINT64_MAX, &totals->whole);
    }
    totals->has_whole = true;
    return equals(totals, value, totals->whole);
}

static bool has_empty_cell(const struct sheet *sheet, const char *title)
{
    size_t place = sheet_titled(sheet, title);
    return place != NOT_FOUND && !record_field(&sheet->records, place).len;
}

static bool is_our_table(const struct sheet *sheet)
{
    return sheet->our_names && sheet->our_quoting;
}

/* Our own tables can have a row with no text, other than a recording or a gate's summary. But it ends in LF, and has a
 * Count. */
static bool may_be_our_row(const struct sheet *sheet)
{
    struct str read = str_head(buf_str(&sheet->records.text), sheet->records.at);
    bool is_of_gate = sheet_titled(sheet, "Mapped") != NOT_FOUND && sheet_titled(sheet, "JobSize") != NOT_FOUND;
    return is_our_table(sheet) && !is_of_gate && !lacks_recorded_type(sheet->recorded_type_place, &sheet->records) &&
           !str_ends_nocase(read, "\r\n") && !has_empty_cell(sheet, "Count");
}

static bool is_last_row(struct totals *totals, struct sheet *sheet)
{
    return !sum_the_rest(totals, sheet, 1, &(fixed){0});
}

/* Whether a row with no label like "Total" has the look of one all the same. It must have empty keys, and
 * equal the sum of the rows above. With another label it must also be the last. */
static bool ends_like_a_total(struct totals *totals, struct sheet *sheet, const struct look *look, fixed value)
{
    if (is_our_table(sheet) && (look->label.len || totals->rows < 2))
        return false;
    return value && look->empty_keys >= (totals->rows > 1 ? 1u : 2u) && !str_starts(look->label, "(") &&
           equals(totals, value, totals->sum) && (!look->label.len || is_last_row(totals, sheet));
}

/* A row of operations has a Type, or else it is a sum of ours and has a Count. One that has only other numbers, or a
 * word like Total, is worked out from others. A number in its first cell is a Time or an ID. */
static bool lacks_operation(const struct sheet *sheet, const struct look *look)
{
    bool lacks_count = sheet_titled(sheet, "Count") == NOT_FOUND || has_empty_cell(sheet, "Count");
    bool is_of_sheet =
        look->label.len ? look->worded || is_statistic_label(look->label) : !record_field(&sheet->records, 0).len;
    return is_of_sheet && look->empty_keys > 1 && has_empty_cell(sheet, "Type") && lacks_count;
}

/* Like 4.93 or 12 MB. */
static bool is_rounded(struct str text)
{
    struct numeral numeral;
    return numeral_parse(text, &numeral) &&
           (numeral.decimal_mark || (numeral.unit && numeral.unit->worth != FIXED_ONE));
}

bool totals_claim_row(struct totals *totals, struct sheet *sheet)
{
    struct look look = look_at(sheet, &sheet->records);
    if (!look.possible || (!look.worded && !look.empty_keys))
        return false;
    fixed value = totals->amount ? foreign_number(sheet, totals->amount, &sheet->records) : FIXED_NONE;
    totals->is_claim_rounded = look.worded && totals->amount && is_rounded(field_text(totals->amount, &sheet->records));
    bool is_doubtful = value != FIXED_NONE && !look.worded && ends_like_a_total(totals, sheet, &look, value), total;
    if (lacks_operation(sheet, &look))
        total = true;
    else if (value == FIXED_NONE)
        total = look.worded && (look.empty_keys || look.in_numbers);
    else if (look.worded)
        total = (totals->rows && (equals(totals, value, totals->sum) ||
                                  equals(totals, value, totals->sum - totals->since[look.level]))) ||
                equals_whole(totals, sheet, value);
    else
        total = is_doubtful && !look.label.len && !may_be_our_row(sheet) && is_last_row(totals, sheet);
    ledger_add(&sheet->diag->ledger, REASON_TOTAL_ROW, total);
    for (size_t level = look.level; total && level < TOTAL_LEVELS; level++)
        totals->since[level] = totals->sum;
    if (total)
        diag_say(sheet->diag, DIAG_NOTE, "%s: taking this row as a total of the others, and leaving it out",
                 sheet_place(sheet).text);
    else if (is_doubtful && !look.label.len)
        diag_say(sheet->diag, DIAG_NOTE,
                 "%s: this row has no name and equals the sum of the rows above, but counts as one of them; delete it "
                 "if it is their total",
                 sheet_place(sheet).text);
    else if (is_doubtful)
        diag_say(sheet->diag, DIAG_WARNING,
                 "%s: \"%.*s\" equals the sum of the rows but is no word for a total, so it counts as one of them; "
                 "delete it if it is one",
                 sheet_place(sheet).text, STR_ARG(look.label));
    else if (look.worded &&
             (look.empty_keys || (value != FIXED_NONE && totals->rows > 1 && is_last_row(totals, sheet))))
        diag_say(sheet->diag, DIAG_WARNING,
                 "%s: \"%.*s\" looks like a total but is not the sum of the rows, so it counts as one of them; delete "
                 "it if it is one",
                 sheet_place(sheet).text, STR_ARG(look.label));
    return total;
}
