/* The files of a query, opened and scanned. */
#ifndef SOURCE_ETL_TABLES_RECORDING_H
#define SOURCE_ETL_TABLES_RECORDING_H

#include "source/etl/model/model.h"
#include "source/etl/schema/lookup.h"
#include "source/etl/tables/query.h"

/* All zeros is closed. It must not move while it is open. */
struct recording {
    const struct trace_query *query;
    struct etl_trace trace;
    struct model model;
    struct etl_schemas *schemas; /* made as they are asked for, so for one thread only */
    bool *in_scope;              /* by instance, less 1; NULL if every process is */
    /* Each table's account starts from these. */
    struct gaps gaps_of_scan;
    struct ledger ledger_of_scan;
};

/* The model learns from the `context` records. Close the recording whether or not this succeeds. */
bool recording_open(struct recording *recording, const struct trace_query *query, struct etl_filter context,
                    bool count_identities, struct diag *diag);
void recording_close(struct recording *recording);

#endif
