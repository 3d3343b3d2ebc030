/* The text of a built-in layout as fields. */
#ifndef SOURCE_ETL_FORMAT_LAYOUT_TEXT_H
#define SOURCE_ETL_FORMAT_LAYOUT_TEXT_H

#include "source/etl/format/fields.h"

/* Finds a map of values by its name. */
typedef const struct etl_map *layout_maps(struct str name, struct arena *arena);

/* The text must outlive the fields. A word that is no type gives ETL_UNKNOWN_TYPE, which a test looks for. */
void layout_parse(struct arena *arena, struct str text, layout_maps *maps, etl_fields *fields);

#endif
