/* The files of a folder of runs. */
#ifndef FILTER_DIFF_RUN_LIST_H
#define FILTER_DIFF_RUN_LIST_H

#include "base/diag.h"
#include "os/os.h"

/* Adds `path`, or if that is a folder its tables. An empty folder is a failure. */
bool run_list_add(const char *path, struct arena *arena, os_paths *paths, struct diag *diag);

#endif
