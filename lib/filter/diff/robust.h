/* Two sets of runs, described so that one odd run on a side changes little. */
#ifndef FILTER_DIFF_ROBUST_H
#define FILTER_DIFF_ROBUST_H

#include "base/number.h"

struct side_spread {
    fixed median;
    fixed inner[2]; /* the runs on either side of it: one more run cannot move it past them */
    fixed outer[2]; /* the quartiles; with few runs, the second lowest and second highest */
};

struct contrast {
    struct side_spread sides[2];
    double error;        /* the standard error of the difference of the medians */
    double chance_error; /* the same if nothing had changed */
    size_t strays;       /* runs that differ at all from their side's median */
    size_t freedom;
};

/* `values` holds the old runs and then the new, and is reordered. `scratch` is as long. */
struct contrast contrast_of(fixed *values, const size_t counts[2], fixed *scratch);
/* Whether the middle runs of one side all lie beyond those of the other. */
bool contrast_is_split(const struct contrast *contrast);
/* The chance of so large a difference from noise alone. */
double contrast_p(const struct contrast *contrast);

/* Sorts the values. */
fixed median_of(fixed *values, size_t count);
double student_tail(double t, size_t freedom);

#endif
