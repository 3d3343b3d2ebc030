#include "filter/report/comparison.h"

#include <stdlib.h>

#include "filter/diff/changes.h"
#include "filter/diff/explain.h"
#include "filter/report/html.h"
#include "filter/trend/trend.h"

void comparison_withdraw(struct workspace *work)
{
    os_remove(workspace_path(work, "diff.csv"));
    os_remove(workspace_path(work, "diff.md"));
    os_remove(workspace_path(work, "diff.txt"));
}

static bool limits_name(const struct gate *gate, const char *metrics)
{
    for (size_t i = 0; i < gate->findings.count; i++)
        if (str_among(gate->findings.items[i].limit.metric_name, metrics))
            return true;
    return false;
}

/* Times are in a table of their own, so for one verdict each run's two are joined. */
static void join_times(struct workspace *work, const char *side, const struct run *run, bool with_io)
{
    static const column_ref columns[] = {COL_IMAGE_NAME,       COL_TYPE,        COL_FILE_NAME,
                                         COL_CPU_TIME,         COL_DURATION,    COL_SIZE,
                                         COL_SERVICE_DURATION, COL_IO_DURATION, COL_COUNT};
    enum { TYPE = 1, CPU_TIME = 3, DURATION, FIRST_OF_IO };
    struct diag diag = {0};
    struct kept_rows rows = {0};
    struct table_file file;
    struct row_sink *sink = table_file_open(
        &file, workspace_path(work, workspace_text(work, "joined/%s/%s.csv", side, run->name)), &csv_form, NULL, &diag);
    sink_begin_known(sink, columns, with_io ? COUNT(columns) : FIRST_OF_IO);
    for (int of_times = 0; of_times < 2; of_times++) {
        const char *path = (of_times ? times_path : summary_path)(work, side, run);
        if (os_kind_of(path) == OS_MISSING)
            diag_lack(&diag, REASON_ERROR, 1, "a run has no times");
        else
            pipeline_run(work, path, NULL, "cat", NULL, &rows, &diag);
        for (size_t row = 0; (of_times || with_io) && row < rows.count; row++) {
            struct cell cells[COUNT(columns)] = {{0}};
            for (size_t i = 0; i < (of_times ? FIRST_OF_IO : COUNT(columns)); i++)
                cells[i] = kept_cell(&rows, row, column_of(columns[i]).name);
            /* An earlier release saved 0 for the time that a row is not about. */
            cells[str_is(text_at(cells, TYPE), "CPU") ? DURATION : CPU_TIME] = NO_CELL;
            sink->put(sink, cells);
        }
        kept_rows_free(&rows);
    }
    table_file_close(&file);
}

static const char *gated_folder(struct workspace *work, const struct gate *gate, const char *side, const run_list *runs)
{
    const char *joined = workspace_text(work, "joined/%s", side);
    if (!limits_name(gate, "CpuTime Duration"))
        return workspace_path(work, side);
    os_paths earlier = {0};
    os_list(workspace_path(work, joined), &work->arena, &earlier);
    for (size_t i = 0; i < earlier.count; i++)
        os_remove(earlier.items[i]);
    free(earlier.items);
    for (size_t i = 0; i < runs->count; i++)
        join_times(work, side, &runs->items[i], limits_name(gate, "Size Count IODuration ServiceDuration"));
    return workspace_path(work, joined);
}

typedef void explainer(const struct diff *diff, const struct gate *gate, struct output *out,
                       const struct table_form *form);

/* A diff that could not be loaded has only its verdict. */
static void explain(explainer *write, const struct diff *diff, const struct gate *gate, const char *path,
                    const struct table_form *form, struct diag diag)
{
    bool is_loaded = !diag.failed;
    struct output out;
    diag.failed = false;
    if (output_open(&out, path, &diag) && is_loaded)
        write(diff, gate, &out, form);
    else
        verdict_explain(gate, &out, form);
    output_close(&out, !diag.failed);
}

static struct str deciding_metric(const struct gate *gate)
{
    size_t first = 0;
    while (first + 1 < gate->findings.count && gate->findings.items[first].verdict != gate->verdict)
        first++;
    return gate->findings.items[first].limit.metric_name;
}

static void draw_largest_changes(struct workspace *work, const struct diff *diff, struct str metric_name,
                                 const struct gaps *gaps, struct buf *page)
{
    enum { BARS = 10 };
    size_t metric = measures_metric(&diff->runs.measures, metric_name);
    if (metric == NOT_FOUND || !diff_has_changes_of(diff, metric))
        return;
    const char *largest = workspace_scratch(work), *picture = workspace_scratch(work);
    const char *plot = workspace_text(work, "csvplot -y %s", diff->runs.measures.metrics.items[metric].name);
    struct diag diag = {.gaps = *gaps};
    struct table_file file;
    diff_write_metrics(diff, metric, metric + 1, BARS, table_file_open(&file, largest, &csv_form, NULL, &diag));
    if (table_file_close(&file) && pipeline_run(work, largest, NULL, plot, picture, NULL, &diag))
        html_file_result(page, STR(""), picture);
}

static void show_changes(struct workspace *work, const struct diff *diff, const struct gate *gate,
                         const struct diag *diag, struct buf *page)
{
    struct buf command = {0};
    buf_printf(&command, "tsdiff %s %s%s", workspace_quoted(work, diff->request->sides[OLD]),
               workspace_quoted(work, diff->request->sides[NEW]), diff->request->medians_only ? " --no-test" : "");
    if (diff->request->metrics)
        buf_printf(&command, " --metric %s", diff->request->metrics);
    for (size_t i = 0; i < gate->findings.count; i++)
        buf_printf(&command, " --fail %s", workspace_quoted(work, gate->findings.items[i].limit.text));
    buf_puts(&command, " -f table");
    const char *changes = workspace_scratch(work);
    explain(diff_explain_changes, diff, gate, changes, &page_form, *diag);
    buf_puts(page, "<h2 id=\"changes\">What changed</h2>");
    html_file_result(page, work->saved ? buf_str(&command) : STR(""), changes);
    buf_free(&command);
    draw_largest_changes(work, diff, deciding_metric(gate), &diag->gaps, page);
}

static void check_same_table(const run_list sides[2], struct diag *diag)
{
    const struct run *of[2] = {NULL, NULL};
    for (size_t side = OLD; side <= NEW; side++)
        for (size_t i = 0; i < sides[side].count; i++)
            if (sides[side].items[i].tables[sides[side].items[i].gated].path)
                of[sides[side].items[i].gated == TABLE_DISK] = &sides[side].items[i];
    if (of[0] && of[1])
        diag_fail(diag,
                  "one run, %s, has file I/O and another, %s, only disk I/O; record both alike, or set TABLE=disk",
                  of[0]->name, of[1]->name);
}

enum verdict comparison_write(struct workspace *work, const run_list sides[2], const struct method *method,
                              os_paths limits, struct buf *top, struct buf *rest)
{
    enum { TESTED_RUNS = 4, TESTED_HISTORY = 5 };
    struct diag diag = {0};
    struct gate gate = {0};
    for (size_t i = 0; i < limits.count; i++) {
        struct str text = str_of(limits.items[i]);
        VEC_PUSH(gate.findings, (struct finding){.limit = {.text = str_take(&text, "WallTime")
                                                                       ? workspace_text(work, "Duration%s", text.ptr)
                                                                       : text.ptr}});
        limit_parse(&VEC_LAST(gate.findings).limit, &diag);
    }
    /* Runs are tested against noise where there are enough of them. */
    struct diff_request request = {.reading = work->reading,
                                   .medians_only = sides[OLD].count < TESTED_HISTORY &&
                                                   MIN(sides[OLD].count, sides[NEW].count) < TESTED_RUNS};
    for (size_t side = OLD; side <= NEW; side++)
        request.sides[side] = gated_folder(work, &gate, side_names[side], &sides[side]);
    /* Durations differ on every run, so they are shown only to someone who limits one. */
    if (str_is_nocase(str_of(method->own), "gate") &&
        !limits_name(&gate, "CpuTime Duration IODuration ServiceDuration"))
        request.metrics = "Size,Count";
    struct diff diff;
    check_same_table(sides, &diag);
    diff_load(&diff, &request, &diag);
    gate_judge(&gate, &diff, &diag);

    const char *opening = workspace_scratch(work);
    explain(diff_explain, &diff, &gate, workspace_path(work, "diff.md"), &markdown_form, diag);
    explain(diff_explain, &diff, &gate, workspace_path(work, "diff.txt"), &aligned_form, diag);
    explain(diff_explain_opening, &diff, &gate, opening, &page_form, diag);
    file_read(opening, top, &(struct diag){0});
    if (!diag.failed) {
        show_changes(work, &diff, &gate, &diag, rest);
        struct table_file file;
        diff_write(&diff, table_file_open(&file, workspace_path(work, "diff.csv"), &csv_form, NULL, &diag));
        table_file_close(&file);
    }
    enum verdict verdict = gate.verdict;
    diff_free(&diff);
    gate_free(&gate);
    return verdict;
}

void trend_section(struct workspace *work, const char *folder, const char *shown, struct buf *page)
{
    static const char picks[] = "Run,Metric,Percent,Cause";
    const char *steps = workspace_scratch(work), *series = workspace_scratch(work), *picture = workspace_scratch(work);
    const struct diff_request request = {.reading = work->reading};
    struct history history = {0};
    struct diag diag = {0};
    struct table_file file;
    buf_puts(page, "<h2 id=\"trend\">Since when</h2>");
    if (history_load(&history, &(os_paths){&folder, 1, 0}, false, &request, &diag)) {
        trend_write_steps(&history, &request, table_file_open(&file, steps, &page_form, picks, &diag), &diag);
        table_file_close(&file);
        trend_write_series(&history, table_file_open(&file, series, &csv_form, NULL, &diag));
        table_file_close(&file);
    }
    if (!diag.failed && pipeline_run(work, series, NULL, "csvplot", picture, NULL, &diag)) {
        html_file_result(page, str_of(shown ? workspace_text(work, "tstrend %s -c %s -f table", shown, picks) : NULL),
                         steps);
        html_file_result(page, str_of(shown ? workspace_text(work, "tstrend %s --series | csvplot", shown) : NULL),
                         picture);
    } else {
        html_paragraph(page, "warn", diag.error);
    }
    history_free(&history);
}
