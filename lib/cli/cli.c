#include "cli/cli.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/quoting.h"

#define PROGRESS_DELAY_NS 500000000
#define PROGRESS_STEP_NS 100000000

static struct cli *running;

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

/* Nothing here may allocate. */
static void on_no_memory(void)
{
    clear_progress(running);
    write_error(str_of(running->tool->name));
    write_error(STR(": out of memory; allow it more, or give it fewer distinct names or keys\n"));
    if (running->out.draft)
        os_remove(running->out.draft);
    _Exit(EXIT_UNUSABLE);
}

static _Noreturn void leave(struct cli *cli, int status)
{
    if (cli->out.diag)
        output_close(&cli->out, false);
    _Exit(status);
}

void cli_misuse(struct cli *cli, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(cli->diag.error, sizeof cli->diag.error, format, args);
    va_end(args);
    cli_say(cli, str_of(cli->diag.error));
    leave(cli, EXIT_UNUSABLE);
}

/* Prints the usage in place of waiting for a terminal. */
static void expect_input(struct cli *cli)
{
    if (cli->operands.count)
        return;
    if (os_is_terminal(OS_STDIN)) {
        write_error(cli->help);
        leave(cli, EXIT_UNUSABLE);
    }
    VEC_PUSH(cli->operands, "-");
}

void cli_start(struct cli *cli, const struct cli_tool *tool, int argc, char **argv)
{
    *cli = (struct cli){.tool = tool, .diag = {.program = tool->name, .message = on_message, .context = cli}};
    running = cli;
    mem_set_handler(on_no_memory);
    os_start(&argc, &argv);
    struct buf help = {0};
    enum cli_wish wish = cli_parse(cli, argc, argv, &help);
    if (wish == WISH_VERSION) {
        help.len = 0;
        buf_printf(&help, "%s (etwpipe) %s\n", tool->name, ETWPIPE_VERSION);
    }
    if (wish != WISH_WORK)
        leave(cli, os_write(OS_STDOUT, help.ptr, help.len) ? EXIT_DONE : EXIT_UNUSABLE);
    cli->help = str_copy(&cli->arena, buf_str(&help));
    buf_free(&help);
    if ((tool->traits & CLI_NO_INPUT) && !(tool->traits & CLI_TAKES_COMMAND) && cli->operands.count)
        cli_misuse(cli, "%s: this tool reads no file; see %s --help", cli->operands.items[0], tool->name);
    if (!(tool->traits & CLI_NO_INPUT))
        expect_input(cli);
    if (!output_open(&cli->out, cli->output_path, &cli->diag))
        leave(cli, cli_finish(cli, EXIT_UNUSABLE));
    cli->out.before_write = before_output;
    if (!cli->quiet && os_is_terminal(OS_STDERR)) {
        cli->diag.progress = on_progress;
        cli->progress_due = os_clock_ns() + PROGRESS_DELAY_NS;
    }
}

bool cli_format_is(const struct cli *cli, const char *name)
{
    return str_is_nocase(str_of(cli->format_name), name);
}

struct table *cli_open_table(struct cli *cli)
{
    return table_open(cli->operands.items, cli->operands.count, cli->reading, &cli->diag);
}

struct row_sink *cli_rows(struct cli *cli)
{
    table_writer_init(&cli->writer, &cli->out, cli->format, cli->picks);
    return &cli->writer.sink;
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

int cli_finish(struct cli *cli, int status)
{
    struct diag *diag = &cli->diag;
    table_writer_finish(&cli->writer);
    output_close(&cli->out, !diag->failed);
    clear_progress(cli);
    count_unshown(cli, cli->quiet ? 0 : diag->warnings, "warnings");
    count_unshown(cli, diag->damages, "places of damage");
    if (diag->failed)
        cli_say(cli, str_of(diag->error));
    cli_free_options(cli->tool->options);
    free(cli->operands.items);
    arena_free(&cli->arena);
    return diag->failed ? EXIT_UNUSABLE : diag->damages || (cli->strict && diag->warnings) ? EXIT_DAMAGED : status;
}
