/* How many records there are of each built-in layout and, if asked for, of each other identity. */
#ifndef TRACE_ETL_CENSUS_H
#define TRACE_ETL_CENSUS_H

#include "base/map.h"

struct etl_census {
    uint64_t *by_layout;
    struct dict identities;
    VEC(uint64_t) by_identity;
    size_t last; /* the identity that was counted last */
};

void etl_census_free(struct etl_census *census);

void etl_census_add(struct etl_census *census, struct str identity, uint64_t count);

#endif
