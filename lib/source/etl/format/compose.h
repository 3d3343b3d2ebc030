/* Makes records, for the writer. Each function replaces the content of `record`. */
#ifndef SOURCE_ETL_FORMAT_COMPOSE_H
#define SOURCE_ETL_FORMAT_COMPOSE_H

#include "source/etl/format/record.h"

/* A field's value: `text` for texts, `bytes` for an array, else `number`. Skipped fields take none. */
struct etl_argument {
    uint64_t number;
    const char *text;
    struct str bytes;
};

struct etl_emit {
    enum etl_class class;
    uint8_t opcode, version;
    uint16_t cpu;
    uint32_t pid, tid; /* a tid of NO_ID gives the header that has neither */
    int64_t ticks;
};

/* The event must have a built-in layout. Fields past the last argument are zero, or absent if optional. */
void etl_compose(struct buf *record, const struct etl_catalog *catalog, bool wide, struct etl_emit event,
                 const struct etl_argument *arguments, size_t count);

/* An event that describes itself. `fields` has each one's name, a NUL and its type. */
void etl_provider_guid(struct str name, uint8_t guid[GUID_SIZE]);

struct tracelogging_event {
    const uint8_t *guid;
    struct str provider, name, fields, payload;
    uint64_t activity; /* 0 for none */
};

/* Of `event`, the class and the version are not used. */
void etl_compose_tracelogging(struct buf *record, struct etl_emit event, const struct tracelogging_event *content);

#endif
