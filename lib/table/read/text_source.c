/* A table's bytes as UTF-8 text. */
#include "table/read/read.h"

#include <errno.h>

#include "base/text.h"

#define READ_SIZE (128 * KIB)
#define FORK_IN_MEMORY (8 * MIB)

/* Byte order marks, the longest first. */
static const struct {
    struct str bytes;
    const char *encoding;
} marks[] = {{{"\xFF\xFE\0\0", 4}, "UTF-32LE"}, {{"\xFF\xFE", 2}, "UTF-16LE"}, {{"\xFE\xFF", 2}, "UTF-16BE"}};

bool text_source_open(struct text_source *source, struct input *input, const char *encoding, struct diag *diag)
{
    struct str start = input_peek(input, 4);
    const char *marked = NULL;
    size_t bom = str_starts(start, UTF8_BOM) ? strlen(UTF8_BOM) : 0;
    for (size_t i = 0; i < COUNT(marks) && !marked; i++) {
        if (str_equal(str_head(start, marks[i].bytes.len), marks[i].bytes)) {
            marked = marks[i].encoding;
            bom = marks[i].bytes.len;
        }
    }
    bool overrides =
        encoding && !str_among(str_of(encoding), marked ? "UTF-16 UTF16 UTF-16LE UTF-16BE UTF-32 UTF32" : "UTF-8 UTF8");
    *source = (struct text_source){.diag = diag,
                                   .name = input_name(input),
                                   .input = input,
                                   .fd = -1,
                                   .size = (uint64_t)MAX(input_size(input), 0),
                                   .encoding = overrides ? encoding : marked,
                                   .has_bom = bom};
    if (!source->encoding && memchr(start.ptr, '\0', start.len))
        return diag_fail(
            diag,
            "%s: there are zero bytes at its start, so it is no text, or is UTF-16 without a byte order mark; "
            "for that, give --encoding UTF-16LE or UTF-16BE, or convert this one file with iconv",
            source->name);
    char skipped[4];
    source->offset = bom ? input_read(input, skipped, bom) : 0;
    return !source->encoding || (source->decoder = os_decoder_open(source->encoding)) ||
           diag_fail(diag, "--encoding: this system does not know \"%s\"; give a name like cp1251, cp932 or UTF-16LE",
                     source->encoding);
}

static size_t take_bytes(struct text_source *source, struct buf *into)
{
    if (source->ended)
        return 0;
    if (source->make) {
        size_t before = into->len;
        while (into->len == before && !source->ended)
            source->ended = !source->make(source->maker, into);
        return into->len - before;
    }
    char *room = buf_reserve(into, READ_SIZE);
    int64_t got = source->input ? (int64_t)input_read(source->input, room, READ_SIZE)
                                : os_read_at(source->fd, room, READ_SIZE, source->offset);
    if (got < 0)
        diag_fail(source->diag, "cannot read the input again: %s; check the disk", strerror(errno));
    source->ended = got <= 0;
    into->len += (size_t)MAX(got, 0);
    source->offset += (uint64_t)MAX(got, 0);
    return (size_t)MAX(got, 0);
}

/* The length of UTF-8 without a last character that the next read would complete. */
static size_t whole_length(struct str bytes)
{
    const uint8_t *end = (const uint8_t *)bytes.ptr + bytes.len;
    for (size_t back = 1; back <= MIN(bytes.len, 3) && *(end - back) >= 0x80; back++)
        if (*(end - back) >= 0xC0)
            return bytes.len - back;
    return bytes.len;
}

static void decode(struct text_source *source, struct buf *text)
{
    struct str bytes = buf_str(&source->raw);
    if (source->decoder) {
        bytes.len = os_decode(source->decoder, bytes, source->ended, text);
    } else {
        bytes.len = source->ended ? bytes.len : whole_length(bytes);
        if (buf_utf8(text, bytes) && !source->warned) {
            source->warned = true;
            diag_say(source->diag, DIAG_WARNING,
                     "%s: not UTF-8, so it is read as Windows-1252; if its letters come out wrong, "
                     "name its encoding, like --encoding cp1251, or convert this one file with iconv",
                     source->name);
        }
    }
    buf_drop(&source->raw, bytes.len);
}

bool text_source_read(struct text_source *source, struct buf *text)
{
    size_t start = text->len;
    decode(source, text);
    while (text->len == start && !source->ended) {
        if (source->decoder || source->raw.len) {
            take_bytes(source, &source->raw);
        } else {
            /* Most text is valid as it is, so it is read straight to where it is wanted. */
            take_bytes(source, text);
            size_t valid = start + utf8_valid_length(str_skip(buf_str(text), start));
            buf_add(&source->raw, str_skip(buf_str(text), valid));
            text->len = valid;
        }
        decode(source, text);
    }
    diag_progress(source->diag, "reading", source->offset, source->size);
    return text->len > start;
}

bool text_source_fork(struct text_source *source, struct text_source *copy)
{
    bool is_file = source->input && input_size(source->input) >= 0;
    while ((source->make || (source->input && !is_file && source->raw.len < FORK_IN_MEMORY)) &&
           take_bytes(source, &source->raw))
        continue;
    if (source->input && !source->ended) {
        source->fd = input_take_file(source->input, &source->size);
        source->offset = is_file ? source->offset : 0;
        source->input = NULL;
        source->ended = source->fd < 0;
    }
    *copy = *source;
    copy->raw = (struct buf){0};
    copy->warned = true;
    copy->free_maker = NULL;
    copy->decoder = source->decoder ? os_decoder_open(source->encoding) : NULL;
    buf_add(&copy->raw, buf_str(&source->raw));
    return !source->diag->failed;
}

void text_source_close(struct text_source *source)
{
    os_close(source->fd);
    source->fd = -1;
    os_decoder_close(source->decoder);
    source->decoder = NULL;
    if (source->free_maker)
        source->free_maker(source->maker);
    source->free_maker = NULL;
    buf_free(&source->raw);
}

bool text_read_file(const char *path, const char *encoding, size_t limit, struct buf *text, struct diag *diag)
{
    struct input *input = input_open(path, diag);
    if (input && input_next_member(input)) {
        struct text_source source;
        for (bool more = text_source_open(&source, input, encoding, diag); more && text->len <= limit;)
            more = text_source_read(&source, text);
        text_source_close(&source);
        if (text->len > limit)
            diag_fail(diag,
                      "%s: larger than the limit of %zu MiB for this kind of file; check that it is the right one",
                      input_name(input), limit / MIB);
        else if (str_starts(buf_str(text), LFS_POINTER_START))
            diag_fail(diag, LFS_POINTER_REFUSAL, input_name(input));
        else if (input_next_member(input))
            diag_fail(diag, "%s: this is an archive of several files; give the one file, as text", path);
    }
    input_close(input);
    return !diag->failed;
}
