/* How many records there are of each built-in layout and, if asked for, of each other identity. */
#ifndef SOURCE_ETL_FORMAT_CENSUS_H
#define SOURCE_ETL_FORMAT_CENSUS_H

#include "base/map.h"
#include "source/etl/format/fields.h"

struct etl_census {
    uint64_t by_role[2][ROLE_COUNT]; /* classic, then manifest; without the next */
    uint64_t too_short;              /* for their layout */
    uint64_t *by_layout;
    struct dict identities;
    VEC(uint64_t) by_identity;
};

void etl_census_free(struct etl_census *census);

/* Its place in `by_identity`, which may move. */
size_t etl_census_number(struct etl_census *census, struct str identity);

#endif
