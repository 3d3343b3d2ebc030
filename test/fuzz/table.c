/* The table reader, under each thing that reads a table. The first byte chooses which, the second the form. */
#include "filter/diff/diff.h"
#include "filter/life/life.h"
#include "filter/plot/plot.h"
#include "filter/sum/sum.h"
#include "filter/tree/tree.h"
#include "source/procmon/private.h"
#include "support.h"

static void compare(struct fuzz_run *run, const char *path, unsigned choice)
{
    struct diff_request request = {.sides = {path, path}, .all = choice & 8};
    struct diff diff;
    struct gate gate = {.is_partial = choice & 16};
    if (choice & 4)
        gate_add_limit(&gate, "Size>1%", choice & 2, &run->diag);
    request.limited = gate_limited_metrics(&gate);
    if (diff_load(&diff, &request, &run->diag)) {
        gate_judge(&gate, &diff, &run->diag);
        if (diff_has_changes(&diff))
            __builtin_trap();
        diff_write(&diff, &run->writer.sink);
        diff_explain(&diff, &gate, &run->out, &markdown_form);
    }
    diff_free(&diff);
    gate_free(&gate);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str input = {(const char *)data, size};
    unsigned work = fuzz_choice(&input) % 8, choice = fuzz_choice(&input);
    const char *path = fuzz_file(input);
    struct fuzz_run run;
    struct row_sink *sink = fuzz_begin(&run, choice);
    const struct table_options options = {.accept_procmon = true};
    const char *name = "cl.exe", *const styles[] = {"text", "json", "dot", "html", "csv"}, *const kinds[] = {"line",
                                                                                                             "bar",
                                                                                                             "gantt",
                                                                                                             "scatter",
                                                                                                             "treemap",
                                                                                                             NULL};
    struct tree_request tree = {.join = choice & 16 ? path : NULL,
                                .under = {&name, choice >> 5 & 1, 1},
                                .ancestors = {&name, choice >> 6 & 1, 1},
                                .style = tree_style_named(styles[choice % COUNT(styles)])};
    struct procmon_request procmon = {choice % 4, .scope = WHOLE_SCOPE};
    struct plot_request plot = {.kind = kinds[choice % COUNT(kinds)]};
    struct summary_request sums = {.by = choice & 8 ? "Dir:2,Ext" : NULL,
                                   .stats = choice & 16 ? "Size" : NULL,
                                   .top = choice >> 5 & 1,
                                   .bucket_ns = choice & 64 ? 1000000 : 0,
                                   .stable = choice == 0,
                                   .end_with_total = true};
    if (work == 1 && choice & 4) {
        sums.gate = sums.stable = sums.own = true;
        sums.stats = NULL;
        sums.by = choice & 2 ? sums.by : NULL;
    }
    struct row_sink *filter =
        work < 2    ? summary_new(&sums, sink, &run.diag)
        : work == 2 ? tree_new(&tree, sink, &run.out)
        : work == 4 ? plot_new(&plot, &run.out)
        : work == 5 ? procmon_export_new(&procmon, sink, &run.diag)
        : work == 6
            ? pairing_new(choice & 8 ? program_stats_new((struct stats_request){.picks = "+Weighted"}, sink, &run.diag)
                                     : sink,
                          false, &run.diag)
            : NULL;
    if (filter)
        table_run(&path, 1, options, filter, &run.diag);
    else if (work == 3)
        compare(&run, path, choice);
    else
        trace_events_write(&path, 1, options, &run.out);
    fuzz_end(&run);
    return 0;
}
