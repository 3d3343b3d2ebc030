/* Writes traces of kernel events, for samples, tests and benchmarks. */
#ifndef TRACE_ETL_WRITER_H
#define TRACE_ETL_WRITER_H

#include "os/output.h"
#include "trace/etl/source.h"

/* What to write. `buffers_written` must be known beforehand, as the header comes first and the
 * output may be a pipe: write once to no output, and take the count from etl_writer_close. */
struct etl_writer *etl_writer_open(struct output *out, const struct etl_logfile *header, const char *session);

/* A field's value: `text` for texts, else `number`. Skipped fields take none. */
struct etl_argument {
    uint64_t number;
    const char *text;
};

struct etl_emit {
    enum etl_class class;
    uint8_t opcode, version;
    uint16_t cpu;
    uint32_t pid, tid; /* a tid of NO_ID gives the header that has neither */
    int64_t ticks;
};

/* The event must have a built-in layout. Fields past the last argument are zero, or absent if optional. */
void etl_write(struct etl_writer *writer, struct etl_emit event, const struct etl_argument *arguments, size_t count);
/* Returns the number of buffers written. */
uint32_t etl_writer_close(struct etl_writer *writer);

#endif
