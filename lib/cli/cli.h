/* What all tools share: options, help, messages, progress, output and exit status.
 * This is the only part of the library that prints or exits. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "table/foreign/any_table.h"
#include "table/write/writer.h"

enum { EXIT_DONE, EXIT_OVER_LIMIT, EXIT_UNUSABLE, EXIT_DAMAGED };

enum option_kind {
    OPTION_FLAG,     /* bool */
    OPTION_TEXT,     /* const char *; given twice is an error */
    OPTION_NAMES,    /* const char *; given twice, the two are joined with a comma */
    OPTION_LIST,     /* os_paths */
    OPTION_COUNT,    /* uint64_t, at least 1 */
    OPTION_TIME,     /* int64_t nanoseconds, from milliseconds or a unit */
    OPTION_INTERVAL, /* the same, above 0 */
    OPTION_SECONDS,  /* the same, from seconds or a unit */
};

struct cli_option {
    char letter;
    const char *name; /* NULL ends a list */
    enum option_kind kind;
    void *target;
    const char *argument, *help;
};

enum {
    CLI_READS_TABLES = 1,  /* has --decimal and --date-order */
    CLI_WRITES_TABLES = 2, /* has -f and -c */
    CLI_NO_INPUT = 4,
    CLI_TAKES_COMMAND = 8, /* the first operand ends the options */
};

struct cli_tool {
    const char *name, *operands, *summary;
    unsigned traits;
    const struct cli_option *options;
    const char *own_formats; /* for -f, between spaces */
    const char *usual_format;
    const char *verbs; /* words that the first operand may be, between spaces */
    void (*more_help)(struct buf *help);
    const char *manual; /* NULL for the page of its own name */
    const char *examples;
};

struct cli {
    const struct cli_tool *tool;
    struct diag diag;
    os_paths operands; /* at least "-" for a tool that has input */
    const char *verb;
    struct str help;
    const char *format_name, *picks, *output_path;
    enum table_format format; /* FORMAT_COUNT for one of the tool's own */
    struct table_options reading;
    bool strict, quiet;
    struct output out;
    struct table_writer writer;
    int64_t progress_due;
    bool progress_shown;
    struct arena arena;
};

/* Parses the arguments and opens the output. Exits on --help, --version and bad usage. */
void cli_start(struct cli *cli, const struct cli_tool *tool, int argc, char **argv);
void cli_misuse(struct cli *cli, const char *format, ...) __attribute__((noreturn)) PRINTF_LIKE(2);
bool cli_format_is(const struct cli *cli, const char *name);
/* The operands as one table; NULL on failure. */
struct table *cli_open_table(struct cli *cli);
/* Where to put rows. */
struct row_sink *cli_rows(struct cli *cli);
/* The same, with each row flushed as it is put. */
struct row_sink *cli_live_rows(struct cli *cli);
/* Prints one line on standard error. */
void cli_say(struct cli *cli, struct str text);
/* Ends the output, prints the failure if there was one, and returns the exit status: `status` unless something went
 * wrong. */
int cli_finish(struct cli *cli, int status);

/* For --help. */
void cli_describe_columns(struct buf *help, const struct column *columns, size_t count);

/* options.c, for cli.c. */
enum cli_wish { WISH_WORK, WISH_HELP, WISH_VERSION };
enum cli_wish cli_parse(struct cli *cli, int argc, char **argv, struct buf *help);
void cli_free_options(const struct cli_option *options);

#endif
