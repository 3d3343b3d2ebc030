/* Unicode text: the strings of Windows as UTF-8, and case and width. Whatever goes in, valid UTF-8 comes out. */
#include "base/text.h"
#include <utf8proc.h>

#include "base/bytes.h"

static inline char *put_codepoint(char *out, uint32_t c)
{
    *out = (char)c;
    return out + (c < 0x80 ? 1 : utf8proc_encode_char((int32_t)c, (uint8_t *)out));
}

void buf_codepoint(struct buf *buf, uint32_t codepoint)
{
    buf_commit(buf, put_codepoint(buf_reserve(buf, 4), codepoint));
}

static uint32_t unit_at(const char *at, bool big_endian)
{
    return big_endian ? __builtin_bswap16(load_u16(at)) : load_u16(at);
}

void buf_utf16(struct buf *buf, struct str bytes, bool big_endian)
{
    char *out = buf_reserve(buf, bytes.len / 2 * 3);
    size_t i = 0;
    for (; !big_endian && i + 8 <= bytes.len && !(load_u64(bytes.ptr + i) & 0xFF80FF80FF80FF80u); i += 8, out += 4) {
        uint64_t pairs = (load_u64(bytes.ptr + i) | load_u64(bytes.ptr + i) >> 8) & 0x0000FFFF0000FFFFu;
        store_uint(out, pairs | pairs >> 16, 4);
    }
    for (; i + 2 <= bytes.len; i += 2) {
        uint32_t c = unit_at(bytes.ptr + i, big_endian);
        if (c >= 0xD800 && c < 0xE000) {
            uint32_t low = i + 4 <= bytes.len ? unit_at(bytes.ptr + i + 2, big_endian) : 0;
            bool paired = c < 0xDC00 && low >= 0xDC00 && low < 0xE000;
            c = paired ? 0x10000 + ((c & 0x3FF) << 10) + (low & 0x3FF) : REPLACEMENT_CHARACTER;
            i += paired ? 2 : 0;
        }
        out = put_codepoint(out, c);
    }
    buf_commit(buf, out);
}

void buf_utf16_name(struct buf *buf, struct str bytes)
{
    size_t start = buf->len;
    buf_utf16(buf, bytes, false);
    if (!memchr(buf->ptr + start, 0xEF, buf->len - start))
        return;
    for (buf->len = start; bytes.len >= 2;) {
        unsigned unit = load_u16(bytes.ptr);
        size_t len =
            unit >> 10 == 0xD800 >> 10 && bytes.len >= 4 && load_u16(bytes.ptr + 2) >> 10 == 0xDC00 >> 10 ? 4 : 2;
        buf_utf16(buf, str_head(bytes, len), false);
        if (len == 2 && unit >= 0xD800 && unit < 0xE000)
            buf_printf(buf, "%04X", unit);
        bytes = str_skip(bytes, len);
    }
}

void buf_latin1(struct buf *buf, struct str bytes)
{
    char *out = buf_reserve(buf, bytes.len * 2);
    for (size_t i = 0; i < bytes.len; i++)
        out = put_codepoint(out, (uint8_t)bytes.ptr[i]);
    buf_commit(buf, out);
}

/* The length of the sequence that starts the text, or 0 if it is not valid. */
static size_t decode_sequence(struct str text, uint32_t *codepoint)
{
    utf8proc_ssize_t len =
        utf8proc_iterate((const uint8_t *)text.ptr, (utf8proc_ssize_t)text.len, (int32_t *)codepoint);
    return (size_t)MAX(len, 0);
}

uint32_t utf8_next(struct str *text)
{
    uint32_t c = (uint8_t)text->ptr[0];
    size_t len = c < 0x80 ? 1 : decode_sequence(*text, &c);
    *text = str_skip(*text, MAX(len, 1));
    return len ? c : REPLACEMENT_CHARACTER;
}

/* How many bytes at the start are ASCII. */
static inline size_t ascii_length(struct str bytes)
{
    typedef uint64_t words __attribute__((vector_size(16), aligned(1), may_alias));
    const uint64_t high_bits = 0x8080808080808080u;
    size_t at = 0;
    for (; at + 4 * sizeof(words) <= bytes.len; at += 4 * sizeof(words)) {
        const words *block = (const words *)(bytes.ptr + at), any = block[0] | block[1] | block[2] | block[3];
        if ((any[0] | any[1]) & high_bits)
            break;
    }
    for (; at + 8 <= bytes.len; at += 8)
        if (load_u64(bytes.ptr + at) & high_bits)
            return at + (size_t)__builtin_ctzll(load_u64(bytes.ptr + at) & high_bits) / 8;
    while (at < bytes.len && !(bytes.ptr[at] & 0x80))
        at++;
    return at;
}

size_t utf8_valid_length(struct str bytes)
{
    size_t at = 0;
    while ((at += ascii_length(str_skip(bytes, at))) < bytes.len) {
        /* Most letters of European languages take two bytes. */
        if (at + 2 <= bytes.len && (uint8_t)bytes.ptr[at] - 0xC2u < 0x1E && (bytes.ptr[at + 1] & 0xC0) == 0x80) {
            at += 2;
            continue;
        }
        uint32_t c;
        size_t len = decode_sequence(str_skip(bytes, at), &c);
        if (!len)
            break;
        at += len;
    }
    return at;
}

void buf_to_utf16(struct buf *buf, struct str text)
{
    while (text.len) {
        uint32_t c = utf8_next(&text);
        if (c >= 0x10000)
            buf_uint_le(buf, 0xD800 + ((c - 0x10000) >> 10), 2);
        buf_uint_le(buf, c >= 0x10000 ? 0xDC00 + (c & 0x3FF) : c, 2);
    }
}

static inline uint32_t next_in_lower_case(struct str *text)
{
    if (text->ptr[0] & 0x80)
        return (uint32_t)utf8proc_tolower((int32_t)utf8_next(text));
    text->len--;
    return (uint32_t)ascii_lower(*text->ptr++);
}

void buf_lower(struct buf *buf, struct str text)
{
    char *out = buf_reserve(buf, 3 * text.len);
    const uint64_t ones = 0x0101010101010101u, tops = 0x80 * ones;
    while (text.len) {
        uint64_t word = text.len >= 8 ? load_u64(text.ptr) : tops;
        if (word & tops) {
            out = put_codepoint(out, next_in_lower_case(&text));
            continue;
        }
        /* Eight ASCII characters at once: the first sum sets a byte's top bit from A on, and the second after Z. */
        uint64_t capitals = (word + (0x80 - 'A') * ones) & ~(word + (0x7F - 'Z') * ones) & tops;
        store_uint(out, word | capitals >> 2, 8);
        out += 8;
        text = str_skip(text, 8);
    }
    buf_commit(buf, out);
}

size_t text_width(struct str text)
{
    size_t width = 0;
    while (text.len)
        width += (size_t)utf8proc_charwidth((int32_t)utf8_next(&text));
    return width;
}

bool text_equal_nocase(struct str a, struct str b)
{
    while (a.len && b.len)
        if (next_in_lower_case(&a) != next_in_lower_case(&b))
            return false;
    return !a.len && !b.len;
}

bool str_glob(struct str pattern, struct str text)
{
    struct str after_star = {0}, retry = {0};
    while (text.len) {
        uint32_t wanted = pattern.len ? next_in_lower_case(&pattern) : UINT32_MAX;
        if (wanted == '*') {
            after_star = pattern;
            retry = text;
        } else if (next_in_lower_case(&text) != wanted && wanted != '?') {
            if (!retry.len)
                return false;
            utf8_next(&retry);
            pattern = after_star;
            text = retry;
        }
    }
    while (str_starts(pattern, "*"))
        pattern = str_skip(pattern, 1);
    return !pattern.len;
}

bool program_matches(struct str pattern, struct str image)
{
    return str_glob(pattern, image) ||
           (str_ends_nocase(image, ".exe") && str_glob(pattern, str_head(image, image.len - 4)));
}

struct str path_without_compression(struct str path)
{
    static const char *const endings[] = {".gz", ".bz2", ".xz", ".zst", ".zip"};
    for (size_t i = 0; i < COUNT(endings); i++)
        if (str_ends_nocase(path, endings[i]))
            return str_head(path, path.len - strlen(endings[i]));
    return path;
}
