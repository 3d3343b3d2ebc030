/* Regular expressions, and the rules that rewrite paths with them. */
#ifndef FILTER_SUM_RULES_H
#define FILTER_SUM_RULES_H

#include "base/diag.h"

enum pattern_mode { PATTERN_ANY_CASE, PATTERN_WHOLE_TEXT };

/* `where` starts the message if the pattern is bad. NULL on failure. */
struct pattern *pattern_new(struct str text, enum pattern_mode mode, const char *where, struct diag *diag);
bool pattern_matches(struct pattern *pattern, struct str text);
void pattern_free(struct pattern *pattern);

struct rules *rules_new(struct diag *diag);
bool rules_add_file(struct rules *rules, const char *path);
/* Adds lower-casing, then share/stable.rules, which is built in. */
bool rules_add_stable(struct rules *rules);
/* The result lives until the next call. */
struct str rules_apply(struct rules *rules, struct str text);
void rules_free(struct rules *rules);

#endif
