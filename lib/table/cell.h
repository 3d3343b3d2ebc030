/* One value of a row. */
#ifndef TABLE_CELL_H
#define TABLE_CELL_H

#include "base/number.h"
#include "table/columns.h"

enum { CELL_HOLDS_TEXT = 8 };

enum cell_kind {
    CELL_EMPTY = 0,
    CELL_INT,
    CELL_UINT,
    CELL_NS,     /* written as milliseconds */
    CELL_STATUS, /* written like 0xC0000011 */
    CELL_FIXED,
    CELL_TEXT = CELL_HOLDS_TEXT | 0,
    CELL_PLAIN = CELL_HOLDS_TEXT | 1,   /* text known to need no quotes in CSV */
    CELL_NUMERAL = CELL_HOLDS_TEXT | 2, /* text that is a valid JSON number */
    CELL_JSON = CELL_HOLDS_TEXT | 3,    /* text that is any other JSON value */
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

/* A number with the decimals that its unit has. */
static inline struct cell cell_typed(fixed value, enum column_unit unit)
{
    return cell_fixed(value, unit == UNIT_MS ? 4 : DECIMALS_AS_NEEDED);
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
    return cell->kind & CELL_HOLDS_TEXT;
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

/* The same value in a cell that holds text, which for a number is in `digits`. An empty cell stays empty. */
static inline struct cell cell_as_text(const struct cell *cell, char digits[NUMBER_ROOM])
{
    if (cell_holds_text(cell))
        return *cell;
    return cell_of(CELL_NUMERAL, (struct str){digits, (size_t)(put_cell(digits, cell) - digits)});
}

/* Adds any cell as bare text. */
static inline void buf_cell(struct buf *buf, const struct cell *cell)
{
    if (cell_holds_text(cell))
        buf_add(buf, cell->text);
    else
        buf_commit(buf, put_cell(buf_reserve(buf, NUMBER_ROOM), cell));
}

/* FIXED_NONE for text. A time is rounded as it is written, so that it makes no difference whether a row was piped. */
static inline fixed cell_number(const struct cell *cell)
{
    switch (cell->kind) {
    case CELL_FIXED: return cell->number;
    case CELL_INT: return (fixed)cell->integer * FIXED_ONE;
    case CELL_UINT: return (fixed)cell->natural * FIXED_ONE;
    case CELL_NS:
        return (cell->integer < 0 ? fixed_divide(cell->integer, 100) : (fixed)((cell->natural + 50) / 100)) *
               (100 * FIXED_NS);
    default: return FIXED_NONE;
    }
}

#endif
