/* A diff as rows. */
#ifndef FILTER_DIFF_CHANGES_H
#define FILTER_DIFF_CHANGES_H

#include "filter/diff/diff.h"

enum { CHANGE_COLUMN_COUNT = 6 };
/* Old, New, Delta, Percent, Status and P. */
void change_columns(const struct diff *diff, enum column_unit type, struct column *columns);
void change_cells(const struct change *change, enum column_unit type, struct cell *cells);

/* One row per key and metric that changed. */
void diff_write(const struct diff *diff, struct row_sink *sink);
/* The same for the metrics from `first` to before `end`, with the `top` largest changes of each, or all if that is 0.
 */
void diff_write_metrics(const struct diff *diff, size_t first, size_t end, size_t top, struct row_sink *sink);

#endif
