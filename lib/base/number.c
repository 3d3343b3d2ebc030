#include "base/number.h"

#include <stdio.h>
#include <stdlib.h>

fixed fixed_divide(fixed value, fixed divisor)
{
    fixed magnitude = (fixed_abs(value) + divisor / 2) / divisor;
    return value < 0 ? -magnitude : magnitude;
}

fixed floor_divide(fixed value, fixed divisor)
{
    return value / divisor - (value % divisor < 0);
}

fixed fixed_percent(fixed part, fixed whole)
{
    /* Millionths of a percent would overflow, and no output shows them. */
    fixed scaled = whole ? part * 1000000 / fixed_abs(whole) : 0;
    return whole && fixed_abs(scaled) < FIXED_LIMIT ? scaled * 100000 : FIXED_NONE;
}

int64_t fixed_ns(fixed milliseconds)
{
    if (milliseconds == (int64_t)milliseconds)
        return (int64_t)milliseconds / FIXED_NS;
    fixed ns = milliseconds / FIXED_NS;
    return ns == (int64_t)ns ? (int64_t)ns : UNKNOWN;
}

/* The eight decimal digits of a value below 10^8, one per byte, first digit lowest. */
static inline uint64_t spread_digits(uint64_t value)
{
    uint64_t fours = value / 10000 | (value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007Fu;
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000Fu;
    return tens | (twos - tens * 10) << 8;
}

/* Writes the last `count` (1 to 8) of the spread digits. */
static inline char *put_digits(char *out, uint64_t digits, int count)
{
    digits = (digits | 0x3030303030303030u) >> (8 * (8 - count));
    memcpy(out, &digits, 8);
    return out + count;
}

static inline char *put_short(char *out, uint64_t value)
{
    uint64_t digits = spread_digits(value);
    return put_digits(out, digits, 8 - __builtin_ctzll(digits | UINT64_C(1) << 56) / 8);
}

char *put_uint(char *out, uint64_t value)
{
    const uint64_t eight = 100000000;
    if (value < eight)
        return put_short(out, value);
    if (value < eight * eight)
        out = put_short(out, value / eight);
    else
        out = put_digits(put_short(out, value / eight / eight), spread_digits(value / eight % eight), 8);
    return put_digits(out, spread_digits(value % eight), 8);
}

char *put_int(char *out, int64_t value)
{
    *out = '-';
    return put_uint(out + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

char *put_hex(char *out, uint64_t value, int min_digits)
{
    int count = MAX((67 - __builtin_clzll(value | 1)) / 4, min_digits);
    *out++ = '0';
    *out++ = 'x';
    for (int i = count; i-- > 0; value >>= 4)
        out[i] = "0123456789ABCDEF"[value & 15];
    return out + count;
}

char *put_milliseconds(char *out, int64_t ns)
{
    uint64_t units = ((ns < 0 ? -(uint64_t)ns : (uint64_t)ns) + 50) / 100;
    *out = '-';
    out = put_uint(out + (ns < 0 && units), units / 10000);
    *out++ = '.';
    return put_digits(out, spread_digits(units % 10000), 4);
}

char *put_fixed(char *out, fixed value, int decimals)
{
    static const uint32_t steps[] = {1000000000, 100000000, 10000000, 1000000, 100000, 10000, 1000, 100, 10, 1};
    uint32_t step = steps[decimals < 0 ? 9 : decimals];
    fixed magnitude = fixed_abs(value) + step / 2;
    *out = '-';
    out += value < 0 && magnitude >= step;
    uint64_t fraction;
    if (magnitude <= UINT64_MAX) {
        out = put_uint(out, (uint64_t)magnitude / FIXED_ONE);
        fraction = (uint64_t)magnitude % FIXED_ONE;
    } else {
        const uint64_t eight = 100000000;
        fixed whole = magnitude / FIXED_ONE;
        uint64_t high = (uint64_t)(whole / eight / eight), low = (uint64_t)(whole - (fixed)high * eight * eight);
        out = high ? put_digits(put_uint(out, high), spread_digits(low / eight), 8) : put_uint(out, low / eight);
        out = put_digits(out, spread_digits(low % eight), 8);
        fraction = (uint64_t)(magnitude - whole * FIXED_ONE);
    }
    if (decimals == 0 || (decimals < 0 && !fraction))
        return out;
    *out++ = '.';
    out[0] = (char)('0' + fraction / 100000000);
    char *end = put_digits(out + 1, spread_digits(fraction % 100000000), 8);
    if (decimals > 0)
        return out + decimals;
    while (end[-1] == '0')
        end--;
    /* Exactly three decimals could be read back as a group of thousands. */
    return end - out == 3 ? end + 1 : end;
}

void buf_uint(struct buf *buf, uint64_t value)
{
    buf_commit(buf, put_uint(buf_reserve(buf, NUMBER_ROOM), value));
}

void buf_fixed(struct buf *buf, fixed value, int decimals)
{
    buf_commit(buf, put_fixed(buf_reserve(buf, NUMBER_ROOM), value, decimals));
}

void buf_real(struct buf *buf, double value, bool single)
{
    char text[NUMBER_ROOM];
    for (int digits = single ? 6 : 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (single ? (float)strtod(text, NULL) == (float)value : strtod(text, NULL) == value)
            break;
    }
    /* A program that links the library may have chosen a locale with a decimal comma. */
    for (const char *c = text; *c; c++)
        buf_char(buf, (char)(*c == ',' ? '.' : *c));
}

void buf_size(struct buf *buf, fixed bytes)
{
    static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB"};
    size_t unit = 0;
    for (; unit + 1 < COUNT(units) && fixed_abs(bytes) >= (fixed)1024 * FIXED_ONE; unit++)
        bytes /= 1024;
    buf_fixed(buf, bytes, unit ? 1 : 0);
    buf_puts(buf, units[unit]);
}

int hex_digit(char c)
{
    c = ascii_lower(c);
    return is_digit(c) ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

bool parse_uint(struct str text, uint64_t *value)
{
    bool hex = text.len > 2 && text.ptr[0] == '0' && ascii_lower(text.ptr[1]) == 'x';
    unsigned base = hex ? 16 : 10;
    uint64_t sum = 0;
    for (size_t i = hex ? 2 : 0; i < text.len; i++) {
        unsigned digit = (unsigned)hex_digit(text.ptr[i]);
        if (digit >= base || __builtin_mul_overflow(sum, base, &sum) || __builtin_add_overflow(sum, digit, &sum))
            return false;
    }
    if (text.len)
        *value = sum;
    return text.len > 0;
}
