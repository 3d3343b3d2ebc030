/* Rows out, in every form that the tools offer. */
#ifndef TABLE_WRITE_WRITER_H
#define TABLE_WRITE_WRITER_H

#include "os/output.h"
#include "table/row.h"

enum table_format {
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_JSON,
    FORMAT_JSONL,
    FORMAT_TABLE,
    FORMAT_MARKDOWN,
    FORMAT_EXCEL,
    FORMAT_HTML,
    FORMAT_COUNT
};
extern const char *const table_format_names[FORMAT_COUNT];

typedef VEC(size_t) column_choice;

struct table_writer {
    struct row_sink sink;
    struct output *out;
    enum table_format format;
    const char *picks; /* "A,B" or "+C"; NULL for the usual columns */
    bool live;         /* flush every row */
    bool for_people;   /* KiB and MiB; always so in an aligned table */
    /* The rest is private. */
    VEC(struct column) columns;
    column_choice shown;
    VEC(struct str) json_keys;
    bool *used;
    bool begun;
    uint64_t rows;        /* those handed in as one text count as one */
    VEC(struct str) held; /* cells of an aligned table that wait for the widths to be known */
    VEC(size_t) widths;
    struct arena arena;
    struct buf text;
};

void table_writer_init(struct table_writer *writer, struct output *out, enum table_format format, const char *picks);
/* Ends the table, if one was begun, and frees the writer's memory. */
void table_writer_finish(struct table_writer *writer);

/* The columns that `picks` asks for. Fails on a name that is not there. */
bool table_pick_columns(const struct column *columns, size_t count, const char *picks, column_choice *choice,
                        struct diag *diag);
/* Compares column names, ignoring case, spaces and punctuation. */
bool names_match(struct str a, struct str b);
/* A cell as people read it: sizes with a unit. Not yet escaped. */
void buf_cell_for_people(struct buf *buf, const struct cell *cell, enum column_type type);
void buf_cell_json(struct buf *buf, const struct cell *cell);

/* Prose between tables, in FORMAT_TABLE, FORMAT_MARKDOWN or FORMAT_HTML. */
enum prose_kind { PROSE_HEADING, PROSE_TEXT, PROSE_PASS, PROSE_FAIL };
void table_write_prose(struct output *out, enum table_format format, enum prose_kind kind, struct str text);

/* For writer.c: the forms that people read. */
void aligned_begin(struct table_writer *writer);
void aligned_put(struct table_writer *writer, const struct cell *cells);
void aligned_end(struct table_writer *writer);

#endif
