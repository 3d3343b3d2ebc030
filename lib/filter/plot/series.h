/* A table as named series of points, for pictures and for counter tracks. */
#ifndef FILTER_PLOT_SERIES_H
#define FILTER_PLOT_SERIES_H

#include "base/map.h"
#include "table/sink.h"

struct point {
    double x, y;
    double width; /* of the interval that it measures; 0 for an instant */
};

struct series {
    struct str name;
    VEC(struct point) points;
    double weight; /* the sum of its sizes, to rank it by */
};

/* All zeros is empty. */
struct series_set {
    struct dict names;
    VEC(struct series) all;
    struct buf name;
};

/* The text and numbered columns that tell rows apart. */
void series_usual_keys(const struct heading *heading, column_choice *keys);
/* A row's keys, joined by spaces, in the set's `name`. */
struct str series_name(struct series_set *set, const struct heading *heading, const struct cell *cells,
                       const column_choice *keys);
struct series *series_named(struct series_set *set, struct str name);
void series_add(struct series *series, struct point point);
/* Sorts by x. Points at one x add up, or with `average` are averaged. */
void series_merge(struct series *series, bool average);
/* Puts the heaviest first; names cannot be looked up after that. */
void series_rank(struct series_set *set);
/* Where sums by bucket have no row, nothing happened: adds the zeros at the edges of each gap.
 * Returns `step`, which if 0 is taken from the points. The series must be merged. */
double series_fill_gaps(struct series_set *set, double step);
void series_free(struct series_set *set);

#endif
