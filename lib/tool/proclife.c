#include "filter/life/life.h"
#include "tool/tools.h"

int proclife_main(const struct cli_call *call)
{
    bool stats = false;
    const char *during = NULL;
    struct stats_request request = {0};
    const struct cli_option options[] = {
        {0, "stats", OPTION_FLAG, &stats, NULL,
         "per program: Count,Total,Mean,P50,P95,Max,Share, and +Weighted or +Job"},
        {0, "length", OPTION_INTERVAL, &request.length_ns, "TIME", "the recording's length, which Share is of"},
        {0, "during", OPTION_INPUT, &during, "FILE", "make Share that of the time of these spans"},
        {0}};
    const struct cli_tool tool = {
        .name = "proclife",
        .operands = "[FILE]...",
        .summary = "Pair the starts and exits from procwatch or Sysmon into a processes table.",
        .input = INPUT_TABLES,
        .wants_processes = true,
        .applies_where = true,
        .writes_table = true,
        .has_account = true,
        .has_gaps = true,
        .options = options,
        .examples = "  procwatch -- make | proclife -c +CpuTime | csvtree -c ImageName,Duration,CpuTime\n"
                    "  etl2csv -t processes server.etl | proclife --stats -f table\n",
    };
    struct cli cli;
    cli_start(&cli, &tool, call);
    cli.reading.live_columns = pairing_reads;
    if (!stats && (during || request.length_ns))
        cli_misuse(&cli, "--length and --during are for Share; add --stats");
    struct coverage spans = {0};
    request.picks = cli.picks;
    if (during && table_run(&during, 1, cli.reading, coverage_filler(&spans, &cli.diag), &cli.diag))
        request.during = &spans;
    struct row_sink *out = stats ? program_stats_new(request, cli_writer(&cli), &cli.diag) : cli_writer(&cli);
    /* A condition is on a process, not on its start and its exit apart. */
    int status = cli_filter(&cli, pairing_new(cli_filter_rows(&cli, out), false, &cli.diag));
    free(spans.edges.items);
    return status;
}
