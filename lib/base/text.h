/* Unicode, case and quoting. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/str.h"

/* text.c */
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
/* Like a.csv for a.csv.gz. */
struct str path_without_compression(struct str path);
/* Matches `*` and `?`, in any case. A backslash is itself, as in Windows paths. */
bool str_glob(struct str pattern, struct str text);
/* Like str_glob, and ".exe" may be left off the pattern. */
bool program_matches(struct str pattern, struct str image);

/* quoting.c */
bool csv_needs_quotes(struct str text);
/* In quotes, after a short prefix. */
void buf_quoted(struct buf *buf, const char *prefix, struct str text);
/* Quoted only at need. */
void buf_csv(struct buf *buf, struct str text);
/* Whether a spreadsheet could run the text, now or once its leading apostrophes are gone. */
bool looks_like_formula(struct str text);
/* With its quotes. */
void buf_json(struct buf *buf, struct str text);
/* For terminals: control and direction-changing characters are spelt out, like \x1B. */
void buf_visible(struct buf *buf, struct str text);
/* For elements and attributes of XML, SVG and HTML. */
void buf_xml(struct buf *buf, struct str text);
/* For the inside of a string of Graphviz, which refuses long ones; so it is cut. */
void buf_dot(struct buf *buf, struct str text);
void buf_markdown(struct buf *buf, struct str text);
/* Two lower-case digits per byte. */
void buf_hex(struct buf *buf, struct str bytes);

/* For TSV, as the shell has it: $'a\tb', with \t, \n, \r and \\ inside. */
bool needs_dollar_quotes(struct str text);
void buf_dollar_quoted(struct buf *buf, struct str text);
/* The reverse; any other text is added as it is. */
void buf_dollar_unquoted(struct buf *buf, struct str text);

/* double_quotes.c */
/* `out` needs room for twice the text, and this much more. Returns the end. */
enum { DOUBLE_QUOTES_SLACK = 64 };
typedef char *quote_doubler(char *out, struct str text);

/* Those that this processor can run, from the fastest to the portable one, and then NULL. */
quote_doubler *const *quote_doublers(void);

static inline char *double_quotes(char *out, struct str text)
{
    return (*quote_doublers())(out, text);
}

#endif
