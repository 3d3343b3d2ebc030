/* A smaller trace with the same tables under one scope: the work of etlcut. */
#ifndef SOURCE_ETL_WRITE_CUT_H
#define SOURCE_ETL_WRITE_CUT_H

#include "os/output.h"
#include "source/etl/tables/query.h"

bool trace_cut(const struct trace_query *query, struct output *out);

#endif
