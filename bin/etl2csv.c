#include <stdlib.h>

#include "cli/cli.h"
#include "cli/scope_options.h"
#include "cli/table_files.h"
#include "filter/stacks/profile.h"
#include "filter/sum/partial.h"
#include "source/etl/tables/tables.h"

static void describe_tables(struct buf *help)
{
    buf_puts(help, "\nTables, with their columns (+ marks those that -c adds; etwpipe-columns(7) explains each):\n");
    for (const struct trace_table *const *table = trace_tables; *table; table++) {
        buf_printf(help, "  %-10s %s\n%13s", (*table)->name, (*table)->help, "");
        for (size_t i = 0; i < (*table)->column_count; i++) {
            struct column column = column_of((*table)->columns[i]);
            buf_printf(help, "%s%s%s", i ? "," : "", column.optional ? "+" : "", column.name);
        }
        buf_char(help, '\n');
    }
}

static const struct trace_table *table_named(struct cli *cli, const char *name)
{
    struct buf names = {0};
    if (trace_table_named(name))
        return trace_table_named(name);
    for (const struct trace_table *const *table = trace_tables; *table; table++)
        buf_printf(&names, " %s", (*table)->name);
    cli_misuse(cli, "-t: no table \"%s\"; choose from%s", name, buf_cstr(&names));
}

static void check_usage(struct cli *cli, const struct trace_query *query, const struct trace_table *table)
{
    struct diag misuse = {0};
    cli_check_scope(cli, &query->scope);
    if (!trace_query_check(query, table, &misuse))
        cli_misuse(cli, "%s", misuse.error);
    if (!cli->form && strcmp(table->name, "samples") != 0)
        cli_misuse(cli, "-f folded is for stacks; use it with -t samples");
}

static void write_one(struct cli *cli, const struct trace_table *table, const struct trace_query *query, bool combine,
                      bool each)
{
    struct profile folded = {.keeps_idle = true};
    struct cell input_and_host[2];
    struct row_sink *sink = cli->form ? cli_writer(cli) : profile_filler(&folded, &cli->diag);
    sink = combine ? partial_sums_new(cli->picks, sink, &cli->diag) : sink;
    cli->asked.input_and_host = each ? input_and_host : NULL;
    sink = cli_filter_rows(cli, sink);
    if (each)
        trace_table_write_each(table, query, input_and_host, sink, &cli->diag);
    else
        trace_table_write(table, query, sink, &cli->diag);
    sink_end(sink);
    if (!cli->form)
        profile_write(&folded, &cli->out);
    profile_free(&folded);
}

int main(int argc, char **argv)
{
    struct trace_query query = {.scope = WHOLE_SCOPE};
    const char *table = NULL, *prefix = NULL;
    bool combine = false, each = false;
    const struct cli_option options[] = {
        {'t', "table", OPTION_TEXT, &table, "TABLE", "which table to write; see below"},
        {0, "into", OPTION_TEXT, &prefix, "PREFIX",
         "write each of several tables, as in -t file,cpu, to PREFIXfile.csv and so on"},
        {0, "combine", OPTION_FLAG, &combine, NULL, "write partial sums for iosum, in place of single rows"},
        {0, "each", OPTION_FLAG, &each, NULL,
         "take each trace, also in folders, as a recording of its own; adds Input and Host"},
        CLI_SCOPE_OPTIONS(query.scope),
        {0, "chain", OPTION_COUNT, &query.chain, "TID",
         "for -t waits, that thread's and those of the threads that kept it waiting"},
        {0, "event", OPTION_LIST, &query.events, "PROVIDER/EVENT", "only these events; both parts are globs"},
        {0, "begin", OPTION_TEXT, &query.begin, "EVENT", "for -t spans, the event that starts one"},
        {0, "end", OPTION_TEXT, &query.end, "EVENT", "and the one that stops it"},
        {0, "flat", OPTION_FLAG, &query.flat, NULL, "one column per field of the events"},
        {0, "manifest", OPTION_INPUTS, &query.manifests, "FILE|DIR",
         "decode with these manifests too, or with another trace's schemas"},
        {0, "symbols", OPTION_LIST, &query.symbols, "DIR", "name functions from the PDB files, DLLs and EXEs here"},
        {0, "inline", OPTION_FLAG, &query.with_inlined, NULL,
         "show inlined functions as frames, where a PDB file has them"},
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
                    "  etl2csv -t samples --symbols pdbs build.etl | stacksum   # why is it slow?\n"
                    "  etl2csv --event 'DiskIo/Read' --flat build.etl\n",
    };
    struct cli cli;
    cli_start(&cli, &tool, argc, argv);
    table_list tables = {0};
    query.paths = cli.operands;
    query.picks = cli.asked.names;
    query.has_conditions = cli.asked.where.count;
    if (each && (prefix || query.flat))
        cli_misuse(&cli, "--each writes one table with the same columns for every trace; drop --into and --flat, and "
                         "try -c +Fields.NAME");
    struct str names = str_of(table ? table : cli.form ? "events" : "samples");
    do {
        VEC_PUSH(tables, table_named(&cli, str_copy(&cli.arena, str_trim(str_cut(&names, ','))).ptr));
        check_usage(&cli, &query, VEC_LAST(tables));
    } while (names.len);
    if (prefix ? !cli.form || cli.output_path : tables.count > 1)
        cli_misuse(&cli, "several tables need --into, which takes the place of -o and is not for -f folded");
    if (cli.account_path && tables.count > 1)
        cli_misuse(&cli, "--account is for one table, since each uses other records; give -t just one");
    if (combine && !prefix && (!cli.form || !table_combines(tables.items[0])))
        cli_misuse(
            &cli,
            "--combine is for rows that iosum adds up; use it with -t file, disk, faults, net, registry or samples");
    if (prefix)
        cli_write_table_files(&cli, tables, query, prefix, combine);
    else
        write_one(&cli, tables.items[0], &query, combine, each);
    free(tables.items);
    return cli_finish(&cli, EXIT_DONE);
}
