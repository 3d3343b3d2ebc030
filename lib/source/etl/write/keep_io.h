/* What the tables of I/O join: starts to ends, and operations to the opens that name their files. */
#ifndef SOURCE_ETL_WRITE_KEEP_IO_H
#define SOURCE_ETL_WRITE_KEEP_IO_H

#include "source/etl/write/keeper.h"

/* All zeros is empty. */
struct io_joins {
    struct map in_flight, creating; /* by IRP: the start, and the file object of an open */
    struct map opens;               /* by file object: its start and its end */
    struct map last_use;            /* by file key: an open, and an operation after it */
    struct map short_opens, short_keys;
    struct map issues, completions; /* by IRP to a place in `inits` + 1, and by disk */
    VEC(struct disk_init {
        struct stacked event;
        uint32_t pid;
    }) inits;
};

/* Takes every record in time order, once it is kept or not for its own sake. */
void keep_io(struct keeper *keeper, struct io_joins *joins, const struct etl_record *record);
void io_joins_free(struct io_joins *joins);

#endif
