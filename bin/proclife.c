#include "cli/cli.h"
#include "filter/life/pairing.h"
#include "filter/life/program_stats.h"

int main(int argc, char **argv)
{
    bool stats = false;
    const struct cli_option options[] = {
        {0, "stats", OPTION_FLAG, &stats, NULL, "per program: Count,Total,Mean,P50,P95,Max,Share"}, {0}};
    const struct cli_tool tool = {
        .name = "proclife",
        .operands = "[FILE]...",
        .summary = "Pair the starts and exits from procwatch or Sysmon into a processes table.",
        .traits = CLI_READS_TABLES | CLI_WRITES_TABLES | CLI_WANTS_PROCESSES,
        .options = options,
        .examples = "  procwatch -- make | proclife -c +CpuTime | csvtree -c ImageName,Duration,CpuTime\n"
                    "  etl2csv -t processes server.etl | proclife --stats -f table\n",
    };
    struct cli cli;
    cli_start(&cli, &tool, argc, argv);
    cli.reading.live_columns = pairing_reads;
    struct row_sink *out = stats ? program_stats_new(cli_rows(&cli), &cli.diag) : cli_rows(&cli);
    return cli_filter(&cli, pairing_new(out, &cli.diag));
}
