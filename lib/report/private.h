/* What the parts of the report share. */
#ifndef REPORT_PRIVATE_H
#define REPORT_PRIVATE_H

#include "build/baseline.h"
#include "filter/diff/diff.h"
#include "filter/plot/plot.h"
#include "source/etl/tables/tables.h"
#include "table/pipe.h"
#include "table/write/writer.h"

/* One report: what the user asked for, and the folder that its summaries go to. */
struct report {
    os_paths inputs[2];          /* by OLD and NEW */
    os_paths limits, row_limits; /* without any of the first kind, the usual one holds */
    os_paths symbols;
    bool is_partial, shows_command_lines;
    const char *history, *saved, *page_path; /* each may be NULL */
    struct gate_settings settings;           /* as the user gave them, at first */
    struct table_options reading;
    struct diag *diag;

    const char *folder; /* `saved`, a temporary one, or NULL if nothing is compared or kept */
    os_paths temporaries;
    VEC(struct run *) runs[2];
    struct buf top, answers, rest, sections; /* the page's parts */
    struct buf verdict_text;
    enum verdict verdict; /* PASS without a baseline */
    bool has_unread_runs;
    struct dict warnings; /* those that have been passed on */
    struct dict users;    /* whose names have been left out */
    struct arena arena;
};

/* A text that lives as long as the report. */
#define TEXT(report, ...) arena_printf(&(report)->arena, __VA_ARGS__)

/* runs.c and sources.c: a run is a recording, the tables of one, or a summary that was saved. */

enum run_table {
    TABLE_INFO,
    TABLE_PROCESSES,
    TABLE_FILE,
    TABLE_DISK,
    TABLE_SAMPLES,
    TABLE_CPU,
    TABLE_WAITS,
    TABLE_SPANS,
    TABLE_GC,
    TABLE_JIT,
    TABLE_ALLOCS,
    TABLE_EXCEPTIONS,
    TABLE_HANGS,
    TABLE_INTERRUPTS,
    RECORDED_TABLE_COUNT,
    /* These are made from those. */
    TABLE_FILE_BY_TIME = RECORDED_TABLE_COUNT,
    TABLE_DISK_BY_TIME,
    TABLE_SAMPLES_BY_TIME,
    TABLE_SAMPLES_IN_HANG,
    TABLE_WAITS_IN_HANG,
    TABLE_ALL_PROCESSES, /* also those outside --under */
    TABLE_ALL_IO,
    TABLE_STEPS,
    TABLE_STEP_FILES,
    TABLE_PROBLEMS,
    TABLE_COUNT
};

extern const char *const run_table_names[RECORDED_TABLE_COUNT];
/* The folders of the two sides' summaries, by OLD and NEW. */
extern const char *const side_names[2];

/* Takes TABLE_FILE or TABLE_DISK. */
static inline enum run_table sums_by_time(enum run_table io)
{
    return io == TABLE_DISK ? TABLE_DISK_BY_TIME : TABLE_FILE_BY_TIME;
}

/* Rows in memory, with the gaps or the failure of their making. */
struct held_table {
    struct kept_rows rows;
    struct diag diag;
};

/* Where a table's rows come from. */
struct source {
    enum { NOWHERE, IN_FILE, IN_TRACE, FROM_COMMAND, IN_MEMORY } place;
    const char *name; /* of the file or of the trace's table; or the command */
    struct held_table *held;
    /* What gives a shell the same results, perhaps from more rows: a path, or else a command. */
    const char *shown;
    bool shows_command;
    const struct scope *scope; /* for a trace's table, in place of the run's; or NULL */
};

struct run {
    struct report *report;
    size_t side;
    const char *name;
    const char *prefix;  /* of its tables' paths */
    const char *trace;   /* in place of tables */
    const char *log;     /* Process Monitor's, likewise */
    const char *summary; /* likewise */
    const char *failure; /* why it could not be read, or NULL */
    struct source tables[TABLE_COUNT];
    struct open_trace *open_trace;
    bool is_of_command; /* from procwatch */
    bool is_combined;   /* its I/O is partial sums */
    bool is_build, has_sample_times;
    enum run_table gated; /* TABLE_FILE or TABLE_DISK */
    bool is_cut_short;
    struct source single_samples, single_waits; /* before they were summed */
    uint64_t length_ms, kept_bucket_ms;
    uint64_t first_ms, last_ms, bucket_ms; /* of its pictures */
    struct gaps gaps;
};

/* Adds those of a folder, or the one of a file. */
bool runs_find(struct report *report, size_t side, const char *path);
/* Whether it is the table of processes that is taken from beside one of the inputs. */
bool runs_read_unnamed(struct report *report, const char *path);
/* As one word of the shell. */
const char *shell_word(struct report *report, const char *text);
struct source source_at(struct report *report, const char *path);
/* Gives a recording's run its sources. A failure is the run's. */
void run_open(struct run *run);
/* Frees all but its info. */
void run_close(struct run *run);
void source_free(struct source *source);
/* Begins the sink and puts the rows. The sink must have no `end`, and the source must be no command. */
void source_send(struct run *run, const struct source *source, struct row_sink *sink, struct diag *diag);
/* A listener for a diag. The page tells what a recording lacks, so only where it is damaged goes to the log. */
void pass_damage_on(void *report, enum diag_level level, const char *text);
/* As an operand of a shell's command. */
const char *source_operand(struct report *report, const struct source *source);
/* One of a trace's tables: in a window of the run's processes, or with WHOLE_SCOPE of all. */
struct source source_in_scope(struct run *run, enum run_table table, const struct scope *scope);
/* If --under has kept processes out, gives the run TABLE_ALL_PROCESSES and TABLE_ALL_IO. */
bool run_leave_scope(struct run *run);
/* A value of its info table; empty if that is unknown. */
const char *run_fact(const struct run *run, const char *name);

static inline bool run_has(const struct run *run, enum run_table table)
{
    return run->tables[table].place != NOWHERE;
}

/* commands.c: pipelines of our tools, as they are typed in a shell, run in this process. The page shows the same text,
 * so a reader gets the same numbers. These two words stand for tables of the run. */
#define PROCESSES_OPERAND "@processes"
#define IO_OPERAND "@io"

struct command {
    const char *pipeline;  /* empty to take the rows as they are */
    struct row_sink *rows; /* takes the last tool's table, and is ended; or NULL */
    struct buf *text;      /* takes any other output */
    struct diag *diag;
};

/* Reads the source once, for all of the commands. `run` and `from` are NULL for a command that names its input. */
void commands_run(struct report *report, struct run *run, const struct source *from, const struct command *commands,
                  size_t count);
/* One command on one of the run's tables, whose gaps it notes. False if that fails, or there is no such table. */
bool run_command(struct run *run, enum run_table table, struct command command);

/* summaries.c: reads each of a run's tables once, into the smaller ones that are compared, shown and kept. */

/* A run that cannot be summed gets its `failure`, and a summary that is only a gap. */
void run_summarise(struct run *run);

/* In milliseconds. A number that is not known is negative. */
struct hang {
    double pid, tid, start, end;
};

/* Fills TABLE_SAMPLES_IN_HANG and TABLE_WAITS_IN_HANG. Returns more options for iosum on the second. */
const char *run_hold_hang(struct run *run, const struct hang *hang);
/* The pipeline that gives CPU time by ImageName, and from which table. Its sum is in `*column`. */
const char *cpu_by_program(const struct run *run, enum run_table *table, const char **column);

/* privacy.c */

/* With <user> for the name of each home. */
const char *public_text(struct report *report, const char *text);
/* The same for a path, as one word of the shell, which still works if the home is this user's. */
const char *public_path_word(struct report *report, const char *path);
/* For the tables that are in memory, once nothing needs them as they were. */
void run_make_public(struct run *run);

/* folder.c: the files that a report writes. etwpipe-report(7) lists them. */

/* Fails, and touches nothing, if the folder has another's files of the same names, or another report is at work in it.
 * Otherwise removes an earlier verdict. */
bool folder_claim(struct report *report);
/* Removes the earlier summaries. Every table among those counts as a run, so it refuses one that no report wrote. */
bool folder_clear(struct report *report);
void folder_release(struct report *report);
/* Its folders are made. */
const char *folder_path(struct report *report, const char *format, ...) PRINTF_LIKE(2);
const char *summary_path(const struct run *run);
const char *times_path(const struct run *run);
const char *kept_table_path(const struct run *run, const char *table);
/* An empty file that says that the run's summary is ours. */
const char *mark_path(const struct run *run);
bool file_write(const char *path, struct str text, struct diag *diag);

/* A table on its way into a CSV file. */
struct table_file {
    struct output out;
    struct table_writer writer;
};

struct row_sink *table_file_open(struct table_file *file, const char *path, struct diag *diag);
bool table_file_close(struct table_file *file);

/* settings.c and comparison.c */

/* Summaries that were saved decide how runs are summed. This fills in the settings that the user left out, and refuses
 * those that differ from the baseline's. */
bool settings_settle(struct report *report);
/* Writes them into a folder of new summaries. */
bool settings_save(struct report *report, const char *folder);
void comparison_write(struct report *report);
/* The steps in a folder of summaries, one per build. The commands are shown if the folder lasts. */
void trend_section(struct report *report, const char *folder, bool lasts);

/* html.c */

void html_paragraph(struct buf *page, const char *class, const char *text);
/* A table or a picture, under the command that makes it, unless that is NULL. */
void html_result(struct buf *page, const char *command, struct str html);
/* The same for rows. */
void html_table(struct buf *page, const char *command, const struct kept_rows *rows);
/* `heading` stands on the page, and `title` tells it from others in a browser. */
void html_page(struct buf *page, const char *title, const char *heading, struct str body);

/* view.c: one run's part of the page, which is the sentences that open it and the sections that bear them out. */

struct view {
    struct report *report;
    struct run *run;
    size_t number; /* keeps the anchors of several runs apart */
    struct buf answers, sections;
    const char *anchor, *heading; /* the heading is written with the first thing under it */
    const char *caption;          /* the same, for the next table */
    struct kept_rows rows;        /* of the last pipeline */
    size_t row;                   /* of those, that is being looked at; each pipeline sets it to 0 */
    const char *colours[COLOURS]; /* the program that last had each */
};

#define AN_UNKNOWN_TIME "an unknown time"

/* A cause is stated only if it is this much of what it explains. */
static inline bool is_notable(double part, double whole)
{
    return 10 * part >= whole;
}

void view_section(struct view *view, const char *anchor, const char *heading);
/* Each of these runs a pipeline on one of the run's tables, and returns whether it gave any rows. */
bool view_ask(struct view *view, enum run_table table, const char *format, ...) PRINTF_LIKE(3);
bool view_table(struct view *view, enum run_table table, const char *format, ...) PRINTF_LIKE(3);
/* For one that ends in csvplot or csvtree. */
bool view_picture(struct view *view, enum run_table table, const char *format, ...) PRINTF_LIKE(3);
/* A cell of the last pipeline's row: as it is written in a table, as a number or else -1, and as HTML with its unit. */
double view_number(struct view *view, const char *column);
const char *view_value(struct view *view, const char *column);
const char *view_words(struct view *view, const char *column, const char *if_empty);
/* The options of csvplot for a picture of time. The programs of the last table get a colour, and then those that have
 * the most of `weight` in this table. A program keeps its colour as far as there are enough. */
const char *view_plot_options(struct view *view, enum run_table table, const char *weight);
void view_caption(struct view *view, const char *html);
/* Adds a paragraph of HTML to the section. */
void view_note(struct view *view, const char *format, ...) PRINTF_LIKE(2);
/* Adds a sentence of HTML that links to the section. */
void view_answer(struct view *view, const char *format, ...) PRINTF_LIKE(2);

/* build.c, io.c, hangs.c and program.c: each writes the sections that the run's tables have something for. */

void view_build(struct view *view);
void view_io(struct view *view, enum run_table table);
void view_scanner(struct view *view);
void view_tree(struct view *view);
void view_hangs(struct view *view);
void view_cpu(struct view *view);
void view_waits(struct view *view);
void view_runtime(struct view *view);
/* The column by which samples are weighed: their time, if the table has that. */
const char *sample_weight(const struct view *view);
/* Like view_words, for such a weight. */
const char *cpu_words(struct view *view, const char *column);

/* page.c */

/* Always gives a page. After a failure, which is in the diag, it says only NO VERDICT and why. */
void page_write(struct report *report, struct buf *page);

#endif
