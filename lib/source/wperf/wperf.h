/* WindowsPerf's JSON as tables. */
#ifndef SOURCE_WPERF_WPERF_H
#define SOURCE_WPERF_WPERF_H

#include "base/diag.h"
#include "table/sink.h"

/* NULL if there is none. */
const struct wperf_table *wperf_table_named(const char *name);

/* Several files are one table; with a NULL `table`, the one that the first holds. */
bool wperf_convert(const char *const *paths, size_t count, const char *encoding, const struct wperf_table *table,
                   struct row_sink *sink, struct diag *diag);

#endif
