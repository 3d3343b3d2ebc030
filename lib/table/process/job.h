/* Job: what a compiler or a linker worked on. */
#ifndef TABLE_PROCESS_JOB_H
#define TABLE_PROCESS_JOB_H

#include "table/sink.h"

/* Empty for any other program. The result is in `job`. */
struct str job_of(struct str command_line, struct buf *job);

/* Hands rows on to `out`, with an optional Job after them if they have a CommandLine and no Job. */
struct job_column {
    struct row_sink sink, *out;
    size_t command_line, count; /* the first is NOT_FOUND if nothing is added */
    struct cell *cells;
    struct buf job;
    struct arena arena;
};

void job_column_open(struct job_column *adder, struct row_sink *out);
void job_column_close(struct job_column *adder);

#endif
