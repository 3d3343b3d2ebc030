/* Process Monitor's own log. */
#ifndef SOURCE_PROCMON_PML_H
#define SOURCE_PROCMON_PML_H

#include "os/input.h"
#include "source/procmon/procmon_log.h"

/* Reads the input's current member. `*origin` is the FILETIME of time 0, or 0 until an event has set it. */
bool pml_read(struct input *input, struct procmon_log *log, uint64_t *origin);

#endif
