/* The samples table as folded stacks, for flame graph tools. */
#ifndef FILTER_STACKS_FOLDED_H
#define FILTER_STACKS_FOLDED_H

#include "os/output.h"
#include "table/sink.h"

struct row_sink *folded_new(struct output *out);

#endif
