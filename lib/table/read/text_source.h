/* A table's bytes as UTF-8 text. */
#ifndef TABLE_READ_TEXT_SOURCE_H
#define TABLE_READ_TEXT_SOURCE_H

#include "os/encoding.h"
#include "os/input.h"

struct text_source {
    struct diag *diag;
    const char *name;
    struct input *input; /* NULL once the bytes come from `fd` */
    int fd;
    uint64_t offset, size;      /* bytes taken, and bytes in all if that is known */
    const char *encoding;       /* NULL for UTF-8 */
    struct os_decoder *decoder; /* of that */
    bool has_bom, ended, warned;
    /* Optional: makes the bytes, in place of `input` and `fd`. False at their end. */
    bool (*make)(void *maker, struct buf *bytes);
    void (*free_maker)(void *maker);
    void *maker;
    struct buf raw; /* taken and not yet decoded */
};

/* Reads the input's current member in `encoding`, or if that is NULL as its byte order mark says. The input must
 * outlive the source. Close the source whether or not this succeeds. */
bool text_source_open(struct text_source *source, struct input *input, const char *encoding, struct diag *diag);
/* Adds whole characters to `text`. False at the end. It waits only if there are none yet. */
bool text_source_read(struct text_source *source, struct buf *text);
/* Makes a second reader of what remains; for a long pipe that takes a temporary file.
 * The copy shares `fd`, so set that to -1 before closing it. */
bool text_source_fork(struct text_source *source, struct text_source *copy);
void text_source_close(struct text_source *source);

/* All of a small file, as UTF-8. */
bool text_read_file(const char *path, const char *encoding, size_t limit, struct buf *text, struct diag *diag);

#endif
