#include "trace/etl/census.h"

#include <stdlib.h>

void etl_census_add(struct etl_census *census, struct str identity, uint64_t count)
{
    bool repeats = census->by_identity.count && str_equal(identity, census->identities.keys.items[census->last]);
    size_t number = census->last = repeats ? census->last : dict_add(&census->identities, identity);
    if (number == census->by_identity.count)
        VEC_PUSH(census->by_identity, 0);
    census->by_identity.items[number] += count;
}

void etl_census_free(struct etl_census *census)
{
    free(census->by_layout);
    free(census->by_identity.items);
    dict_free(&census->identities);
}
