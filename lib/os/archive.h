/* Archives and compressed files, through libarchive. Used by input.c. */
#ifndef OS_ARCHIVE_H
#define OS_ARCHIVE_H

#include "base/diag.h"

struct unpack;

/* Whether libarchive takes these first bytes for something that it unpacks. */
bool unpack_recognises(struct str start);

/* Reads `fd` by offset and leaves it open. `*unpack` is set first, and is to be closed whatever happens. */
bool unpack_open(struct unpack **unpack, int fd, uint64_t size, const char *name, struct diag *diag);
/* The next file's name, "" for the content of a merely compressed file, or NULL at the end. */
const char *unpack_next(struct unpack *unpack);
/* Returns 0 at the member's end, also one that damage brought early. */
size_t unpack_read(struct unpack *unpack, void *into, size_t len);
void unpack_close(struct unpack *unpack);

#endif
