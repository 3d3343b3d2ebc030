/* A table as a self-contained SVG picture: the work of csvplot. */
#ifndef FILTER_PLOT_PLOT_H
#define FILTER_PLOT_PLOT_H

#include "filter/plot/series.h"
#include "filter/plot/svg.h"

enum plot_kind { PLOT_LINE, PLOT_BAR, PLOT_GANTT, PLOT_SCATTER, PLOT_TREEMAP, PLOT_WHATEVER_FITS };
extern const char *const plot_kind_names[PLOT_WHATEVER_FITS];

struct plot_request {
    enum plot_kind kind;
    const char *x, *y, *by, *title; /* each may be NULL */
    uint64_t top;                   /* bars; 0 for the usual number */
};

bool plot_draw(struct table *table, const struct plot_request *request, struct buf *svg);

/* What plot_draw hands to each kind. */
struct plot {
    struct table *table;
    const struct plot_request *request;
    struct buf *svg;
    size_t x, y; /* a `y` of NOT_FOUND counts rows */
    struct column amount;
    column_choice keys;
    struct series_set series;
    struct buf title, subtitle, text;
};

/* The current row's amount; false if it has none. */
bool plot_amount(struct plot *plot, double *value);
/* Starts the picture, under the user's title or else the one in `title`. */
void plot_begin(struct plot *plot, double height);
/* Adds " by A, B" for the keys. */
void plot_describe_keys(const struct plot *plot, struct buf *text);
/* Ranks the series, and puts all that have no colour of their own into one, "(other)". */
void plot_fold_series(struct plot *plot);
/* Like svg_legend, for the series. */
double plot_legend(const struct plot *plot, struct buf *svg);

void plot_line(struct plot *plot);
void plot_bar(struct plot *plot);
/* Each series, already read, as one bar. */
void plot_series_as_bars(struct plot *plot);
void plot_gantt(struct plot *plot);
void plot_scatter(struct plot *plot);
void plot_treemap(struct plot *plot);

#endif
