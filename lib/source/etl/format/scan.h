/* The first pass, in file order, which learns what the trace holds. */
#ifndef SOURCE_ETL_FORMAT_SCAN_H
#define SOURCE_ETL_FORMAT_SCAN_H

#include "source/etl/format/reader.h"

/* Gives `take` the wanted records in file order; they live until it returns. Reports damage. */
bool etl_scan(struct etl_trace *trace, struct etl_filter wanted, bool count_identities,
              void (*take)(void *context, const struct etl_record *record), void *context);

/* After the scan: whether two files hold wanted records of the same stretch of time on one CPU, and which. */
bool etl_find_overlap(const struct etl_trace *trace, struct etl_filter wanted, size_t sources[2]);

#endif
