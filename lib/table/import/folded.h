/* Folded stacks, as flame graph tools have them: "outer;inner 12" on each line. */
#ifndef TABLE_IMPORT_FOLDED_H
#define TABLE_IMPORT_FOLDED_H

#include "table/import/any_table.h"

/* Like table_run, but folded stacks are read too, as a table of Stack and Count. */
bool stacks_run(const char *const *paths, size_t count, struct table_options options, struct row_sink *filter,
                struct diag *diag);

#endif
