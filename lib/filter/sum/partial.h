/* Partial sums, which iosum merges to what it makes of the single rows: etl2csv --combine. */
#ifndef FILTER_SUM_PARTIAL_H
#define FILTER_SUM_PARTIAL_H

#include "table/sink.h"

/* Columns that differ from row to row are left out, unless `picks` names them. */
struct row_sink *partial_sums_new(const char *picks, struct row_sink *out, struct diag *diag);

#endif
