/* The fast path of reading a table: finding the fields of a line that has no quotes. */
#ifndef TABLE_READ_SPLIT_H
#define TABLE_READ_SPLIT_H

#include "base/str.h"

/* The text must end in a line feed with this many readable bytes after it, and `starts` must have this much spare room.
 */
enum { SPLIT_SLACK = 72 };

/* Stops at the first quote, CR or LF, or after more than `limit` separators. Stores the offset after
 * each separator, and after the stop, from starts[1] on; returns how many offsets that is. */
typedef size_t split_line(const char *text, char separator, uint32_t *starts, size_t limit);

/* Those that this processor can run, from the fastest to the portable one, and then NULL. */
split_line *const *splitters(void);

#endif
