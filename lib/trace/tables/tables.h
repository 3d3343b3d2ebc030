/* A trace as one of its tables: the work of etl2csv. */
#ifndef TRACE_TABLES_TABLES_H
#define TRACE_TABLES_TABLES_H

#include "trace/tables/run.h"

/* A NULL ends the list. */
extern const struct trace_table *const trace_tables[];

/* NULL if there is none. */
const struct trace_table *trace_table_named(const char *name);
bool trace_table_write(const struct trace_table *table, const struct trace_query *query, struct row_sink *sink,
                       struct diag *diag);

#endif
