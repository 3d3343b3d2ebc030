/* Unicode text: the strings of Windows as UTF-8, and case and width. Whatever goes in, valid UTF-8 comes out. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/str.h"

enum { REPLACEMENT_CHARACTER = 0xFFFD };

void buf_codepoint(struct buf *buf, uint32_t codepoint);
/* An unpaired surrogate becomes U+FFFD; an odd last byte is dropped. */
void buf_utf16(struct buf *buf, struct str bytes, bool big_endian);
/* For a name that tells one file from another: the surrogate's four digits follow that U+FFFD. */
void buf_utf16_name(struct buf *buf, struct str bytes);
void buf_latin1(struct buf *buf, struct str bytes);
/* The reverse of buf_utf16, little-endian. */
void buf_to_utf16(struct buf *buf, struct str text);
void buf_lower(struct buf *buf, struct str text);

/* The length of the longest prefix that is valid UTF-8. */
size_t utf8_valid_length(struct str bytes);
/* Takes one character off nonempty text; a byte that is not valid UTF-8 reads as U+FFFD. */
uint32_t utf8_next(struct str *text);
/* The terminal columns that the text takes. */
size_t text_width(struct str text);

bool text_equal_nocase(struct str a, struct str b);
/* Matches `*` and `?`, in any case. A backslash is itself, as in Windows paths. */
bool str_glob(struct str pattern, struct str text);
/* Like str_glob, and ".exe" may be left off the pattern. */
bool program_matches(struct str pattern, struct str image);

#endif
