/* When each total stepped, and why: the work of tstrend. */
#ifndef FILTER_TREND_TREND_H
#define FILTER_TREND_TREND_H

#include "filter/trend/history.h"

bool trend_write_steps(const struct history *history, const struct diff_request *request, struct row_sink *sink,
                       struct diag *diag);
bool trend_write_series(const struct history *history, struct row_sink *sink);

#endif
