#include "table/sink.h"

bool sink_begin(struct row_sink *sink, const struct column *columns, size_t count)
{
    struct heading heading;
    heading_init(&heading, columns, count, NULL);
    return sink->begin(sink, &heading);
}

bool sink_begin_known(struct row_sink *sink, const column_ref *refs, size_t count)
{
    struct column columns[COL_LIMIT];
    for (size_t i = 0; i < count; i++)
        columns[i] = column_of(refs[i]);
    struct heading heading;
    heading_init(&heading, columns, count, NULL);
    heading_refine(&heading, columns);
    return sink->begin(sink, &heading);
}

struct reading sink_reads(struct row_sink *sink, const struct heading *heading, struct arena *arena)
{
    struct reading reading = {arena_zeroed(arena, heading->count, sizeof(bool)),
                              arena_zeroed(arena, heading->count, sizeof(enum column_unit))};
    for (size_t i = 0; i < heading->count; i++)
        reading.units[i] = heading->columns[i].unit;
    sink->used = reading.used;
    sink->units = reading.units;
    return reading;
}

bool sink_always_needs_units(const struct row_sink *sink, const struct heading *heading)
{
    (void)sink;
    (void)heading;
    return true;
}
