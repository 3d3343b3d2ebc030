/* Grouping and summing a table: the work of iosum. */
#ifndef FILTER_SUM_SUMMARY_H
#define FILTER_SUM_SUMMARY_H

#include "filter/sum/request.h"
#include "table/sink.h"

struct row_sink *summary_new(const struct summary_request *request, struct row_sink *out, struct diag *diag);

#endif
