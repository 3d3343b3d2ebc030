/* Grouping and summing a table: the work of iosum. */
#ifndef FILTER_SUM_SUMMARY_H
#define FILTER_SUM_SUMMARY_H

#include "table/foreign/any_table.h"

struct summary_request {
    const char *by, *sum; /* names between commas; NULL for the usual ones */
    const char *stats, *sort;
    os_paths where, rule_files;
    int64_t bucket_ns; /* 0 for none */
    uint64_t top;      /* 0 for all */
    bool all, total, stable;
    bool end_with_total;
};

bool summarize(struct table *table, const struct summary_request *request, struct row_sink *sink);

/* The first `levels` levels of a path's folder, or with 0 all of it. A drive, volume or share is one level. */
struct str path_levels(struct str path, uint64_t levels);

#endif
