/* Bytes in and out: files, pipes, archives and encodings. */
#ifndef OS_STREAMS_H
#define OS_STREAMS_H

#include "base/diag.h"
#include "os/os.h"

/* input.c */
/* "-" is standard input. Returns NULL on failure; zero bytes of input is one. */
struct input *input_open(const char *path, struct diag *diag);
/* The same, but what the caller knows by its first bytes is not shown to libarchive, which cannot survive a lack of
 * memory. */
struct input *input_open_known(const char *path, bool (*is_plain)(struct str start), struct diag *diag);
void input_close(struct input *input);

/* Moves to the first member, then to each next one. A plain or merely compressed file has one. */
bool input_next_member(struct input *input);
/* The name for messages: the path, "<stdin>", or "archive(member)". */
const char *input_name(const struct input *input);
bool input_is_archive(const struct input *input);
/* Of an archive's member. A hard link has no bytes of its own. */
bool input_is_hard_link(const struct input *input);
bool input_is_packed(struct input *input);

/* The member's first bytes, still to be read. Fewer than `len` only if it has no more. */
struct str input_peek(struct input *input, size_t len);
/* Returns 0 at the member's end. A failure ends it too, and is in the diag. */
size_t input_read(struct input *input, void *into, size_t len);
/* Adds the rest of the member to `into`; fails if that is more than `limit` bytes. */
bool input_read_all(struct input *input, struct buf *into, size_t limit);
/* The size of an unpacked regular file, else -1. */
int64_t input_size(const struct input *input);
/* Gives the unread member as a file for os_read_at, which the caller closes: the input itself
 * if it is one, else a temporary copy. Returns -1 on failure. */
int input_take_file(struct input *input, uint64_t *size);

/* A temporary file, and writing to one, with failures reported as such. */
int spool_open(struct diag *diag);
bool spool_write(int fd, struct str bytes, struct diag *diag);

/* Whether the member at hand begins as an ETW trace does. */
bool input_is_trace(struct input *input);
/* Whether a file, or any member of it, passes the test. False if it cannot be read. */
bool file_has_member(const char *path, bool (*test)(struct input *input));

/* Adds `path`, or if that is a folder its files in order of name. */
bool input_expand(const char *path, struct arena *arena, os_paths *paths, struct diag *diag);

/* What a checkout without Git LFS has in place of a large file. */
#define LFS_POINTER_START "version https://git-lfs"
#define LFS_POINTER_REFUSAL "%s: this is a Git LFS pointer, and not the file itself; fetch that with: git lfs pull"

/* archive.c */
struct unpack;

/* Whether libarchive takes these first bytes for something that it unpacks. */
bool unpack_recognises(struct str start);

/* Reads `fd` by offset and leaves it open. `*unpack` is set first, and is to be closed whatever happens. */
bool unpack_open(struct unpack **unpack, int fd, uint64_t size, const char *name, struct diag *diag);
/* The next file's name, "" for the content of a merely compressed file, or NULL at the end. */
const char *unpack_next(struct unpack *unpack);
bool unpack_is_hard_link(const struct unpack *unpack);
/* Returns 0 at the member's end, also one that damage brought early. */
size_t unpack_read(struct unpack *unpack, void *into, size_t len);
void unpack_close(struct unpack *unpack);

/* encoding.c */
/* NULL if the system does not know the name. */
struct os_decoder *os_decoder_open(const char *name);
/* Adds the text, with U+FFFD for what is not valid, and returns how many bytes that took.
 * Unless these are the `last`, it leaves a character that more bytes would complete. */
size_t os_decode(struct os_decoder *decoder, struct str bytes, bool last, struct buf *text);
void os_decoder_close(struct os_decoder *decoder);

/* Keeps what is valid UTF-8, and reads every other byte as Windows-1252. Returns whether there were any. */
bool buf_utf8(struct buf *buf, struct str bytes);

/* output.c */
struct output {
    struct buf buf; /* add text here, and call output_drain now and then */
    struct diag *diag;
    int fd;
    const char *name;
    const char *target, *draft; /* a file is written as `draft`, then renamed */
    struct arena arena;
    void (*before_write)(void *diag_context); /* optional */
    char separator;                           /* between the fields of a table, or 0; see output_write_most */
    bool is_in_memory;                        /* the text stays in `buf` */
    bool started;                             /* something has been written */
    bool broken;                              /* a write failed */
    bool reader_gone;                         /* because the pipe was closed, which is not an error */
};

/* A NULL or "-" path is standard output. */
bool output_open(struct output *out, const char *path, struct diag *diag);

static inline struct output output_in_memory(struct diag *diag)
{
    return (struct output){.diag = diag, .fd = -1, .is_in_memory = true};
}

bool output_flush(struct output *out);
/* Writes all but the last rows. If the program is killed, what it has written then ends inside a row, before that row's
 * last separator, which a reader takes for damage. */
bool output_write_most(struct output *out);
/* Adds text and drains; a long text is written without being copied. */
bool output_add(struct output *out, struct str text);
/* Whether the draft starts with the same line as the file that it is to replace. */
bool output_keeps_header(struct output *out);
/* Puts the file in place if `keep` and every write succeeded; otherwise removes it. */
void output_close(struct output *out, bool keep);

static inline bool output_drain(struct output *out)
{
    return out->buf.len >= 128 * KIB && !out->is_in_memory ? output_write_most(out) : !out->broken;
}

#endif
