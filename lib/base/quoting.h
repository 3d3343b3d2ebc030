/* Writing untrusted UTF-8 text so that it stays text in each kind of output. */
#ifndef BASE_QUOTING_H
#define BASE_QUOTING_H

#include "base/str.h"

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

#endif
