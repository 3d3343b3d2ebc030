/* Owners and command lines, looked up once per process. */
#ifndef SOURCE_LIVE_IDENTITIES_H
#define SOURCE_LIVE_IDENTITIES_H

#include "base/map.h"
#include "source/live/proc.h"

/* All zeros is empty. */
struct identities {
    struct dict keys;
    VEC(struct identity) known;
};

/* Fills each process's identity, which lives until the next call, and forgets those that have gone.
 * A denied look-up is remembered as empty; a failed one is tried again next time. */
void identities_fill(struct identities *cache, struct snapshot *snapshot, identity_source *look_up);
void identities_free(struct identities *cache);
void snapshot_free(struct snapshot *snapshot);

#endif
