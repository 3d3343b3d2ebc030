/* Plain XPRESS (LZ77), the compression of trace buffers. */
#ifndef SOURCE_ETL_FORMAT_XPRESS_H
#define SOURCE_ETL_FORMAT_XPRESS_H

#include "base/str.h"

/* The decoder copies in wide steps: both its buffers need this many spare bytes after their end. */
enum { XPRESS_SLACK = 64 };

/* True if the input gives exactly `out_len` bytes. Input left over is ignored. */
bool xpress_decode(const uint8_t *in, size_t in_len, uint8_t *out, size_t out_len);
void xpress_encode(struct str input, struct buf *out);

#endif
