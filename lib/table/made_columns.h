/* Columns that are made from others as rows pass: Job, StatusName, Fields.NAME, Input and Host. */
#ifndef TABLE_MADE_COLUMNS_H
#define TABLE_MADE_COLUMNS_H

#include "table/sink.h"

struct made_column {
    enum column_id id; /* COL_NONE for a field */
    size_t source;
    struct str field;
    bool must_be_number;
    struct buf last_source, text;
};

struct column_adder {
    struct row_sink sink, *out;
    const char *names;
    const struct cell *input_and_host;
    struct diag *diag;      /* NULL in a fork */
    struct heading heading; /* with the columns that are made */
    size_t given;           /* how many are not */
    VEC(struct made_column) made;
    struct cell *cells;
    struct arena arena;
};

/* Adds, as optional columns, those among `names` that can be made. With `input_and_host` those two are added as well,
 * and the table may be begun again for each input. Returns the sink to put rows into, which is `out` itself if nothing
 * is asked. Ending it ends `out`. */
struct row_sink *column_adder_open(struct column_adder *adder, const char *names, const struct cell *input_and_host,
                                   struct row_sink *out, struct diag *diag);
/* Also for one that is all zeros. */
void column_adder_close(struct column_adder *adder);

#endif
