/* One run's table, summed by the keys of a comparison. */
#ifndef FILTER_DIFF_RUN_SUMS_H
#define FILTER_DIFF_RUN_SUMS_H

#include "filter/diff/measures.h"
#include "table/groups.h"
#include "table/import/any_table.h"

struct run_facts {
    uint64_t rows;
    bool tells_layer, from_disk; /* whether it is disk I/O or file I/O, if that can be told */
};

/* Adds the table's rows to the sums, whose width is that of the metrics. */
struct run_facts run_sums_read(struct table *table, const struct measures *measures, struct groups *sums,
                               struct diag *diag);

#endif
