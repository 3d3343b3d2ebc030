/* Rows, as they pass from whatever makes a table to whatever writes or reads it. */
#ifndef TABLE_ROW_H
#define TABLE_ROW_H

#include "base/number.h"

enum column_type {
    COLUMN_TEXT,
    COLUMN_ID,    /* a number that names a thing, and differs between runs: Pid */
    COLUMN_KEY,   /* a number that names the same thing in every run: Core */
    COLUMN_COUNT, /* a whole number that adds up */
    COLUMN_BYTES,
    COLUMN_TIME, /* a point in time */
    COLUMN_DURATION,
    COLUMN_NUMBER,  /* any other amount */
    COLUMN_RATIO,   /* a number that does not add up: Percent */
    COLUMN_UNKNOWN, /* of an input table, until its cells have been surveyed */
};

struct column {
    const char *name;
    enum column_type type;
    const char *help;
    bool optional; /* written only when asked for */
};

enum cell_kind {
    CELL_EMPTY,
    CELL_INT,
    CELL_UINT,
    CELL_NS,     /* written as milliseconds */
    CELL_STATUS, /* written like 0xC0000011 */
    CELL_FIXED,
    CELL_TEXT,
    CELL_PLAIN,   /* text known to need no quotes in CSV */
    CELL_NUMERAL, /* text that is a valid JSON number */
    CELL_JSON,    /* text that is any other JSON value */
};

/* Text is valid UTF-8, and need live only until the row has been put. */
struct cell {
    enum cell_kind kind;
    int decimals; /* of a CELL_FIXED */
    union {
        int64_t integer;
        struct {
            uint64_t natural, upper;
        };
        fixed number;
        struct str text;
    };
};

/* Every cell is made from the same two words. The compiler can then keep it in registers; with
 * each member of the union set by name, copying cells took a quarter of the time of a table. */
static inline struct cell cell_make(enum cell_kind kind, int decimals, uint64_t lower, uint64_t upper)
{
    struct cell cell;
    cell.kind = kind;
    cell.decimals = decimals;
    cell.natural = lower;
    cell.upper = upper;
    return cell;
}

#define NO_CELL cell_make(CELL_EMPTY, 0, 0, 0)

static inline struct cell cell_int(int64_t value)
{
    return cell_make(value == UNKNOWN ? CELL_EMPTY : CELL_INT, 0, (uint64_t)value, 0);
}

static inline struct cell cell_uint(uint64_t value)
{
    return cell_make(CELL_UINT, 0, value, 0);
}

static inline struct cell cell_ns(int64_t ns)
{
    return cell_make(ns == UNKNOWN ? CELL_EMPTY : CELL_NS, 0, (uint64_t)ns, 0);
}

static inline struct cell cell_status(uint32_t status)
{
    return cell_make(CELL_STATUS, 0, status, 0);
}

static inline struct cell cell_fixed(fixed value, int decimals)
{
    return cell_make(value == FIXED_NONE ? CELL_EMPTY : CELL_FIXED, decimals, (uint64_t)value, (uint64_t)(value >> 64));
}

/* A number with the decimals that its type of column has. */
static inline struct cell cell_typed(fixed value, enum column_type type)
{
    return cell_fixed(value, type == COLUMN_TIME || type == COLUMN_DURATION ? 4 : DECIMALS_AS_NEEDED);
}

static inline struct cell cell_of(enum cell_kind kind, struct str text)
{
    return cell_make(text.len ? kind : CELL_EMPTY, 0, (uintptr_t)text.ptr, text.len);
}

static inline struct cell cell_text(struct str text)
{
    return cell_of(CELL_TEXT, text);
}

static inline bool cell_holds_text(const struct cell *cell)
{
    return cell->kind >= CELL_TEXT;
}

/* Writes a cell that does not hold text; see NUMBER_ROOM. */
__attribute__((always_inline)) static inline char *put_cell(char *out, const struct cell *cell)
{
    switch (cell->kind) {
    case CELL_INT: return put_int(out, cell->integer);
    case CELL_UINT: return put_uint(out, cell->natural);
    case CELL_NS: return put_milliseconds(out, cell->integer);
    case CELL_STATUS: return put_status(out, (uint32_t)cell->natural);
    case CELL_FIXED: return put_fixed(out, cell->number, cell->decimals);
    default: return out;
    }
}

/* Adds any cell as bare text. */
static inline void buf_cell(struct buf *buf, const struct cell *cell)
{
    if (cell_holds_text(cell))
        buf_add(buf, cell->text);
    else
        buf_commit(buf, put_cell(buf_reserve(buf, NUMBER_ROOM), cell));
}

/* Takes one table: `begin` once, then `put` with a cell per column. False means stop;
 * the sink has then recorded why. It copies what it needs of the columns. */
struct row_sink {
    bool (*begin)(struct row_sink *sink, const struct column *columns, size_t count);
    bool (*put)(struct row_sink *sink, const struct cell *cells);
    const bool *used; /* after `begin`: which columns it will look at; NULL for all */
    /* Optional, and together the same as `put`: a row's text can be made on any thread, and handed in later. */
    void (*format)(const struct row_sink *sink, struct buf *text, const struct cell *cells);
    bool (*put_formatted)(struct row_sink *sink, struct str rows);
};

static inline bool sink_uses(const struct row_sink *sink, size_t column)
{
    return !sink->used || sink->used[column];
}

#endif
