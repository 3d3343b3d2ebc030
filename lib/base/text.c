#include "base/text.h"

#include "base/bytes.h"

static char *put_codepoint(char *out, uint32_t c)
{
    if (c < 0x80) {
        *out++ = (char)c;
        return out;
    }
    int trailing = c < 0x800 ? 1 : c < 0x10000 ? 2 : 3;
    *out++ = (char)((0xFF80u >> trailing) | c >> (6 * trailing));
    while (trailing--)
        *out++ = (char)(0x80 | ((c >> (6 * trailing)) & 0x3F));
    return out;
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
    for (size_t i = 0; i + 2 <= bytes.len; i += 2) {
        uint32_t c = unit_at(bytes.ptr + i, big_endian);
        if (c >= 0xD800 && c < 0xE000) {
            uint32_t low = i + 4 <= bytes.len ? unit_at(bytes.ptr + i + 2, big_endian) : 0;
            bool paired = c < 0xDC00 && low >= 0xDC00 && low < 0xE000;
            c = paired ? 0x10000 + ((c & 0x3FF) << 10) + (low & 0x3FF) : 0xFFFD;
            i += paired ? 2 : 0;
        }
        out = put_codepoint(out, c);
    }
    buf_commit(buf, out);
}

void buf_latin1(struct buf *buf, struct str bytes)
{
    char *out = buf_reserve(buf, bytes.len * 2);
    for (size_t i = 0; i < bytes.len; i++)
        out = put_codepoint(out, (uint8_t)bytes.ptr[i]);
    buf_commit(buf, out);
}

/* The length of the multi-byte sequence that starts the text, or 0 if it is not valid. */
static size_t decode_sequence(struct str text, uint32_t *codepoint)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t lead = (uint8_t)text.ptr[0];
    size_t len = lead >= 0xF8 ? 0 : lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : lead >= 0xC0 ? 2 : 0;
    if (!len || len > text.len)
        return 0;
    uint32_t c = lead & (0x7Fu >> len);
    for (size_t i = 1; i < len; i++) {
        if ((text.ptr[i] & 0xC0) != 0x80)
            return 0;
        c = c << 6 | (uint32_t)(text.ptr[i] & 0x3F);
    }
    *codepoint = c;
    return c >= least[len] && c <= 0x10FFFF && (c < 0xD800 || c >= 0xE000) ? len : 0;
}

uint32_t utf8_next(struct str *text)
{
    static const uint16_t cp1252[] = {0x20AC, 0x81,   0x201A, 0x192,  0x201E, 0x2026, 0x2020, 0x2021,
                                      0x2C6,  0x2030, 0x160,  0x2039, 0x152,  0x8D,   0x17D,  0x8F,
                                      0x90,   0x2018, 0x2019, 0x201C, 0x201D, 0x2022, 0x2013, 0x2014,
                                      0x2DC,  0x2122, 0x161,  0x203A, 0x153,  0x9D,   0x17E,  0x178};
    uint32_t byte = (uint8_t)text->ptr[0], c = 0;
    size_t len = byte < 0x80 ? 0 : decode_sequence(*text, &c);
    *text = str_skip(*text, MAX(len, 1));
    return len ? c : byte >= 0x80 && byte < 0xA0 ? cp1252[byte - 0x80] : byte;
}

size_t utf8_valid_length(struct str bytes)
{
    const uint64_t high_bits = 0x8080808080808080u;
    size_t at = 0;
    while (at < bytes.len) {
        const char *p = bytes.ptr + at;
        if (at + 32 <= bytes.len &&
            !((load_u64(p) | load_u64(p + 8) | load_u64(p + 16) | load_u64(p + 24)) & high_bits)) {
            at += 32;
            continue;
        }
        while (at < bytes.len && !(bytes.ptr[at] & 0x80))
            at++;
        uint32_t c;
        size_t len = at < bytes.len ? decode_sequence(str_skip(bytes, at), &c) : 0;
        if (!len)
            break;
        at += len;
    }
    return at;
}

void buf_utf8(struct buf *buf, struct str bytes)
{
    while (bytes.len) {
        size_t valid = utf8_valid_length(bytes);
        buf_add(buf, str_head(bytes, valid));
        bytes = str_skip(bytes, valid);
        if (bytes.len)
            buf_codepoint(buf, utf8_next(&bytes));
    }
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

static uint32_t lower_codepoint(uint32_t c)
{
    /* In a range with step 2, capitals and small letters alternate. */
    static const struct {
        uint16_t first, last, step;
        int16_t shift;
    } ranges[] = {
        {0xC0, 0xD6, 1, 32},     {0xD8, 0xDE, 1, 32},   {0x100, 0x12E, 2, 1},    {0x132, 0x136, 2, 1},
        {0x139, 0x147, 2, 1},    {0x14A, 0x176, 2, 1},  {0x178, 0x178, 1, -121}, {0x179, 0x17D, 2, 1},
        {0x218, 0x21A, 2, 1},    {0x386, 0x386, 1, 38}, {0x388, 0x38A, 1, 37},   {0x38C, 0x38C, 1, 64},
        {0x38E, 0x38F, 1, 63},   {0x391, 0x3AB, 1, 32}, {0x400, 0x40F, 1, 80},   {0x410, 0x42F, 1, 32},
        {0x460, 0x480, 2, 1},    {0x48A, 0x4BE, 2, 1},  {0x1E00, 0x1E94, 2, 1},  {0x1EA0, 0x1EFE, 2, 1},
        {0xFF21, 0xFF3A, 1, 32},
    };
    if (c < 0x80)
        return (uint32_t)ascii_lower((char)c);
    for (size_t i = 0; i < COUNT(ranges); i++)
        if (c >= ranges[i].first && c <= ranges[i].last && (c - ranges[i].first) % ranges[i].step == 0)
            return (uint32_t)((int32_t)c + ranges[i].shift);
    return c;
}

void buf_lower(struct buf *buf, struct str text)
{
    while (text.len)
        buf_codepoint(buf, lower_codepoint(utf8_next(&text)));
}

size_t text_width(struct str text)
{
    size_t width = 0;
    while (text.len) {
        uint32_t c = utf8_next(&text);
        bool combining = (c >= 0x300 && c < 0x370) || (c >= 0x200B && c < 0x2010) || (c >= 0xFE00 && c < 0xFE10);
        bool wide = (c >= 0x1100 && c < 0x1160) || (c >= 0x2E80 && c < 0xA4D0) || (c >= 0xAC00 && c < 0xD7A4) ||
                    (c >= 0xF900 && c < 0xFB00) || (c >= 0xFF01 && c < 0xFF61) || (c >= 0x1F300 && c < 0x40000);
        width += combining ? 0 : wide ? 2 : 1;
    }
    return width;
}
