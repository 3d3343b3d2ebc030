/* What changed, and whether by more than chance. */
#include "filter/diff/diff.h"
#include "base/sort.h"
#include "build/baseline.h"
#include "filter/diff/runs.h"

#define CLEAR_LEVEL 0.01
enum { HISTORY_RUNS = 5 };

enum change_status change_direction(fixed old, fixed new)
{
    if (old == new)
        return STATUS_SAME;
    if (old == FIXED_NONE)
        return STATUS_ADDED;
    if (new == FIXED_NONE)
        return STATUS_REMOVED;
    if (new > old)
        return STATUS_UP;
    return STATUS_DOWN;
}

/* Fills diff->values. A side that has no value at all stays unknown; on the others, a run without one counts as zero.
 */
static void gather(const struct diff *diff, size_t key, size_t metric, bool known[2])
{
    const size_t *counts = diff->runs.counts;
    runs_values(&diff->runs, key, metric, diff->values, (size_t[2]){0});
    known[OLD] = known[NEW] = false;
    for (size_t run = 0; run < counts[OLD] + counts[NEW]; run++) {
        known[run >= counts[OLD]] |= diff->values[run] != FIXED_NONE;
        diff->values[run] = diff->values[run] == FIXED_NONE ? 0 : diff->values[run];
    }
}

static struct contrast contrast_gathered(const struct diff *diff)
{
    return contrast_of(diff->values, diff->runs.counts, diff->values + diff->runs.counts[OLD] + diff->runs.counts[NEW]);
}

/* Whether at most a quarter of each side's runs have the key. Its medians and quartiles are then all zero. */
static bool is_rare(const struct diff *diff, size_t key)
{
    size_t present[2];
    runs_presence(&diff->runs, key, present);
    return present[OLD] <= diff->runs.counts[OLD] / 4 && present[NEW] <= diff->runs.counts[NEW] / 4;
}

struct contrast diff_contrast(const struct diff *diff, size_t key, size_t metric)
{
    if (is_rare(diff, key))
        return (struct contrast){.freedom = 1};
    gather(diff, key, metric, (bool[2]){0});
    return contrast_gathered(diff);
}

struct comparison {
    fixed medians[2];
    struct evidence evidence;
    double robust_p; /* 1 unless the sides are split */
    bool split;
};

static struct comparison compare_runs(const struct diff *diff, struct rank_test *test, size_t key, size_t metric)
{
    struct comparison result = {.evidence = {1, 1, ALL_EQUAL}, .robust_p = 1};
    bool known[2];
    gather(diff, key, metric, known);
    struct contrast contrast = {0};
    if (!is_rare(diff, key))
        contrast = contrast_gathered(diff);
    for (size_t side = OLD; side <= NEW; side++)
        result.medians[side] = known[side] ? contrast.sides[side].median : FIXED_NONE;
    if (!diff->tested || is_rare(diff, key))
        return result;
    result.split = contrast_is_split(&contrast) && !diff->too_few;
    /* Among many rows, some have only two distinct values, which fall one on each side by chance. Those are left to the
     * rank test. */
    if (result.split && (contrast.chance_error > 0 || key == ALL_KEYS || !diff->by_ranks))
        result.robust_p = contrast_p(&contrast);
    if (diff->by_ranks || diff->too_few)
        result.evidence = rank_test_run(test, diff->values, diff->runs.counts[OLD], diff->runs.counts[NEW]);
    else
        result.evidence.p = result.robust_p;
    return result;
}

static void judge_total(struct diff *diff, struct rank_test *test, size_t metric)
{
    const struct runs *runs = &diff->runs;
    for (size_t run = 0; run < runs->counts[OLD] + runs->counts[NEW]; run++)
        diff->blind[metric] |= runs->totals.items[run * runs->measures.metrics.count + metric] == FIXED_NONE;
    struct comparison total = compare_runs(diff, test, ALL_KEYS, metric);
    fixed *medians = total.medians;
    for (size_t side = OLD; side <= NEW; side++)
        if (medians[side] == FIXED_NONE && medians[!side] != FIXED_NONE && !runs->has_rows[side])
            medians[side] = 0;
    enum change_status status = change_direction(medians[OLD], medians[NEW]);
    bool noise = status && diff->tested && total.robust_p > CLEAR_LEVEL &&
                 (!diff->by_ranks || total.evidence.p > SIGNIFICANCE_LEVEL);
    diff->totals[metric] = (struct change){medians[OLD], medians[NEW], noise ? STATUS_NOISE : status, total.evidence.p};
}

static void judge_rows(struct diff *diff, struct rank_test *test, size_t metric)
{
    size_t keys = diff->runs.keys.keys.count, width = diff->runs.measures.metrics.count;
    struct evidence *family = mem_zeroed(keys, sizeof *family);
    bool *clear = mem_zeroed(keys, sizeof *clear);
    const struct change *total = &diff->totals[metric];
    for (size_t key = 0; key < keys; key++) {
        struct comparison row = compare_runs(diff, test, key, metric);
        family[key] = row.evidence;
        diff->medians[OLD].sums.items[key * width + metric] = row.medians[OLD];
        diff->medians[NEW].sums.items[key * width + metric] = row.medians[NEW];
        diff->p[metric * keys + key] = (float)row.evidence.p;
        bool explains_total = row.split && change_is_real(total) &&
                              fixed_abs(MAX(row.medians[NEW], 0) - MAX(row.medians[OLD], 0)) >= change_size(total) / 4;
        clear[key] = explains_total || row.robust_p * (double)keys <= CLEAR_LEVEL;
    }
    if (diff->by_ranks)
        judge_family(family, keys, diff->found + metric * keys);
    for (size_t key = 0; key < keys; key++)
        diff->found[metric * keys + key] |= clear[key];
    free(family);
    free(clear);
}

static void judge(struct diff *diff)
{
    size_t metrics = diff->runs.measures.metrics.count, keys = diff->runs.keys.keys.count;
    bool repeated = runs_are_repeated(&diff->runs) || diff->tested;
    for (size_t side = OLD; side <= NEW; side++) {
        diff->sides[side] = repeated ? &diff->medians[side] : &diff->runs.single[side];
        diff->medians[side] = (struct groups){.keys = &diff->runs.keys, .width = metrics};
        groups_cover_keys(diff->sides[side]);
    }
    for (size_t key = 0, present[2]; repeated && key < keys; key++) {
        runs_presence(&diff->runs, key, present);
        diff->medians[OLD].rows.items[key] = present[OLD] > 0;
        diff->medians[NEW].rows.items[key] = present[NEW] > 0;
    }
    diff->totals = arena_zeroed(&diff->arena, metrics, sizeof *diff->totals);
    diff->blind = arena_zeroed(&diff->arena, metrics, sizeof *diff->blind);
    diff->p = arena_zeroed(&diff->arena, repeated ? keys * metrics : 0, sizeof *diff->p);
    diff->found = arena_zeroed(&diff->arena, repeated ? keys * metrics : 0, sizeof *diff->found);
    diff->values =
        arena_zeroed(&diff->arena, 2 * (diff->runs.counts[OLD] + diff->runs.counts[NEW]), sizeof *diff->values);
    struct rank_test test = {0};
    for (size_t metric = 0; metric < metrics; metric++) {
        judge_total(diff, &test, metric);
        if (repeated)
            judge_rows(diff, &test, metric);
    }
    rank_test_free(&test);
}

bool diff_load_runs(struct diff *diff, const struct diff_request *request, const os_paths sides[2], struct diag *diag)
{
    diff->request = request;
    diff->by_ranks = ranks_can_tell(sides[OLD].count, sides[NEW].count);
    diff->too_few = diff->tested && !diff->by_ranks && sides[OLD].count < HISTORY_RUNS;
    if (diag->failed || !sides_load(diff, sides, diag))
        return false;
    /* The report saves its baseline as a folder, even of one run, and compares the medians of a few. */
    if (diff->too_few && diff->has_settings)
        diff->tested = diff->too_few = false;
    judge(diff);
    return true;
}

bool diff_load(struct diff *diff, const struct diff_request *request, struct diag *diag)
{
    *diff = (struct diff){0};
    os_paths paths[2] = {{0}};
    for (size_t side = OLD; side <= NEW; side++) {
        diff->tested |= os_kind_of(request->sides[side]) == OS_FOLDER && !request->medians_only;
        run_folder_remark(request->sides[side], &diff->arena, diag);
        run_list_add(request->sides[side], &diff->arena, &paths[side], diag);
    }
    diff_load_runs(diff, request, paths, diag);
    free(paths[OLD].items);
    free(paths[NEW].items);
    return !diag->failed;
}

void diff_free(struct diff *diff)
{
    runs_free(&diff->runs);
    buf_free(&diff->mismatch);
    builds_free(&diff->builds);
    same_work_free(&diff->work);
    groups_free(&diff->medians[OLD]);
    groups_free(&diff->medians[NEW]);
    arena_free(&diff->arena);
}

void diff_mark_real(struct diff *diff, size_t key, size_t metric)
{
    size_t keys = diff->runs.keys.keys.count;
    if (key != ALL_KEYS) {
        diff->found[metric * keys + key] = true;
        return;
    }
    struct change *total = &diff->totals[metric];
    total->status = change_direction(total->old, total->new);
    /* If the total's change is no noise, neither is that of a row which makes up most of it. */
    for (size_t row = 0; row < keys; row++) {
        struct change change = diff_change(diff, row, metric);
        diff->found[metric * keys + row] |=
            change_direction(change.old, change.new) == total->status && 2 * change_size(&change) > change_size(total);
    }
}

struct change diff_change(const struct diff *diff, size_t key, size_t metric)
{
    size_t at = key * diff->runs.measures.metrics.count + metric;
    struct change change = {diff->sides[OLD]->sums.items[at], diff->sides[NEW]->sums.items[at], STATUS_SAME, 1};
    change.status = change_direction(change.old, change.new);
    if (change.status == STATUS_ADDED && !diff->sides[OLD]->rows.items[key])
        change.old = 0;
    if (change.status == STATUS_REMOVED && !diff->sides[NEW]->rows.items[key])
        change.new = 0;
    /* A key that only a few runs have has a median of 0 on both sides. */
    if (runs_are_repeated(&diff->runs) && change.old == change.new)
        change.status = STATUS_SAME;
    if (diff->tested) {
        at = metric * diff->runs.keys.keys.count + key;
        change.p = diff->p[at];
        change.status = change.status && !diff->found[at] ? STATUS_NOISE : change.status;
    }
    return change;
}

bool diff_has_changes_of(const struct diff *diff, size_t metric)
{
    if (change_is_real(&diff->totals[metric]))
        return true;
    for (size_t key = 0; key < diff->runs.keys.keys.count; key++) {
        struct change change = diff_change(diff, key, metric);
        if (change_is_real(&change))
            return true;
    }
    return false;
}

bool diff_has_changes(const struct diff *diff)
{
    for (size_t metric = 0; metric < diff->runs.measures.metrics.count; metric++)
        if (diff_has_changes_of(diff, metric))
            return true;
    return false;
}

void diff_describe_key(const struct diff *diff, size_t key, struct buf *text)
{
    struct str rest = diff->runs.keys.keys.items[key];
    for (size_t i = 0, start = text->len; i < diff->runs.measures.keys.count; i++) {
        struct cell cell = key_next(&rest, diff->runs.measures.keys.items[i].unit);
        buf_puts(text, cell.kind != CELL_EMPTY && text->len > start ? " " : "");
        buf_cell(text, &cell);
    }
}
