#include "table/read/text_source.h"

#include <errno.h>

#include "base/text.h"

#define READ_SIZE (128 * KIB)
#define FORK_IN_MEMORY (8 * MIB)

void text_source_open(struct text_source *source, struct input *input, struct diag *diag)
{
    struct str start = input_peek(input, 4);
    *source = (struct text_source){.diag = diag, .input = input, .fd = -1, .size = (uint64_t)MAX(input_size(input), 0)};
    bool little = str_starts(start, "\xFF\xFE"), big = str_starts(start, "\xFE\xFF");
    size_t bom = little || big ? 2 : str_starts(start, "\xEF\xBB\xBF") ? 3 : 0;
    if (!bom && start.len >= 4) {
        little = start.ptr[0] && !start.ptr[1] && start.ptr[2] && !start.ptr[3];
        big = !start.ptr[0] && start.ptr[1] && !start.ptr[2] && start.ptr[3];
    }
    source->encoding = little ? ENCODING_UTF16_LE : big ? ENCODING_UTF16_BE : ENCODING_UTF8;
    source->has_bom = bom;
    char skipped[3];
    source->offset = bom ? input_read(input, skipped, bom) : 0;
}

static size_t take_bytes(struct text_source *source, struct buf *into)
{
    if (source->ended)
        return 0;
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

/* The length of `bytes` without a last character that the next read would complete. */
static size_t whole_length(const struct text_source *source, struct str bytes)
{
    const uint8_t *end = (const uint8_t *)bytes.ptr + bytes.len;
    if (source->ended)
        return bytes.len;
    if (source->encoding != ENCODING_UTF8) {
        size_t even = bytes.len & ~(size_t)1;
        return even && (bytes.ptr[even - (source->encoding == ENCODING_UTF16_LE ? 1 : 2)] & 0xFC) == 0xD8 ? even - 2
                                                                                                          : even;
    }
    for (size_t back = 1; back <= MIN(bytes.len, 3) && *(end - back) >= 0x80; back++)
        if (*(end - back) >= 0xC0)
            return bytes.len - back;
    return bytes.len;
}

bool text_source_read(struct text_source *source, struct buf *text)
{
    size_t start = text->len;
    while (text->len == start && (!source->ended || source->raw.len)) {
        if (source->encoding == ENCODING_UTF8 && !source->raw.len) {
            /* Most text is valid as it is, so it is read straight to where it is wanted. */
            take_bytes(source, text);
            size_t valid = start + utf8_valid_length(str_skip(buf_str(text), start));
            buf_add(&source->raw, str_skip(buf_str(text), valid));
            text->len = valid;
        } else if (!whole_length(source, buf_str(&source->raw))) {
            take_bytes(source, &source->raw);
        }
        struct str whole = str_head(buf_str(&source->raw), whole_length(source, buf_str(&source->raw)));
        if (source->encoding == ENCODING_UTF8)
            buf_utf8(text, whole);
        else
            buf_utf16(text, whole, source->encoding == ENCODING_UTF16_BE);
        buf_drop(&source->raw, whole.len);
    }
    diag_progress(source->diag, "reading", source->offset, source->size);
    return text->len > start;
}

bool text_source_fork(struct text_source *source, struct text_source *copy)
{
    bool is_file = source->input && input_size(source->input) >= 0;
    while (source->input && !is_file && source->raw.len < FORK_IN_MEMORY && take_bytes(source, &source->raw))
        continue;
    if (source->input && !source->ended) {
        source->fd = input_take_file(source->input, &source->size);
        source->offset = is_file ? source->offset : 0;
        source->input = NULL;
        source->ended = source->fd < 0;
    }
    *copy = *source;
    copy->raw = (struct buf){0};
    buf_add(&copy->raw, buf_str(&source->raw));
    return !source->diag->failed;
}

void text_source_close(struct text_source *source)
{
    os_close(source->fd);
    source->fd = -1;
    buf_free(&source->raw);
}

bool text_read_file(const char *path, size_t limit, struct buf *text, struct diag *diag)
{
    struct input *input = input_open(path, diag);
    if (input && input_next_member(input)) {
        struct text_source source;
        text_source_open(&source, input, diag);
        while (text->len <= limit && text_source_read(&source, text))
            continue;
        text_source_close(&source);
        if (text->len > limit)
            diag_fail(diag,
                      "%s: larger than the limit of %zu MiB for this kind of file; check that it is the right one",
                      input_name(input), limit / MIB);
    }
    input_close(input);
    return !diag->failed;
}
