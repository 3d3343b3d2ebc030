/* A Process Monitor export as our tables. */
#ifndef IMPORT_PROCMON_H
#define IMPORT_PROCMON_H

#include "table/reader.h"

bool procmon_write_file(struct table *table, struct row_sink *sink);
bool procmon_write_processes(struct table *table, struct row_sink *sink);

#endif
