/* What a cell means that is not written as we write it. */
#ifndef TABLE_IMPORT_CELLS_H
#define TABLE_IMPORT_CELLS_H

#include "table/cell.h"
#include "table/import/sheet.h"

/* The current row's cell. One that should be a number and is not is empty, and is reported as damage;
 * but an identifier stays text. Text lives until the next row. */
struct cell foreign_cell(struct sheet *sheet, struct field *field);
/* The likeliest number in that field of any record, or FIXED_NONE. Nothing is reported. */
fixed foreign_number(const struct sheet *sheet, struct field *field, const struct records *records);

/* A cell of the field had this decimal mark. */
void foreign_note_mark(struct sheet *sheet, struct field *field, char mark);

#endif
