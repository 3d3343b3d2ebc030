/* Copies text with each quote doubled, as CSV needs. */
#ifndef BASE_DOUBLE_QUOTES_H
#define BASE_DOUBLE_QUOTES_H

#include "base/str.h"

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
