/* A Process Monitor export as our tables. */
#ifndef TABLE_FOREIGN_PROCMON_H
#define TABLE_FOREIGN_PROCMON_H

#include "table/sink.h"

/* Makes the file table, or the processes table. */
struct row_sink *procmon_new(bool wants_processes, struct row_sink *out, struct diag *diag);

#endif
