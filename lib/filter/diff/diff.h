/* Two tables, or two folders of runs, compared key by key: the work of tsdiff. */
#ifndef FILTER_DIFF_DIFF_H
#define FILTER_DIFF_DIFF_H

#include "base/sort.h"
#include "filter/diff/measures.h"
#include "table/foreign/any_table.h"
#include "table/groups.h"
#include "table/write/writer.h"

enum { OLD, NEW };
enum change_status { STATUS_SAME, STATUS_ADDED, STATUS_REMOVED, STATUS_UP, STATUS_DOWN, STATUS_NOISE };

struct diff_request {
    const char *sides[2]; /* a table, or a folder with one per run */
    const char *by, *metrics;
    struct table_options reading;
    bool medians_only; /* compare runs without testing them */
    bool any_change_fails;
    bool all;
    uint64_t top;
};

struct change {
    fixed old, new; /* FIXED_NONE if not known; 0 for a key that is absent */
    enum change_status status;
    double p;
};

struct diff {
    const struct diff_request *request;
    struct diag *diag;
    struct measures measures;
    struct dict rows;        /* the keys of both sides */
    VEC(struct groups) runs; /* the old, then the new */
    size_t run_counts[2];
    uint64_t row_counts[2]; /* of the run that has the fewest */
    bool tested;            /* by the Mann-Whitney test */
    /* By key, or by key and metric: */
    struct groups *sides[2];
    float *p;
    bool *found;
    struct change *totals; /* by metric */
    bool *blind;           /* by metric: some run has no total for it */
    struct groups medians[2];
    struct arena arena;
};

/* Free the diff whether or not this succeeds. */
bool diff_load(struct diff *diff, const struct diff_request *request, struct diag *diag);
void diff_free(struct diff *diff);
/* For diff_load: medians, totals and significance. */
bool diff_judge(struct diff *diff);

static inline fixed change_delta(const struct change *change)
{
    return change->old == FIXED_NONE || change->new == FIXED_NONE ? FIXED_NONE : change->new - change->old;
}

static inline fixed change_size(const struct change *change)
{
    return change_delta(change) == FIXED_NONE ? 0 : fixed_abs(change_delta(change));
}

static inline bool change_is_real(const struct change *change)
{
    return change->status != STATUS_SAME && change->status != STATUS_NOISE;
}

struct change diff_change(const struct diff *diff, size_t key, size_t metric);
bool diff_has_changes(const struct diff *diff);
/* Lists the keys whose metric changed (or `all` that have it), largest change first. `ranks` has room for every key. */
size_t diff_rank(const struct diff *diff, size_t metric, bool all, struct ranked *ranks);
void diff_key_cells(const struct diff *diff, size_t key, struct cell *cells);

enum { CHANGE_COLUMN_COUNT = 6 };
/* Old, New, Delta, Percent, Status and P. */
void change_columns(const struct diff *diff, enum column_unit type, struct column *columns);
void change_cells(const struct change *change, enum column_unit type, struct cell *cells);

/* One row per key and metric that changed. */
bool diff_write(const struct diff *diff, struct row_sink *sink);

#endif
