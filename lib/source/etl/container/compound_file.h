/* The streams of an OLE compound file ([MS-CFB]). */
#ifndef SOURCE_ETL_CONTAINER_COMPOUND_FILE_H
#define SOURCE_ETL_CONTAINER_COMPOUND_FILE_H

#include "base/str.h"

#define COMPOUND_SIGNATURE "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"

/* The bytes of one stream lie in pieces of one size. */
struct compound_stream {
    VEC(uint64_t) offsets;
    uint64_t piece_size, size;
};

/* Set `fd` and `size`, and zero the rest. */
struct compound_file {
    int fd;
    uint64_t size, sector_size;
    uint64_t budget;                              /* no sector is in two streams, so this bounds the work */
    struct buf sectors, small_sectors, directory; /* the first two say which follows which */
    struct compound_stream small_streams;
};

/* False if it is damaged. Close it either way. */
bool compound_open(struct compound_file *file);
size_t compound_entry_count(const struct compound_file *file);
/* False if that entry is no stream. Adds its name. A stream that is cut short reads as far as it goes. */
bool compound_stream_open(struct compound_file *file, size_t entry, struct compound_stream *stream, struct buf *name);
/* Adds the bytes to `into`. False if they are not all there. */
bool compound_read(const struct compound_file *file, const struct compound_stream *stream, uint64_t at, uint64_t len,
                   struct buf *into);
void compound_close(struct compound_file *file);

#endif
