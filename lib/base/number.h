/* Exact numbers, written without printf or the locale. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include "base/str.h"

/* A number from a table, in billionths. Times are milliseconds, so a nanosecond is FIXED_NS. */
typedef __int128 fixed __attribute__((aligned(8)));
#define FIXED_ONE 1000000000
#define FIXED_NS 1000
/* Inputs and sums stay within this bound, which leaves room to scale one to a percentage. */
#define FIXED_LIMIT ((fixed)1 << 104)
#define FIXED_NONE (-((fixed)1 << 126))
/* A time, or another 64-bit value, that is not known. */
#define UNKNOWN INT64_MIN

static inline fixed fixed_abs(fixed value)
{
    return value < 0 ? -value : value;
}

/* Adds a value that may be FIXED_NONE to a sum that may be. False if the sum passes the limit. */
static inline bool fixed_add(fixed *sum, fixed value)
{
    if (value == FIXED_NONE)
        return true;
    *sum = *sum == FIXED_NONE ? value : *sum + value;
    return fixed_abs(*sum) <= FIXED_LIMIT;
}

static inline double fixed_double(fixed value)
{
    return (value == (int64_t)value ? (double)(int64_t)value : (double)value) / FIXED_ONE;
}

/* Rounded to nearest, halves away from zero. The divisor is positive. */
fixed fixed_divide(fixed value, fixed divisor);
fixed floor_divide(fixed value, fixed divisor);
/* 100 * part / whole, or FIXED_NONE if whole is 0. */
fixed fixed_percent(fixed part, fixed whole);
/* Whole nanoseconds, or UNKNOWN if the value is FIXED_NONE or out of range. */
int64_t fixed_ns(fixed milliseconds);

/* Each put_ writes fewer than NUMBER_ROOM bytes and returns the end of the number. */
enum { NUMBER_ROOM = 64, DECIMALS_AS_NEEDED = -1 };
char *put_uint(char *out, uint64_t value);
char *put_int(char *out, int64_t value);
char *put_hex(char *out, uint64_t value, int min_digits);
char *put_milliseconds(char *out, int64_t ns);
char *put_fixed(char *out, fixed value, int decimals);

void buf_uint(struct buf *buf, uint64_t value);
void buf_fixed(struct buf *buf, fixed value, int decimals);
/* The shortest text that reads back as the same double (or float). */
void buf_real(struct buf *buf, double value, bool single);
/* Like "1.5 MiB". */
void buf_size(struct buf *buf, fixed bytes);

/* Decimal digits, or hexadecimal ones after 0x; nothing else. */
bool parse_uint(struct str text, uint64_t *value);
int hex_digit(char c);

#endif
