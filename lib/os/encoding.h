/* Bytes in a named encoding into UTF-8, by the system's own converter. */
#ifndef OS_ENCODING_H
#define OS_ENCODING_H

#include "base/str.h"

/* NULL if the system does not know the name. */
struct os_decoder *os_decoder_open(const char *name);
/* Adds the text, with U+FFFD for what is not valid, and returns how many bytes that took.
 * Unless these are the `last`, it leaves a character that more bytes would complete. */
size_t os_decode(struct os_decoder *decoder, struct str bytes, bool last, struct buf *text);
void os_decoder_close(struct os_decoder *decoder);

/* Keeps what is valid UTF-8, and reads every other byte as Windows-1252. Returns whether there were any. */
bool buf_utf8(struct buf *buf, struct str bytes);

#endif
