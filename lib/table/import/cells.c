/* What a cell means that is not written as we write it. */
#include "base/date.h"
#include "table/import/private.h"

static bool counts_whole_things(const struct field *field, const struct unit *unit)
{
    return unit ? unit->whole : field->column.unit == UNIT_WHOLE || field->column.unit == UNIT_BYTES;
}

static bool refuse_two_readings(struct sheet *sheet, const struct field *field, struct str text)
{
    return diag_fail(
        sheet->diag,
        "%s: \"%.*s\" in column %s can be read two ways, and the rest of the column does not say which; give "
        "--decimal point or --decimal comma",
        sheet_place(sheet).text, STR_ARG(text), field->column.name);
}

/* Whether the mark in "1,234" or "1.234" groups thousands. Fails if nothing settles it. */
static bool mark_groups(struct sheet *sheet, struct field *field, struct str text, const struct numeral *numeral,
                        const struct unit *unit)
{
    bool whole = counts_whole_things(field, unit), has_fraction = numeral->digits % 1000 != 0;
    if (sheet->from_json && numeral->ambiguous == '.')
        return false;
    if (sheet->options->decimal_mark)
        return numeral->ambiguous != sheet->options->decimal_mark;
    field->saw_grouping |= has_fraction;
    if (whole ? has_fraction : field->marks_known)
        return whole;
    if (field->saw_point == field->saw_comma && !(whole && field->saw_grouping) && !survey_sheet(sheet))
        return false;
    field->relied_on_mark = !whole;
    if (field->saw_point != field->saw_comma)
        return numeral->ambiguous != (field->saw_point ? '.' : ',');
    /* Where the decimal mark is a comma, programs separate fields with semicolons. */
    bool usual_decimal = numeral->ambiguous == (sheet->separator == ';' ? ',' : '.');
    if (whole)
        return field->saw_grouping || field->marks_known || numeral->unit || !usual_decimal ||
               refuse_two_readings(sheet, field, text);
    if (field->saw_point || numeral->ambiguous == ',' || !usual_decimal)
        refuse_two_readings(sheet, field, text);
    return false;
}

void foreign_note_mark(struct sheet *sheet, struct field *field, char mark)
{
    bool *saw = mark == '.' ? &field->saw_point : &field->saw_comma;
    if (!*saw && field->relied_on_mark)
        diag_fail(sheet->diag,
                  "%s: column %s has both decimal points and decimal commas, so an earlier number can be read two "
                  "ways; give --decimal point or --decimal comma",
                  sheet_place(sheet).text, field->column.name);
    *saw = true;
}

void foreign_note_odd_name(struct sheet *sheet, struct field *field)
{
    struct str text = field_text(field, &sheet->records), trimmed = str_trim(text);
    const char *oddity;
    if (trimmed.len && trimmed.len < text.len && number_in_text(trimmed) == FIXED_NONE)
        oddity = "has a space at one end";
    else if (!field->view && strict_unguarded(text).len < text.len)
        oddity = "starts with an apostrophe, as -f excel writes it";
    else
        return;
    field->watches_names = false;
    diag_say(sheet->diag, DIAG_NOTE,
             "%s: \"%.*s\" in column %s %s, which makes it another name; if that is not meant, mend all such cells",
             sheet_place(sheet).text, STR_ARG(text), field->column.name, oddity);
}

/* A spreadsheet saves a number of twelve digits or more as it shows it, like 3.23007E+11. */
static void warn_of_rounding(struct sheet *sheet, struct field *field, struct str text, const struct numeral *numeral)
{
    if (field->saw_rounding || numeral->exponent <= 0 || str_find(text, "E+1") == NOT_FOUND)
        return;
    field->saw_rounding = true;
    diag_say(sheet->diag, DIAG_WARNING,
             "%s: \"%.*s\" in column %s looks as if a spreadsheet has rounded it; format the column as Number before "
             "saving, or give the original",
             sheet_place(sheet).text, STR_ARG(text), field->column.name);
}

static bool read_numeral(struct sheet *sheet, struct field *field, struct str text, fixed *value)
{
    enum column_unit wanted = field->column.unit;
    struct numeral numeral;
    if (!numeral_parse(text, &numeral) || (numeral.unit && numeral.unit->measures != wanted && wanted != UNIT_NUMBER))
        return false;
    const struct unit *unit = numeral.unit ? numeral.unit : field->unit;
    if (!unit && field->needs_unit)
        diag_fail(sheet->diag, "%s: column \"%s\" has no unit; add one to its name, like (ms) or (us)",
                  sheet_place(sheet).text, sheet->titles.items[field->place].ptr);
    warn_of_rounding(sheet, field, text, &numeral);
    if (numeral.decimal_mark)
        foreign_note_mark(sheet, field, numeral.decimal_mark);
    bool groups = numeral.ambiguous && mark_groups(sheet, field, text, &numeral, unit);
    if (!numeral_value(&numeral, groups, unit ? unit->worth : FIXED_ONE, value))
        return false;
    /* "1.5 KB" is rounded already, but a fraction of a plain count or byte is a misreading. */
    if (wanted == UNIT_BYTES && unit && unit->worth != FIXED_ONE)
        *value = fixed_divide(*value, FIXED_ONE) * FIXED_ONE;
    return (wanted != UNIT_WHOLE && wanted != UNIT_BYTES) || *value % FIXED_ONE == 0;
}

static bool read_time(struct sheet *sheet, const struct field *field, struct str text, fixed *value)
{
    struct moment moment;
    int64_t time = 0, origin = 0;
    struct str rest = str_trim(text);
    bool instant = field->column.kind == KIND_INSTANT;
    bool read;
    if (instant && moment_parse(text, &moment))
        read = survey_moment(sheet, text, &moment, &time, &origin);
    else if (instant)
        read = clock_parse(&rest, &time) && !rest.len;
    else
        read = timespan_parse(text, &time);
    *value = ((fixed)time - origin) * 100 * FIXED_NS;
    return read;
}

/* Some programs write a number where they have no value: centuries for "never", 0 for "before the trace", and -1,
 * signed or not, for no ID. */
static bool stands_for_absence(const struct sheet *sheet, const struct field *field, fixed value)
{
    const fixed never = (fixed)FIXED_ONE * 1000 * 1000000000;
    const struct column *column = &field->column;
    if (field->absent_as_number)
        return value > never || (!value && column->id == COL_START);
    if (column->kind != KIND_IDENTIFIER || column->unit != UNIT_WHOLE)
        return false;
    return value == -FIXED_ONE || (value == (fixed)UINT64_MAX * FIXED_ONE && !sheet->our_names);
}

/* False if the cell holds something other than a number or a mark of absence. */
static bool read_numeric_cell(struct sheet *sheet, struct field *field, fixed *value)
{
    const struct column *column = &field->column;
    struct str text = field_text(field, &sheet->records);
    bool may_be_time = column->unit == UNIT_MS || column->kind == KIND_UNKNOWN;
    if (read_numeral(sheet, field, text, value) || (may_be_time && read_time(sheet, field, text, value))) {
        bool absent = stands_for_absence(sheet, field, *value);
        *value = absent ? FIXED_NONE : *value;
        return true;
    }
    *value = FIXED_NONE;
    return is_missing(text) || str_among(text, field->absent_words);
}

fixed foreign_number(const struct sheet *sheet, struct field *field, const struct records *records)
{
    struct str text = field_text(field, records);
    int64_t whole = field->strict ? quick_integer(text) : -1;
    struct numeral numeral;
    fixed value;
    if (whole >= 0 || !numeral_parse(text, &numeral))
        return whole >= 0 ? (fixed)whole * FIXED_ONE : FIXED_NONE;
    const struct unit *unit = numeral.unit ? numeral.unit : field->unit;
    int decimal;
    if (sheet->options->decimal_mark)
        decimal = (uint8_t)sheet->options->decimal_mark;
    else if (field->saw_point != field->saw_comma)
        decimal = (field->saw_point ? '.' : ',');
    else if (counts_whole_things(field, unit))
        decimal = 0;
    else if (field->marks_known)
        decimal = (uint8_t)numeral.ambiguous;
    else if (sheet->separator == ';')
        decimal = ',';
    else
        decimal = '.';
    return numeral_value(&numeral, numeral.ambiguous != decimal, unit ? unit->worth : FIXED_ONE, &value) ? value
                                                                                                         : FIXED_NONE;
}

static fixed number_or_damage(struct sheet *sheet, struct field *field)
{
    fixed value;
    if (!read_numeric_cell(sheet, field, &value) && !sheet->diag->failed)
        diag_damage(sheet->diag, REASON_BAD_CELL,
                    "%s: \"%.*s\" in column %s is not %s, so it counts as unknown; mend or empty the cell",
                    sheet_place(sheet).text, STR_ARG(record_field(&sheet->records, field->place)), field->column.name,
                    counts_whole_things(field, NULL) ? "a whole number" : "a number");
    return value;
}

static struct cell date_cell(struct sheet *sheet, struct field *field, struct str text)
{
    struct moment moment;
    if (!moment_parse(text, &moment))
        return cell_text(text);
    enum date_order order = sheet->options->date_order;
    bool day_first =
        order == DATES_DAY_FIRST || moment.month_first == UNKNOWN || (!order && sheet->dates->month_first_fails);
    bool month_first =
        order == DATES_MONTH_FIRST || moment.day_first == UNKNOWN || (!order && sheet->dates->day_first_fails);
    if (day_first == month_first && moment.day_first != moment.month_first)
        return cell_text(text);
    field->scratch.len = 0;
    buf_filetime(&field->scratch, (uint64_t)(day_first ? moment.day_first : moment.month_first));
    buf_puts(&field->scratch, moment.utc ? "Z" : "");
    return cell_text(buf_str(&field->scratch));
}

/* 4.0 and 1,234 are the same IDs as 4 and 1234. */
static struct cell identifier_cell(struct sheet *sheet, struct field *field, struct str text)
{
    fixed value;
    if (!read_numeric_cell(sheet, field, &value))
        return cell_text(str_trim(text));
    return value >= 0 && value / FIXED_ONE <= INT64_MAX ? cell_int((int64_t)(value / FIXED_ONE))
                                                        : cell_typed(value, UNIT_WHOLE);
}

struct cell foreign_cell(struct sheet *sheet, struct field *field)
{
    const struct column *column = &field->column;
    struct str text = field_text(field, &sheet->records);
    if (column->unit == UNIT_TEXT)
        return column->id == COL_CREATED && !sheet->our_names ? date_cell(sheet, field, text) : cell_text(text);
    if (column->unit == UNIT_ANY) {
        uint64_t whole;
        bool plain = text.len && text.len <= 16 && (text.ptr[0] != '0' || text.len == 1) && parse_uint(text, &whole);
        return plain ? cell_int((int64_t)whole) : cell_text(text);
    }
    if (column->unit == UNIT_WHOLE && !column_is_measure(column))
        return identifier_cell(sheet, field, text);
    fixed value = number_or_damage(sheet, field);
    fixed less = field->minus == NOT_FOUND ? 0 : number_or_damage(sheet, &sheet->fields.items[field->minus]);
    return cell_typed(value == FIXED_NONE || less == FIXED_NONE ? FIXED_NONE : value - less, column->unit);
}
