/* A trace as one of its tables. */
#ifndef TRACE_TABLES_QUERY_H
#define TRACE_TABLES_QUERY_H

#include "base/diag.h"
#include "os/os.h"
#include "os/output.h"
#include "table/row.h"

struct trace_query {
    const struct trace_table *table;
    os_paths paths, manifests;
    /* A row must match one entry of each list that has any. */
    os_paths pids, images, under, events;
    int64_t from_ns, to_ns; /* UNKNOWN for no bound; `to_ns` itself is outside */
    bool flat;
};

struct model;

struct trace_table {
    const char *name, *help;
    const struct column *columns;
    size_t column_count;
    uint64_t context;   /* the roles that the scan must keep for it */
    uint64_t rows_from; /* the roles without which it is empty */
    /* What to record if they are missing, and the kernel's flag for that. */
    const char *advice;
    uint64_t capture_mask;
    /* Begins the sink and writes the rows. */
    void (*write)(struct model *model);
};

/* A NULL ends the list. */
extern const struct trace_table *const trace_tables[];

bool trace_query_run(const struct trace_query *query, struct row_sink *sink, struct diag *diag);
/* Writes the samples table as folded stacks, for flame graph tools. */
bool trace_query_folded(const struct trace_query *query, struct output *out, struct diag *diag);

#endif
