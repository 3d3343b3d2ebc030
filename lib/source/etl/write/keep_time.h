/* What the tables of time join: switches to those before them, and Starts to Stops. */
#ifndef SOURCE_ETL_WRITE_KEEP_TIME_H
#define SOURCE_ETL_WRITE_KEEP_TIME_H

#include "source/etl/write/keeper.h"

/* All zeros is empty. */
struct time_joins {
    struct stacked cpus[MAX_CPUS]; /* the last switch, as of the thread that came in */
    struct map by_tid;             /* to a place + 1 */
    VEC(struct sleeper {
        int64_t since;
        record_id out, waker_in;
        struct stacked ready;
    }) sleepers;
    struct open_spans spans;
    struct map open_sums; /* by thread, of its open spans' ordinals, + 1 */
};

/* Takes every record in time order, once it is kept or not for its own sake. */
void keep_time(struct keeper *keeper, struct time_joins *joins, const struct etl_record *record);
/* Keeps the Starts that never stop, and frees the joins. */
void time_joins_finish(struct keeper *keeper, struct time_joins *joins);

#endif
