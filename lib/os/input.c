/* The bytes of a file, a pipe, or each member of an archive, which is recognised by its content. */
#include "os/streams.h"

#include <errno.h>

#include "base/sort.h"
#include "base/text.h"

struct input {
    bool (*is_plain)(struct str start);
    struct diag *diag;
    const char *path;
    int fd;
    int64_t size;
    struct buf name;
    size_t path_len;
    struct unpack *unpack; /* NULL for plain bytes */
    struct buf block;      /* for copying */
    int copy;              /* being made, or 0 */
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

/* A packed file's header can hold a line end by chance, as in gzip's time. Its signature is no text. */
static bool has_line_of_text(struct str start)
{
    enum { SIGNATURE_SIZE = 3 };
    return memchr(start.ptr, '\n', start.len) && !memchr(start.ptr, 0, start.len) &&
           utf8_valid_length(start) >= MIN(start.len, SIGNATURE_SIZE);
}

/* Enough to tell an archive by, without keeping a live stream of short lines waiting. */
static struct str peek_start(struct input *input)
{
    enum { TAR_BLOCK = 512, SHORTEST_SIGNATURE = 8 };
    struct str start = input_peek(input, SHORTEST_SIGNATURE);
    for (size_t got = start.len; got && start.len < TAR_BLOCK && !has_line_of_text(start);) {
        got = read_more(input, buf_reserve(&input->ahead, TAR_BLOCK), TAR_BLOCK);
        input->ahead.len += got;
        start = buf_str(&input->ahead);
    }
    return start;
}

static void start_reading(void *context)
{
    struct input *input = context;
    buf_puts(&input->name, strcmp(input->path, "-") == 0 ? "<stdin>" : input->path);
    input->path_len = strlen(buf_cstr(&input->name));
    struct str start = peek_start(input);
    if (!start.len) {
        input->diag->lacks_input |= !input->diag->failed;
        diag_fail(input->diag, "%s: zero bytes of input; check the step that was to write it", input_name(input));
    } else if (!(input->is_plain && input->is_plain(start)) && unpack_recognises(start)) {
        /* A zip or 7z file keeps its directory at the end, so those must be seekable. */
        uint64_t size;
        input->fd = input_take_file(input, &size);
        input->size = -1;
        if (input->fd >= 0)
            unpack_open(&input->unpack, input->fd, size, input_name(input), input->diag);
    }
}

struct input *input_open(const char *path, struct diag *diag)
{
    return input_open_known(path, NULL, diag);
}

struct input *input_open_known(const char *path, bool (*is_plain)(struct str start), struct diag *diag)
{
    struct input *input = NEW(struct input);
    *input = (struct input){
        .diag = diag, .path = path, .is_plain = is_plain, .fd = strcmp(path, "-") == 0 ? OS_STDIN : os_open(path)};
    if (input->fd < 0)
        diag_fail(diag, "%s: cannot open: %s; check the path", path, strerror(errno));
    input->size = input->fd < 0 ? -1 : os_file_size(input->fd);
    bool had_memory = input->fd < 0 || mem_attempt(start_reading, input);
    if (had_memory && !diag->failed)
        return input;
    input_close(input);
    if (!had_memory)
        mem_exhausted();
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
    buf_free(&input->block);
    os_close(input->copy);
    free(input);
}

/* Finder, Explorer, editors and git put these into folders and archives unasked. */
static bool is_litter(const char *path)
{
    static const char *const globs[] = {"._*", ".DS_Store", "desktop.ini", "Thumbs.db", "*Zone.Identifier",
                                        "*~",  "*.bak",     "*.orig",      "*.old",     "*.save",
                                        "#*#", "~$*",       ".git*"};
    for (size_t i = 0; i < COUNT(globs); i++)
        if (str_glob(str_of(globs[i]), path_base(str_of(path))))
            return true;
    return false;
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
    while (member && is_litter(member))
        member = unpack_next(input->unpack);
    if (member && *member) {
        buf_char(&input->name, '(');
        buf_utf8(&input->name, str_of(member));
        buf_char(&input->name, ')');
    }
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

bool input_is_hard_link(const struct input *input)
{
    return input->unpack && unpack_is_hard_link(input->unpack);
}

bool input_is_packed(struct input *input)
{
    return unpack_recognises(peek_start(input));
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
        input->copy = fd;
        char *block = buf_reserve(&input->block, MIB);
        for (size_t got;
             (got = input_read(input, block, MIB)) && spool_write(fd, (struct str){block, got}, input->diag);)
            diag_progress(input->diag, "copying", *size += got, 0);
        buf_free(&input->block);
        input->copy = 0;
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
        if (os_kind_of(entries.items[i]) != OS_FOLDER && !is_litter(entries.items[i]))
            VEC_PUSH(*paths, entries.items[i]);
    free(entries.items);
    return listed;
}

bool file_has_member(const char *path, bool (*test)(struct input *input))
{
    struct diag unheard = {0};
    struct input *input = os_kind_of(path) == OS_FILE ? input_open(path, &unheard) : NULL;
    bool has = false;
    while (input && !has && input_next_member(input))
        has = test(input);
    input_close(input);
    return has;
}

/* Peeking further than a short first line would stall a live stream, and a trace has zeros early on. */
bool input_is_trace(struct input *input)
{
    struct str start = input_peek(input, 4);
    if (start.len < 4 || start.ptr[3] || (start.ptr[0] && !start.ptr[1] && start.ptr[2] > 0x10))
        return false;
    /* Its first record, after a buffer's header, has the type and the marker of a system event. */
    enum { TYPE_OFFSET = 74, MARKER_OFFSET = 75, ENOUGH = 80 };
    start = input_peek(input, ENOUGH);
    if (start.len < ENOUGH)
        return false;
    return (start.ptr[TYPE_OFFSET] == 1 || start.ptr[TYPE_OFFSET] == 2) && start.ptr[MARKER_OFFSET] == '\xC0';
}
