/* What can be asked of a trace. */
#ifndef TRACE_TABLES_QUERY_H
#define TRACE_TABLES_QUERY_H

#include "os/os.h"
#include "table/scope.h"

struct trace_query {
    os_paths paths, manifests;
    struct scope scope;
    os_paths events;
    bool flat;
};

#endif
