/* A summary that a gate has saved, in any release: its rows, the way that it was summed, and its settings. */
#ifndef BUILD_BASELINE_H
#define BUILD_BASELINE_H

#include "table/import/any_table.h"
#include "table/kept_rows.h"

/* The ways, from the one that says least to the one that says most. */
enum summing_way {
    SUMMED_BY_PROCESS,  /* plain iosum */
    SUMMED_STABLE,      /* iosum --stable, with or without --own */
    SUMMED_BY_OLD_GATE, /* iosum --gate before 0.2.0: every mapping is a read, and there are no jobs */
    SUMMED_BY_GATE,
};

/* All zeros is empty. */
struct saved_summary {
    struct kept_rows rows;
    enum summing_way summing;
    bool has_jobs;
    struct {
        bool of_gate, of_linux, of_resource, of_random_name;
    } signs;
};

/* Whether a table has the columns that iosum --gate writes, or once wrote. */
bool may_be_gate_summary(const struct heading *heading);
/* The summary must not move afterwards. */
bool saved_summary_read(struct saved_summary *summary, struct table *table);
/* Its jobs and its files each add up to the whole Size, so a difference shows that it was filtered or cut. */
bool saved_summary_lacks_rows(const struct saved_summary *summary);

/* The UNDER of a build that procwatch ran, which is always the whole command. */
#define UNDER_A_COMMAND "(command)"

/* How the wrappers made a summary. Each text is NULL if it is not known. */
struct gate_settings {
    const char *under; /* names between spaces; empty for the whole recording */
    const char *table; /* file or disk */
    const char *own;   /* gate, yes or no */
    bool is_saved;
};

/* Reads those beside a summary, if there are any. The texts are in the arena. */
bool gate_settings_read(struct gate_settings *settings, const char *summary, struct arena *arena, struct diag *diag);
/* The same for a summary or a folder of them, and `own` is always set: the summary itself shows it best. */
bool gate_settings_of_baseline(struct gate_settings *settings, const char *baseline, struct table_options reading,
                               struct arena *arena, struct diag *diag);
/* If summaries that are made with these two cannot be compared, adds the reason to `why` and returns true. */
bool gate_settings_conflict(const struct gate_settings *old, const struct gate_settings *new, struct buf *why);
/* As the lines of a settings file. */
void gate_settings_write(const struct gate_settings *settings, struct buf *text);

/* run_folders.c */
/* Adds `path`, or if that is a folder its tables. An empty folder is a failure. */
bool run_list_add(const char *path, struct arena *arena, os_paths *paths, struct diag *diag);
/* If it is a folder, names what a user may not expect of it: its subfolders, and the copies among its tables. */
void run_folder_remark(const char *path, struct arena *arena, struct diag *diag);

#endif
