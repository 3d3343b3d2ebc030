/* Reads our own CSV on several threads, for a sink that lets rows be added up. Pieces of text go to the threads on the
 * guess that they hold only plain rows. At the first that is not, the rest is put back for the careful reader. */
#ifndef TABLE_IMPORT_PARALLEL_READING_H
#define TABLE_IMPORT_PARALLEL_READING_H

#include "table/import/spreadsheet.h"
#include "table/sink.h"

/* Whether the sheet and the sink, which has begun, allow it. */
bool parallel_reading_suits(const struct sheet *sheet, const struct row_sink *sink);
/* Takes the rows after the current one, up to the end or to one that needs care. False if the sink stopped. */
bool parallel_reading_run(struct sheet *sheet, struct totals *totals, const struct field *type, struct row_sink *sink);

#endif
