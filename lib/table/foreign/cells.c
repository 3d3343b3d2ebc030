/* What one cell means. */
#include "base/date.h"
#include "base/quoting.h"
#include "table/foreign/any_table.h"

/* Names hold dots, spaces and brackets, so the PID is in the last brackets, if that is a number. */
static struct str split_process(struct str text, struct str *pid)
{
    text = str_trim(text);
    size_t open = text.len;
    while (open && text.ptr[open - 1] != '(')
        open--;
    *pid = open > 1 && text.ptr[text.len - 1] == ')' ? str_trim((struct str){text.ptr + open, text.len - open - 1})
                                                     : STR("");
    uint64_t number;
    if (parse_uint(str_skip(*pid, str_starts(*pid, "-")), &number))
        return str_trim(str_head(text, open - 1));
    *pid = STR("");
    return text;
}

struct str view_text(const struct table_column *column, const struct records *records, struct buf *scratch)
{
    struct str text = record_field(records, column->field), pid;
    switch (column->view) {
    case VIEW_PROCESS_NAME: return split_process(text, &pid);
    case VIEW_PROCESS_PID: split_process(text, &pid); return pid;
    case VIEW_BASE_NAME: return path_base(text);
    case VIEW_GUARDED: return str_skip(text, str_starts(text, "'") && looks_like_formula(text));
    case VIEW_ENTITIES:
        scratch->len = 0;
        for (size_t at; (at = str_find(text, "&amp;")) != NOT_FOUND; text = str_skip(text, at + 5))
            buf_add(scratch, str_head(text, at + 1));
        buf_add(scratch, text);
        return buf_str(scratch);
    default: return text;
    }
}

struct str table_text_slowly(struct table *table, size_t column)
{
    return view_text(&table->columns.items[column], &table->records, &table->text);
}

static bool counts_whole_things(const struct table_column *column, const struct unit *unit)
{
    enum column_type type = column->column.type;
    return unit ? unit->whole : type == COLUMN_ID || type == COLUMN_KEY || type == COLUMN_COUNT || type == COLUMN_BYTES;
}

/* Whether the mark in "1,234" or "1.234" groups thousands. Fails if nothing settles it. */
static bool mark_groups(struct table *table, struct table_column *column, struct str text,
                        const struct numeral *numeral, const struct unit *unit)
{
    if (table->header.from_json && numeral->ambiguous == '.')
        return false;
    if (table->options.decimal_mark)
        return numeral->ambiguous != table->options.decimal_mark;
    if (counts_whole_things(column, unit) || column->always_decimals)
        return !column->always_decimals;
    if (column->saw_point == column->saw_comma && !table->surveyed && !table_survey(table))
        return false;
    column->relied_on_mark = true;
    if (column->saw_point != column->saw_comma)
        return numeral->ambiguous != (column->saw_point ? '.' : ',');
    /* Where the decimal mark is a comma, programs separate fields with semicolons. */
    if (column->saw_point || numeral->ambiguous == ',' || table->records.separator == ';')
        diag_fail(table->diag,
                  "%s: \"%.*s\" in column %s can be read two ways, and the rest of the column does not say which; give "
                  "--decimal point or --decimal comma",
                  table_where(table), STR_ARG(text), column->column.name);
    return false;
}

static void note_mark(struct table *table, struct table_column *column, char mark)
{
    bool *saw = mark == '.' ? &column->saw_point : &column->saw_comma;
    if (!*saw && column->relied_on_mark)
        diag_fail(table->diag,
                  "%s: column %s has both decimal points and decimal commas, so an earlier number can be read two "
                  "ways; give --decimal point or --decimal comma",
                  table_where(table), column->column.name);
    *saw = true;
}

static bool unit_suits(const struct table_column *column, const struct unit *unit)
{
    enum column_type type = column->column.type == COLUMN_TIME ? COLUMN_DURATION : column->column.type;
    return !unit || unit->type == type || type == COLUMN_UNKNOWN || type == COLUMN_RATIO;
}

static bool read_numeral(struct table *table, struct table_column *column, struct str text, fixed *value)
{
    struct numeral numeral;
    if (!numeral_parse(text, &numeral) || !unit_suits(column, numeral.unit))
        return false;
    const struct unit *unit = numeral.unit ? numeral.unit : column->unit;
    if (!unit && column->needs_unit)
        diag_fail(table->diag, "%s: column \"%.*s\" has no unit; add one to its name, like (ms) or (us)",
                  table_where(table), STR_ARG(column->title));
    if (numeral.decimal_mark)
        note_mark(table, column, numeral.decimal_mark);
    bool groups = numeral.ambiguous && mark_groups(table, column, text, &numeral, unit);
    if (!numeral_value(&numeral, groups, unit ? unit->worth : FIXED_ONE, value))
        return false;
    /* "1.5 KB" is rounded already, but a fraction of a plain count or byte is a misreading. */
    if (column->column.type == COLUMN_BYTES && unit && !unit->whole)
        *value = fixed_divide(*value, FIXED_ONE) * FIXED_ONE;
    return column->column.type == COLUMN_UNKNOWN || !counts_whole_things(column, unit) ||
           (unit && unit->type != COLUMN_BYTES) || *value % FIXED_ONE == 0;
}

static bool read_time(struct table *table, const struct table_column *column, struct str text, fixed *value)
{
    struct moment moment;
    int64_t time, origin = 0;
    struct str rest = str_trim(text);
    bool read = column->column.type == COLUMN_TIME && moment_parse(text, &moment)
                    ? table_moment(table, text, &moment, &time, &origin)
                    : clock_parse(&rest, &time) && !rest.len;
    *value = read ? (fixed)(time - origin) * 100 * FIXED_NS : FIXED_NONE;
    return read;
}

/* False if the cell holds something other than a number or a mark of absence. */
static bool read_number(struct table *table, struct table_column *column, fixed *value)
{
    struct str text = view_text(column, &table->records, &table->text);
    bool timed = column->column.type == COLUMN_TIME || column->column.type == COLUMN_DURATION;
    if (column->view == VIEW_ENTITIES)
        text = record_field(&table->records, column->field);
    if (read_numeral(table, column, text, value) || (timed && read_time(table, column, text, value))) {
        const fixed never = (fixed)FIXED_ONE * 1000 * 1000000000;
        bool absent = column->wpa_lifetime ? *value > never || (!*value && strcmp(column->column.name, "Start") == 0)
                                           : column->column.type == COLUMN_ID &&
                                                 (*value == -FIXED_ONE || *value == (fixed)UINT64_MAX * FIXED_ONE);
        *value = absent ? FIXED_NONE : *value;
        return true;
    }
    *value = FIXED_NONE;
    return is_missing(text) || (table->records.style == STYLE_XPERF && str_among(text, "MIN MAX"));
}

static fixed number_or_damage(struct table *table, struct table_column *column)
{
    fixed value;
    if (!read_number(table, column, &value) && !table->diag->failed)
        diag_say(table->diag, DIAG_DAMAGE,
                 "%s: \"%.*s\" in column %s is not %s, so it counts as unknown; mend or empty the cell",
                 table_where(table), STR_ARG(record_field(&table->records, column->field)), column->column.name,
                 counts_whole_things(column, NULL) ? "a whole number" : "a number");
    return value;
}

fixed table_number_slowly(struct table *table, size_t column)
{
    struct table_column *own = &table->columns.items[column];
    fixed value = number_or_damage(table, own),
          less = own->minus == NOT_FOUND ? 0 : number_or_damage(table, &table->columns.items[own->minus]);
    return value == FIXED_NONE || less == FIXED_NONE ? FIXED_NONE : value - less;
}

static struct cell date_cell(struct table *table, struct str text)
{
    struct moment moment;
    if (!moment_parse(text, &moment))
        return cell_text(text);
    enum date_order order = table->options.date_order;
    bool day_first =
        order == DATES_DAY_FIRST || moment.month_first == UNKNOWN || (!order && table->dates.month_first_fails);
    bool month_first =
        order == DATES_MONTH_FIRST || moment.day_first == UNKNOWN || (!order && table->dates.day_first_fails);
    if (day_first == month_first && moment.day_first != moment.month_first)
        return cell_text(text);
    table->text.len = 0;
    buf_filetime(&table->text, (uint64_t)(day_first ? moment.day_first : moment.month_first));
    buf_puts(&table->text, moment.utc ? "Z" : "");
    return cell_text(buf_str(&table->text));
}

struct cell table_cell(struct table *table, size_t column)
{
    if (column == NOT_FOUND)
        return NO_CELL;
    struct table_column *own = &table->columns.items[column];
    enum column_type type = own->column.type;
    struct str text = table_text(table, column);
    if (type == COLUMN_TEXT && own->is_date)
        return date_cell(table, text);
    if (type == COLUMN_TEXT || !text.len)
        return cell_of(table->records.plain && table->records.separator == ',' ? CELL_PLAIN : CELL_TEXT, text);
    bool timed = type == COLUMN_TIME || type == COLUMN_DURATION;
    int64_t whole = own->quick && !timed && (text.ptr[0] != '0' || text.len == 1) ? quick_integer(text) : -1;
    if (whole >= 0)
        return cell_int(whole);
    if (type == COLUMN_UNKNOWN)
        return cell_text(text);
    if (type != COLUMN_ID && type != COLUMN_KEY)
        return cell_typed(table_number(table, column), type);
    fixed value;
    return read_number(table, own, &value) ? cell_typed(value, type) : cell_text(str_trim(table_text(table, column)));
}
