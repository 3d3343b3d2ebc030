/* Which columns name a row across runs, and which are compared. */
#ifndef FILTER_DIFF_MEASURES_H
#define FILTER_DIFF_MEASURES_H

#include "table/heading.h"

struct measures {
    VEC(struct column) keys, metrics;
    struct arena arena;
};

/* `by` and `metrics` are the user's names, or NULL. `other` is the heading of a table that is compared with `model`;
 * only one with rows shows which of its unfamiliar columns are numbers. */
bool measures_choose(struct measures *measures, const char *by, const char *metrics, const struct heading *model,
                     const struct heading *other, bool other_has_rows, struct diag *diag);
/* These two give NOT_FOUND if there is none. */
size_t measures_key(const struct measures *measures, enum column_id id);
size_t measures_metric(const struct measures *measures, struct str name);
void measures_free(struct measures *measures);

#endif
