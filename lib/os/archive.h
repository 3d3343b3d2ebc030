/* Archives and compressed files, through libarchive. Used by input.c. */
#ifndef OS_ARCHIVE_H
#define OS_ARCHIVE_H

#include "base/diag.h"

enum { UNPACK_MAGIC_SIZE = 6 };

bool unpack_recognises(struct str magic);
/* Reads `fd` by offset and leaves it open. Returns NULL on failure. */
struct unpack *unpack_open(int fd, uint64_t size, const char *name, struct diag *diag);
/* The next file's name, "" for the content of a merely compressed file, or NULL at the end. */
const char *unpack_next(struct unpack *unpack);
/* Returns 0 at the member's end, also one that damage brought early. */
size_t unpack_read(struct unpack *unpack, void *into, size_t len);
void unpack_close(struct unpack *unpack);

#endif
