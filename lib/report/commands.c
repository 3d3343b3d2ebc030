/* Runs pipelines of our tools in this process.
 *
 * A tool asks for its input when it is ready to take it, so a pipeline runs from its end: the last tool's request calls
 * the tool before it, and so on. The first tool's request adds a reader to the source's pipe, and starts the next
 * command. Once all are waiting, the rows flow, and the calls return. */
#include "report/private.h"
#include "tool/tools.h"

struct batch {
    struct report *report;
    struct run *run;
    const struct source *from;
    const struct command *commands;
    size_t count, started;
    struct pipe pipe;
    bool is_sent;
};

/* One tool of a pipeline. The words of the tools before it lie before `first`, and each tool's end with a NULL. */
struct stage {
    struct batch *batch;
    char **words;
    size_t first;
};

typedef VEC(char *) word_list;

/* Knows as much of the shell as shell_word writes: spaces, single quotes, a backslash before one, and a bare bar. */
static word_list split_words(struct report *report, const char *pipeline)
{
    word_list words = {0};
    struct buf word = {0};
    for (const char *at = pipeline; *at; at += *at == ' ') {
        bool is_bar = *at == '|', is_quoted = false;
        for (word.len = 0; *at && (is_quoted || *at != ' '); at++) {
            if (*at == '\'')
                is_quoted = !is_quoted;
            else
                buf_char(&word, *at == '\\' && !is_quoted ? *++at : *at);
        }
        if (word.len)
            VEC_PUSH(words, is_bar ? NULL : (char *)str_copy(&report->arena, buf_str(&word)).ptr);
    }
    if (words.count)
        VEC_PUSH(words, NULL);
    buf_free(&word);
    return words;
}

static cli_function *tool_named(const char *name)
{
    static const struct {
        const char *name;
        cli_function *function;
    } tools[] = {{"csvplot", csvplot_main},         {"csvtree", csvtree_main},   {"iosum", iosum_main},
                 {"procmon2csv", procmon2csv_main}, {"proclife", proclife_main}, {"stacksum", stacksum_main},
                 {"tstrend", tstrend_main}};
    size_t i = 0;
    while (i + 1 < COUNT(tools) && strcmp(tools[i].name, name) != 0)
        i++;
    return tools[i].function;
}

/* A tool that asks for its input starts the next, so the depth is that of the report's own list of commands. */
/* NOLINTBEGIN(misc-no-recursion) */
static void start_next(struct batch *batch);
static void run_stages(struct batch *batch, char **words, size_t count, struct command command);

static void supply(const struct table_supplier *supplier, const char *name, struct row_sink *sink, struct diag *diag)
{
    const struct stage *stage = supplier->context;
    struct run *run = stage->batch->run;
    const struct command command = {.pipeline = "", .rows = sink, .diag = diag};
    if (strcmp(name, "-") == 0)
        run_stages(stage->batch, stage->words, stage->first, command);
    else
        run_command(run, strcmp(name, IO_OPERAND) == 0 ? sums_by_time(run->gated) : TABLE_PROCESSES, command);
}

/* Runs the tools in the first `count` words. */
static void run_stages(struct batch *batch, char **words, size_t count, struct command command)
{
    if (!count) {
        pipe_add_reader(&batch->pipe, command.rows, command.diag);
        start_next(batch);
        return;
    }
    struct stage stage = {.batch = batch, .words = words, .first = count - 1};
    while (stage.first && words[stage.first - 1])
        stage.first--;
    struct pipe pipe = {0};
    if (command.rows)
        pipe_add_reader(&pipe, command.rows, command.diag);
    struct table_options reading = batch->report->reading;
    reading.supplier = batch->from || stage.first ? &(struct table_supplier){supply, &stage} : NULL;
    tool_named(words[stage.first])(&(struct cli_call){.argc = (int)(count - 1 - stage.first),
                                                      .argv = words + stage.first,
                                                      .diag = command.diag,
                                                      .reading = reading,
                                                      .rows = command.rows ? &pipe : NULL,
                                                      .text = command.text});
    pipe_close(&pipe, command.diag);
}

/* A log is read once for each of its tables. */
static void pass_warnings_on_once(void *context, enum diag_level level, const char *text)
{
    struct report *report = context;
    size_t known = report->warnings.keys.count;
    if (level == DIAG_WARNING && dict_add(&report->warnings, str_of(text)) == known)
        diag_say(report->diag, level, "%s", text);
    pass_damage_on(report, level, text);
}

static void start_next(struct batch *batch)
{
    while (batch->started < batch->count) {
        const struct command *command = &batch->commands[batch->started++];
        word_list words = split_words(batch->report, command->pipeline);
        run_stages(batch, words.items, words.count, *command);
        free(words.items);
    }
    if (batch->is_sent || !batch->from)
        return;
    batch->is_sent = true;
    struct diag diag = {.message = batch->from->place == FROM_COMMAND ? pass_warnings_on_once : pass_damage_on,
                        .context = batch->report};
    struct row_sink *sink = pipe_open(&batch->pipe, NULL, &diag);
    if (batch->from->place == FROM_COMMAND)
        commands_run(batch->report, NULL, NULL, &(struct command){batch->from->name, .rows = sink, .diag = &diag}, 1);
    else
        source_send(batch->run, batch->from, sink, &diag);
    pipe_close(&batch->pipe, &diag);
}

void commands_run(struct report *report, struct run *run, const struct source *from, const struct command *commands,
                  size_t count)
{
    start_next(&(struct batch){.report = report, .run = run, .from = from, .commands = commands, .count = count});
}
/* NOLINTEND(misc-no-recursion) */

bool run_command(struct run *run, enum run_table table, struct command command)
{
    if (!run_has(run, table)) {
        sink_end(command.rows);
        return false;
    }
    commands_run(run->report, run, &run->tables[table], &command, 1);
    if (!command.diag->failed)
        gaps_add(&run->gaps, &command.diag->gaps);
    return !command.diag->failed;
}
