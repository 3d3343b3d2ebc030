/* Lives summed up by program: proclife --stats. */
#ifndef FILTER_LIFE_PROGRAM_STATS_H
#define FILTER_LIFE_PROGRAM_STATS_H

#include "table/sink.h"

/* Takes the rows of pairing_new. */
struct row_sink *program_stats_new(struct row_sink *out, struct diag *diag);

#endif
