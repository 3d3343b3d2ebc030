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
    fixed total = value + (*sum == FIXED_NONE ? 0 : *sum);
    *sum = total;
    return (unsigned __int128)(total + FIXED_LIMIT) <= 2 * FIXED_LIMIT;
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
char *put_int(char *out, int64_t value);

char *put_large(char *out, uint64_t value);
char *put_fixed(char *out, fixed value, int decimals);

/* The four digits of each number below 10000, the first in the lowest byte. */
extern const char four_digits[10000][4];

static inline char *put_four(char *out, uint64_t value)
{
    memcpy(out, four_digits[value], 4);
    return out + 4;
}

/* Writes the `count` digits in a word, without the zeros before the last of them. */
static inline char *put_digits(char *out, uint64_t digits, size_t count)
{
    const uint64_t values = count == 4 ? 0x0F0F0F0Fu : 0x0F0F0F0F0F0F0F0Fu, last = UINT64_C(1) << 8 * (count - 1);
    unsigned zero_bits = (unsigned)__builtin_ctzll((digits & values) | last) & 56;
    digits >>= zero_bits;
    memcpy(out, &digits, 8);
    return out + count - zero_bits / 8;
}

/* Of at most eight digits. */
static inline char *put_small(char *out, uint64_t value)
{
    uint32_t high, low;
    if (value < 10000) {
        memcpy(&low, four_digits[value], 4);
        return put_digits(out, low, 4);
    }
    uint32_t upper = (uint32_t)value / 10000;
    memcpy(&high, four_digits[upper], 4);
    memcpy(&low, four_digits[(uint32_t)value - upper * 10000], 4);
    return put_digits(out, (uint64_t)low << 32 | high, 8);
}

static inline char *put_uint(char *out, uint64_t value)
{
    /* The first test is put_small's own, which the commonest numbers then pass only once. */
    if (value < 10000)
        return put_small(out, value);
    return value < 100000000 ? put_small(out, value) : put_large(out, value);
}

static inline char *put_milliseconds(char *out, int64_t ns)
{
    uint64_t units = ((uint64_t)ns + 50) / 100;
    if (ns < 0) {
        units = (50 - (uint64_t)ns) / 100;
        *out = '-';
        out += units > 0;
    }
    out = put_uint(out, units / 10000);
    *out = '.';
    return put_four(out + 1, units % 10000);
}

#define ALTERNATELY 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#ifdef __clang__
#define INTERLEAVE(a, b) __builtin_shufflevector(a, b, ALTERNATELY)
#else
#define INTERLEAVE(a, b) __builtin_shuffle(a, b, (__typeof__(a)){ALTERNATELY})
#endif

/* Writes 0x and the first `count` of a value's 16 hexadecimal digits. */
static inline char *put_hex_digits(char *out, uint64_t value, size_t count)
{
    typedef int8_t sixteen __attribute__((vector_size(16)));
    typedef uint64_t two __attribute__((vector_size(16)));
    uint64_t bytes = __builtin_bswap64(value);
    sixteen high = (sixteen)(two){bytes >> 4}, low = (sixteen)(two){bytes};
    sixteen digits = INTERLEAVE(high, low) & 15;
    digits += '0' + ((digits > 9) & ('A' - '9' - 1));
    out[0] = '0';
    out[1] = 'x';
    memcpy(out + 2, &digits, sizeof digits);
    return out + 2 + count;
}

static inline char *put_hex(char *out, uint64_t value)
{
    size_t count = (size_t)(67 - __builtin_clzll(value | 1)) / 4;
    return put_hex_digits(out, value << (64 - 4 * count), count);
}

static inline char *put_status(char *out, uint32_t status)
{
    return put_hex_digits(out, (uint64_t)status << 32, 8);
}

void buf_uint(struct buf *buf, uint64_t value);
void buf_fixed(struct buf *buf, fixed value, int decimals);
/* The shortest text that reads back as the same double (or float). */
void buf_real(struct buf *buf, double value, bool single);
/* Rounded for people, like "6 min 56 s" or "1.25 ms". */
void buf_duration(struct buf *buf, fixed milliseconds);
/* Like "1.5 MiB". */
void buf_size(struct buf *buf, fixed bytes);

/* Decimal digits, or hexadecimal ones after 0x; nothing else. */
bool parse_uint(struct str text, uint64_t *value);
int hex_digit(char c);

#endif
