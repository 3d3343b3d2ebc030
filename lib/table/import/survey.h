/* What only a whole column can tell: its unit, its decimal mark, and the order of day and month. */
#ifndef TABLE_IMPORT_SURVEY_H
#define TABLE_IMPORT_SURVEY_H

#include "table/import/sheet.h"

/* Looks through the rest of the file, once. */
bool survey_sheet(struct sheet *sheet);
/* Gives each column of UNIT_ANY the unit that most of its cells have. */
bool survey_units(struct sheet *sheet);
/* Settles a date, and gives the table's earliest. */
bool survey_moment(struct sheet *sheet, struct str text, const struct moment *moment, int64_t *filetime,
                   int64_t *origin);

#endif
