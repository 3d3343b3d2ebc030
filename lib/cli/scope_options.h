/* The options of every tool that has a scope. */
#ifndef CLI_SCOPE_OPTIONS_H
#define CLI_SCOPE_OPTIONS_H

#include "cli/cli.h"
#include "table/process/scope.h"

/* clang-format off */
#define CLI_SCOPE_OPTIONS(scope) \
    {0, "under", OPTION_LIST, &(scope).under, "NAME|PID", "only these processes and their descendants"}, \
    {0, "image", OPTION_LIST, &(scope).images, "GLOB", "only programs of this name"}, \
    {0, "pid", OPTION_LIST, &(scope).pids, "N", "only processes with this PID"}, \
    {0, "from", OPTION_TIME, &(scope).from_ns, "MS", "only from this time on"}, \
    {0, "to", OPTION_TIME, &(scope).to_ns, "MS", "only before this time"}
/* clang-format on */

void cli_check_scope(struct cli *cli, const struct scope *scope);

#endif
