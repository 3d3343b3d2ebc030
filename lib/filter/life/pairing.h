/* Starts and exits paired into lives: the work of proclife. */
#ifndef FILTER_LIFE_PAIRING_H
#define FILTER_LIFE_PAIRING_H

#include "table/sink.h"

/* Writes `processes` rows as each life ends. A table that has lives already is passed on. */
struct row_sink *pairing_new(struct row_sink *out, struct diag *diag);
/* The columns that it looks at; COL_NONE ends them. */
extern const enum column_id pairing_reads[];

#endif
