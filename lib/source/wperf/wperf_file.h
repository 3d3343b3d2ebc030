/* A file that wperf wrote, as a JSON document. */
#ifndef SOURCE_WPERF_WPERF_FILE_H
#define SOURCE_WPERF_WPERF_FILE_H

#include <jansson.h>

#include "base/diag.h"

/* A timeline in CSV becomes one in JSON, with the member "untimed". NULL on failure. */
json_t *wperf_load(const char *path, const char *name, const char *encoding, struct diag *diag);

#endif
