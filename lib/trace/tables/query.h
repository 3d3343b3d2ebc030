/* What can be asked of a trace. */
#ifndef TRACE_TABLES_QUERY_H
#define TRACE_TABLES_QUERY_H

#include "os/os.h"
#include "table/columns.h"
#include "table/scope.h"

struct trace_query {
    os_paths paths, manifests, symbols;
    const char *picks; /* the columns that will be asked for, as -c has them; or NULL */
    struct scope scope;
    os_paths events;
    bool flat;
};

static inline bool query_picks(const struct trace_query *query, enum column_id id)
{
    for (struct str rest = str_of(query->picks); rest.len;)
        if (column_named(str_cut(&rest, ',')) == id)
            return true;
    return false;
}

#endif
