/* The one parser of options. It prints nothing: a misuse is a failure in the diag. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "base/diag.h"
#include "cli/tool.h"
#include "os/os.h"

struct arguments {
    os_paths operands;
    os_paths inputs; /* files that options name */
    const char *verb;
};

/* Takes the tool's own options and the `common` ones. Joined texts are put in `arena`. */
bool options_parse(const struct cli_tool *tool, const struct cli_option *common, int argc, char **argv,
                   struct arguments *arguments, struct arena *arena, struct diag *diag);
void options_free(const struct cli_option *options);
/* A line of --help for each. `own_formats` is said after the help of -f. */
void options_describe(const struct cli_option *options, const char *own_formats, struct buf *help);

#endif
