/* A table as a self-contained SVG picture, of the kind and the columns that fit it: the work of csvplot. */
#ifndef FILTER_PLOT_CHOICE_H
#define FILTER_PLOT_CHOICE_H

#include "filter/plot/plot.h"
#include "os/output.h"

struct row_sink *plot_new(const struct plot_request *request, struct output *out);

#endif
