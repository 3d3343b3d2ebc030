/* JSON and JSON Lines as a table. The objects in a member named Children, which csvtree writes, are rows too. */
#ifndef TABLE_READ_JSON_ROWS_H
#define TABLE_READ_JSON_ROWS_H

#include "table/columns.h"
#include "table/read/records.h"

typedef VEC(struct str) title_list;

/* Has `records` read the JSON that it is about to read as CSV, and adds the keys to `titles`. A later row can bring
 * a new key, so all are read first; but if `live` names the only columns that matter (COL_NONE ends them) and the first
 * line has Time, Event and Pid, rows are passed on as they come. */
bool json_rows_convert(struct records *records, const enum column_id *live, title_list *titles, struct arena *arena);

#endif
