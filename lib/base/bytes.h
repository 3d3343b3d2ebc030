/* Little-endian reads of untrusted bytes. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include "base/str.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a little-endian host is required");

/* Unchecked: the caller has shown that the bytes are there. */
static inline uint16_t load_u16(const void *at)
{
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static inline uint32_t load_u32(const void *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static inline uint64_t load_u64(const void *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

/* `width` is 1, 2, 4 or 8. */
static inline uint64_t load_uint(const void *at, size_t width)
{
    if (width == 8)
        return load_u64(at);
    if (width == 4)
        return load_u32(at);
    if (width == 2)
        return load_u16(at);
    return *(const uint8_t *)at;
}

static inline void store_uint(void *at, uint64_t value, size_t width)
{
    memcpy(at, &value, width);
}

static inline void buf_uint_le(struct buf *buf, uint64_t value, size_t width)
{
    buf_bytes(buf, &value, width);
}

static inline bool all_zero(const uint8_t *bytes, size_t len)
{
    return len == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, len - 1) == 0);
}

/* Checked reads with a sticky error: read every field, then test `failed` once. */
struct cursor {
    const uint8_t *next;
    size_t left;
    bool failed;
};

static inline struct cursor cursor_over(struct str bytes)
{
    return (struct cursor){(const uint8_t *)bytes.ptr, bytes.len, false};
}

/* After one short read, every read gives nothing. */
static inline struct str cursor_bytes(struct cursor *cur, size_t len)
{
    if (cur->failed || len > cur->left) {
        cur->failed = true;
        return STR("");
    }
    struct str bytes = {(const char *)cur->next, len};
    cur->next += len;
    cur->left -= len;
    return bytes;
}

static inline uint64_t cursor_uint(struct cursor *cur, size_t width)
{
    struct str bytes = cursor_bytes(cur, width);
    return bytes.len ? load_uint(bytes.ptr, width) : 0;
}

/* Text of 1- or 2-byte units, up to a NUL (which is consumed) or to the end. */
static inline struct str cursor_text(struct cursor *cur, size_t unit)
{
    const uint64_t ones = unit == 2 ? 0x0001000100010001u : 0x0101010101010101u, tops = ones << (8 * unit - 1);
    size_t len = 0;
    while (len + 8 <= cur->left && !((load_u64(cur->next + len) - ones) & ~load_u64(cur->next + len) & tops))
        len += 8;
    while (len + unit <= cur->left && (cur->next[len] | cur->next[len + unit - 1]))
        len += unit;
    struct str text = cursor_bytes(cur, len);
    cursor_bytes(cur, MIN(unit, cur->left));
    return text;
}

#endif
