/* A diff as rows. */
#include "filter/diff/diff.h"
#include "table/parallel_rows.h"

void change_columns(const struct diff *diff, enum column_unit type, struct column *columns)
{
    const struct column own[CHANGE_COLUMN_COUNT] = {
        column_in(COL_OLD, type),   column_in(COL_NEW, type),
        column_in(COL_DELTA, type), column_of(COL_PERCENT),
        column_of(COL_STATUS),      column_in(diff->tested ? COL_P : ON_REQUEST(COL_P), UNIT_NUMBER)};
    memcpy(columns, own, sizeof own);
}

void change_cells(const struct change *change, enum column_unit type, struct cell *cells)
{
    static const struct str statuses[] = {{"same", 4}, {"added", 5}, {"removed", 7},
                                          {"up", 2},   {"down", 4},  {"noise", 5}};
    fixed delta = change_delta(change);
    cells[0] = cell_typed(change->old, type);
    cells[1] = cell_typed(change->new, type);
    cells[2] = cell_typed(delta, type);
    cells[3] = delta == FIXED_NONE ? NO_CELL : cell_fixed(fixed_percent(delta, change->old), 2);
    cells[4] = cell_of(CELL_PLAIN, statuses[change->status]);
    cells[5] = cell_fixed((int64_t)(change->p * FIXED_ONE), change->p < 0.0001 ? 9 : 4);
}

struct ranking {
    const struct diff *diff;
    size_t metric;
};

static int by_falling_delta(const void *a, const void *b, void *context)
{
    const struct diff *diff = ((const struct ranking *)context)->diff;
    size_t metric = ((const struct ranking *)context)->metric;
    struct change first = diff_change(diff, ((const struct ranked *)a)->item, metric),
                  second = diff_change(diff, ((const struct ranked *)b)->item, metric);
    return COMPARE(change_size(&second), change_size(&first));
}

/* Lists the keys whose metric changed (or `all` that have it), largest change first. */
static size_t diff_rank(const struct diff *diff, size_t metric, bool all, struct ranked *ranks)
{
    /* Whole units sort in linear time; the rare delta that is too large for that falls back to comparing. */
    enum column_unit type = diff->runs.measures.metrics.items[metric].unit;
    int64_t step = 1;
    if (type == UNIT_BYTES || type == UNIT_WHOLE) /* changes no result */
        step = FIXED_ONE / 2;                     /* a median can lie between two */
    else if (type == UNIT_MS)                     /* changes no result */
        step = 100 * (int64_t)FIXED_NS;
    size_t count = 0;
    bool exact = true;
    for (size_t key = 0; key < diff->runs.keys.keys.count; key++) {
        struct change change = diff_change(diff, key, metric);
        if (!change.status && (!all || change.old == FIXED_NONE))
            continue;
        fixed size = change_size(&change), steps = size <= INT64_MAX ? (int64_t)size / step : size / step;
        exact &= steps <= INT64_MAX && steps * step == size;
        ranks[count++] = (struct ranked){(uint64_t)(INT64_MAX - MIN(steps, INT64_MAX)), key};
    }
    sort_ranked(ranks, count);
    if (!exact)
        sort_stable(ranks, count, sizeof *ranks, by_falling_delta, &(struct ranking){diff, metric});
    return count;
}

static void make_change_row(const void *context, const void *item, size_t left, struct cell *cells)
{
    const struct ranking *ranking = context;
    const struct diff *diff = ranking->diff;
    const struct column *metric = &diff->runs.measures.metrics.items[ranking->metric];
    const struct ranked *rank = item;
    groups_prefetch(diff->sides[OLD], rank, left);
    groups_prefetch(diff->sides[NEW], rank, left);
    struct change change = diff_change(diff, rank->item, ranking->metric);
    runs_key_cells(&diff->runs, rank->item, cells);
    cells[diff->runs.measures.keys.count] = cell_text(str_of(metric->name));
    change_cells(&change, metric->unit, cells + diff->runs.measures.keys.count + 1);
}

static size_t row_width(const struct diff *diff)
{
    return diff->runs.measures.keys.count + 1 + CHANGE_COLUMN_COUNT;
}

static bool begin_changes(const struct diff *diff, struct row_sink *sink, struct column *columns)
{
    size_t keys = diff->runs.measures.keys.count;
    columns[keys] = column_of(COL_METRIC);
    change_columns(diff, UNIT_NUMBER, columns + keys + 1);
    for (size_t i = 0; i < keys; i++) {
        columns[i] = diff->runs.measures.keys.items[i];
        /* A file operation's Status is a key, and must not be taken for ours. */
        if (columns[i].id == COL_STATUS || columns[i].id == COL_METRIC)
            columns[i] = column_in(columns[i].id == COL_STATUS ? COL_KEY_STATUS : COL_KEY_METRIC, columns[i].unit);
    }
    return sink_begin(sink, columns, row_width(diff));
}

void diff_write_metrics(const struct diff *diff, size_t first, size_t end, size_t top, struct row_sink *sink)
{
    struct column *columns = mem_zeroed(row_width(diff), sizeof *columns);
    struct ranked *ranks = mem_resize(NULL, diff->runs.keys.keys.count, sizeof *ranks);
    bool more = begin_changes(diff, sink, columns);
    for (size_t metric = first; more && metric < end; metric++) {
        size_t count = diff_rank(diff, metric, diff->request->all, ranks);
        count = top ? MIN(top, count) : count;
        struct ranking ranking = {diff, metric};
        const struct row_recipe recipe = {
            .make = make_change_row, .context = &ranking, .width = row_width(diff), .item_size = sizeof *ranks};
        more = parallel_rows_put_all(sink, recipe, ranks, count);
    }
    free(columns);
    free(ranks);
}

void diff_write(const struct diff *diff, struct row_sink *sink)
{
    diff_write_metrics(diff, 0, diff->runs.measures.metrics.count, diff->request->top, sink);
}
