/* A table as a trace, with an event per row: the work of csv2etl. */
#ifndef SOURCE_ETL_WRITE_ROWS_H
#define SOURCE_ETL_WRITE_ROWS_H

#include "os/output.h"
#include "table/sink.h"

struct rows_request {
    const char *provider, *event;
    uint64_t start_time; /* the FILETIME of the table's time 0 */
    bool compress;
};

struct row_sink *rows_to_trace(struct rows_request request, struct output *out);

#endif
