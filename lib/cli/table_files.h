/* Several tables of one recording, each into its own file: etl2csv --into. */
#ifndef CLI_TABLE_FILES_H
#define CLI_TABLE_FILES_H

#include "cli/cli.h"
#include "source/etl/tables/tables.h"

typedef VEC(const struct trace_table *) table_list;

/* Whether iosum sums its rows as they are, so that --combine can. */
bool table_combines(const struct trace_table *table);
/* Writes PREFIXNAME.FORM for each table that was recorded, and removes that file for each other. */
void cli_write_table_files(struct cli *cli, table_list tables, struct trace_query query, const char *prefix,
                           bool combine);

#endif
