/* WindowsPerf's JSON as tables. */
#ifndef TABLE_FOREIGN_WPERF_H
#define TABLE_FOREIGN_WPERF_H

#include "base/diag.h"
#include "table/row.h"

enum wperf_table { WPERF_COUNTERS, WPERF_METRICS, WPERF_SAMPLES, WPERF_LINES, WPERF_WHATEVER_FITS };
extern const char *const wperf_table_names[WPERF_WHATEVER_FITS];

/* Several files are one table. */
bool wperf_convert(const char *const *paths, size_t count, const char *encoding, enum wperf_table table,
                   struct row_sink *sink, struct diag *diag);

#endif
