/* A Process Monitor export as our tables. */
#ifndef TABLE_FOREIGN_PROCMON_H
#define TABLE_FOREIGN_PROCMON_H

#include "table/foreign/any_table.h"

bool procmon_write_file(struct table *table, struct row_sink *sink);
bool procmon_write_processes(struct table *table, struct row_sink *sink);

#endif
