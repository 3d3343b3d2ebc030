/* The rows of a CSV file that Process Monitor saved. */
#ifndef SOURCE_PROCMON_PROCMON_EXPORT_H
#define SOURCE_PROCMON_PROCMON_EXPORT_H

#include "source/procmon/procmon_log.h"

struct row_sink *procmon_export_new(const struct procmon_request *request, struct row_sink *out, struct diag *diag);

#endif
