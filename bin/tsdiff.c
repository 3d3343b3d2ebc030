#include "cli/cli.h"
#include "filter/diff/gate.h"

static void add_limits(struct cli *cli, limit_list *limits, const os_paths *texts, bool per_row)
{
    for (size_t i = 0; i < texts->count; i++) {
        VEC_PUSH(*limits, (struct limit){.text = texts->items[i], .per_row = per_row});
        gate_parse(&VEC_LAST(*limits), &cli->diag);
    }
}

static void write_results(struct cli *cli, const struct diff *diff, const limit_list *limits, const char *junit_path)
{
    bool for_people = form_is_for_people(cli->form) && !cli->picks;
    if (junit_path) {
        struct output junit;
        if (output_open(&junit, junit_path, &cli->diag))
            gate_write_junit(limits, &junit);
        output_close(&junit, !cli->diag.failed);
    }
    if (for_people)
        diff_explain(diff, limits, &cli->out, cli->form);
    else
        diff_write(diff, cli_rows(cli));
    /* A log must say why the job failed, unless the verdict is on the same screen. */
    for (size_t i = 0; i < limits->count && !(for_people && os_is_terminal(cli->out.fd)); i++)
        if (limits->items[i].exceeded && !cli->quiet)
            cli_say(cli, buf_str(&limits->items[i].verdict));
}

int main(int argc, char **argv)
{
    struct diff_request request = {0};
    os_paths on_totals = {0}, on_rows = {0};
    const char *junit_path = NULL;
    const struct cli_option options[] = {
        {0, "fail", OPTION_LIST, &on_totals, "LIMIT",
         "exit 1 if a total rose by more: 'Size>10%', 'Size>5MiB', or both"},
        {0, "fail-row", OPTION_LIST, &on_rows, "LIMIT", "the same for each row"},
        {0, "exit-code", OPTION_FLAG, &request.any_change_fails, NULL, "exit 1 if anything changed"},
        {0, "junit", OPTION_TEXT, &junit_path, "FILE", "write each limit as a JUnit test case"},
        {0, "by", OPTION_NAMES, &request.by, "A,B", "the keys"},
        {0, "metric", OPTION_NAMES, &request.metrics, "A,B", "the numbers to compare"},
        {0, "all", OPTION_FLAG, &request.all, NULL, "show rows that did not change too"},
        {0, "top", OPTION_COUNT, &request.top, "N", "show N rows of each metric"},
        {0, "no-test", OPTION_FLAG, &request.medians_only, NULL,
         "compare the medians of folders without testing for noise"},
        {0},
    };
    const struct cli_tool tool = {
        .name = "tsdiff",
        .operands = "OLD [NEW]",
        .summary = "Compare two tables, or two folders with one table per run; NEW defaults to standard input.\nWrites "
                   "the keys, then Metric,Old,New,Delta,Percent,Status.",
        .traits = CLI_READS_TABLES | CLI_WRITES_TABLES,
        .options = options,
        .examples =
            "  tsdiff old.csv new.csv -f table\n"
            "  etl2csv -t file --under msbuild.exe new.etl | iosum --stable | tsdiff old.csv --fail 'Size>10%'\n"
            "  tsdiff old-runs/ new-runs/ --fail 'IODuration>5%' -f markdown\n",
    };
    struct cli cli;
    cli_start(&cli, &tool, argc, argv);
    request.sides[OLD] = cli.operands.items[0];
    request.sides[NEW] = cli.operands.count > 1 ? cli.operands.items[1] : "-";
    request.reading = cli.reading;
    bool new_is_piped = strcmp(request.sides[NEW], "-") == 0;
    if (cli.operands.count > 2 || (new_is_piped && (strcmp(request.sides[OLD], "-") == 0 ||
                                                    (cli.operands.count == 1 && os_is_terminal(OS_STDIN)))))
        cli_misuse(&cli, "two things are needed to compare; usage: tsdiff [OPTION]... OLD [NEW]");
    cli_protect_inputs(&cli, "--junit", junit_path);
    limit_list limits = {0};
    add_limits(&cli, &limits, &on_totals, false);
    add_limits(&cli, &limits, &on_rows, true);
    struct diff diff = {0};
    bool judged = !cli.diag.failed && diff_load(&diff, &request, &cli.diag) && gate_judge(&diff, &limits);
    bool fails = judged && (gate_exceeded(&limits) || (request.any_change_fails && diff_has_changes(&diff)));
    if (judged)
        write_results(&cli, &diff, &limits, junit_path);
    diff_free(&diff);
    gate_free(&limits);
    return cli_finish(&cli, fails ? EXIT_OVER_LIMIT : EXIT_DONE);
}
