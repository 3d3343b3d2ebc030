/* Numbers, units and dates as people and their programs write them. */
#ifndef TABLE_FOREIGN_NUMERAL_H
#define TABLE_FOREIGN_NUMERAL_H

#include "base/bytes.h"
#include "table/row.h"

struct unit {
    const char *names;
    enum column_type type; /* COLUMN_BYTES, COLUMN_DURATION or COLUMN_RATIO */
    fixed worth;           /* in bytes, milliseconds or percent */
    bool whole;            /* nobody writes fractions of it */
};

const struct unit *unit_named(struct str name);

struct numeral {
    fixed digits;
    int exponent;            /* of 10, if an ambiguous mark is a decimal one */
    char ambiguous;          /* the mark of "1,234" or "1.234", else 0 */
    char decimal_mark;       /* what the text proves the decimal mark to be, else 0 */
    const struct unit *unit; /* written after it, or NULL */
};

bool is_missing(struct str text);
bool numeral_parse(struct str text, struct numeral *numeral);
/* `worth` is that of its unit, or FIXED_ONE. False if the value is out of range. */
bool numeral_value(const struct numeral *numeral, bool mark_groups, fixed worth, fixed *value);
/* For options: a decimal point and no grouping. `*unit` is NULL if there is none. */
bool parse_amount(struct str text, fixed *value, const struct unit **unit);
/* An option's time, in milliseconds unless it has a unit. */
bool parse_duration(struct str text, int64_t *ns);

/* "17:39:54.5" or "7:37:18 PM", in units of 100 ns. Takes it off the front of `text`. */
bool clock_parse(struct str *text, int64_t *time);

/* A date and time, as FILETIMEs under both readings of "1/8/2026". Where only one
 * reading is possible the other is UNKNOWN; where the order is beyond doubt they are equal. */
struct moment {
    int64_t month_first, day_first;
    bool utc;
};

bool moment_parse(struct str text, struct moment *moment);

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

#endif
