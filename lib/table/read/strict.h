/* Our own tables, read with no guess. What does not fit is left to the adapters in import/. */
#ifndef TABLE_READ_STRICT_H
#define TABLE_READ_STRICT_H

#include "base/bytes.h"
#include "table/cell.h"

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

#endif
