/* The text of a built-in layout as fields. */
#ifndef TRACE_ETL_LAYOUT_TEXT_H
#define TRACE_ETL_LAYOUT_TEXT_H

#include "trace/etl/fields.h"

/* The text must outlive the fields. A word that is no type gives ETL_UNKNOWN_TYPE, which a test looks for. */
void layout_parse(struct arena *arena, struct str text, etl_fields *fields);

#endif
