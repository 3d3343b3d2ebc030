/* What can be asked of any rows on their way to a sink: columns that are made from others, and --where. */
#ifndef TABLE_ROW_FILTER_H
#define TABLE_ROW_FILTER_H

#include "table/conditions.h"
#include "table/made_columns.h"

struct row_request {
    const char *names; /* between commas; see column_adder_open, also for the last */
    os_paths where;
    const struct cell *input_and_host;
};

struct row_filter {
    struct row_sink sink, *out;
    os_paths where;
    struct diag *diag; /* NULL in a fork */
    struct column_adder adder;
    struct heading heading;
    struct conditions conditions;
    uint64_t dropped; /* by a fork */
    struct arena arena;
};

/* Returns the sink to put rows into, which is `out` itself if nothing is asked. Ending it ends `out`. */
struct row_sink *row_filter_open(struct row_filter *filter, struct row_request request, struct row_sink *out,
                                 struct diag *diag);
/* Also for one that is all zeros. */
void row_filter_close(struct row_filter *filter);

#endif
