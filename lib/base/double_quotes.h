/* Doubling the quotes in a text, which every row of JSON inside CSV needs. */
#ifndef BASE_DOUBLE_QUOTES_H
#define BASE_DOUBLE_QUOTES_H

#include "base/str.h"

/* Both need room for twice the text, and return the end of what they wrote. */
char *double_quotes_portable(char *out, struct str text);
/* The fastest way that this processor has. */
char *double_quotes(char *out, struct str text);

#endif
