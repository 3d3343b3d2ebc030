/* One member of a JSON object that is a cell, such as Fields. */
#ifndef TABLE_READ_JSON_MEMBER_H
#define TABLE_READ_JSON_MEMBER_H

#include "table/cell.h"

/* Empty if the object has none of that name, in any case. A text may be in `scratch`. */
struct cell json_member(struct str object, struct str name, struct buf *scratch);

#endif
