/* The steps of reading a table that may be another program's. */
#ifndef TABLE_IMPORT_PRIVATE_H
#define TABLE_IMPORT_PRIVATE_H

#include "table/cell.h"
#include "table/heading.h"
#include "table/import/any_table.h"
#include "table/import/numeral.h"
#include "table/read/read.h"

/* sheet.c */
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
    bool watches_names;           /* it holds names, and none so far was odd */
    /* What its cells have shown: */
    bool saw_point, saw_comma, saw_grouping, relied_on_mark, saw_rounding;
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
    size_t recorded_type_place;                       /* in a recording's table of operations; otherwise NOT_FOUND */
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

/* Every operation that was recorded has a Type. */
static inline bool lacks_recorded_type(size_t type_place, const struct records *records)
{
    return type_place != NOT_FOUND && !record_field(records, type_place).len;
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

/* One adapter per program whose exports we read, or know and refuse. Each is in a file of that program's name. */
/* Another program's titles for one of our columns. Earlier ones win. */
struct alias {
    const char *titles; /* between spaces; NULL ends a list */
    enum column_id id;
    const char *beside; /* if set, the table must also have one of these */
    const char *unit;   /* unless the title has one */
    field_view *view;
    bool overrides; /* the title is also a name of ours, for something else */
    bool extra;     /* the field gives this column besides its own */
    bool needs_unit;
    const char *rename; /* in place of `id`: a name that keeps it from being taken for ours */
};

/* Every member is optional, and each step first looks whether the sheet is its program's. False is a failure. */
struct adapter {
    /* Before the header is looked for: may refuse the file, or read the titles itself. */
    bool (*open)(struct sheet *sheet);
    /* With the titles read: may choose how records are read, or rewrite them. */
    bool (*take_rows)(struct sheet *sheet);
    const struct alias *aliases;
    /* With the columns named. */
    void (*adjust)(struct sheet *sheet);
};

extern const struct adapter ninja_log_adapter, unread_forms_adapter, xperf_adapter, wpa_adapter, wpa_stacks_adapter,
    powershell_adapter, wmic_adapter, tasklist_adapter, sysmon_adapter, perfmon_adapter;

#define ADAPTERS \
    &ninja_log_adapter, &unread_forms_adapter, &xperf_adapter, &wpa_adapter, &wpa_stacks_adapter, &powershell_adapter, \
        &wmic_adapter, &tasklist_adapter, &sysmon_adapter, &perfmon_adapter

/* Of "name.exe (1234)". */
field_view view_process_name, view_process_pid;

/* loose_records.c */
/* Strictly if that works; otherwise in the one way in which the separators add up. */
record_reader read_loosely;
/* Quotes mean nothing, and separators beyond those expected belong to the greedy field. */
record_reader read_literally;

/* cells.c */
/* The current row's cell. One that should be a number and is not is empty, and is reported as damage;
 * but an identifier stays text. Text lives until the next row. */
struct cell foreign_cell(struct sheet *sheet, struct field *field);
/* The likeliest number in that field of any record, or FIXED_NONE. Nothing is reported. */
fixed foreign_number(const struct sheet *sheet, struct field *field, const struct records *records);

/* Whether it has a space at one end, or may still have the guard of the form excel. */
static inline bool is_odd_name(struct str text)
{
    return text.len && (text.ptr[0] == ' ' || text.ptr[0] == '\'' || text.ptr[text.len - 1] == ' ');
}

/* For such a cell of the current row. A file can have that name, but more often it is a slip. */
void foreign_note_odd_name(struct sheet *sheet, struct field *field);

/* A cell of the field had this decimal mark. */
void foreign_note_mark(struct sheet *sheet, struct field *field, char mark);

/* header.c */
/* Leaves the records, whose source is open, before the first row. No titles means an empty JSON array. */
bool header_read(struct sheet *sheet);

/* titles.c */
/* Whether we know the title, as ours or another program's. */
bool title_is_known(struct str title);
/* Makes the sheet's fields. */
void titles_resolve(struct sheet *sheet);

/* survey.c */
/* Looks through the rest of the file, once. */
bool survey_sheet(struct sheet *sheet);
/* Gives each column of UNIT_ANY the unit that most of its cells have. */
bool survey_units(struct sheet *sheet);
/* Settles a date, and gives the table's earliest. */
bool survey_moment(struct sheet *sheet, struct str text, const struct moment *moment, int64_t *filetime,
                   int64_t *origin);

/* spreadsheet.c */
enum { TOTAL_LEVELS = 8 };

struct totals {
    struct field *amount; /* NULL if the table has none */
    fixed sum;            /* of the rows so far; the reader adds each */
    uint64_t rows;
    /* The rest is private. */
    fixed since[TOTAL_LEVELS]; /* the sum at the last total, by the column of its label */
    fixed whole;               /* of the file, if `has_whole` */
    bool has_whole;
    bool is_claim_rounded; /* the row at hand has a word for a total, and a rounded amount */
};

void totals_start(struct totals *totals, struct sheet *sheet);
/* For a row with at most one text: whether it is a total, which is then noted. */
bool totals_claim_row(struct totals *totals, struct sheet *sheet);
/* Another table starts here, in files that were joined. */
void totals_restart(struct totals *totals);

/* parallel_reading.c */
/* Whether the sheet and the sink, which has begun, allow it. */
bool parallel_reading_suits(const struct sheet *sheet, const struct row_sink *sink);
/* Takes the rows after the current one, up to the end or to one that needs care. False if the sink stopped. */
bool parallel_reading_run(struct sheet *sheet, struct totals *totals, const struct field *type, struct row_sink *sink);

#endif
