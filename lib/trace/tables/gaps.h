/* What a table of activity lacks, because of what the recording does. */
#ifndef TRACE_TABLES_GAPS_H
#define TRACE_TABLES_GAPS_H

#include "trace/tables/run.h"

/* Before the rows, and after them. */
void gaps_foresee(struct run *run);
void gaps_find(struct run *run);

#endif
