/* The words with which spreadsheets label a row of totals. Readers look for them, and writers mark a row that has one
 * and is none. */
#ifndef TABLE_TOTAL_LABELS_H
#define TABLE_TOTAL_LABELS_H

#include "base/str.h"

/* Like "Total", "Grand Total", "cl.exe Ergebnis" or "Total cl.exe". */
bool is_total_label(struct str label);
/* Like "Average". Such a word marks a row only where no row of data could have it. */
bool is_statistic_label(struct str label);

#endif
