/* Text into records of fields. */
#ifndef TABLE_READ_RECORDS_H
#define TABLE_READ_RECORDS_H

#include "table/read/split.h"
#include "table/read/text_source.h"

#define RECORD_SIZE_LIMIT (16 * MIB)
enum { COLUMN_LIMIT = 4096 };

/* For a table of one column. UTF-8 never has this byte. */
#define NO_SEPARATOR '\xFF'

struct records;

/* Makes the fields of the record whose first line ends at `end`, with the next line at `next`. Returns its length. */
typedef size_t record_reader(struct records *records, size_t end, size_t next);

struct records {
    struct text_source source;
    const char *name;
    char separator;
    record_reader *read; /* for what `split` does not take; NULL for records_read_strictly */
    bool padded;         /* spaces around fields mean nothing */
    size_t expected;     /* fields in a record; 0 while that is not known */
    size_t greedy;       /* the field that takes what is left over */
    split_line *split;   /* NULL to parse every record the slow way */
    bool splits_quoted;  /* `split` also takes fields in quotes, if they have no quote or line end inside */
    struct buf text;     /* a line feed and SPLIT_SLACK bytes follow its end */
    size_t at;           /* where the next record starts */
    bool exhausted;      /* `text` holds all that is left */
    uint64_t line, next_line;
    /* The current record, which lives until the next. Each field has 8 readable bytes after it. */
    const char *base;
    size_t count;
    bool plain;            /* it had no quotes */
    bool keeps_quotes;     /* its quoted fields still have their quotes in `base` */
    bool opens_with_quote; /* only set if it is not plain */
    bool garbled;          /* its quotes make no sense; it has one field, its first line */
    uint32_t starts[COLUMN_LIMIT + 2 + SPLIT_SLACK];
    struct buf rebuilt;
};

static inline struct str record_field(const struct records *records, size_t index)
{
    struct str field = {records->base + records->starts[index],
                        records->starts[index + 1] - records->starts[index] - 1};
    if (records->keeps_quotes && field.len && field.ptr[0] == '"')
        return (struct str){field.ptr + 1, field.len - 2};
    return field;
}

/* Reads more text, and drops what lies before `at` unless `keep`. False if there was none.
 * Either way the text may move. */
bool records_fill(struct records *records, bool keep);
/* Goes on in this text, without freeing what it had. */
void records_adopt(struct records *records, struct buf text, size_t at);
bool records_next_slowly(struct records *records);
/* Goes on splitting a line after `split` has stopped at a quote. Returns the new count; the line is left at a quote if
 * that is not a simple one. */
size_t records_split_quoted(struct records *records, size_t count);

/* False at the end, or on failure. A blank line is a record of one empty field. */
static inline bool records_next(struct records *records)
{
    if (!records->split)
        return records_next_slowly(records);
    const char *start = records->text.ptr + records->at;
    size_t count = records->split(start, records->separator, records->starts, COLUMN_LIMIT);
    bool has_quotes = start[records->starts[count] - 1] == '"';
    if (has_quotes && records->splits_quoted)
        count = records_split_quoted(records, count);
    size_t len = records->starts[count];
    size_t end = len + (start[len - 1] == '\r');
    if (count > COLUMN_LIMIT || records->at + end > records->text.len || start[end - 1] != '\n' ||
        (has_quotes && count != records->expected))
        return records_next_slowly(records);
    records->base = start;
    records->count = count;
    records->plain = !has_quotes;
    records->keeps_quotes = has_quotes;
    records->opens_with_quote = *start == '"';
    records->garbled = false;
    records->at += end;
    records->line = records->next_line++;
    return true;
}

struct records_place {
    size_t at;
    uint64_t line;
    bool exhausted;
};

/* Until records_go_back, records come only from the text at hand, which therefore stays where it is. */
struct records_place records_remember(struct records *records);
void records_go_back(struct records *records, struct records_place place);

/* A second reader of the records that follow the current one; NULL on failure. */
struct records *records_fork(struct records *records);
void records_free_fork(struct records *fork);
void records_close(struct records *records);

/* For a record_reader. Places count from the record's start. */

/* RFC 4180 by libcsv, and TSV. Anything else is garbled. */
record_reader records_read_strictly;
record_reader records_garble;
/* Parses a record that can span lines. Returns its length, or 0 if its quotes break the rules. */
size_t records_parse(struct records *records, bool trim, size_t second_line);
/* Makes the line that starts at `from` whole. Returns where it ends, and in `*next` where the one after it starts. */
size_t records_line_end(struct records *records, size_t from, size_t *next);
struct str records_text(const struct records *records, size_t from, size_t to);
void records_restart(struct records *records);
void records_add_field(struct records *records, struct str field);

#endif
