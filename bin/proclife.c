#include "cli/cli.h"
#include "filter/life/pairing.h"

int main(int argc, char **argv)
{
    bool stats = false;
    const struct cli_option options[] = {
        {0, "stats", OPTION_FLAG, &stats, NULL, "per program: Count,Total,Mean,P50,P95,Max,Share"}, {0}};
    const struct cli_tool tool = {
        .name = "proclife",
        .operands = "[FILE]...",
        .summary = "Pair the starts and exits from procwatch or Sysmon into a processes table.",
        .traits = CLI_READS_TABLES | CLI_WRITES_TABLES,
        .options = options,
        .examples = "  procwatch -- make | proclife -c +CpuTime | csvtree -c ImageName,Duration,CpuTime\n"
                    "  etl2csv -t processes server.etl | proclife --stats -f table\n",
    };
    struct cli cli;
    cli_start(&cli, &tool, argc, argv);
    struct table *table = cli_open_table(&cli);
    if (table) {
        bool live = !stats && cli.format != FORMAT_TABLE && table_has(table, "Event") && !table->records.source.size;
        lives_write(table, stats, live ? cli_live_rows(&cli) : cli_rows(&cli));
    }
    table_close(table);
    return cli_finish(&cli, EXIT_DONE);
}
