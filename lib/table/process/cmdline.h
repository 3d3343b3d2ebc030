/* Windows command lines, and the names that processes go by. */
#ifndef TABLE_PROCESS_CMDLINE_H
#define TABLE_PROCESS_CMDLINE_H

#include "base/str.h"

/* Splits by the rules of CommandLineToArgvW. Start with the whole line in `rest`. */
struct argument_walk {
    struct str rest;
    bool started;
};

/* Replaces the content of `argument`. False when there are no more; an empty line has none. */
bool cmdline_next(struct argument_walk *walk, struct buf *argument);
/* Adds an argument so that cmdline_next gives it back. */
void cmdline_add(struct buf *line, struct str argument);
/* An IIS worker's pool: the argument after -ap. Empty if there is none. */
struct str cmdline_app_pool(struct str line, struct buf *pool);
/* The name in Windows' performance counters. */
struct str counter_name(int64_t pid, struct str image);

#endif
