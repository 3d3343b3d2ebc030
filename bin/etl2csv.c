#include "cli/cli.h"
#include "trace/tables/query.h"

static void describe_tables(struct buf *help)
{
    buf_puts(help, "\nTables, with their columns (+ marks those that -c adds):\n");
    for (const struct trace_table *const *table = trace_tables; *table; table++) {
        buf_printf(help, "  %-10s %s\n%13s", (*table)->name, (*table)->help, "");
        for (size_t i = 0; i < (*table)->column_count; i++)
            buf_printf(help, "%s%s%s", i ? "," : "", (*table)->columns[i].optional ? "+" : "",
                       (*table)->columns[i].name);
        buf_char(help, '\n');
    }
}

static const struct trace_table *table_named(struct cli *cli, const char *name)
{
    struct buf names = {0};
    for (const struct trace_table *const *table = trace_tables; *table; table++)
        if (str_is_nocase(str_of(name), (*table)->name))
            return *table;
    for (const struct trace_table *const *table = trace_tables; *table; table++)
        buf_printf(&names, " %s", (*table)->name);
    cli_misuse(cli, "-t: no table \"%s\"; choose from%s", name, buf_cstr(&names));
}

static void check_usage(struct cli *cli, const struct trace_query *query)
{
    struct str table = str_of(query->table->name);
    uint64_t pid;
    for (size_t i = 0; i < query->pids.count; i++)
        if (!parse_uint(str_of(query->pids.items[i]), &pid))
            cli_misuse(cli, "--pid: \"%s\" is not a number; give one PID each time, or a name to --image",
                       query->pids.items[i]);
    if ((query->flat && !str_is(table, "events")) || (query->events.count && !str_among(table, "events counts")))
        cli_misuse(cli, "--event and --flat choose from events; use them with -t events");
    if (cli->format == FORMAT_COUNT && !str_is(table, "samples"))
        cli_misuse(cli, "-f folded is for stacks; use it with -t samples");
    if (query->from_ns != UNKNOWN && query->to_ns != UNKNOWN && query->from_ns > query->to_ns)
        cli_misuse(cli, "--from is later than --to; swap them");
}

int main(int argc, char **argv)
{
    struct trace_query query = {.from_ns = UNKNOWN, .to_ns = UNKNOWN};
    const char *table = NULL;
    const struct cli_option options[] = {
        {'t', "table", OPTION_TEXT, &table, "TABLE", "which table to write; see below"},
        {0, "under", OPTION_LIST, &query.under, "NAME|PID", "only these processes and their descendants"},
        {0, "image", OPTION_LIST, &query.images, "GLOB", "only programs of this name"},
        {0, "pid", OPTION_LIST, &query.pids, "N", "only processes with this PID"},
        {0, "from", OPTION_TIME, &query.from_ns, "MS", "only from this time on"},
        {0, "to", OPTION_TIME, &query.to_ns, "MS", "only before this time"},
        {0, "event", OPTION_LIST, &query.events, "PROVIDER/EVENT", "only these events; both parts are globs"},
        {0, "flat", OPTION_FLAG, &query.flat, NULL, "one column per field of the events"},
        {0, "manifest", OPTION_INPUTS, &query.manifests, "FILE|DIR", "decode with these manifests too"},
        {0},
    };
    const struct cli_tool tool = {
        .name = "etl2csv",
        .operands = "[TRACE]...",
        .summary = "Write a table from the ETW traces (.etl, also in archives) of one recording.",
        .traits = CLI_WRITES_TABLES,
        .options = options,
        .own_formats = "folded",
        .more_help = describe_tables,
        .examples = "  etl2csv -t info build.etl -f table                  # what does it hold?\n"
                    "  etl2csv -t processes build.etl | csvtree            # who started what\n"
                    "  etl2csv -t file --under msbuild.exe build.etl | iosum\n"
                    "  etl2csv --event 'DiskIo/Read' --flat build.etl\n",
    };
    struct cli cli;
    cli_start(&cli, &tool, argc, argv);
    query.table = table_named(&cli, table ? table : cli.format == FORMAT_COUNT ? "samples" : "events");
    query.paths = cli.operands;
    check_usage(&cli, &query);
    if (cli.format == FORMAT_COUNT)
        trace_query_folded(&query, &cli.out, &cli.diag);
    else
        trace_query_run(&query, cli_rows(&cli), &cli.diag);
    return cli_finish(&cli, EXIT_DONE);
}
