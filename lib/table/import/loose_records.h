/* Records from programs that do not quote as they should. */
#ifndef TABLE_IMPORT_LOOSE_RECORDS_H
#define TABLE_IMPORT_LOOSE_RECORDS_H

#include "table/read/records.h"

/* Strictly if that works; otherwise in the one way in which the separators add up. */
record_reader read_loosely;
/* Quotes mean nothing, and separators beyond those expected belong to the greedy field. */
record_reader read_literally;

#endif
