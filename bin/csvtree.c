#include "cli/cli.h"
#include "filter/tree/forest.h"

int main(int argc, char **argv)
{
    struct forest_request request = {0};
    const struct cli_option options[] = {
        {0, "under", OPTION_LIST, &request.under, "NAME|PID", "only these processes and their descendants"},
        {0, "ancestors", OPTION_LIST, &request.ancestors, "NAME|PID",
         "only these processes and those that started them"},
        {0, "join", OPTION_INPUT, &request.join, "FILE", "add FILE's numbers by process, and each subtree's totals"},
        {0, "id", OPTION_TEXT, &request.id, "COL", "the column that names a row, in place of Pid"},
        {0, "parent", OPTION_TEXT, &request.parent, "COL", "the one that names its parent, in place of ParentPid"},
        {0},
    };
    const struct cli_tool tool = {
        .name = "csvtree",
        .operands = "[FILE]...",
        .summary = "Print a table that has Pid and ParentPid as a tree.",
        .traits = CLI_READS_TABLES | CLI_WRITES_TABLES,
        .options = options,
        .own_formats = "text dot",
        .usual_format = "text",
        .examples = "  etl2csv -t processes build.etl | csvtree --under msbuild.exe -c ImageName,Duration\n"
                    "  etl2csv -t processes build.etl | csvtree --ancestors cl.exe\n"
                    "  csvtree processes.csv --join file-io.csv    # what each sub-build cost\n",
    };
    struct cli cli;
    cli_start(&cli, &tool, argc, argv);
    bool text = cli_format_is(&cli, "text"), dot = cli_format_is(&cli, "dot");
    cli.reading.times_only_order = (text || dot) && !cli.picks;
    struct table *table = cli_open_table(&cli);
    struct forest forest = {0};
    if (table && forest_build(&forest, table, &request)) {
        if (text || dot || cli.format == FORMAT_JSON || cli.format == FORMAT_HTML)
            forest_draw(&forest,
                        text                        ? TREE_TEXT
                        : dot                       ? TREE_DOT
                        : cli.format == FORMAT_JSON ? TREE_JSON
                                                    : TREE_HTML,
                        cli.picks, &cli.out);
        else
            forest_write(&forest, cli_rows(&cli));
    }
    forest_free(&forest);
    table_close(table);
    return cli_finish(&cli, EXIT_DONE);
}
