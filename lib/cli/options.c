/* The one parser of options, and the help made from their declarations. */
#include <stdlib.h>

#include "cli/cli.h"

enum { COMMON_OPTION_LIMIT = 10 };

struct common {
    const char *decimal, *date_order;
    bool help, version;
    struct cli_option options[COMMON_OPTION_LIMIT];
};

static void declare_common(struct cli *cli, struct common *common)
{
    struct cli_option *next = common->options;
    if (cli->tool->traits & CLI_READS_TABLES) {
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
    if (cli->tool->traits & CLI_WRITES_TABLES) {
        *next++ = (struct cli_option){'f',         "format",
                                      OPTION_TEXT, &cli->format_name,
                                      "FORM",      "csv, tsv, json, jsonl, table, markdown, excel or html"};
        *next++ = (struct cli_option){'c',         "columns", OPTION_NAMES,
                                      &cli->picks, "A,B",     "write these columns; +C adds one to the usual"};
    }
    *next++ =
        (struct cli_option){'o', "output", OPTION_TEXT, &cli->output_path, "FILE", "write FILE, whole or not at all"};
    *next++ = (struct cli_option){0, "strict", OPTION_FLAG, &cli->strict, NULL, "exit 3 after a warning too"};
    *next++ = (struct cli_option){'q', "quiet", OPTION_FLAG, &cli->quiet, NULL, "no notes, warnings or progress"};
    *next++ = (struct cli_option){'h', "help", OPTION_FLAG, &common->help, NULL, "show this"};
    *next = (struct cli_option){0, "version", OPTION_FLAG, &common->version, NULL, "show the version"};
}

static const struct cli_option *find(const struct cli_option *options, struct str name, char letter)
{
    for (; options && options->name; options++)
        if (letter ? options->letter == letter : str_is(name, options->name))
            return options;
    return NULL;
}

static int64_t time_value(struct cli *cli, const struct cli_option *option, const char *value)
{
    int64_t ns;
    bool bare = *value && (is_digit(value[strlen(value) - 1]));
    if (!parse_duration(str_of(value), &ns) ||
        (option->kind == OPTION_SECONDS && bare && __builtin_mul_overflow(ns, 1000, &ns)) ||
        (option->kind != OPTION_TIME && ns < 100))
        cli_misuse(cli, "--%s: \"%s\" is not a usable time; write it like 250ms or 1.5s", option->name, value);
    return ns;
}

static void store(struct cli *cli, const struct cli_option *option, const char *value)
{
    const char **text = option->target;
    struct buf joined = {0};
    switch (option->kind) {
    case OPTION_FLAG: *(bool *)option->target = true; break;
    case OPTION_LIST: VEC_PUSH(*(os_paths *)option->target, value); break;
    case OPTION_TEXT:
        if (*text && strcmp(*text, value) != 0)
            cli_misuse(cli, "--%s is given twice; keep one", option->name);
        *text = value;
        break;
    case OPTION_NAMES:
        buf_printf(&joined, "%s%s%s", *text ? *text : "", *text ? "," : "", value);
        *text = str_copy(&cli->arena, buf_str(&joined)).ptr;
        buf_free(&joined);
        break;
    case OPTION_COUNT:
        if (!parse_uint(str_of(value), option->target) || !*(uint64_t *)option->target)
            cli_misuse(cli, "--%s: \"%s\" is not a whole number above 0; give one", option->name, value);
        break;
    default: *(int64_t *)option->target = time_value(cli, option, value);
    }
}

/* Takes the option or the cluster of letters in `*args`. Returns the last argument that it used. */
static char **take_option(struct cli *cli, const struct common *common, char **args)
{
    bool is_long = args[0][1] == '-';
    for (struct str rest = str_skip(str_of(*args), is_long ? 2 : 1); rest.len;) {
        char letter = (char)(is_long ? 0 : rest.ptr[0]);
        bool attached = is_long ? strchr(*args, '=') != NULL : rest.len > 1;
        struct str name = is_long ? str_cut(&rest, '=') : str_head(rest, 1);
        rest = str_skip(rest, !is_long);
        const struct cli_option *option = find(cli->tool->options, name, letter);
        option = option ? option : find(common->options, name, letter);
        if (!option)
            cli_misuse(cli, "no option %s%.*s; see %s --help", is_long ? "--" : "-", STR_ARG(name), cli->tool->name);
        if (option->kind == OPTION_FLAG) {
            if (is_long && attached)
                cli_misuse(cli, "--%s takes no value; leave it off", option->name);
            store(cli, option, "");
            continue;
        }
        const char *value = attached ? rest.ptr : *++args;
        if (!value || !*value)
            cli_misuse(cli, "--%s needs a value; give it %s", option->name, option->argument);
        store(cli, option, value);
        break;
    }
    return args;
}

static void describe_options(const struct cli *cli, struct buf *help, const struct cli_option *options)
{
    for (; options && options->name; options++) {
        size_t start = help->len;
        if (options->letter)
            buf_printf(help, "  -%c, ", options->letter);
        else
            buf_puts(help, "      ");
        buf_printf(help, "--%s %s", options->name, options->argument ? options->argument : "");
        buf_repeat(help, ' ', 30 - MIN(help->len - start, 28));
        buf_puts(help, options->help);
        if (options->target == &cli->format_name && cli->tool->own_formats)
            buf_printf(help, "; also: %s", cli->tool->own_formats);
        buf_char(help, '\n');
    }
}

static void describe(const struct cli *cli, const struct common *common, struct buf *help)
{
    const struct cli_tool *tool = cli->tool;
    buf_printf(help, "Usage: %s [OPTION]... %s\n%s\n\nOptions:\n", tool->name, tool->operands, tool->summary);
    describe_options(cli, help, tool->options);
    describe_options(cli, help, common->options);
    if (tool->more_help)
        tool->more_help(help);
    buf_printf(help, "\nThe manual is %s%s.\n\nExamples:\n%s", tool->manual ? tool->manual : tool->name,
               tool->manual ? "" : "(1) and etwpipe(7)", tool->examples);
}

static void apply_common(struct cli *cli, const struct common *common)
{
    struct str decimal = str_of(common->decimal), order = str_of(common->date_order);
    if (decimal.len && !str_among(decimal, "point comma . ,"))
        cli_misuse(cli, "--decimal: \"%s\" is not a mark; give point or comma", common->decimal);
    if (order.len && !str_among(order, "dmy mdy"))
        cli_misuse(cli, "--date-order: \"%s\" is not an order; give dmy or mdy", common->date_order);
    cli->reading.decimal_mark = (char)(!decimal.len ? 0 : str_among(decimal, "point .") ? '.' : ',');
    cli->reading.date_order = !order.len                    ? DATES_UNSETTLED
                              : str_is_nocase(order, "dmy") ? DATES_DAY_FIRST
                                                            : DATES_MONTH_FIRST;
    if (!cli->format_name)
        cli->format_name = cli->tool->usual_format ? cli->tool->usual_format : "csv";
    for (cli->format = 0; cli->format < FORMAT_COUNT && !cli_format_is(cli, table_format_names[cli->format]);)
        cli->format++;
    const char *own = cli->tool->own_formats;
    if (cli->format == FORMAT_COUNT && !str_among(str_of(cli->format_name), own))
        cli_misuse(cli, "-f: no form \"%s\"; choose from csv tsv json jsonl table markdown excel html %s",
                   cli->format_name, own ? own : "");
}

enum cli_wish cli_parse(struct cli *cli, int argc, char **argv, struct buf *help)
{
    struct common common = {0};
    declare_common(cli, &common);
    bool options_ended = false;
    for (char **arg = argv + 1; arg < argv + argc; arg++) {
        if (!options_ended && strcmp(*arg, "--") == 0) {
            options_ended = true;
        } else if (!options_ended && (*arg)[0] == '-' && (*arg)[1]) {
            arg = take_option(cli, &common, arg);
        } else if (!options_ended && !cli->verb && !cli->operands.count && str_among(str_of(*arg), cli->tool->verbs)) {
            cli->verb = *arg;
        } else {
            VEC_PUSH(cli->operands, *arg);
            options_ended |= (cli->tool->traits & CLI_TAKES_COMMAND) != 0;
        }
    }
    describe(cli, &common, help);
    apply_common(cli, &common);
    return common.help ? WISH_HELP : common.version ? WISH_VERSION : WISH_WORK;
}

void cli_free_options(const struct cli_option *options)
{
    for (; options && options->name; options++)
        if (options->kind == OPTION_LIST)
            free(((os_paths *)options->target)->items);
}

void cli_describe_columns(struct buf *help, const struct column *columns, size_t count)
{
    buf_puts(help, "\nColumns (+ marks those that -c adds):\n");
    for (size_t i = 0; i < count; i++)
        buf_printf(help, "  %c%-18s %s\n", columns[i].optional ? '+' : ' ', columns[i].name, columns[i].help);
}
