/* The pass in time order. */
#ifndef TRACE_ETL_MERGE_H
#define TRACE_ETL_MERGE_H

#include "trace/etl/reader.h"

/* After the scan: the wanted records by time, with ties in file order. */
struct etl_merge *etl_merge_open(const struct etl_trace *trace, struct etl_filter wanted);
/* The record lives until the next call. Returns NULL at the end, or after a failure. */
const struct etl_record *etl_merge_next(struct etl_merge *merge);
void etl_merge_close(struct etl_merge *merge);

#endif
