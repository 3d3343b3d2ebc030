#include "cli/cli.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "build/baseline.h"
#include "os/streams.h"
#include "table/import/numeral.h"

#define PROGRESS_DELAY_NS 500000000
#define PROGRESS_STEP_NS 100000000

static struct cli *running; /* the tool that is the program */

static void write_error(struct str text)
{
    os_write(OS_STDERR, text.ptr, text.len);
}

static void clear_progress(struct cli *cli)
{
    if (cli->progress_shown)
        write_error(STR("\r                                        \r"));
    cli->progress_shown = false;
}

void cli_say(struct cli *cli, struct str text)
{
    struct buf line = {0};
    clear_progress(cli);
    buf_printf(&line, "%s: ", cli->tool->name);
    buf_visible(&line, text);
    buf_char(&line, '\n');
    write_error(buf_str(&line));
    buf_free(&line);
}

static void on_message(void *context, enum diag_level level, const char *text)
{
    struct cli *cli = context;
    if (!cli->quiet || level == DIAG_DAMAGE || (level == DIAG_WARNING && cli->strict))
        cli_say(cli, str_of(text));
}

static void on_progress(void *context, const char *stage, uint64_t done, uint64_t total)
{
    struct cli *cli = context;
    int64_t now = os_clock_ns();
    if (now < cli->progress_due)
        return;
    cli->progress_due = now + PROGRESS_STEP_NS;
    char line[80];
    snprintf(line, sizeof line, "\r%s: %s %" PRIu64 "%s   ", cli->tool->name, stage,
             total ? done * 100 / total : done / MIB, total ? "%" : " MiB");
    write_error(str_of(line));
    cli->progress_shown = true;
}

static void before_output(void *context)
{
    clear_progress(context);
}

/* Memory has run out, so this handler must not allocate. */
static void on_no_memory(void)
{
    clear_progress(running);
    write_error(str_of(running->tool->name));
    write_error(STR(": out of memory; allow it more, or give it fewer distinct names or keys\n"));
    os_remove_doomed();
    _Exit(EXIT_UNUSABLE);
}

static _Noreturn void leave(struct cli *cli, int status)
{
    if (cli->out.diag)
        output_close(&cli->out, false);
    _Exit(status);
}

static _Noreturn void refuse_usage(struct cli *cli)
{
    cli_say(cli, str_of(cli->diag.error));
    if (cli->tool->on_misuse)
        cli->tool->on_misuse(cli, cli->tool->context);
    leave(cli, EXIT_UNUSABLE);
}

void cli_misuse(struct cli *cli, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(cli->diag.error, sizeof cli->diag.error, format, args);
    va_end(args);
    refuse_usage(cli);
}

static bool reads_files(const struct cli_tool *tool)
{
    return tool->input != INPUT_NONE && tool->input != INPUT_COMMAND;
}

static bool reads_tables(const struct cli_tool *tool)
{
    return tool->input == INPUT_TABLES || tool->input == INPUT_RUNS;
}

struct common {
    const char *decimal, *date_order, *tolerance;
    bool help, version;
    struct cli_option options[16];
};

static void declare_common(struct cli *cli, struct common *common)
{
    struct cli_option *next = common->options;
    if (reads_tables(cli->tool) || cli->tool->input == INPUT_TEXT)
        *next++ = (struct cli_option){0,           "encoding",
                                      OPTION_TEXT, &cli->reading.encoding,
                                      "NAME",      "the input's, like cp1251, if it is not Unicode"};
    if (reads_tables(cli->tool)) {
        *next++ = (struct cli_option){0,
                                      "decimal",
                                      OPTION_TEXT,
                                      &common->decimal,
                                      "point|comma",
                                      "the input's decimal mark, where it cannot be told"};
        *next++ = (struct cli_option){0,           "date-order",
                                      OPTION_TEXT, &common->date_order,
                                      "dmy|mdy",   "the order in its dates, where it cannot be told"};
    }
    if (cli->tool->writes_table) {
        *next++ = (struct cli_option){'f',         "format",
                                      OPTION_TEXT, &cli->format_name,
                                      "FORM",      "csv, tsv, json, jsonl, table, markdown, excel, html or page"};
        *next++ = (struct cli_option){'c',         "columns", OPTION_NAMES,
                                      &cli->picks, "A,B",     "write these columns; +C adds one to the usual"};
    }
    if (reads_tables(cli->tool) || cli->tool->writes_table)
        *next++ =
            (struct cli_option){0,           "where",
                                OPTION_LIST, &cli->asked.where,
                                "CONDITION", "only these rows: COL=GLOB, COL!=GLOB, COL~REGEX, COL>N, <, >= or <="};
    if (cli->tool->has_gaps)
        *next++ = (struct cli_option){0,           "tolerate",
                                      OPTION_TEXT, &common->tolerance,
                                      "PERCENT",   "how much may be missing before it is a gap (1); 100 for no gaps"};
    if (cli->tool->has_account)
        *next++ = (struct cli_option){0,           "account",
                                      OPTION_TEXT, &cli->account_path,
                                      "FILE",      "write there how many records were used, skipped and lost, and why"};
    *next++ =
        (struct cli_option){'o', "output", OPTION_TEXT, &cli->output_path, "FILE", "write FILE, whole or not at all"};
    *next++ = (struct cli_option){0, "strict", OPTION_FLAG, &cli->strict, NULL, "exit 3 after a warning too"};
    *next++ = (struct cli_option){'q', "quiet", OPTION_FLAG, &cli->quiet, NULL, "no notes, warnings or progress"};
    *next++ = (struct cli_option){'h', "help", OPTION_FLAG, &common->help, NULL, "show this"};
    *next = (struct cli_option){0, "version", OPTION_FLAG, &common->version, NULL, "show the version"};
}

static void describe_columns(const struct cli_tool *tool, struct buf *help)
{
    buf_puts(help, tool->column_count ? "\nColumns (+ marks those that -c adds):\n" : "");
    for (size_t i = 0; i < tool->column_count; i++) {
        struct column column = column_of(tool->columns[i]);
        buf_printf(help, "  %c%-18s %s\n", column.optional ? '+' : ' ', column.name, column_help(column.id));
    }
}

static void describe(const struct cli *cli, const struct common *common, struct buf *help)
{
    const struct cli_tool *tool = cli->tool;
    buf_printf(help, "Usage: %s [OPTION]... %s\n%s\n\nOptions:\n", tool->name, tool->operands, tool->summary);
    options_describe(tool->options, tool->own_formats, help);
    options_describe(common->options, tool->own_formats, help);
    describe_columns(tool, help);
    if (tool->more_help)
        tool->more_help(help);
    buf_printf(help, "\nThe manual is %s%s.\n\nExamples:\n%s", tool->manual ? tool->manual : tool->name,
               tool->manual ? "" : "(1) and etwpipe(7)", tool->examples);
}

static void set_tolerance(struct cli *cli, const char *text)
{
    fixed percent;
    const struct unit *unit;
    if (!parse_amount(str_of(text), &percent, &unit) || (unit && unit->measures != UNIT_NUMBER) || percent < 0 ||
        percent > (fixed)100 * FIXED_ONE)
        cli_misuse(cli, "--tolerate: \"%s\" is not a percentage; give one from 0 to 100", text);
    cli->diag.gaps.has_tolerance = true;
    cli->diag.gaps.tolerance = fixed_double(percent);
}

static void add_asked_name(struct cli *cli, struct str name)
{
    struct buf names = {0};
    buf_printf(&names, "%s,", cli->asked.names ? cli->asked.names : "");
    buf_add(&names, name);
    cli->asked.names = str_copy(&cli->arena, buf_str(&names)).ptr;
    buf_free(&names);
}

void cli_ask_for(struct cli *cli, const char *names)
{
    add_asked_name(cli, str_of(names));
    cli->reading.rows.names = cli->asked.names;
}

static void apply_common(struct cli *cli, const struct common *common)
{
    for (size_t i = 0; i < cli->asked.where.count; i++)
        add_asked_name(cli, condition_name(cli->asked.where.items[i]));
    if (reads_tables(cli->tool) && !cli->tool->applies_where)
        cli->reading.rows = cli->asked;
    add_asked_name(cli, str_of(cli->picks));
    struct str decimal = str_of(common->decimal), order = str_of(common->date_order);
    if (decimal.len && !str_among(decimal, "point comma . ,"))
        cli_misuse(cli, "--decimal: \"%s\" is not a mark; give point or comma", common->decimal);
    if (order.len && !str_among(order, "dmy mdy"))
        cli_misuse(cli, "--date-order: \"%s\" is not an order; give dmy or mdy", common->date_order);
    if (decimal.len)
        cli->reading.decimal_mark = str_among(decimal, "point .") ? '.' : ',';
    if (!order.len)
        cli->reading.date_order = DATES_UNSETTLED;
    else if (str_is_nocase(order, "dmy"))
        cli->reading.date_order = DATES_DAY_FIRST;
    else
        cli->reading.date_order = DATES_MONTH_FIRST;
    if (common->tolerance)
        set_tolerance(cli, common->tolerance);
    if (!cli->format_name)
        cli->format_name = cli->tool->usual_format ? cli->tool->usual_format : "csv";
    cli->form = table_form_named(cli->format_name);
    const char *own = cli->tool->own_formats;
    if (!cli->form && !str_among(str_of(cli->format_name), own))
        cli_misuse(cli, "-f: no form \"%s\"; choose from csv tsv json jsonl table markdown excel html page %s",
                   cli->format_name, own ? own : "");
}

const char *cli_input_at(const struct cli *cli, const char *path)
{
    for (size_t i = 0; path && i < cli->inputs.count; i++)
        if (os_same_file(cli->inputs.items[i], path))
            return cli->inputs.items[i];
    return NULL;
}

#define REPLACES_INPUT "%s %s: that is also an input, which this would destroy; write to another file"

/* Whether two paths name one output file, even if that file does not exist yet. */
static bool is_same_output(const char *path, const char *other)
{
    if (os_kind_of(path) != OS_MISSING)
        return os_same_file(path, other);
    return str_equal(path_base(str_of(path)), path_base(str_of(other))) && os_same_folder(path, other);
}

static void add_output(struct cli *cli, const char *option, const char *path)
{
    for (size_t i = 0; path && i < cli->outputs.count; i++)
        if (is_same_output(cli->outputs.items[i], path))
            cli_misuse(cli, "%s %s: another output goes there too, so one would be lost; give each its own file",
                       option, path);
    if (path)
        VEC_PUSH(cli->outputs, str_copy(&cli->arena, str_of(path)).ptr);
}

void cli_claim_output(struct cli *cli, const char *option, const char *path)
{
    if (cli_input_at(cli, path))
        cli_misuse(cli, REPLACES_INPUT, option, path);
    add_output(cli, option, path);
}

/* A table may be brought up to date in place, as in iosum -o total.csv total.csv part.csv; cli_finish sees to that. */
static void open_output(struct cli *cli)
{
    cli->replaced_input = cli_input_at(cli, cli->output_path);
    if (cli->replaced_input && !reads_tables(cli->tool))
        cli_misuse(cli, REPLACES_INPUT, "-o", cli->output_path);
    add_output(cli, "-o", cli->output_path ? cli->output_path : "/dev/stdout");
    cli_claim_output(cli, "--account", cli->account_path);
    if (!output_open(&cli->out, cli->output_path, &cli->diag))
        leave(cli, cli_finish(cli, EXIT_UNUSABLE));
    cli->out.before_write = before_output;
}

static void expand_folders(struct cli *cli)
{
    os_paths tables = {0};
    for (size_t i = 0; i < cli->operands.count; i++) {
        const char *operand = cli->operands.items[i];
        size_t first = tables.count, kept = first;
        run_folder_remark(operand, &cli->arena, &cli->diag);
        if (!run_list_add(operand, &cli->arena, &tables, &cli->diag))
            refuse_usage(cli);
        /* The output of an earlier run is no part of the folder that it sums. */
        for (size_t file = first; file < tables.count; file++)
            if (tables.count == first + 1 || !cli->output_path || !os_same_file(tables.items[file], cli->output_path))
                tables.items[kept++] = tables.items[file];
        tables.count = kept;
    }
    free(cli->operands.items);
    cli->operands = tables;
}

int cli_main(cli_function *function, int argc, char **argv)
{
    os_start(&argc, &argv);
    return function(&(struct cli_call){.argc = argc, .argv = argv});
}

/* What only the tool that is the program does: help, standard input, the output file and progress. */
static void start_program(struct cli *cli, const struct common *common)
{
    const struct cli_tool *tool = cli->tool;
    struct buf help = {0};
    if (common->version && !common->help)
        buf_printf(&help, "%s (etwpipe) %s\n", tool->name, ETWPIPE_VERSION);
    else
        describe(cli, common, &help);
    if (common->help || common->version)
        leave(cli, os_write(OS_STDOUT, help.ptr, help.len) ? EXIT_DONE : EXIT_UNUSABLE);
    if (tool->input == INPUT_NONE && cli->operands.count)
        cli_misuse(cli, "%s: this tool reads no file; see %s --help", cli->operands.items[0], tool->name);
    if (reads_files(tool) && !cli->operands.count) {
        /* Someone who types just the name wants the usage, and not a wait for input. */
        if (os_is_terminal(OS_STDIN)) {
            write_error(buf_str(&help));
            leave(cli, EXIT_UNUSABLE);
        }
        VEC_PUSH(cli->operands, "-");
        VEC_PUSH(cli->inputs, "-");
    }
    buf_free(&help);
    cli->diag.message = on_message;
    if (tool->input == INPUT_TABLES)
        expand_folders(cli);
    open_output(cli);
    if (!cli->quiet && os_is_terminal(OS_STDERR)) {
        cli->diag.progress = on_progress;
        cli->progress_due = os_clock_ns() + PROGRESS_DELAY_NS;
    }
}

/* A folder stands for its files, other than the pages that were written there, which no tool reads. */
static void list_inputs(struct cli *cli)
{
    for (size_t i = 0; reads_files(cli->tool) && i < cli->operands.count; i++)
        VEC_PUSH(cli->inputs, cli->operands.items[i]);
    /* With one operand, tsdiff takes the other side from standard input. */
    if (cli->tool->input == INPUT_RUNS && cli->operands.count == 1)
        VEC_PUSH(cli->inputs, "-");
    os_paths files = {0};
    for (size_t i = 0; i < cli->inputs.count; i++)
        if (os_kind_of(cli->inputs.items[i]) == OS_FOLDER)
            input_expand(cli->inputs.items[i], &cli->arena, &files, &(struct diag){0});
    for (size_t i = 0; i < files.count; i++)
        if (!str_ends_nocase(str_of(files.items[i]), ".html"))
            VEC_PUSH(cli->inputs, files.items[i]);
    free(files.items);
}

void cli_start(struct cli *cli, const struct cli_tool *tool, const struct cli_call *call)
{
    *cli = (struct cli){.call = call, .tool = tool, .diag = {.context = cli}, .reading = call->reading};
    cli->reading.consumer = tool->name;
    cli->reading.wants_processes = tool->wants_processes;
    if (!call->diag) {
        running = cli;
        mem_set_handler(on_no_memory);
    }
    struct common common = {0};
    declare_common(cli, &common);
    bool understood = options_parse(cli, common.options);
    list_inputs(cli);
    if (!understood)
        refuse_usage(cli);
    apply_common(cli, &common);
    if (!call->diag) {
        start_program(cli, &common);
        return;
    }
    if (!cli->operands.count)
        VEC_PUSH(cli->operands, "-");
    cli->diag = (struct diag){.message = call->diag->message, .context = call->diag->context};
    cli->out = output_in_memory(&cli->diag);
}

void cli_check_scope(struct cli *cli, const struct scope *scope)
{
    uint64_t pid;
    for (size_t i = 0; i < scope->pids.count; i++)
        if (!parse_uint(str_of(scope->pids.items[i]), &pid))
            cli_misuse(cli, "--pid: \"%s\" is not a number; give one PID each time, or a name to --image",
                       scope->pids.items[i]);
    if ((scope->to_ns != UNKNOWN && scope->from_ns > scope->to_ns) ||
        (scope->to_utc && scope->from_utc > scope->to_utc))
        cli_misuse(cli, "--from is later than --to; swap them");
}

void cli_check_binary_output(struct cli *cli)
{
    if (os_is_terminal(cli->out.fd))
        cli_misuse(cli, "a trace is not for a terminal; give -o FILE");
    if (cli->replaced_input)
        cli_misuse(cli, REPLACES_INPUT, "-o", cli->output_path);
}

bool cli_format_is(const struct cli *cli, const char *name)
{
    return str_is_nocase(str_of(cli->format_name), name);
}

int cli_filter(struct cli *cli, struct row_sink *filter)
{
    table_run(cli->operands.items, cli->operands.count, cli->reading, filter, &cli->diag);
    return cli_finish(cli, EXIT_DONE);
}

struct row_sink *cli_filter_rows(struct cli *cli, struct row_sink *out)
{
    return row_filter_open(&cli->row_filter, cli->asked, out, &cli->diag);
}

struct row_sink *cli_writer(struct cli *cli)
{
    if (cli->call->rows)
        return pipe_open(cli->call->rows, cli->picks, &cli->diag);
    table_writer_init(&cli->writer, &cli->out, cli->form, cli->picks);
    return &cli->writer.sink;
}

struct row_sink *cli_rows(struct cli *cli)
{
    if (reads_tables(cli->tool))
        return row_filter_open(&cli->row_filter, (struct row_request){.names = cli->picks}, cli_writer(cli),
                               &cli->diag);
    return cli_filter_rows(cli, cli_writer(cli));
}

struct row_sink *cli_live_rows(struct cli *cli)
{
    struct row_sink *sink = cli_rows(cli);
    cli->writer.live = true;
    cli->diag.progress = NULL;
    return sink;
}

static void count_unshown(struct cli *cli, uint64_t count, const char *what)
{
    char line[80];
    snprintf(line, sizeof line, "and %" PRIu64 " more %s", count - DIAG_SHOWN, what);
    if (count > DIAG_SHOWN)
        cli_say(cli, str_of(line));
}

static void write_account(struct cli *cli)
{
    struct diag diag = {0};
    struct output out;
    if (output_open(&out, cli->account_path, &diag))
        account_write(&cli->diag.ledger, &out);
    output_close(&out, !diag.failed);
    if (diag.failed)
        diag_fail(&cli->diag, "%s", diag.error);
}

static void say_last_words(struct cli *cli)
{
    clear_progress(cli);
    count_unshown(cli, cli->quiet ? 0 : cli->diag.warnings, "warnings");
    count_unshown(cli, cli->diag.damages, "places of damage");
    if (cli->diag.failed)
        cli_say(cli, str_of(cli->diag.error));
}

int cli_finish(struct cli *cli, int status)
{
    struct diag *diag = &cli->diag;
    table_writer_finish(&cli->writer);
    row_filter_close(&cli->row_filter);
    if (cli->replaced_input && cli->out.draft && !diag->failed && !output_keeps_header(&cli->out))
        diag_fail(diag, REPLACES_INPUT, "-o", cli->output_path);
    /* A pattern such as *.csv takes in the output of the run before. */
    if (cli->replaced_input && cli->operands.count > 1 && !diag->failed)
        diag_say(diag, DIAG_WARNING, "%s is also an input, so its old rows are in the result", cli->output_path);
    if (cli->call->text)
        buf_add(cli->call->text, buf_str(&cli->out.buf));
    output_close(&cli->out, !diag->failed);
    if (cli->account_path && !diag->failed)
        write_account(cli);
    if (cli->call->diag)
        diag_pass_on(diag, cli->call->diag);
    else
        say_last_words(cli);
    options_free(cli->tool->options);
    free(cli->inputs.items);
    free(cli->asked.where.items);
    free(cli->outputs.items);
    free(cli->operands.items);
    arena_free(&cli->arena);
    if (diag->failed)
        return EXIT_UNUSABLE;
    if (diag->damages || (cli->strict && diag->warnings))
        return EXIT_DAMAGED;
    return status;
}
