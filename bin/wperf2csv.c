#include "cli/cli.h"
#include "source/wperf/wperf.h"

int main(int argc, char **argv)
{
    const char *name = NULL;
    const struct cli_option options[] = {{'t', "table", OPTION_TEXT, &name, "TABLE",
                                          "counters, metrics, samples or lines; by default what the file holds"},
                                         {0}};
    const struct cli_tool tool = {
        .name = "wperf2csv",
        .operands = "[FILE]...",
        .summary = "Turn the JSON of WindowsPerf (wperf), or its CSV of a timeline, into a table.",
        .traits = CLI_READS_TEXT | CLI_WRITES_TABLES,
        .options = options,
        .examples = "  wperf2csv timeline.json | csvplot > counters.svg\n"
                    "  wperf2csv -t samples record.json | iosum --by Symbol --top 5 -f table\n"
                    "  tsdiff <(wperf2csv old.json) <(wperf2csv new.json) --metric Scaled\n",
    };
    struct cli cli;
    cli_start(&cli, &tool, argc, argv);
    const struct wperf_table *table = wperf_table_named(name);
    if (name && !table)
        cli_misuse(&cli, "-t: no table \"%s\"; choose counters, metrics, samples or lines", name);
    wperf_convert(cli.operands.items, cli.operands.count, cli.reading.encoding, table, cli_rows(&cli), &cli.diag);
    return cli_finish(&cli, EXIT_DONE);
}
