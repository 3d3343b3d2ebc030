/* The LZ77+Huffman form of XPRESS ([MS-XCA] 2.2). */
#ifndef SOURCE_ETL_CONTAINER_XPRESS_HUFFMAN_H
#define SOURCE_ETL_CONTAINER_XPRESS_HUFFMAN_H

#include "base/str.h"

enum { HUFFMAN_BLOCK_LIMIT = 65536 };

/* One block, which must fill `out`. */
bool xpress_huffman_decode(struct str packed, uint8_t *out, size_t out_len);

#endif
