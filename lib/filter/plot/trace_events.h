/* Tables as Trace Event JSON, for the Perfetto UI: the work of csv2trace. */
#ifndef FILTER_PLOT_TRACE_EVENTS_H
#define FILTER_PLOT_TRACE_EVENTS_H

#include "os/output.h"
#include "table/import/any_table.h"

/* Each file is a table of its own kind, on one time axis. */
bool trace_events_write(const char *const *paths, size_t count, struct table_options options, struct output *out);

#endif
