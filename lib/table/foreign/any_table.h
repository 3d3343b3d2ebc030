/* The one reader of tables: any dialect in; our column names, units and exact numbers out.
 * Cells are interpreted only when asked for. */
#ifndef TABLE_FOREIGN_ANY_TABLE_H
#define TABLE_FOREIGN_ANY_TABLE_H

#include "table/foreign/titles.h"

enum date_order { DATES_UNSETTLED, DATES_MONTH_FIRST, DATES_DAY_FIRST };

struct table_options {
    const char *encoding; /* NULL unless the user named one */
    char decimal_mark;    /* 0 to decide from each column */
    enum date_order date_order;
    bool times_only_order; /* dates may stay ambiguous if they sort the same either way */
    bool accept_procmon;
};

/* What the dates of a file have shown. */
struct date_survey {
    bool month_first_fails, day_first_fails;
    struct moment earliest;
    VEC(struct moment) days; /* the distinct ones */
    size_t agreed_days;      /* how many of them have been checked */
};

struct table {
    struct diag *diag;
    struct table_options options;
    const char *const *paths;
    size_t paths_left;
    struct input *input;
    struct table_header header;
    table_columns columns;
    bool suspect[256]; /* first bytes of lines that may be blank, the header again, or a total */
    bool surveyed;     /* the rest of this file has been looked through */
    struct date_survey dates;
    uint64_t rows;
    struct buf text;
    struct arena arena;
    struct records records;
};

/* Several files with the same columns are one table. The paths must outlive it. NULL on failure. */
struct table *table_open(const char *const *paths, size_t count, struct table_options options, struct diag *diag);
void table_close(struct table *table);

static inline size_t table_find(const struct table *table, const char *name)
{
    return columns_find(&table->columns, str_of(name));
}

static inline bool table_has(const struct table *table, const char *name)
{
    return table_find(table, name) != NOT_FOUND;
}

static inline const struct column *table_column(const struct table *table, size_t column)
{
    return &table->columns.items[column].column;
}

/* Like table_find, but a missing column is a failure whose message ends with `advice`. */
size_t table_require(struct table *table, struct str name, const char *advice);
/* Gives each column of unknown type the one that most of its cells have. It reads ahead to do so. */
bool table_settle_types(struct table *table);
/* "name:line", for messages; valid until the next cell is read. */
const char *table_where(struct table *table);

bool table_next_slowly(struct table *table, bool have_record);

/* Moves to the next row. False at the end, or on failure. A malformed row is reported as damage. */
static inline bool table_next(struct table *table)
{
    struct records *records = &table->records;
    bool have_record = !table->diag->failed && records_next(records);
    if (!have_record || records->count != records->expected ||
        records->starts[records->count] < 2 * records->count + 4 || table->suspect[(uint8_t)*records->base])
        return table_next_slowly(table, have_record);
    table->rows++;
    return true;
}

struct str table_text_slowly(struct table *table, size_t column);
fixed table_number_slowly(struct table *table, size_t column);

/* The text lives until the next cell of this table is read. Empty if `column` is NOT_FOUND. */
static inline struct str table_text(struct table *table, size_t column)
{
    if (column == NOT_FOUND)
        return STR("");
    const struct table_column *own = &table->columns.items[column];
    return own->view == VIEW_AS_IS ? record_field(&table->records, own->field) : table_text_slowly(table, column);
}

/* In bytes or milliseconds. FIXED_NONE if missing, or if not a number, which is reported as damage. */
__attribute__((always_inline)) static inline fixed table_number(struct table *table, size_t column)
{
    if (column == NOT_FOUND)
        return FIXED_NONE;
    struct table_column *own = &table->columns.items[column];
    struct str text = record_field(&table->records, own->field);
    if (!text.len)
        return FIXED_NONE;
    if (own->quick && text.len > 5 && text.ptr[text.len - 5] == '.') {
        int64_t whole = quick_digits(text.ptr, text.len - 5), fraction = quick_digits(text.ptr + text.len - 4, 4);
        if ((whole | fraction) >= 0 && !own->saw_comma) {
            own->saw_point = true;
            return whole * FIXED_ONE + fraction * (FIXED_ONE / 10000);
        }
    } else if (own->quick) {
        int64_t whole = quick_integer(text);
        if (whole >= 0)
            return (fixed)whole * FIXED_ONE;
    }
    return table_number_slowly(table, column);
}

/* The cell as its column's type has it. An identifier that is not a number stays text. */
struct cell table_cell(struct table *table, size_t column);

/* For cells.c: looks through the rest of the file for what a single cell cannot tell. */
bool table_survey(struct table *table);
/* For survey.c and cells.c. */
bool table_is_row(const struct table *table, struct records *records, bool report);
struct str view_text(const struct table_column *column, const struct records *records, struct buf *scratch);
bool table_moment(struct table *table, struct str text, const struct moment *moment, int64_t *filetime,
                  int64_t *origin);

#endif
