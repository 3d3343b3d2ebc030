#include "os/input.h"

#include <errno.h>
#include <stdlib.h>

#include "base/sort.h"
#include "os/archive.h"

struct input {
    struct diag *diag;
    int fd;
    int64_t size;
    struct buf name;
    size_t path_len;
    struct unpack *unpack; /* NULL for plain bytes */
    struct buf ahead;      /* peeked at, and not yet read */
    bool started;
};

int spool_open(struct diag *diag)
{
    int fd = os_temporary();
    if (fd < 0)
        diag_fail(diag, "%s: cannot make a temporary file: %s; set TMPDIR to a folder you can write to",
                  os_temporary_folder(), strerror(errno));
    return fd;
}

bool spool_write(int fd, struct str bytes, struct diag *diag)
{
    return os_write(fd, bytes.ptr, bytes.len) ||
           diag_fail(diag, "%s: cannot write a temporary file: %s; set TMPDIR to a folder with more room",
                     os_temporary_folder(), strerror(errno));
}

static size_t read_more(struct input *input, void *into, size_t len)
{
    if (input->unpack)
        return unpack_read(input->unpack, into, len);
    int64_t got = os_read(input->fd, into, len);
    if (got < 0)
        diag_fail(input->diag, "%s: cannot read: %s; name a readable file", input_name(input), strerror(errno));
    return (size_t)MAX(got, 0);
}

struct str input_peek(struct input *input, size_t len)
{
    for (size_t got = 1; got && input->ahead.len < len; input->ahead.len += got) {
        size_t wanted = len - input->ahead.len;
        got = read_more(input, buf_reserve(&input->ahead, wanted), wanted);
    }
    return buf_str(&input->ahead);
}

size_t input_read(struct input *input, void *into, size_t len)
{
    if (!input->ahead.len)
        return read_more(input, into, len);
    len = MIN(len, input->ahead.len);
    memcpy(into, input->ahead.ptr, len);
    buf_drop(&input->ahead, len);
    return len;
}

bool input_read_all(struct input *input, struct buf *into, size_t limit)
{
    for (size_t got; (got = input_read(input, buf_reserve(into, 64 * KIB), 64 * KIB));)
        if ((into->len += got) > limit)
            return diag_fail(
                input->diag,
                "%s: larger than the limit of %zu MiB for this kind of file; check that it is the right one",
                input_name(input), limit / MIB);
    return !input->diag->failed;
}

struct input *input_open(const char *path, struct diag *diag)
{
    bool standard = strcmp(path, "-") == 0;
    int fd = standard ? OS_STDIN : os_open(path);
    if (fd < 0) {
        diag_fail(diag, "%s: cannot open: %s; check the path", path, strerror(errno));
        return NULL;
    }
    struct input *input = NEW(struct input);
    *input = (struct input){.diag = diag, .fd = fd, .size = os_file_size(fd)};
    buf_puts(&input->name, standard ? "<stdin>" : path);
    input->path_len = strlen(buf_cstr(&input->name));

    struct str magic = input_peek(input, UNPACK_MAGIC_SIZE);
    if (!magic.len) {
        diag_fail(diag, "%s: zero bytes of input; check the step that was to write it", input_name(input));
    } else if (unpack_recognises(magic)) {
        /* A zip or 7z file keeps its directory at the end, so those must be seekable. */
        uint64_t size = (uint64_t)MAX(input->size, 0);
        input->fd = input_take_file(input, &size);
        input->size = -1;
        if (input->fd >= 0)
            input->unpack = unpack_open(input->fd, size, input_name(input), diag);
    }
    if (!diag->failed)
        return input;
    input_close(input);
    return NULL;
}

void input_close(struct input *input)
{
    if (!input)
        return;
    unpack_close(input->unpack);
    os_close(input->fd);
    buf_free(&input->name);
    buf_free(&input->ahead);
    free(input);
}

bool input_next_member(struct input *input)
{
    bool first = !input->started;
    input->started = true;
    if (!input->unpack)
        return first;
    input->ahead.len = 0;
    input->name.len = input->path_len;
    const char *member = unpack_next(input->unpack);
    if (member && *member)
        buf_printf(&input->name, "(%s)", member);
    buf_cstr(&input->name);
    return member != NULL;
}

const char *input_name(const struct input *input)
{
    return input->name.ptr;
}

bool input_is_archive(const struct input *input)
{
    return input->name.len > input->path_len;
}

int64_t input_size(const struct input *input)
{
    return input->size;
}

int input_take_file(struct input *input, uint64_t *size)
{
    int fd = input->size >= 0 ? input->fd : spool_open(input->diag);
    *size = (uint64_t)MAX(input->size, 0);
    if (input->size < 0 && fd >= 0) {
        struct buf block = {0};
        while ((block.len = input_read(input, buf_reserve(&block, MIB), MIB)) &&
               spool_write(fd, buf_str(&block), input->diag)) {
            *size += block.len;
            block.len = 0;
            diag_progress(input->diag, "copying", *size, 0);
        }
        buf_free(&block);
        if (!input->unpack)
            os_close(input->fd);
    }
    if (!input->unpack && fd >= 0)
        input->fd = -1;
    input->ahead.len = 0;
    if (!input->diag->failed)
        return fd;
    os_close(fd);
    return -1;
}

static int by_name(const void *a, const void *b, void *context)
{
    (void)context;
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool input_expand(const char *path, struct arena *arena, os_paths *paths, struct diag *diag)
{
    if (os_kind_of(path) != OS_FOLDER) {
        VEC_PUSH(*paths, path);
        return true;
    }
    os_paths entries = {0};
    bool listed = os_list(path, arena, &entries) ||
                  diag_fail(diag, "%s: cannot list: %s; check its permissions", path, strerror(errno));
    VEC_SORT(entries, by_name, NULL);
    for (size_t i = 0; i < entries.count; i++)
        if (os_kind_of(entries.items[i]) != OS_FOLDER)
            VEC_PUSH(*paths, entries.items[i]);
    free(entries.items);
    return listed;
}
