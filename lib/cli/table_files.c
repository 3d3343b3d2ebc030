#include "cli/table_files.h"

#include "filter/sum/partial.h"
#include "table/process/job.h"

bool table_combines(const struct trace_table *table)
{
    return table_is_of_activity(table) && table->columns[0] == COL_TIME;
}

static bool has_column(const struct trace_table *table, enum column_id id)
{
    bool has = false;
    if (id == COL_JOB || id == COL_STATUS_NAME)
        id = id == COL_JOB ? COL_COMMAND_LINE : COL_STATUS;
    for (size_t i = 0; i < table->column_count; i++)
        has |= column_of(table->columns[i]).id == id;
    return has;
}

/* Returns those of the -c columns that this table has. If the processes table is written too, only that gets a Job: in
 * a join of two tables, the name would be ambiguous. */
static const char *picks_for(table_list tables, const struct trace_table *table, const char *picks, struct buf *own)
{
    bool job_is_elsewhere = false;
    for (size_t i = 0; i < tables.count; i++)
        job_is_elsewhere |= tables.items[i] == trace_table_named("processes") && table != tables.items[i];
    own->len = 0;
    for (struct str rest = str_of(picks); rest.len;) {
        enum column_id id = column_named(str_cut(&rest, ','));
        if (has_column(table, id) && !(id == COL_JOB && job_is_elsewhere))
            buf_printf(own, "%s%s", own->len ? "," : "+", column_of(id).name);
    }
    return own->len ? buf_cstr(own) : NULL;
}

static void check_picks(struct cli *cli, table_list tables)
{
    for (struct str rest = str_of(cli->picks); rest.len;) {
        struct str name = str_cut(&rest, ',');
        bool known = false;
        for (size_t i = 0; i < tables.count; i++)
            known |= has_column(tables.items[i], column_named(name));
        if (!known || *cli->picks != '+')
            cli_misuse(cli, "-c %.*s: with --into, -c adds columns that one of the tables has; write it like -c +Stack",
                       STR_ARG(name));
    }
}

void cli_write_table_files(struct cli *cli, table_list tables, struct trace_query query, const char *prefix,
                           bool combine)
{
    struct recording recording;
    struct buf path = {0}, picks = {0}, names = {0};
    check_picks(cli, tables);
    trace_tables_open(&recording, tables.items, tables.count, &query, &cli->diag);
    for (size_t i = 0; i < tables.count && !cli->diag.failed; i++) {
        const struct trace_table *table = tables.items[i];
        struct output out;
        struct table_writer writer;
        path.len = 0;
        buf_printf(&path, "%s%s.%s", prefix, table->name, cli->form->name);
        cli_claim_output(cli, "--into", buf_cstr(&path));
        /* A table that was not recorded gets no file, but an earlier run's must not pass for this one's. */
        if (!trace_table_is_recorded(&recording, table) && os_kind_of(buf_cstr(&path)) == OS_MISSING &&
            !cli->account_path)
            continue;
        struct row_request asked = cli->asked;
        const char *own_picks = picks_for(tables, table, cli->picks, &picks);
        names.len = 0;
        buf_puts(&names, own_picks ? own_picks : "");
        for (size_t j = 0; j < asked.where.count; j++)
            buf_printf(&names, ",%.*s", STR_ARG(condition_name(asked.where.items[j])));
        query.picks = asked.names = buf_cstr(&names);
        if (output_open(&out, buf_cstr(&path), &cli->diag)) {
            table_writer_init(&writer, &out, cli->form, own_picks);
            struct row_filter filter;
            struct row_sink *sink =
                combine && table_combines(table) ? partial_sums_new(own_picks, &writer.sink, &cli->diag) : &writer.sink;
            sink = row_filter_open(&filter, asked, sink, &cli->diag);
            trace_table_put(&recording, table, sink);
            sink_end(sink);
            table_writer_finish(&writer);
            row_filter_close(&filter);
        }
        output_close(&out, !cli->diag.failed);
    }
    recording_close(&recording);
    buf_free(&path);
    buf_free(&picks);
    buf_free(&names);
}
