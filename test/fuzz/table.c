/* The table reader, under each thing that reads a table. The first byte chooses which, the second the form. */
#include "filter/diff/gate.h"
#include "filter/life/pairing.h"
#include "filter/plot/plot.h"
#include "filter/plot/trace_events.h"
#include "filter/sum/summary.h"
#include "filter/tree/forest.h"
#include "support.h"
#include "table/foreign/procmon.h"

static void grow_forest(struct table *table, struct fuzz_run *run, const char *path, unsigned choice)
{
    const char *name = "cl.exe";
    struct forest forest;
    if (forest_build(&forest, table,
                     &(struct forest_request){.join = choice & 16 ? path : NULL,
                                              .under = {&name, choice >> 5 & 1, 1},
                                              .ancestors = {&name, choice >> 6 & 1, 1}})) {
        forest_draw(&forest, choice % 4, NULL, &run->out);
        forest_write(&forest, &run->writer.sink);
    }
    forest_free(&forest);
}

static void compare(struct fuzz_run *run, const char *path, unsigned choice)
{
    struct diff_request request = {.sides = {path, path}, .all = choice & 8};
    struct diff diff;
    limit_list limits = {0};
    if (diff_load(&diff, &request, &run->diag) && gate_judge(&diff, &limits)) {
        if (diff_has_changes(&diff))
            __builtin_trap();
        diff_write(&diff, &run->writer.sink);
        diff_explain(&diff, &limits, &run->out, FORMAT_MARKDOWN);
    }
    diff_free(&diff);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str input = {(const char *)data, size};
    unsigned work = fuzz_choice(&input) % 8, choice = fuzz_choice(&input);
    const char *path = fuzz_file(input);
    struct fuzz_run run;
    struct row_sink *sink = fuzz_begin(&run, choice);
    struct table *table = table_open(&path, 1, (struct table_options){.accept_procmon = true}, &run.diag);
    struct summary_request sums = {.by = choice & 8 ? "Dir:2,Ext" : NULL,
                                   .stats = choice & 16 ? "Size" : NULL,
                                   .top = choice >> 5 & 1,
                                   .bucket_ns = choice & 64 ? 1000000 : 0,
                                   .stable = choice == 0,
                                   .end_with_total = true};
    if (table && work < 2)
        summarize(table, &sums, sink);
    else if (table && work == 2)
        grow_forest(table, &run, path, choice);
    else if (table && work == 3)
        compare(&run, path, choice);
    else if (table && work == 4)
        plot_draw(table, &(struct plot_request){.kind = choice % (PLOT_WHATEVER_FITS + 1)}, &run.out.buf);
    else if (table && work == 5)
        (choice & 8 ? procmon_write_file : procmon_write_processes)(table, sink);
    else if (table && work == 6)
        lives_write(table, choice & 8, sink);
    else if (table)
        trace_events_write(&path, 1, table->options, &run.out);
    table_close(table);
    fuzz_end(&run);
    return 0;
}
