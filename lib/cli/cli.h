/* What all tools share: options, help, messages, progress, output and exit status.
 * This is the only part of the library that prints or exits. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "cli/tool.h"
#include "os/os.h"
#include "table/import/any_table.h"
#include "table/row_filter.h"
#include "table/write/writer.h"

enum { EXIT_DONE, EXIT_OVER_LIMIT, EXIT_UNUSABLE, EXIT_DAMAGED };

struct cli {
    const struct cli_tool *tool;
    struct diag diag;
    os_paths operands; /* at least "-" for a tool that has input */
    os_paths inputs;   /* those, and the files that options name */
    const char *verb;
    struct str help;
    const char *format_name, *picks, *output_path, *account_path;
    const struct table_form *form; /* NULL for one of the tool's own */
    struct table_options reading;
    bool strict, quiet;
    os_paths outputs;           /* the files that this run writes */
    const char *replaced_input; /* that -o names */
    struct output out;
    struct table_writer writer;
    struct row_request asked; /* --where, and the columns that it and -c name */
    struct row_filter row_filter;
    int64_t progress_due;
    bool progress_shown;
    struct arena arena;
};

/* Parses the arguments and opens the output. Exits on --help, --version and bad usage. */
void cli_start(struct cli *cli, const struct cli_tool *tool, int argc, char **argv);
void cli_misuse(struct cli *cli, const char *format, ...) __attribute__((noreturn)) PRINTF_LIKE(2);
bool cli_format_is(const struct cli *cli, const char *name);
/* Sends the operands, as one table, through the filter, and then does cli_finish. */
int cli_filter(struct cli *cli, struct row_sink *filter);
/* Where to put rows. */
struct row_sink *cli_rows(struct cli *cli);
/* Puts --where and the columns that are made before another sink. A run can do so once; cli_rows does it too. */
struct row_sink *cli_filter_rows(struct cli *cli, struct row_sink *out);
/* The writer alone. */
struct row_sink *cli_writer(struct cli *cli);
/* Adds the names in an option like --by to those of the columns that are made. */
void cli_ask_for(struct cli *cli, const char *names);
/* Like cli_rows, with each row flushed as it is put. */
struct row_sink *cli_live_rows(struct cli *cli);
/* The input that is this file, or NULL. */
const char *cli_input_at(const struct cli *cli, const char *path);
/* Declares a file that the run writes. Exits if that would destroy one of the inputs, or another output. */
void cli_claim_output(struct cli *cli, const char *option, const char *path);
/* Exits if the output, which is a trace, is a terminal or one of the inputs. */
void cli_check_binary_output(struct cli *cli);
/* Prints one line on standard error. */
void cli_say(struct cli *cli, struct str text);
/* Ends the output, prints the failure if there was one, and returns the exit status: `status` unless something went
 * wrong. */
int cli_finish(struct cli *cli, int status);

#endif
