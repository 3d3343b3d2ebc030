#include "cli/cli.h"
#include "table/foreign/procmon.h"

int main(int argc, char **argv)
{
    const char *name = NULL;
    const struct cli_option options[] = {{'t', "table", OPTION_TEXT, &name, "TABLE", "file (the default) or processes"},
                                         {0}};
    const struct cli_tool tool = {
        .name = "procmon2csv",
        .operands = "[FILE]...",
        .summary = "Turn a Process Monitor CSV export into etl2csv's file or processes table.",
        .traits = CLI_READS_TEXT | CLI_WRITES_TABLES,
        .options = options,
        .examples = "  procmon2csv -t file Logfile.CSV | iosum --where Paging=0 --top 10 -f table\n"
                    "  procmon2csv -t processes Logfile.CSV | csvtree\n",
    };
    struct cli cli;
    cli_start(&cli, &tool, argc, argv);
    if (name && !str_among(str_of(name), "file processes"))
        cli_misuse(&cli, "-t: no table \"%s\"; choose file or processes", name);
    cli.reading.accept_procmon = true;
    return cli_filter(&cli, procmon_new(str_is_nocase(str_of(name), "processes"), cli_rows(&cli), &cli.diag));
}
