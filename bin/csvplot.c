#include "cli/cli.h"
#include "filter/plot/choice.h"

int main(int argc, char **argv)
{
    struct plot_request request = {0};
    const struct cli_option options[] = {
        {'x', "x", OPTION_TEXT, &request.x, "COL",
         "the column along the bottom, that labels bars, or that holds a treemap's paths"},
        {'y', "y", OPTION_TEXT, &request.y, "COL", "the amount; for a diff, the metric"},
        {0, "by", OPTION_NAMES, &request.by, "A,B", "the columns that make a series or a bar"},
        {0, "top", OPTION_COUNT, &request.top, "N", "how many bars (20)"},
        {0, "title", OPTION_TEXT, &request.title, "TEXT", "the heading"},
        {0},
    };
    const struct cli_tool tool = {
        .name = "csvplot",
        .operands = "[line|bar|gantt|scatter|treemap] [FILE]...",
        .summary = "Draw a table as a self-contained SVG; with no kind named, the one that fits its columns.",
        .traits = CLI_READS_TABLES,
        .options = options,
        .verbs = "line bar gantt scatter treemap",
        .examples = "  etl2csv -t processes --under msbuild.exe build.etl | csvplot > lifetimes.svg\n"
                    "  etl2csv -t file build.etl | iosum | csvplot treemap > bytes.svg\n"
                    "  tsdiff old.csv new.csv | csvplot > change.svg\n",
    };
    struct cli cli;
    cli_start(&cli, &tool, argc, argv);
    request.kind = cli.verb;
    return cli_filter(&cli, plot_new(&request, &cli.out));
}
