/* Finds a file's header, and how its records are written. */
#ifndef TABLE_IMPORT_HEADER_H
#define TABLE_IMPORT_HEADER_H

#include "table/import/sheet.h"

/* Leaves the records, whose source is open, before the first row. No titles means an empty JSON array. */
bool header_read(struct sheet *sheet);

#endif
