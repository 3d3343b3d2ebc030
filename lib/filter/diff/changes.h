/* A diff as rows. */
#ifndef FILTER_DIFF_CHANGES_H
#define FILTER_DIFF_CHANGES_H

#include "filter/diff/diff.h"

enum { CHANGE_COLUMN_COUNT = 6 };
/* Old, New, Delta, Percent, Status and P. */
void change_columns(const struct diff *diff, enum column_unit type, struct column *columns);
void change_cells(const struct change *change, enum column_unit type, struct cell *cells);

/* One row per key and metric that changed. */
bool diff_write(const struct diff *diff, struct row_sink *sink);

#endif
