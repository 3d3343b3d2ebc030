/* Our own CSV, TSV and JSON, read strictly. */
#ifndef TABLE_READ_READ_H
#define TABLE_READ_READ_H

#include "base/bytes.h"
#include "base/str.h"
#include "os/streams.h"
#include "table/cell.h"
#include "table/columns.h"

/* text_source.c */
#define UTF8_BOM "\xEF\xBB\xBF"

struct text_source {
    struct diag *diag;
    const char *name;
    struct input *input; /* NULL once the bytes come from `fd` */
    int fd;
    uint64_t offset, size;      /* bytes taken, and bytes in all if that is known */
    const char *encoding;       /* NULL for UTF-8 */
    struct os_decoder *decoder; /* of that */
    bool has_bom, ended, warned;
    /* Optional: makes the bytes, in place of `input` and `fd`. False at their end. */
    bool (*make)(void *maker, struct buf *bytes);
    void (*free_maker)(void *maker);
    void *maker;
    struct buf raw; /* taken and not yet decoded */
};

/* Reads the input's current member in `encoding`, or if that is NULL as its byte order mark says. The input must
 * outlive the source. Close the source whether or not this succeeds. */
bool text_source_open(struct text_source *source, struct input *input, const char *encoding, struct diag *diag);
/* Adds whole characters to `text`. False at the end. It waits only if there are none yet. */
bool text_source_read(struct text_source *source, struct buf *text);
/* Makes a second reader of what remains; for a long pipe that takes a temporary file.
 * The copy shares `fd`, so set that to -1 before closing it. */
bool text_source_fork(struct text_source *source, struct text_source *copy);
void text_source_close(struct text_source *source);

/* For a reader that has used such a line; the format takes the line's place. A cut cannot be told from an editor's
 * way of saving. */
#define LINE_IS_OPEN "%s: the last line has no line end, so its last value is wrong if the file was cut short"

/* All of a small file, as UTF-8. */
bool text_read_file(const char *path, const char *encoding, size_t limit, struct buf *text, struct diag *diag);

/* split.c */
/* The text must end in a line feed with this many readable bytes after it, and `starts` must have this much spare room.
 */
enum { SPLIT_SLACK = 72 };

/* Stops at the first quote, CR or LF, or after more than `limit` separators. Stores the offset after
 * each separator, and after the stop, from starts[1] on; returns how many offsets that is. */
typedef size_t split_line(const char *text, char separator, uint32_t *starts, size_t limit);

/* Those that this processor can run, from the fastest to the portable one, and then NULL. */
split_line *const *splitters(void);

/* records.c */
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
    uint64_t open_line; /* that of a last record with neither a line end nor a closing quote, or 0 */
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

/* strict.c */
/* The separator of a first line that has only our own names, or is the events table's with its fields; otherwise 0. */
char strict_separator(struct str line);

/* Undoes what the forms excel and tsv do to a text. The result may be in `scratch`. */
struct str strict_unguarded(struct str text);
struct str strict_unescaped(struct str text, struct buf *scratch);

/* One to eight digits, from text that has 8 readable bytes at its start; -1 if it is anything else. */
static inline int64_t quick_digits(const char *text, size_t len)
{
    if (len - 1 >= 8)
        return -1;
    uint64_t digits = (load_u64(text) ^ 0x3030303030303030u) << (64 - 8 * len);
    if ((digits | (digits + 0x7676767676767676u)) & 0x8080808080808080u)
        return -1;
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FFu;
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFFu;
    return (int64_t)((digits * 10000 + (digits >> 32)) & UINT32_MAX);
}

/* The same for up to sixteen. */
__attribute__((always_inline)) static inline int64_t quick_integer(struct str text)
{
    if (text.len <= 8)
        return quick_digits(text.ptr, text.len);
    int64_t high = quick_digits(text.ptr, text.len - 8), low = quick_digits(text.ptr + text.len - 8, 8);
    return (high | low) < 0 ? -1 : high * 100000000 + low;
}

bool strict_number_slowly(struct str text, enum column_unit unit, struct cell *cell);

/* A number as we write it in that unit, from a field of a record. False for anything else. */
__attribute__((always_inline)) static inline bool strict_number(struct str text, enum column_unit unit,
                                                                struct cell *cell)
{
    if (unit == UNIT_MS && text.len > 5 && text.ptr[text.len - 5] == '.') {
        int64_t whole = quick_digits(text.ptr, text.len - 5), fraction = quick_digits(text.ptr + text.len - 4, 4);
        *cell = cell_fixed(whole * FIXED_ONE + fraction * (FIXED_ONE / 10000), 4);
        if ((whole | fraction) >= 0)
            return true;
    } else {
        int64_t whole = quick_integer(text);
        *cell = unit == UNIT_MS ? cell_fixed((fixed)whole * FIXED_ONE, 4) : cell_make(CELL_INT, 0, (uint64_t)whole, 0);
        if (whole >= 0)
            return true;
    }
    return strict_number_slowly(text, unit, cell);
}

/* rewrite.c */
/* All zeros is empty. */
struct rewrite {
    struct buf csv;
    int spool; /* 0 while the text is small enough to stay in memory */
    bool in_row;
    uint64_t rows;
};

void rewrite_field(struct rewrite *rewrite, struct str text);
void rewrite_end_row(struct rewrite *rewrite);
/* Moves a long text to a temporary file. */
bool rewrite_drain(struct rewrite *rewrite, struct diag *diag);
/* From here on, `records` reads the new rows in place of its source. */
bool rewrite_finish(struct rewrite *rewrite, struct records *records);
/* The same for rows that `source` will give. The old source is the caller's to close. */
void records_switch(struct records *records, struct text_source source);

/* json_rows.c */
typedef VEC(struct str) title_list;

/* Has `records` read the JSON that it is about to read as CSV, and adds the keys to `titles`. A later row can bring
 * a new key, so all are read first; but if `live` names the only columns that matter (COL_NONE ends them) and the first
 * line has Time, Event and Pid, rows are passed on as they come. */
bool json_rows_convert(struct records *records, const enum column_id *live, title_list *titles, struct arena *arena);

/* json_member.c */
/* Empty if the object has none of that name, in any case. A text may be in `scratch`. */
struct cell json_member(struct str object, struct str name, struct buf *scratch);

#endif
