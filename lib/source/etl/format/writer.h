/* Writes traces, as much like those that Windows merges as the real ones show. Failures go to the output's diag. */
#ifndef SOURCE_ETL_FORMAT_WRITER_H
#define SOURCE_ETL_FORMAT_WRITER_H

#include "os/output.h"
#include "source/etl/format/source.h"

enum { MODE_MERGED = 0x10001, RECORD_SIZE_LIMIT = 65536 - BUFFER_HEADER_SIZE };

/* A logfile header of Windows 11 with a 10 MHz clock, for the caller to adjust. */
struct etl_logfile etl_usual_logfile(uint64_t start_time);

/* The header comes first and the output may be a pipe, so with a `buffers_written` of 0 the rest waits in a temporary
 * file. `original` is the record of another trace's header, of which all else is kept; or empty. With no output, the
 * writer only counts. */
struct etl_writer *etl_writer_open(struct output *out, const struct etl_logfile *header, struct str original);
/* A whole record. Those of one processor must come in time order. False once anything has failed. */
bool etl_write_record(struct etl_writer *writer, uint16_t cpu, struct str record);
/* Ends the processor's buffer early. */
void etl_writer_flush(struct etl_writer *writer, uint16_t cpu);
/* Returns the number of buffers. */
uint32_t etl_writer_close(struct etl_writer *writer);

#endif
