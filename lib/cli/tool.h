/* What a tool declares of itself. Its options, help and completions follow from that. */
#ifndef CLI_TOOL_H
#define CLI_TOOL_H

#include "table/columns.h"

enum option_kind {
    OPTION_FLAG,     /* bool */
    OPTION_TEXT,     /* const char *; given twice is an error */
    OPTION_NAMES,    /* const char *; given twice, the two are joined with a comma */
    OPTION_INPUT,    /* like OPTION_TEXT, for a file that is read */
    OPTION_INPUTS,   /* like OPTION_LIST, likewise */
    OPTION_LIST,     /* os_paths */
    OPTION_COUNT,    /* uint64_t, at least 1 */
    OPTION_TIME,     /* int64_t nanoseconds, from milliseconds or a unit */
    OPTION_INTERVAL, /* the same, above 0 */
    OPTION_SECONDS,  /* the same, from seconds or a unit */
};

/* --sum, --weight and --metric are one option. A tool declares one of them, and takes all three. */
#define OPTION_SYNONYMS "sum weight metric"

struct cli_option {
    char letter;
    const char *name; /* NULL ends a list */
    enum option_kind kind;
    void *target;
    const char *argument, *help;
};

enum {
    CLI_READS_TABLES = 1,  /* has --encoding, --decimal and --date-order */
    CLI_WRITES_TABLES = 2, /* has -f and -c */
    CLI_NO_INPUT = 4,
    CLI_WANTS_PROCESSES = 32, /* for advice on input of the wrong kind */
    CLI_HAS_NO_GAPS = 64,
    CLI_HAS_NO_ACCOUNT = 128,
    CLI_TAKES_FOLDERS = 512, /* itself; for other tools that read tables, a folder stands for those in it */
    CLI_APPLIES_WHERE = 256, /* itself, and not to what it reads */
    CLI_READS_TEXT = 16,     /* has --encoding */
    CLI_TAKES_COMMAND = 8,   /* the first operand ends the options */
};

struct cli;

struct cli_tool {
    const char *name, *operands, *summary;
    unsigned traits;
    const struct cli_option *options;
    const char *own_formats; /* for -f, between spaces */
    const char *usual_format;
    const char *verbs;         /* words that the first operand may be, between spaces */
    const column_ref *columns; /* for --help */
    size_t column_count;
    void (*more_help)(struct buf *help);
    /* Optional: called before the tool exits on bad usage, with the options that could be read. */
    void (*on_misuse)(struct cli *cli, void *context);
    void *context;
    const char *manual; /* NULL for the page of its own name */
    const char *examples;
};

#endif
