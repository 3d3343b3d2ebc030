/* Files into one stream of rows: our own strictly, and other programs' through their adapters. */
#ifndef TABLE_IMPORT_ANY_TABLE_H
#define TABLE_IMPORT_ANY_TABLE_H

#include "table/import/reading_options.h"
#include "table/sink.h"

/* Several files with the same columns are one table. The paths must outlive it. NULL on failure. */
struct table *table_open(const char *const *paths, size_t count, struct table_options options, struct diag *diag);
const struct heading *table_heading(const struct table *table);
/* Gives each column of UNIT_ANY the unit that most of its cells have. It reads ahead to do so. */
bool table_settle_units(struct table *table);
/* Before table_send. */
bool table_has_rows(struct table *table);
/* Begins the sink and puts every row. A malformed one is reported as damage. */
bool table_send(struct table *table, struct row_sink *sink);
void table_close(struct table *table);

/* All of that, and then the end of a filter. */
bool table_run(const char *const *paths, size_t count, struct table_options options, struct row_sink *filter,
               struct diag *diag);

#endif
