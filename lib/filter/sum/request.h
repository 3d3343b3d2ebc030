/* What iosum can be asked for. */
#ifndef FILTER_SUM_REQUEST_H
#define FILTER_SUM_REQUEST_H

#include "os/os.h"

struct summary_request {
    const char *by, *sum; /* names between commas; NULL for the usual ones */
    const char *stats, *sort;
    os_paths where, rule_files;
    int64_t bucket_ns; /* 0 for none */
    uint64_t top;      /* 0 for all */
    bool load;         /* that column is asked for */
    bool all, total, stable, own;
    bool end_with_total;
};

#endif
