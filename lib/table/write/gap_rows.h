/* Gaps as the last rows of a table, in a form for machines. */
#ifndef TABLE_WRITE_GAP_ROWS_H
#define TABLE_WRITE_GAP_ROWS_H

#include "table/write/writer.h"

/* Before the header is written. */
void gap_rows_prepare(struct table_writer *writer);
void gap_rows_write(struct table_writer *writer);

#endif
