#include "cli/cli.h"
#include "filter/tree/tree.h"

int main(int argc, char **argv)
{
    struct tree_request request = {0};
    const struct cli_option options[] = {
        {0, "under", OPTION_LIST, &request.under, "NAME|PID", "only these processes and their descendants"},
        {0, "ancestors", OPTION_LIST, &request.ancestors, "NAME|PID",
         "only these processes and those that started them"},
        {0, "join", OPTION_INPUT, &request.join, "FILE", "add FILE's numbers by process, and each subtree's totals"},
        {0, "id", OPTION_TEXT, &request.ids.id, "COL", "the column that names a row, in place of Pid"},
        {0, "parent", OPTION_TEXT, &request.ids.parent, "COL", "the one that names its parent, in place of ParentPid"},
        {0},
    };
    const struct cli_tool tool = {
        .name = "csvtree",
        .operands = "[FILE]...",
        .summary = "Print a table that has Pid and ParentPid as a tree.",
        .traits = CLI_READS_TABLES | CLI_WRITES_TABLES | CLI_WANTS_PROCESSES,
        .options = options,
        .own_formats = "text dot",
        .usual_format = "text",
        .examples = "  etl2csv -t processes build.etl | csvtree --under msbuild.exe -c ImageName,Duration\n"
                    "  etl2csv -t processes build.etl | csvtree --ancestors cl.exe\n"
                    "  csvtree processes.csv --join file-io.csv    # what each sub-build cost\n",
    };
    struct cli cli;
    cli_start(&cli, &tool, argc, argv);
    request.style = tree_style_named(cli.format_name);
    request.picks = cli.picks;
    cli.reading.times_only_order = !cli.form && !cli.picks;
    request.reading = cli.reading;
    return cli_filter(&cli, tree_new(&request, request.style ? NULL : cli_rows(&cli), &cli.out));
}
