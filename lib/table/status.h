/* The names of the results of operations: Windows' own, and Process Monitor's. */
#ifndef TABLE_STATUS_H
#define TABLE_STATUS_H

#include "table/cell.h"

struct status_names {
    uint32_t number;
    const char *name; /* without STATUS_ */
    const char *procmon_name;
};

/* By a cell that has its number or Process Monitor's name; NULL if it is not known. */
const struct status_names *status_find(const struct cell *status);
/* For the column StatusName. A Status that is a name already, as on Linux, is its own. */
struct cell status_name_cell(const struct cell *status);

#endif
