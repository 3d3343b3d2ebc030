/* Layouts that are only shown, and never joined. Each is parsed when a trace first has its event. */
#ifndef SOURCE_ETL_SCHEMA_KNOWN_ROWS_H
#define SOURCE_ETL_SCHEMA_KNOWN_ROWS_H

#include "source/etl/format/layouts.h"

/* `fields` is as in layouts.h. A type can end in [N] or [Field] for an array, or in :Map. */
struct known_event {
    enum etl_class class;
    uint16_t id;
    uint8_t version;
    const char *name, *fields; /* a NULL name ends the list */
};

struct known_map {
    const char *name;
    bool bits;
    const char *entries; /* "1 One; 2 Two" */
};

extern const struct known_event known_events[];
extern const struct known_map known_maps[];

#endif
