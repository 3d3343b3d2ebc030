/* What changed, and whether by more than chance. */
#include "filter/diff/diff.h"

#include <stdlib.h>

#include "base/sort.h"
#include "filter/diff/significance.h"
#include "table/key.h"
#include "table/parallel_rows.h"

static enum change_status direction(fixed old, fixed new)
{
    return old == new          ? STATUS_SAME
           : old == FIXED_NONE ? STATUS_ADDED
           : new == FIXED_NONE ? STATUS_REMOVED
           : new > old         ? STATUS_UP
                               : STATUS_DOWN;
}

/* Replaces one value per run with the two medians. A side that has no value at all stays unknown;
 * on the others, a run without one counts as zero. `scratch` is as long as `values`. */
static struct evidence compare_runs(const struct diff *diff, struct rank_test *test, fixed *values, fixed *scratch,
                                    fixed medians[2])
{
    for (size_t side = OLD, first = 0; side <= NEW; first += diff->run_counts[side++]) {
        bool known = false;
        for (size_t run = first; run < first + diff->run_counts[side]; run++) {
            known |= values[run] != FIXED_NONE;
            scratch[run] = values[run] = values[run] == FIXED_NONE ? 0 : values[run];
        }
        medians[side] = known ? median_of(scratch + first, diff->run_counts[side]) : FIXED_NONE;
    }
    return diff->tested ? rank_test_run(test, values, diff->run_counts[OLD], diff->run_counts[NEW])
                        : (struct evidence){1, 1, ALL_EQUAL};
}

static bool judge_total(struct diff *diff, struct rank_test *test, size_t metric, fixed *values)
{
    for (size_t run = 0; run < diff->runs.count; run++) {
        const struct groups *groups = &diff->runs.items[run];
        size_t keys = 0;
        values[run] = FIXED_NONE;
        for (size_t key = 0; key < groups->rows.count; key++) {
            keys += groups->rows.items[key] > 0;
            if (!fixed_add(&values[run], groups->sums.items[key * groups->width + metric]))
                return diag_fail(
                    diff->diag,
                    "the total of %s passes 10^22, the largest that is kept exactly; look for an absurd value",
                    diff->measures.metrics.items[metric].name);
        }
        if (keys > 1 && diff->measures.metrics.items[metric].kind == KIND_RATIO)
            values[run] = FIXED_NONE;
        diff->blind[metric] |= values[run] == FIXED_NONE;
    }
    fixed medians[2];
    double p = compare_runs(diff, test, values, values + diff->runs.count, medians).p;
    for (size_t side = OLD; side <= NEW; side++)
        if (medians[side] == FIXED_NONE && medians[!side] != FIXED_NONE && !diff->row_counts[side])
            medians[side] = 0;
    enum change_status status = direction(medians[OLD], medians[NEW]);
    diff->totals[metric] = (struct change){medians[OLD], medians[NEW],
                                           status && diff->tested && p > SIGNIFICANCE_LEVEL ? STATUS_NOISE : status, p};
    return true;
}

static void judge_rows(struct diff *diff, struct rank_test *test, size_t metric, fixed *values)
{
    size_t keys = diff->rows.keys.count, width = diff->measures.metrics.count;
    struct evidence *family = mem_zeroed(keys, sizeof *family);
    for (size_t key = 0; key < keys; key++) {
        for (size_t run = 0; run < diff->runs.count; run++) {
            values[run] = diff->runs.items[run].sums.items[key * width + metric];
            diff->medians[run >= diff->run_counts[OLD]].rows.items[key] |= diff->runs.items[run].rows.items[key];
        }
        fixed medians[2];
        family[key] = compare_runs(diff, test, values, values + diff->runs.count, medians);
        diff->medians[OLD].sums.items[key * width + metric] = medians[OLD];
        diff->medians[NEW].sums.items[key * width + metric] = medians[NEW];
        diff->p[metric * keys + key] = (float)family[key].p;
    }
    judge_family(family, keys, diff->found + metric * keys);
    free(family);
}

bool diff_judge(struct diff *diff)
{
    size_t metrics = diff->measures.metrics.count;
    bool repeated = diff->runs.count > 2 || diff->tested;
    for (size_t side = OLD; side <= NEW; side++) {
        diff->sides[side] = repeated ? &diff->medians[side] : &diff->runs.items[side];
        diff->medians[side] = (struct groups){.keys = &diff->rows, .width = metrics};
        groups_cover_keys(diff->sides[side]);
    }
    diff->totals = arena_zeroed(&diff->arena, metrics, sizeof *diff->totals);
    diff->blind = arena_zeroed(&diff->arena, metrics, sizeof *diff->blind);
    diff->p = arena_zeroed(&diff->arena, repeated ? diff->rows.keys.count * metrics : 0, sizeof *diff->p);
    diff->found = arena_zeroed(&diff->arena, repeated ? diff->rows.keys.count * metrics : 0, sizeof *diff->found);
    fixed *values = arena_zeroed(&diff->arena, 2 * diff->runs.count, sizeof *values);
    struct rank_test test = {0};
    for (size_t metric = 0; metric < metrics && judge_total(diff, &test, metric, values); metric++)
        if (repeated)
            judge_rows(diff, &test, metric, values);
    rank_test_free(&test);
    return !diff->diag->failed;
}

struct change diff_change(const struct diff *diff, size_t key, size_t metric)
{
    size_t at = key * diff->measures.metrics.count + metric;
    struct change change = {diff->sides[OLD]->sums.items[at], diff->sides[NEW]->sums.items[at], STATUS_SAME, 1};
    change.status = direction(change.old, change.new);
    if (change.status == STATUS_ADDED && !diff->sides[OLD]->rows.items[key])
        change.old = 0;
    if (change.status == STATUS_REMOVED && !diff->sides[NEW]->rows.items[key])
        change.new = 0;
    /* A key that only a few runs have has a median of 0 on both sides. */
    if (diff->runs.count > 2 && change.old == change.new)
        change.status = STATUS_SAME;
    if (diff->tested) {
        at = metric * diff->rows.keys.count + key;
        change.p = diff->p[at];
        change.status = change.status && !diff->found[at] ? STATUS_NOISE : change.status;
    }
    return change;
}

bool diff_has_changes(const struct diff *diff)
{
    for (size_t metric = 0; metric < diff->measures.metrics.count; metric++) {
        if (change_is_real(&diff->totals[metric]))
            return true;
        for (size_t key = 0; key < diff->rows.keys.count; key++) {
            struct change change = diff_change(diff, key, metric);
            if (change_is_real(&change))
                return true;
        }
    }
    return false;
}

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

size_t diff_rank(const struct diff *diff, size_t metric, bool all, struct ranked *ranks)
{
    /* Whole units sort in linear time; the rare delta that is too large for that falls back to comparing. */
    enum column_unit type = diff->measures.metrics.items[metric].unit;
    const int64_t step = type == UNIT_BYTES || type == UNIT_WHOLE ? FIXED_ONE / 2
                         : type == UNIT_MS                        ? 100 * FIXED_NS
                                                                  : 1;
    size_t count = 0;
    bool exact = true;
    for (size_t key = 0; key < diff->rows.keys.count; key++) {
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

void diff_key_cells(const struct diff *diff, size_t key, struct cell *cells)
{
    struct str rest = diff->rows.keys.items[key];
    for (size_t i = 0; i < diff->measures.keys.count; i++)
        key_take(&rest, diff->measures.keys.items[i].unit, &cells[i]);
}

static size_t make_change_row(const void *context, void *scratch, const void *item, size_t left, struct cell *cells)
{
    (void)scratch;
    const struct ranking *ranking = context;
    const struct diff *diff = ranking->diff;
    const struct column *metric = &diff->measures.metrics.items[ranking->metric];
    const struct ranked *rank = item;
    groups_prefetch(diff->sides[OLD], rank, left / sizeof *rank);
    groups_prefetch(diff->sides[NEW], rank, left / sizeof *rank);
    struct change change = diff_change(diff, rank->item, ranking->metric);
    diff_key_cells(diff, rank->item, cells);
    cells[diff->measures.keys.count] = cell_text(str_of(metric->name));
    change_cells(&change, metric->unit, cells + diff->measures.keys.count + 1);
    return sizeof *rank;
}

bool diff_write(const struct diff *diff, struct row_sink *sink)
{
    size_t keys = diff->measures.keys.count, width = keys + 1 + CHANGE_COLUMN_COUNT;
    struct column *columns = mem_zeroed(width, sizeof *columns);
    struct ranked *ranks = mem_resize(NULL, diff->rows.keys.count, sizeof *ranks);
    columns[keys] = column_of(COL_METRIC);
    change_columns(diff, UNIT_NUMBER, columns + keys + 1);
    for (size_t i = 0; i < keys; i++) {
        columns[i] = diff->measures.keys.items[i];
        /* A file operation's Status is a key, and must not be taken for ours. */
        if (columns[i].id == COL_STATUS || columns[i].id == COL_METRIC)
            columns[i] = column_in(columns[i].id == COL_STATUS ? COL_KEY_STATUS : COL_KEY_METRIC, columns[i].unit);
    }
    bool more = sink_begin(sink, columns, width);
    for (size_t metric = 0; more && metric < diff->measures.metrics.count; metric++) {
        size_t count = diff_rank(diff, metric, diff->request->all, ranks);
        struct ranking ranking = {diff, metric};
        more = parallel_rows_put_all(sink,
                                     (struct row_recipe){.make = make_change_row, .context = &ranking, .width = width},
                                     ranks, diff->request->top ? MIN(diff->request->top, count) : count, sizeof *ranks);
    }
    free(columns);
    free(ranks);
    return more;
}
