/* The sums of a summary, and their way out as rows. */
#ifndef FILTER_SUM_TALLY_H
#define FILTER_SUM_TALLY_H

#include "filter/sum/plan.h"
#include "table/groups.h"
#include "table/quantiles.h"

struct tally {
    struct plan plan;
    struct dict keys;
    struct groups groups;
    struct quantiles quantiles, all_quantiles;
    size_t share_of; /* the sum behind Percent */
    fixed whole;     /* and its total; FIXED_NONE if that column is not wanted */
};

bool tally_write(struct tally *tally, struct row_sink *sink);
void tally_free(struct tally *tally);

#endif
