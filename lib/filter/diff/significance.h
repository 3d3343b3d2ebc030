/* Whether two sets of runs differ by more than chance. */
#ifndef FILTER_DIFF_SIGNIFICANCE_H
#define FILTER_DIFF_SIGNIFICANCE_H

#include "base/map.h"
#include "base/number.h"

#define SIGNIFICANCE_LEVEL 0.05

struct evidence {
    double p;      /* Mann-Whitney, two-sided */
    double mean_p; /* Student's t, for rows whose ranks are already significant; else 1 */
    enum {
        ALL_EQUAL,  /* no test could find anything */
        TWO_VALUES, /* one occurs as often as there are old runs, and the other as often as new */
        VARIED,
    } pattern;
};

/* Remembers the exact distribution for each pattern of ties. All zeros is empty. */
struct rank_test {
    struct dict patterns;
    VEC(const double *) tails;
    struct arena arena;
    struct buf pattern;
};

/* `values` holds the old runs, then the new. The p-value is exact for up to 50 runs in all, or 20 with ties. */
struct evidence rank_test_run(struct rank_test *test, const fixed *values, size_t old_runs, size_t new_runs);
void rank_test_free(struct rank_test *test);

/* Whether so many runs can reach the significance level at all. */
bool ranks_can_tell(size_t old_runs, size_t new_runs);
/* Decides which of many rows are findings, allowing for how many were tested. tsdiff(1) has the method. */
void judge_family(const struct evidence *rows, size_t count, bool *found);
#endif
