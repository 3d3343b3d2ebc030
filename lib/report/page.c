/* Puts the page together. */
#include <inttypes.h>

#include "base/text.h"
#include "report/private.h"

/* Like "2026-01-15 09:30 UTC"; empty if that is unknown. */
static const char *start_of(const struct run *run)
{
    struct report *report = run->report;
    struct str time = str_of(run_fact(run, "StartUtc")), date = str_cut(&time, 'T');
    return date.len ? TEXT(report, "%.*s %.*s UTC", STR_ARG(date), STR_ARG(str_head(time, strlen("09:30")))) : "";
}

static void tell_what_is_missing(struct view *view)
{
    static const struct {
        enum run_table table;
        const char *what, *command;
    } recordings[] = {{TABLE_SAMPLES, "CPU samples", "wpr -start CPU"},
                      {TABLE_WAITS, "waits", "wpr -start CPU"},
                      {TABLE_FILE, "file I/O", "wpr -start FileIO"},
                      {TABLE_DISK, "disk I/O", "wpr -start DiskIO"},
                      {TABLE_PROCESSES, "processes", "xperf -on PROC_THREAD"}};
    if (!run_has(view->run, TABLE_INFO)) {
        if (view->run->is_build && !run_has(view->run, TABLE_FILE))
            buf_puts(&view->sections, "<p>For file I/O too, on Linux: <code>procwatch -t file --events "
                                      "build.events.csv -o build.csv -- COMMAND</code></p>\n");
        return;
    }
    const char *opening = "<h3>Not in this recording</h3><p>To record them on Windows:</p><ul>", *closing = "";
    for (size_t i = 0; i < COUNT(recordings); i++) {
        if (run_has(view->run, recordings[i].table))
            continue;
        buf_printf(&view->sections, "%s<li>No %s: <code>%s</code></li>", opening, recordings[i].what,
                   recordings[i].command);
        opening = "";
        closing = "</ul>\n";
    }
    buf_puts(&view->sections, closing);
}

static void show_run(struct run *run, size_t number)
{
    struct report *report = run->report;
    struct view view = {.report = report, .run = run, .number = number};
    const char *under = report->settings.under, *start = start_of(run);
    view_hangs(&view);
    if (run->is_build)
        view_build(&view);
    view_cpu(&view);
    view_waits(&view);
    view_runtime(&view);
    view_io(&view, TABLE_FILE);
    view_io(&view, TABLE_DISK);
    view_scanner(&view);
    view_tree(&view);
    tell_what_is_missing(&view);

    if (*under || report->runs[NEW].count > 1)
        html_paragraph(
            &report->answers, "note",
            TEXT(report, "%s%s%s%s%s", run->name, *start ? ", recorded " : "", start, *under ? ", under " : "", under));
    buf_printf(&report->answers, "<ul class=\"answers\">\n%s</ul>\n", buf_cstr(&view.answers));
    buf_printf(&report->sections, "<details class=\"trace\"%s><summary>", report->sections.len ? "" : " open");
    buf_xml(&report->sections, str_of(run->name));
    buf_puts(&report->sections, "</summary>\n");
    buf_add(&report->sections, buf_str(&view.sections));
    buf_puts(&report->sections, "</details>\n");
    buf_free(&view.answers);
    buf_free(&view.sections);
    kept_rows_free(&view.rows);
}

/* Two tables can count the same loss differently. */
static bool is_outnumbered(const struct gaps *gaps, size_t which)
{
    struct str words = str_skip(str_of(gaps->causes[which]), strlen(GAP_PREFIX));
    uint64_t count, other_count;
    if (!parse_uint(str_word(&words), &count))
        return false;
    for (size_t i = 0; i < gaps->count; i++) {
        struct str other = str_skip(str_of(gaps->causes[i]), strlen(GAP_PREFIX));
        if (parse_uint(str_word(&other), &other_count) && other_count > count && str_equal(other, words))
            return true;
    }
    return false;
}

static void warn_of_run(struct report *report, const struct run *run)
{
    const char *which = run->side == OLD ? " (the baseline)" : "", *text = "";
    if (run->side == NEW && report->runs[OLD].count)
        which = " (the new side)";
    for (size_t i = 0; i < run->gaps.count; i++) {
        struct str cause = str_skip(str_of(run->gaps.causes[i]), strlen(GAP_PREFIX));
        if (!is_outnumbered(&run->gaps, i))
            text = TEXT(report, "%s%s%.*s", text, *text ? "; " : "", (int)cause.len - 1, cause.ptr);
    }
    if (run->failure)
        text = TEXT(report, "%s%s cannot be read. %s", run->name, which, public_text(report, run->failure));
    else if (run->is_cut_short)
        text = TEXT(report, "%s%s is incomplete. The file was cut short; copy it again.", run->name, which);
    else if (*text)
        text = TEXT(report, "%s%s is incomplete, so its numbers may be too low: %s.", run->name, which, text);
    else
        return;
    html_paragraph(&report->top, run->failure ? "fail" : "warn", text);
    diag_say(report->diag, DIAG_WARNING, "%s", text);
    report->has_unread_runs |= run->failure != NULL;
}

static void list_recordings(struct report *report)
{
    static const char *const facts[] = {"Records", "EventsLost", "BuffersLost", "Damaged", "Closed", "Overwritten"};
    struct buf rows = {0};
    for (size_t side = OLD; side <= NEW; side++) {
        for (size_t number = 0; number < report->runs[side].count; number++) {
            const struct run *run = report->runs[side].items[number];
            if (!run_has(run, TABLE_INFO))
                continue;
            buf_printf(&rows, "<tr><td>%s</td><td>", side_names[side]);
            buf_xml(&rows, str_of(start_of(run)));
            for (size_t i = 0; i <= COUNT(facts); i++) {
                buf_puts(&rows, "</td><td>");
                buf_xml(&rows, str_of(i < COUNT(facts) ? run_fact(run, facts[i]) : run->name));
            }
            buf_puts(&rows, "</td></tr>\n");
        }
    }
    if (rows.len) {
        buf_puts(&report->rest,
                 "<h2>Recordings</h2><div class=\"result\"><table><thead><tr><th>Side</th><th>Recorded</th>");
        for (size_t i = 0; i < COUNT(facts); i++)
            buf_printf(&report->rest, "<th>%s</th>", facts[i]);
        buf_printf(&report->rest, "<th>Trace</th></tr></thead><tbody>\n%s</tbody></table></div>\n", buf_cstr(&rows));
    }
    buf_free(&rows);
}

static const char *heading_of(struct report *report)
{
    const struct run *first = report->runs[NEW].items[0];
    const char *start = start_of(first), *title = first->name;
    if (report->runs[NEW].count > 1)
        title = TEXT(report, "%s and %zu more", title, report->runs[NEW].count - 1);
    if (report->runs[OLD].count)
        title = TEXT(report, "%s: %s", verdict_name(report->verdict), title);
    if (*start)
        title = TEXT(report, "%s, %s", title, start);
    /* Without an info table, the rows show only how long it was at least. */
    struct buf length = {0};
    if (*run_fact(first, "Length"))
        buf_duration(&length, (fixed)first->length_ms * FIXED_ONE);
    title = TEXT(report, "%s%s%s", title, length.len ? ", " : "", buf_cstr(&length));
    buf_free(&length);
    return title;
}

static bool read_runs(struct report *report)
{
    if (report->history && os_kind_of(report->history) == OS_MISSING)
        return diag_fail(report->diag, "%s: no such folder; name one with a summary per earlier build",
                         report->history);
    for (size_t side = OLD; side <= NEW; side++)
        for (size_t i = 0; i < report->inputs[side].count; i++)
            if (!runs_find(report, side, report->inputs[side].items[i]))
                return false;
    if (!settings_settle(report) || !folder_clear(report))
        return false;
    for (size_t side = OLD; side <= NEW; side++) {
        for (size_t i = 0; i < report->runs[side].count && !report->diag->failed; i++) {
            struct run *run = report->runs[side].items[i];
            run_open(run);
            run_summarise(run);
            if (side == NEW && !run->failure && !run->summary)
                show_run(run, i);
            run_close(run);
        }
    }
    return !report->diag->failed && (!report->folder || settings_save(report, side_names[NEW]));
}

static void write_body(struct report *report)
{
    enum { RUNS_FOR_A_TREND = 6 };
    if (report->runs[OLD].count)
        comparison_write(report);
    if (report->history)
        trend_section(report, report->history, true);
    else if (report->runs[OLD].count >= RUNS_FOR_A_TREND)
        trend_section(report, folder_path(report, "old"), report->saved);
    buf_add(&report->rest, buf_str(&report->sections));
    for (size_t side = OLD; side <= NEW; side++)
        for (size_t i = 0; i < report->runs[side].count; i++)
            warn_of_run(report, report->runs[side].items[i]);
    list_recordings(report);
    html_paragraph(&report->rest, "note",
                   TEXT(report,
                        "Each command is for bash, in the folder where this report was made. This page leaves out the "
                        "names of home folders%s.",
                        report->shows_command_lines ? "" : ", and the arguments of command lines"));
    buf_add(&report->top, buf_str(&report->answers));
    buf_add(&report->top, buf_str(&report->rest));
}

void page_write(struct report *report, struct buf *page)
{
    if (!report->diag->failed && read_runs(report))
        write_body(report);
    if (report->diag->failed) {
        report->verdict = NO_VERDICT;
        report->top.len = report->verdict_text.len = 0;
        html_paragraph(&report->top, "fail", TEXT(report, "NO VERDICT: %s", public_text(report, report->diag->error)));
    }
    const char *heading = report->diag->failed ? verdict_name(NO_VERDICT) : heading_of(report);
    /* Reports on traces of one name and minute still differ in their place. */
    const char *place = public_text(report, report->saved ? report->saved : report->inputs[NEW].items[0]);
    html_page(page, TEXT(report, "%s (%s)", heading, place), heading, buf_str(&report->top));
    dict_free(&report->users);
    dict_free(&report->warnings);
    for (size_t side = OLD; side <= NEW; side++) {
        for (size_t i = 0; i < report->runs[side].count; i++)
            source_free(&report->runs[side].items[i]->tables[TABLE_INFO]);
        free(report->runs[side].items);
    }
    buf_free(&report->top);
    buf_free(&report->answers);
    buf_free(&report->rest);
    buf_free(&report->sections);
}
