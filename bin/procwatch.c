#include "cli/cli.h"
#include "live/watch.h"

int main(int argc, char **argv)
{
    int64_t interval_ns = 0, duration_ns = 0, linger_ns = 2000000000;
    const struct cli_option options[] = {
        {0, "linger", OPTION_SECONDS, &linger_ns, "SECONDS", "how long to wait for what outlives the command (2)"},
        {'i', "interval", OPTION_SECONDS, &interval_ns, "SECONDS",
         "watch the machine by snapshots this far apart (0.1)"},
        {0, "duration", OPTION_SECONDS, &duration_ns, "SECONDS", "stop watching the machine after this long"},
        {0},
    };
    const struct cli_tool tool = {
        .name = "procwatch",
        .operands = "[-- COMMAND [ARGUMENT]...]",
        .summary = "Write a row as each process starts and exits: in a command's whole tree, or on the machine.",
        .traits = CLI_WRITES_TABLES | CLI_NO_INPUT | CLI_TAKES_COMMAND,
        .options = options,
        .columns = watch_columns,
        .column_count = watch_column_count,
        .examples = "  procwatch -- make | proclife | csvtree\n"
                    "  procwatch --duration 60 | proclife --stats -f table\n",
    };
    struct cli cli;
    cli_start(&cli, &tool, argc, argv);
    bool has_command = cli.operands.count;
    if (has_command && (interval_ns || duration_ns))
        cli_misuse(&cli, "--interval and --duration are for the whole machine; drop them, or the command");
    VEC_PUSH(cli.operands, NULL);
    struct watch watch;
    struct command_result result = {0};
    if (watch_open(&watch, cli_live_rows(&cli), &cli.diag) && output_flush(&cli.out)) {
        if (has_command)
            proc_watch_command(&watch, cli.operands.items, cli.out.fd == OS_STDOUT, linger_ns, &result);
        else
            watch_machine(&watch, interval_ns, duration_ns);
    }
    if (has_command && watch.live.count && !cli.diag.failed)
        diag_say(&cli.diag, DIAG_NOTE, "%zu processes outlive the command and have no Exit row; --linger waits longer",
                 watch.live.count);
    watch_close(&watch);
    int status = cli_finish(&cli, result.status);
    if (status == result.status)
        proc_pass_on(result);
    return status;
}
