/* The passes in time order that decide what a cut keeps. */
#ifndef SOURCE_ETL_WRITE_CHOOSE_H
#define SOURCE_ETL_WRITE_CHOOSE_H

#include "source/etl/write/keeper.h"

/* Set `run`, and zero the rest. */
bool keeper_choose(struct keeper *keeper);
/* Afterwards, in any order. */
bool keeper_takes(const struct keeper *keeper, const struct etl_record *record);
/* The roles of which it may take a record that has no bit. */
uint64_t keeper_late_roles(const struct keeper *keeper);
void keeper_free(struct keeper *keeper);

#endif
