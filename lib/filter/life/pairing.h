/* Starts and exits paired into lives: the work of proclife. */
#ifndef FILTER_LIFE_PAIRING_H
#define FILTER_LIFE_PAIRING_H

#include "base/map.h"
#include "table/foreign/any_table.h"
#include "table/quantiles.h"

/* Writes `processes` rows as each life ends, or with `stats` one row per program. */
bool lives_write(struct table *table, bool stats, struct row_sink *sink);

/* life_stats.c. All zeros is empty. */
struct life_stats {
    struct dict images;
    VEC(struct life_span {
        size_t image;
        int64_t start, end;
    }) spans;
    struct quantiles durations;
    int64_t first, last; /* the recording */
};

/* An UNKNOWN start or end lies outside the recording. */
void life_stats_add(struct life_stats *stats, struct str image, int64_t start, int64_t end, int64_t duration);
bool life_stats_write(struct life_stats *stats, struct row_sink *sink);
void life_stats_free(struct life_stats *stats);

#endif
