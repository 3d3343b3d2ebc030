/* A table's bytes as UTF-8 text, whatever their encoding. */
#ifndef TABLE_READ_TEXT_SOURCE_H
#define TABLE_READ_TEXT_SOURCE_H

#include "os/input.h"

enum encoding { ENCODING_UTF8, ENCODING_UTF16_LE, ENCODING_UTF16_BE };

struct text_source {
    struct diag *diag;
    struct input *input; /* NULL once the bytes come from `fd` */
    int fd;
    uint64_t offset, size; /* bytes taken, and bytes in all if that is known */
    enum encoding encoding;
    bool has_bom, ended;
    struct buf raw; /* taken and not yet decoded */
};

/* Reads the input's current member. The input must outlive the source. */
void text_source_open(struct text_source *source, struct input *input, struct diag *diag);
/* Adds whole characters to `text`. False at the end. It waits only if there are none yet. */
bool text_source_read(struct text_source *source, struct buf *text);
/* Makes a second reader of what remains; for a long pipe that takes a temporary file.
 * Free the copy's `raw`, and close only the original. */
bool text_source_fork(struct text_source *source, struct text_source *copy);
void text_source_close(struct text_source *source);

/* All of a small file, as UTF-8. */
bool text_read_file(const char *path, size_t limit, struct buf *text, struct diag *diag);

#endif
