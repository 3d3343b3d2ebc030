/* One value of a payload: finding its bytes, and showing them. */
#ifndef SOURCE_ETL_SCHEMA_VALUE_H
#define SOURCE_ETL_SCHEMA_VALUE_H

#include "source/etl/format/record.h"
#include "table/cell.h"

#define NO_LENGTH UINT64_MAX

/* Takes one value off the cursor: its bytes, without any length prefix or terminator.
 * `length` counts bytes or characters, as the type does; NO_LENGTH if none is given. */
struct str etl_value_take(struct cursor *cur, const struct etl_field *field, size_t pointer_size, uint64_t length);
/* The cell may point into `text`, whose content it replaces. */
struct cell etl_value_show(const struct etl_field *field, struct str bytes, struct buf *text);

/* The values of a record with a built-in layout. */
struct etl_values {
    const struct etl_schema *layout;
    size_t count;
    struct str bytes[32];
};

/* False if the payload ends inside a field. */
bool etl_values_read(const struct etl_record *record, struct etl_values *values);
/* Returns `absent` if the record has no such field. */
uint64_t etl_values_uint(const struct etl_values *values, const char *name, uint64_t absent);
/* The value as text, in `text`; empty if the record has no such field. */
struct str etl_values_text(const struct etl_values *values, const char *name, struct buf *text);

#endif
