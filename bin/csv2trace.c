#include "cli/cli.h"
#include "filter/plot/trace_events.h"

int main(int argc, char **argv)
{
    const struct cli_tool tool = {
        .name = "csv2trace",
        .operands = "[FILE]...",
        .summary = "Write process, I/O and counter tables as one Trace Event JSON file, for the Perfetto UI.",
        .traits = CLI_READS_TABLES,
        .examples = "  etl2csv -t processes build.etl | csv2trace -o build.json\n"
                    "  csv2trace processes.csv disk.csv series.csv -o build.json\n",
    };
    struct cli cli;
    cli_start(&cli, &tool, argc, argv);
    trace_events_write(cli.operands.items, cli.operands.count, cli.reading, &cli.out);
    return cli_finish(&cli, EXIT_DONE);
}
