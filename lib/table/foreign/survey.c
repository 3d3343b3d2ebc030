/* What only a whole column can tell: its type, its decimal mark, and the order of day and month. */
#include "base/date.h"
#include "table/foreign/any_table.h"

enum { DAYS_COMPARED = 512 };

static void note_moment(struct date_survey *dates, struct moment moment)
{
    dates->month_first_fails |= moment.month_first == UNKNOWN;
    dates->day_first_fails |= moment.day_first == UNKNOWN;
    if (moment.month_first != UNKNOWN)
        dates->earliest.month_first = MIN(dates->earliest.month_first, moment.month_first);
    if (moment.day_first != UNKNOWN)
        dates->earliest.day_first = MIN(dates->earliest.day_first, moment.day_first);
    struct moment day = {moment.month_first / FILETIME_DAY, moment.day_first / FILETIME_DAY, false};
    for (size_t i = dates->days.count; i-- > 0;)
        if (dates->days.items[i].month_first == day.month_first && dates->days.items[i].day_first == day.day_first)
            return;
    if (dates->days.count < DAYS_COMPARED)
        VEC_PUSH(dates->days, day);
}

static void survey_row(struct table *table, const struct records *records, struct buf *scratch)
{
    for (struct table_column *column = table->columns.items; column < table->columns.items + table->columns.count;
         column++) {
        enum column_type type = column->column.type;
        if (type == COLUMN_TEXT || type == COLUMN_ID || type == COLUMN_KEY || type == COLUMN_COUNT)
            continue;
        struct str text = view_text(column, records, scratch);
        struct numeral numeral;
        struct moment moment;
        if (numeral_parse(text, &numeral)) {
            /* Hexadecimal and zero-padded numbers are addresses and codes, not amounts. */
            bool code =
                text.len > 1 && text.ptr[0] == '0' && (is_digit(text.ptr[1]) || ascii_lower(text.ptr[1]) == 'x');
            *(code ? &column->texts : &column->numbers) += 1;
            column->saw_point |= numeral.decimal_mark == '.';
            column->saw_comma |= numeral.decimal_mark == ',';
            column->cell_unit = numeral.unit ? numeral.unit : column->cell_unit;
        } else if (!is_missing(text)) {
            column->texts++;
            if (type == COLUMN_TIME && moment_parse(text, &moment))
                note_moment(&table->dates, moment);
        }
    }
}

bool table_survey(struct table *table)
{
    struct records *fork = records_fork(&table->records);
    if (!fork)
        return false;
    /* Times count from the earliest date of the first file that has any. */
    struct moment origin = table->dates.earliest;
    bool first_dates = !table->dates.days.count;
    struct buf scratch = {0};
    if (table->rows)
        survey_row(table, &table->records, &scratch);
    while (records_next(fork))
        if (table_is_row(table, fork, false))
            survey_row(table, fork, &scratch);
    table->dates.earliest = first_dates ? table->dates.earliest : origin;
    buf_free(&scratch);
    records_free_fork(fork);
    table->surveyed = true;
    return !table->diag->failed;
}

bool table_settle_types(struct table *table)
{
    for (struct table_column *column = table->columns.items; column < table->columns.items + table->columns.count;
         column++) {
        if (column->column.type != COLUMN_UNKNOWN)
            continue;
        if (!table->surveyed && !table_survey(table))
            return false;
        if (column->texts > column->numbers)
            column->column.type = COLUMN_TEXT;
        else if (column->numbers)
            column->column.type = column->cell_unit ? column->cell_unit->type : COLUMN_NUMBER;
    }
    return true;
}

/* Whether both readings of the dates lead to the same result. */
static bool readings_agree(const struct date_survey *dates, bool order_only)
{
    for (size_t i = 0; i < dates->days.count; i++) {
        for (size_t j = 0; j < i; j++) {
            int64_t by_month = dates->days.items[i].month_first - dates->days.items[j].month_first;
            int64_t by_day = dates->days.items[i].day_first - dates->days.items[j].day_first;
            if (order_only ? COMPARE(by_month, 0) != COMPARE(by_day, 0) : by_month != by_day)
                return false;
        }
    }
    return true;
}

bool table_moment(struct table *table, struct str text, const struct moment *moment, int64_t *filetime, int64_t *origin)
{
    struct date_survey *dates = &table->dates;
    if (!table->surveyed && !table_survey(table))
        return false;
    enum date_order order = table->options.date_order;
    if (!order && dates->month_first_fails != dates->day_first_fails)
        order = dates->month_first_fails ? DATES_DAY_FIRST : DATES_MONTH_FIRST;
    if (!order && dates->agreed_days != dates->days.count &&
        (dates->month_first_fails || !readings_agree(dates, table->options.times_only_order)))
        return diag_fail(table->diag,
                         "%s: the dates, like \"%.*s\", do not show whether day or month comes first; give "
                         "--date-order dmy or --date-order mdy",
                         table_where(table), STR_ARG(text));
    dates->agreed_days = dates->days.count;
    *filetime = order == DATES_DAY_FIRST ? moment->day_first : moment->month_first;
    *origin = order == DATES_DAY_FIRST ? dates->earliest.day_first : dates->earliest.month_first;
    return *filetime != UNKNOWN && *origin != INT64_MAX;
}
