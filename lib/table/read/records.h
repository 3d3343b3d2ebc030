/* Text into records of fields. */
#ifndef TABLE_READ_RECORDS_H
#define TABLE_READ_RECORDS_H

#include "table/read/split.h"
#include "table/read/text_source.h"

#define RECORD_SIZE_LIMIT (16 * MIB)
enum { COLUMN_LIMIT = 4096 };

enum record_style {
    STYLE_CSV,
    STYLE_WMIC,  /* nothing is quoted, and one field takes the commas that are left over */
    STYLE_XPERF, /* the same with padding, and the last field can run over several lines */
};

struct records {
    struct text_source source;
    const char *name;
    char separator;
    enum record_style style;
    bool padded;       /* spaces around fields mean nothing */
    size_t expected;   /* fields in a record; 0 while that is not known */
    size_t greedy;     /* the field that takes what is left over */
    split_line *split; /* NULL to parse every record the slow way */
    struct buf text;   /* a line feed and SPLIT_SLACK bytes follow its end */
    size_t at;         /* where the next record starts */
    bool exhausted;    /* `text` holds all that is left */
    uint64_t line, next_line;
    /* The current record, which lives until the next. Each field has 8 readable bytes after it. */
    const char *base;
    size_t count;
    bool plain;   /* it had no quotes */
    bool garbled; /* its quotes make no sense; it has one field, its first line */
    uint32_t starts[COLUMN_LIMIT + 2 + SPLIT_SLACK];
    struct buf rebuilt;
};

static inline struct str record_field(const struct records *records, size_t index)
{
    return (struct str){records->base + records->starts[index],
                        records->starts[index + 1] - records->starts[index] - 1};
}

/* Reads more text, and drops what lies before `at` unless `keep`. False if there was none.
 * Either way the text may move. */
bool records_fill(struct records *records, bool keep);
bool records_next_slowly(struct records *records);

/* False at the end, or on failure. A blank line is a record of one empty field. */
static inline bool records_next(struct records *records)
{
    if (!records->split)
        return records_next_slowly(records);
    const char *start = records->text.ptr + records->at;
    size_t count = records->split(start, records->separator, records->starts, COLUMN_LIMIT),
           len = records->starts[count];
    size_t end = len + (start[len - 1] == '\r');
    if (count > COLUMN_LIMIT || records->at + end > records->text.len || start[end - 1] != '\n')
        return records_next_slowly(records);
    records->base = start;
    records->count = count;
    records->plain = true;
    records->garbled = false;
    records->at += end;
    records->line = records->next_line++;
    return true;
}

/* A second reader of the records that follow the current one; NULL on failure. */
struct records *records_fork(struct records *records);
void records_free_fork(struct records *fork);
void records_close(struct records *records);

#endif
