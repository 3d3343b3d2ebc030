/* Rows of another shape, written again as CSV for the one reader of records. */
#ifndef TABLE_READ_REWRITE_H
#define TABLE_READ_REWRITE_H

#include "table/read/records.h"

/* All zeros is empty. */
struct rewrite {
    struct buf csv;
    int spool; /* 0 while the text is small enough to stay in memory */
    bool in_row;
    uint64_t rows;
};

void rewrite_field(struct rewrite *rewrite, struct str text);
void rewrite_end_row(struct rewrite *rewrite);
/* Moves a long text to a temporary file. */
bool rewrite_drain(struct rewrite *rewrite, struct diag *diag);
/* From here on, `records` reads the new rows in place of its source. */
bool rewrite_finish(struct rewrite *rewrite, struct records *records);
/* The same for rows that `source` will give. The old source is the caller's to close. */
void records_switch(struct records *records, struct text_source source);

#endif
