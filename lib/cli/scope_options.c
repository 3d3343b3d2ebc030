#include "cli/scope_options.h"

void cli_check_scope(struct cli *cli, const struct scope *scope)
{
    uint64_t pid;
    for (size_t i = 0; i < scope->pids.count; i++)
        if (!parse_uint(str_of(scope->pids.items[i]), &pid))
            cli_misuse(cli, "--pid: \"%s\" is not a number; give one PID each time, or a name to --image",
                       scope->pids.items[i]);
    if (scope->from_ns != UNKNOWN && scope->to_ns != UNKNOWN && scope->from_ns > scope->to_ns)
        cli_misuse(cli, "--from is later than --to; swap them");
}
