/* What can be asked of a trace. */
#ifndef SOURCE_ETL_TABLES_QUERY_H
#define SOURCE_ETL_TABLES_QUERY_H

#include "os/os.h"
#include "table/process/scope.h"

struct trace_query {
    os_paths paths, manifests, symbols;
    const char *picks; /* the columns that will be asked for, as -c has them; or NULL */
    struct scope scope;
    os_paths events;
    const char *begin, *end; /* the events that make a span; both or neither */
    uint64_t chain;          /* a TID, or 0 */
    bool flat, with_inlined;
    bool has_conditions; /* the sink may drop a row, and then enters one record in the ledger for it */
};

#endif
