/* What each kind of picture is given to draw with. */
#ifndef FILTER_PLOT_PLOT_H
#define FILTER_PLOT_PLOT_H

#include "filter/plot/series.h"
#include "filter/plot/svg.h"
#include "filter/stacks/profile.h"

struct plot_request {
    const char *kind, *x, *y, *by, *title; /* each may be NULL */
    uint64_t top;                          /* bars; 0 for the usual number */
    const struct profile *baseline;        /* of a flame graph; or NULL */
    bool keeps_idle;
    int64_t from_ns, to_ns; /* UNKNOWN for no bound */
    const char *colours;    /* names between commas, or NULL */
};

struct plot {
    struct row_sink sink;
    const struct painter *painter;
    void *own; /* the painter's */
    const struct plot_request *request;
    struct diag *diag;
    struct heading heading;
    struct reading reading;
    uint64_t rows;
    bool windowed;
    struct buf *svg;
    size_t x, y; /* a `y` of NOT_FOUND counts rows */
    struct column amount;
    struct str metric; /* of a table that has several, the one that is drawn */
    column_choice keys;
    struct series_set series;
    struct buf title, subtitle, text;
    struct arena arena;
};

struct painter {
    const char *name;
    enum column_id usual_x[4]; /* the first of these that is there; none for a kind that needs no -x */
    bool needs_number_x;
    size_t own_size;                  /* zeroed at first */
    bool (*begin)(struct plot *plot); /* optional, like `release` */
    void (*put)(struct plot *plot, const struct cell *cells);
    void (*draw)(struct plot *plot);
    void (*release)(struct plot *plot);
};

extern const struct painter line_painter, bar_painter, gantt_painter, scatter_painter, treemap_painter, trend_painter,
    flame_painter, lanes_painter;

/* Leaves the row at hand out of the picture. Returns false. */
static inline bool plot_skips(const struct plot *plot, enum reason reason)
{
    ledger_drop(&plot->diag->ledger, reason, 1);
    return false;
}

/* A row's amount. This and the two plot_shows functions skip the row if they return false. */
bool plot_amount(const struct plot *plot, const struct cell *cells, double *value);
/* Starts the picture, under the user's title or else the one in `title`. */
void plot_begin(struct plot *plot, double height);
/* Adds " by A, B" for the keys. */
void plot_describe_keys(const struct plot *plot, struct buf *text);
/* Ranks the series, and puts all that have no colour of their own into one, "(other)". */
void plot_fold_series(struct plot *plot);
/* The same; returns the colour of each series as they were numbered before. It lives as long as the plot. */
unsigned *plot_colour_series(struct plot *plot);
/* Once the series are ranked. */
unsigned plot_colour(const struct plot *plot, size_t series);
struct str plot_colour_name(const struct plot *plot, unsigned colour);
/* Whether any of a stretch lies between --from and --to. */
bool plot_shows_time(const struct plot *plot, double start, double end);
/* Covers the rows, or exactly --from and --to; with both, all pictures put it in the same place. */
struct axis plot_time_axis(const struct plot *plot, double first, double last, double left);
/* Like svg_legend, for the series. */
double plot_legend(const struct plot *plot, struct buf *svg);
/* Each series, already read, as one bar. */
void plot_series_as_bars(struct plot *plot);

/* The metrics of a diff or a history differ in unit, so a picture shows one: the one asked for, or the first. */
bool plot_shows_metric(struct plot *plot, const struct cell *cells);
/* Makes that metric the amount. */
void plot_name_metric(struct plot *plot);

#endif
