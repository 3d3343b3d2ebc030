/* Job: what a compiler or a linker worked on. */
#ifndef TABLE_PROCESS_JOB_H
#define TABLE_PROCESS_JOB_H

#include "base/str.h"

/* Empty for any other program. The result is in `job`. */
struct str job_of(struct str command_line, struct buf *job);

/* Whether a program or its path is one of these names, between spaces; also as x86_64-linux-gnu-gcc-12 or CL.EXE. */
bool program_is_among(struct str program, const char *names);

#endif
