/* Gives a file's columns our names and units. */
#ifndef TABLE_IMPORT_TITLES_H
#define TABLE_IMPORT_TITLES_H

#include "table/import/sheet.h"

/* Whether we know the title, as ours or another program's. */
bool title_is_known(struct str title);
/* Makes the sheet's fields. */
void titles_resolve(struct sheet *sheet);

#endif
