/* Reads both sides of a diff. */
#include "filter/diff/diff.h"

struct loading {
    struct diff *diff;
    const os_paths *sides;
    struct table *firsts[2]; /* each is NULL once it has been taken */
    struct gate_settings settings[2];
    struct diag *diag;
};

/* The caller closes it. The conditions of --where are applied later, so that they hide no jobs. */
static struct table *open_run(struct loading *loading, size_t side, size_t index)
{
    struct table *table = index ? NULL : loading->firsts[side];
    if (table) {
        loading->firsts[side] = NULL;
        return table;
    }
    struct table_options reading = loading->diff->request->reading;
    reading.rows = (struct row_request){0};
    reading.is_one_run = true;
    table = loading->diag->failed ? NULL : table_open(&loading->sides[side].items[index], 1, reading, loading->diag);
    if (table)
        table_settle_units(table);
    return table;
}

static void choose_measures(struct loading *loading, const struct run_rows firsts[2])
{
    struct diff *diff = loading->diff;
    const struct measure_request request = {.by = diff->request->by,
                                            .metrics = diff->request->metrics,
                                            .limited = diff->request->limited,
                                            .is_of_builds = diff->is_of_builds};
    size_t model = firsts[OLD].has_rows || (firsts[OLD].heading->count && !firsts[NEW].has_rows) ? OLD : NEW;
    if (firsts[model].heading->count)
        measures_choose(&diff->runs.measures, &request, firsts[model].heading, firsts[!model].heading,
                        firsts[!model].has_rows, loading->diag);
}

static void load_tables(struct loading *loading)
{
    struct diff *diff = loading->diff;
    choose_measures(loading, (struct run_rows[]){run_rows_of(loading->firsts[OLD]), run_rows_of(loading->firsts[NEW])});
    runs_begin(&diff->runs, loading->sides[OLD].count, loading->sides[NEW].count);
    for (size_t side = OLD; side <= NEW; side++) {
        for (size_t i = 0; i < loading->sides[side].count; i++) {
            struct table *table = open_run(loading, side, i);
            if (!loading->diag->failed)
                runs_add(&diff->runs, run_rows_of(table), diff->request->reading.rows, loading->diag);
            table_close(table);
        }
    }
    runs_end(&diff->runs);
}

/* Finds what keeps two summaries from being compared, whatever their numbers are. */
static void check_pair(struct diff *diff, const struct saved_summary *old, const struct saved_summary *new)
{
    if (diff->mismatch.len || !old->rows.count || !new->rows.count)
        return;
    bool is_old_of_gate = old->summing >= SUMMED_BY_OLD_GATE, is_new_of_gate = new->summing >= SUMMED_BY_OLD_GATE;
    bool could_have_jobs =
        heading_has(&old->rows.heading, COL_JOB_SIZE) && heading_has(&new->rows.heading, COL_JOB_SIZE);
    if ((is_old_of_gate && !is_new_of_gate) || (is_new_of_gate && old->summing == SUMMED_BY_PROCESS))
        buf_printf(&diff->mismatch, "%s was made by iosum --gate and %s was not; make both with iosum --gate",
                   (is_old_of_gate ? old : new)->rows.origin.name, (is_old_of_gate ? new : old)->rows.origin.name);
    else if (could_have_jobs && old->has_jobs != new->has_jobs)
        buf_printf(&diff->mismatch,
                   "%s has jobs and %s has none, as of disk I/O, so they measure different things; make both from the "
                   "same table",
                   (old->has_jobs ? old : new)->rows.origin.name, (old->has_jobs ? new : old)->rows.origin.name);
}

static void check_summaries(struct loading *loading, const struct reconciled *runs, size_t count)
{
    struct diff *diff = loading->diff;
    size_t first_new = loading->sides[OLD].count;
    struct buf text = {0};
    for (size_t i = 0; i < count && !diff->mismatch.len; i++) {
        check_pair(diff, &runs[i < first_new ? i : 0].summary, &runs[i < first_new ? first_new : i].summary);
        if (saved_summary_lacks_rows(&runs[i].summary) && !loading->diag->gaps.count)
            diag_say(loading->diag, DIAG_WARNING,
                     "%s: its jobs and its files do not add up to the same Size, as if it was filtered or cut short; "
                     "give the whole summary, and choose rows with --where",
                     runs[i].summary.rows.origin.name);
        if (!diff->mismatch.len && reconciled_repeats_key(&runs[i], &text))
            buf_printf(&diff->mismatch,
                       "%s has the row %s twice, as if it was saved twice into one file; make it again",
                       runs[i].summary.rows.origin.name, buf_cstr(&text));
    }
    text.len = 0;
    if (gate_settings_conflict(&loading->settings[OLD], &loading->settings[NEW], &text))
        diag_lack(loading->diag, REASON_ERROR, 1, "%s", buf_cstr(&text));
    buf_free(&text);
}

static void send_runs(struct loading *loading, struct reconciled *runs, struct runs *into, struct row_request where)
{
    size_t old_count = loading->sides[OLD].count, count = old_count + loading->sides[NEW].count;
    runs_begin(into, old_count, count - old_count);
    for (size_t i = 0; i < count && !loading->diag->failed; i++)
        runs_add(into, reconciled_rows(&runs[i]), where, loading->diag);
    runs_end(into);
}

/* Every run takes the names that its folders and jobs have in the first new one. */
static void compare_builds(struct loading *loading, struct reconciled *runs, size_t count)
{
    struct diff *diff = loading->diff;
    size_t first_new = loading->sides[OLD].count;
    diff->builds.has_jobs = true;
    for (size_t i = 0; i < count; i++) {
        diff->builds.has_jobs &= runs[i].summary.has_jobs;
        runs[i].keeps_jobs = true;
        if (i != first_new)
            reconciled_match_folders(&runs[i], &runs[first_new]);
    }
    struct runs whole = {0};
    builds_choose_measures(&whole.measures);
    send_runs(loading, runs, &whole, (struct row_request){0});
    if (!loading->diag->failed) {
        builds_fill(&diff->builds, &whole);
        same_work_find(&diff->work, &diff->builds);
    }
    runs_free(&whole);
    for (size_t i = 0; i < first_new; i++)
        runs[i].renames = &diff->work.renames;
}

static bool compares_jobs(const struct measures *measures)
{
    for (size_t i = 0; i < measures->metrics.count; i++)
        if (measures->metrics.items[i].id != COL_SIZE && job_cost_of(measures->metrics.items[i].id) != COST_COUNT)
            return true;
    return false;
}

static void load_summaries(struct loading *loading)
{
    struct diff *diff = loading->diff;
    size_t first_new = loading->sides[OLD].count, count = first_new + loading->sides[NEW].count;
    struct reconciled *runs = mem_zeroed(count, sizeof *runs);
    struct common_way way = {0};
    for (size_t i = 0; i < count; i++) {
        struct table *table = i < first_new ? open_run(loading, OLD, i) : open_run(loading, NEW, i - first_new);
        if (!loading->diag->failed && saved_summary_read(&runs[i].summary, table))
            common_way_add(&way, &runs[i].summary);
        table_close(table);
        runs[i].way = &way;
    }
    diff->is_of_builds = common_way_has_gate(&way) || loading->settings[NEW].is_saved;
    diff->is_old_release = way.counts[SUMMED_BY_GATE] && runs[0].summary.summing != SUMMED_BY_GATE;
    if (!loading->diag->failed && diff->is_of_builds) {
        check_summaries(loading, runs, count);
        compare_builds(loading, runs, count);
    }
    if (!loading->diag->failed) {
        choose_measures(loading, (struct run_rows[]){reconciled_rows(&runs[0]), reconciled_rows(&runs[first_new])});
        for (size_t i = 0; i < count; i++)
            runs[i].keeps_jobs = compares_jobs(&diff->runs.measures);
        send_runs(loading, runs, &diff->runs, diff->request->reading.rows);
    }
    for (size_t i = 0; i < count; i++)
        reconciled_free(&runs[i]);
    free(runs);
}

bool sides_load(struct diff *diff, const os_paths sides[2], struct diag *diag)
{
    struct loading loading = {.diff = diff, .sides = sides, .diag = diag};
    bool are_summaries = false;
    for (size_t side = OLD; side <= NEW && !diag->failed; side++) {
        loading.firsts[side] = open_run(&loading, side, 0);
        if (!diag->failed && gate_settings_read(&loading.settings[side], sides[side].items[0], &diff->arena, diag))
            are_summaries |= may_be_gate_summary(table_heading(loading.firsts[side]));
    }
    diff->has_settings = loading.settings[OLD].is_saved;
    if (!diag->failed && (are_summaries || loading.settings[NEW].is_saved))
        load_summaries(&loading);
    else if (!diag->failed)
        load_tables(&loading);
    table_close(loading.firsts[OLD]);
    table_close(loading.firsts[NEW]);
    return !diag->failed;
}
