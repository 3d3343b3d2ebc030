/* The verdict, and the parts of the page that compare runs. */
#include "report/private.h"

static bool limits_name(const struct gate *gate, const char *metrics)
{
    for (size_t i = 0; i < gate->findings.count; i++)
        if (str_among(gate->findings.items[i].limit.metric_name, metrics))
            return true;
    return false;
}

static void put_with_times(const struct kept_rows *rows, const struct heading *joined, bool takes_cpu_time,
                           struct row_sink *sink)
{
    struct cell *cells = mem_zeroed(joined->count, sizeof *cells);
    for (size_t row = 0; row < rows->count; row++) {
        for (size_t i = 0; i < joined->count; i++)
            cells[i] = kept_cell(rows, row, joined->columns[i].name);
        struct str type = text_at(cells, joined->at[COL_TYPE]);
        bool is_cpu = str_is(type, "CPU"), is_wall = str_is(type, "Wall");
        /* An earlier release saved 0 for the time that a row is not about. */
        if (is_cpu != takes_cpu_time || is_wall)
            cells[joined->at[COL_CPU_TIME]] = NO_CELL;
        if (!is_wall)
            cells[joined->at[COL_DURATION]] = NO_CELL;
        if ((is_cpu || is_wall) && heading_has(joined, COL_COUNT))
            cells[joined->at[COL_COUNT]] = NO_CELL;
        if (takes_cpu_time || !is_cpu)
            sink->put(sink, cells);
    }
    free(cells);
}

/* Wall time, and CPU time that the jobs lack, are in a table of their own. For one verdict each run's two are joined.
 */
static void join_times(struct run *run, bool takes_cpu_time)
{
    static const enum column_id needed[] = {COL_IMAGE_NAME, COL_TYPE, COL_FILE_NAME, COL_CPU_TIME, COL_DURATION};
    struct report *report = run->report;
    struct diag diag = {0};
    struct kept_rows io = {0}, times = {0};
    const char *paths[] = {summary_path(run), times_path(run)};
    table_run(&paths[0], 1, report->reading, kept_rows_open(&io, 0), &diag);
    if (os_kind_of(paths[1]) == OS_MISSING)
        diag_lack(&diag, REASON_ERROR, 1, "a run has no times");
    else
        table_run(&paths[1], 1, report->reading, kept_rows_open(&times, 0), &diag);
    VEC(struct column) columns = {0};
    for (size_t i = 0; i < io.heading.count; i++)
        VEC_PUSH(columns, io.heading.columns[i]);
    for (size_t i = 0; i < COUNT(needed); i++)
        if (!heading_has(&io.heading, needed[i]))
            VEC_PUSH(columns, column_of(needed[i]));
    struct heading joined;
    heading_init(&joined, columns.items, columns.count, NULL);
    struct table_file file;
    struct row_sink *sink =
        table_file_open(&file, folder_path(report, "joined/%s/%s.csv", side_names[run->side], run->name), &diag);
    if (sink->begin(sink, &joined)) {
        put_with_times(&io, &joined, takes_cpu_time, sink);
        put_with_times(&times, &joined, takes_cpu_time, sink);
    }
    table_file_close(&file);
    free(columns.items);
    kept_rows_free(&io);
    kept_rows_free(&times);
}

static bool jobs_have_cpu_time(struct report *report)
{
    bool have = true;
    struct kept_rows total = {0};
    for (size_t side = OLD; side <= NEW; side++) {
        for (size_t i = 0; have && i < report->runs[side].count; i++) {
            struct run *run = report->runs[side].items[i];
            const struct source summary = source_at(report, summary_path(run));
            const struct command command = {"iosum --total --sum CpuTime", .rows = kept_rows_open(&total, 0),
                                            .diag = &(struct diag){0}};
            commands_run(report, run, &summary, &command, 1);
            have = kept_cell(&total, 0, "CpuTime").kind != CELL_EMPTY;
        }
    }
    kept_rows_free(&total);
    return have;
}

static void choose_folders(struct report *report, const struct gate *gate, struct diff_request *request)
{
    bool takes_cpu_time = limits_name(gate, "CpuTime") && !jobs_have_cpu_time(report);
    bool joins = takes_cpu_time || limits_name(gate, "Duration");
    for (size_t side = OLD; side <= NEW; side++) {
        request->sides[side] = folder_path(report, "%s%s", joins ? "joined/" : "", side_names[side]);
        if (!joins)
            continue;
        os_paths earlier = {0};
        os_list(request->sides[side], &report->arena, &earlier);
        for (size_t i = 0; i < earlier.count; i++)
            os_remove(earlier.items[i]);
        free(earlier.items);
        for (size_t i = 0; i < report->runs[side].count; i++)
            join_times(report->runs[side].items[i], takes_cpu_time);
    }
    if (joins)
        settings_save(report, "joined/new");
}

struct comparison {
    struct report *report;
    struct diff diff;
    struct gate gate;
    struct diag diag;
};

typedef void explainer(const struct diff *diff, const struct gate *gate, struct output *out,
                       const struct table_form *form);

/* A diff that could not be loaded has only its verdict. The text lives as long as the report. */
static struct str explained(struct comparison *comparison, explainer *write, const struct table_form *form)
{
    struct diag diag = {.gaps = comparison->diag.gaps};
    struct output out = output_in_memory(&diag);
    if (comparison->diag.failed)
        verdict_explain(&comparison->gate, &out, form);
    else
        write(&comparison->diff, &comparison->gate, &out, form);
    struct str text = str_copy(&comparison->report->arena, buf_str(&out.buf));
    buf_free(&out.buf);
    return text;
}

static struct str deciding_metric(const struct gate *gate)
{
    size_t first = 0;
    while (first + 1 < gate->findings.count && gate->findings.items[first].verdict != gate->verdict)
        first++;
    return gate->findings.items[first].limit.metric_name;
}

static void draw_largest_changes(struct comparison *comparison)
{
    enum { BARS = 10 };
    const struct diff *diff = &comparison->diff;
    size_t metric = measures_metric(&diff->runs.measures, deciding_metric(&comparison->gate));
    if (metric == NOT_FOUND || !diff_has_changes_of(diff, metric))
        return;
    struct held_table largest = {.diag.gaps = comparison->diag.gaps};
    diff_write_metrics(diff, metric, metric + 1, BARS, kept_rows_open(&largest.rows, 0));
    struct report *report = comparison->report;
    struct buf picture = {0};
    struct diag diag = {0};
    const char *name = diff->runs.measures.metrics.items[metric].name;
    const char *plot = TEXT(report, "csvplot -y %s --title %s", shell_word(report, name),
                            shell_word(report, TEXT(report, "Change in %s, largest first", name)));
    commands_run(report, NULL, &(struct source){.place = IN_MEMORY, .held = &largest},
                 &(struct command){plot, .text = &picture, .diag = &diag}, 1);
    if (!diag.failed)
        html_result(&report->rest, NULL, buf_str(&picture));
    buf_free(&picture);
    kept_rows_free(&largest.rows);
}

static void show_changes(struct comparison *comparison)
{
    struct report *report = comparison->report;
    const struct diff_request *request = comparison->diff.request;
    const char *command = TEXT(report, "tsdiff %s %s%s%s", public_path_word(report, request->sides[OLD]),
                               public_path_word(report, request->sides[NEW]), request->medians_only ? " --no-test" : "",
                               report->is_partial ? " --partial" : "");
    for (size_t i = 0; i < comparison->gate.findings.count; i++) {
        const struct limit *limit = &comparison->gate.findings.items[i].limit;
        command =
            TEXT(report, "%s --fail%s %s", command, limit->per_row ? "-row" : "", shell_word(report, limit->text));
    }
    buf_puts(&report->rest, "<h2 id=\"changes\">What changed</h2>");
    html_result(&report->rest, report->saved ? TEXT(report, "%s -f table", command) : NULL,
                explained(comparison, diff_explain_changes, &page_form));
    draw_largest_changes(comparison);
}

static const char *names_of_baseline(struct report *report)
{
    const char *names = "";
    for (size_t i = 0; i < report->inputs[OLD].count; i++)
        names = TEXT(report, "%s%s%s", names, i ? ", " : "", public_text(report, report->inputs[OLD].items[i]));
    size_t runs = report->runs[OLD].count;
    return runs > 1 ? TEXT(report, "%s (%zu runs)", names, runs) : names;
}

/* The first build of the history from which on the total is nearer the new one than the baseline's. Empty if the
 * history cannot tell. */
static const char *tell_onset(struct comparison *comparison)
{
    struct report *report = comparison->report;
    const struct diff *diff = &comparison->diff;
    size_t metric = measures_metric(&diff->runs.measures, deciding_metric(&comparison->gate));
    fixed delta = metric == NOT_FOUND ? FIXED_NONE : change_delta(&diff->totals[metric]);
    if (delta == FIXED_NONE || fixed_abs(delta) <= fixed_abs(diff->totals[metric].old) / 100)
        return "";
    struct kept_rows totals = {0};
    const char *command =
        TEXT(report, "tstrend --series --metric %s -- %s",
             shell_word(report, diff->runs.measures.metrics.items[metric].name), shell_word(report, report->history));
    struct diag diag = {0};
    commands_run(report, NULL, NULL, &(struct command){command, .rows = kept_rows_open(&totals, 0), .diag = &diag}, 1);
    size_t first = totals.count;
    for (; first; first--) {
        struct cell value = kept_cell(&totals, first - 1, "Value");
        fixed passed = cell_number(&value) == FIXED_NONE ? 0 : cell_number(&value) - diff->totals[metric].old;
        if ((delta > 0 ? passed : -passed) < fixed_abs(delta) / 2)
            break;
    }
    char digits[NUMBER_ROOM];
    struct cell run = kept_cell(&totals, first == totals.count ? first - 1 : first, "Run");
    struct str name = cell_as_text(&run, digits).text;
    const char *words;
    if (!totals.count || diag.failed)
        words = "";
    else if (first == totals.count)
        words = TEXT(report, " The last build of the history, %.*s, does not have the change yet.", STR_ARG(name));
    else if (!first)
        words = TEXT(report, " The first build of the history, %.*s, has the change already.", STR_ARG(name));
    else
        words = TEXT(report, " In the history, the change began with %.*s.", STR_ARG(name));
    kept_rows_free(&totals);
    return words;
}

/* Empty if all runs are whole. Their banners tell more. */
static const char *incomplete_runs(struct report *report)
{
    const char *text = "";
    for (size_t side = OLD; side <= NEW; side++) {
        for (size_t i = 0; i < report->runs[side].count; i++) {
            const struct run *run = report->runs[side].items[i];
            if (run->failure || run->gaps.count)
                text = TEXT(report, "%s%s %s, ", text, run->name, run->failure ? "cannot be read" : "is incomplete");
        }
    }
    return text;
}

static void show_comparison(struct comparison *comparison)
{
    struct report *report = comparison->report;
    const char *incomplete = comparison->diag.gaps.count ? incomplete_runs(report) : "";
    if (*incomplete)
        html_paragraph(&report->top, "fail", TEXT(report, "NO VERDICT: %sso nothing is compared.", incomplete));
    else
        buf_add(&report->top, explained(comparison, diff_explain_opening, &page_form));
    const char *onset = report->history && report->verdict == FAIL ? tell_onset(comparison) : "";
    html_paragraph(&report->top, "baseline", TEXT(report, "The baseline is %s.%s", names_of_baseline(report), onset));
    if (!comparison->gate.obstacle.len)
        show_changes(comparison);
}

static void check_same_table(const struct report *report, struct diag *diag)
{
    const struct run *of_files = NULL, *of_disk = NULL;
    for (size_t side = OLD; side <= NEW; side++) {
        for (size_t i = 0; i < report->runs[side].count; i++) {
            const struct run *run = report->runs[side].items[i];
            if (run_has(run, run->gated) && run->gated == TABLE_DISK)
                of_disk = run;
            else if (run_has(run, run->gated))
                of_files = run;
            else if (run->trace && !run->failure)
                diag_fail(diag, "%s has no file or disk I/O to compare; record with wpr -start FileIO", run->name);
        }
    }
    if (of_files && of_disk)
        diag_fail(diag,
                  "one run, %s, has file I/O and another, %s, only disk I/O; record both alike, or set TABLE=disk",
                  of_files->name, of_disk->name);
}

static void save_comparison(struct comparison *comparison)
{
    struct report *report = comparison->report;
    file_write(folder_path(report, "diff.txt"), buf_str(&report->verdict_text), report->diag);
    file_write(folder_path(report, "diff.md"), explained(comparison, diff_explain, &markdown_form), report->diag);
    if (comparison->diag.failed)
        return;
    struct table_file file;
    diff_write(&comparison->diff, table_file_open(&file, folder_path(report, "diff.csv"), &comparison->diag));
    table_file_close(&file);
}

void comparison_write(struct report *report)
{
    enum { TESTED_RUNS = 4, TESTED_HISTORY = 5 };
    struct comparison comparison = {.report = report, .gate.is_partial = report->is_partial};
    struct gate *gate = &comparison.gate;
    for (size_t i = 0; i < MAX(report->limits.count, 1); i++)
        gate_add_limit(gate, report->limits.count ? report->limits.items[i] : USUAL_LIMIT, false, &comparison.diag);
    for (size_t i = 0; i < report->row_limits.count; i++)
        gate_add_limit(gate, report->row_limits.items[i], true, &comparison.diag);
    /* Runs are tested against noise where there are enough of them. */
    size_t old_count = report->runs[OLD].count, new_count = report->runs[NEW].count;
    struct diff_request request = {.reading = report->reading,
                                   .limited = gate_limited_metrics(gate),
                                   .medians_only =
                                       old_count < TESTED_HISTORY && MIN(old_count, new_count) < TESTED_RUNS};
    choose_folders(report, gate, &request);
    check_same_table(report, &comparison.diag);
    diff_load(&comparison.diff, &request, &comparison.diag);
    gate_judge(gate, &comparison.diff, &comparison.diag);

    report->verdict = gate->verdict;
    buf_add(&report->verdict_text, explained(&comparison, diff_explain, &aligned_form));
    show_comparison(&comparison);
    if (report->saved)
        save_comparison(&comparison);
    diff_free(&comparison.diff);
    gate_free(gate);
}

#define STEPS "tstrend %s -c Run,Metric,Percent,Cause"
#define PICTURE "tstrend %s --series | csvplot"

void trend_section(struct report *report, const char *folder, bool lasts)
{
    const char *operand = shell_word(report, *folder == '-' ? TEXT(report, "./%s", folder) : folder);
    const char *shown = source_at(report, folder).shown;
    struct kept_rows steps = {0};
    struct buf picture = {0};
    struct diag diag = {0};
    const struct command commands[] = {{TEXT(report, STEPS, operand), .rows = kept_rows_open(&steps, 0), .diag = &diag},
                                       {TEXT(report, PICTURE, operand), .text = &picture, .diag = &diag}};
    commands_run(report, NULL, NULL, commands, COUNT(commands));
    buf_puts(&report->rest, "<h2 id=\"trend\">Since when</h2>");
    if (diag.failed) {
        html_paragraph(&report->rest, "warn", public_text(report, diag.error));
    } else {
        html_table(&report->rest, lasts ? TEXT(report, STEPS " -f table", shown) : NULL, &steps);
        html_result(&report->rest, lasts ? TEXT(report, PICTURE, shown) : NULL, buf_str(&picture));
    }
    kept_rows_free(&steps);
    buf_free(&picture);
}
