/* One file of a table as it is being read, and all that has been learnt of how it is written. */
#ifndef TABLE_IMPORT_SHEET_H
#define TABLE_IMPORT_SHEET_H

#include "table/heading.h"
#include "table/import/moment.h"
#include "table/import/numeral.h"
#include "table/import/reading_options.h"
#include "table/read/json_rows.h"

struct field;

/* Gives a column's text from that of its field. The result may be in the field's `scratch`. */
typedef struct str field_view(struct field *field, struct str text);

/* How one column is got from the records. */
struct field {
    size_t place;                 /* in a record */
    bool strict;                  /* a cell that is written as we write it means just that */
    struct column column;         /* with our name for it, if we have one */
    struct str title, bare_title; /* as the file has it, and without its unit */
    field_view *view;             /* NULL for the text as it is */
    const struct unit *unit;      /* from the title */
    size_t minus;                 /* a field to subtract, or NOT_FOUND */
    bool needs_unit;              /* the user chose it, so it cannot be assumed */
    bool marks_known;             /* "1,234" is a fraction where the unit has fractions, and otherwise thousands */
    bool absent_as_number;        /* "before the trace" is 0, and "never" is centuries */
    const char *absent_words;     /* between spaces */
    /* What its cells have shown: */
    bool saw_point, saw_comma, saw_grouping, relied_on_mark;
    uint64_t numbers, texts;
    const struct unit *cell_unit;
    struct buf scratch;
};

/* What the dates of a table have shown. */
struct date_survey {
    bool month_first_fails, day_first_fails;
    struct moment earliest;
    VEC(struct moment) days; /* the distinct ones */
    size_t agreed_days;      /* how many of them have been checked */
};

struct sheet {
    struct diag *diag;
    const struct table_options *options;
    struct date_survey *dates;
    struct row_origin *origin;
    struct arena *arena;
    const char *path; /* for advice */
    title_list titles;
    VEC(struct field) fields;
    char separator;   /* the file's own, which a rewrite does not keep */
    bool our_names;   /* the header is one that we write */
    bool our_quoting; /* so quotes around a row's first field say that it is data */
    bool rewritten;   /* an adapter made the records: each is a row, and may be short */
    bool from_json;
    bool (*is_wanted)(const struct records *records); /* optional: some programs mix in rows of other things */
    bool surveyed;                                    /* the rest of the file has been looked through */
    bool on_row;                                      /* the current record is a row */
    struct records records;
};

static inline bool record_opens_with_quote(const struct records *records)
{
    return !records->plain && records->opens_with_quote;
}

static inline struct str field_text(struct field *field, const struct records *records)
{
    struct str text = record_field(records, field->place);
    /* In a lone column, quotes keep a text from being taken for one that TSV escaped. */
    return field->view &&
                   !(records->separator == NO_SEPARATOR && record_opens_with_quote(records) && !records->source.has_bom)
               ? field->view(field, text)
               : text;
}

static inline bool sheet_vouches(const struct sheet *sheet, const struct records *records)
{
    return sheet->rewritten || (sheet->our_quoting && record_opens_with_quote(records));
}

/* Whether the record is a row, and not blank, the header again, or malformed; with `report` the last is damage. */
bool sheet_is_row(const struct sheet *sheet, struct records *records, bool report);
/* The first field with one of these titles, between spaces; or NOT_FOUND. */
size_t sheet_titled(const struct sheet *sheet, const char *titles);
/* For adapters that give other columns: replaces the titles with these, between spaces. */
void sheet_retitle(struct sheet *sheet, const char *titles);
/* The text at hand that is still to be read. */
struct str sheet_ahead(const struct sheet *sheet);
/* "name:line" of the current record. */
struct message_part sheet_place(const struct sheet *sheet);
bool names_among(struct str name, const char *names);
void sheet_close(struct sheet *sheet);

#endif
