/* The passes that decide what a cut keeps. */
#ifndef SOURCE_ETL_WRITE_CHOOSE_H
#define SOURCE_ETL_WRITE_CHOOSE_H

#include "source/etl/tables/maker.h"

/* Set `maker`, which serves for the scope and for look-ups, and zero the rest. */
struct cut_choice {
    struct table_maker *maker;
    struct cut_records records;
    bool *pinned;   /* by buffer: its place in the file decides a tie in time */
    bool is_empty;  /* no record is in the scope */
    uint64_t bytes; /* of what is kept */
    size_t largest; /* record */
};

bool cut_choose(struct cut_choice *choice);
void cut_choice_free(struct cut_choice *choice);

#endif
