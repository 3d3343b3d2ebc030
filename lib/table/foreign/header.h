/* Finds a table's header, and how its records are written. */
#ifndef TABLE_FOREIGN_HEADER_H
#define TABLE_FOREIGN_HEADER_H

#include "table/read/records.h"

struct table_header {
    VEC(struct str) titles;
    bool from_json; /* rows can be short, and numbers have a decimal point */
    bool tasklist;
};

/* Leaves `records`, whose source is open, at the first row. No titles means an empty JSON array. */
bool dialect_detect(struct records *records, struct table_header *header, struct arena *arena);
/* Rewrites the JSON that `records` is about to read as CSV, and has it read that. */
bool json_rows_convert(struct records *records, struct table_header *header, struct arena *arena);

#endif
