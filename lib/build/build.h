/* What is known about builds: their programs, files, jobs and projects. */
#ifndef BUILD_BUILD_H
#define BUILD_BUILD_H

#include "base/diag.h"
#include "base/map.h"
#include "base/str.h"
#include "table/process/process.h"
#include "table/sink.h"

/* programs.c */
/* A program can have several of these. */
enum program_trait {
    BUILD_TOOL = 1,      /* it runs the steps of a build */
    WRAPPER = 2,         /* it often does no more than start another program */
    C_COMPILER = 4,      /* it reads C or C++ text to its end, also where it maps the file */
    MODULE_COMPILER = 8, /* one process compiles a whole library or program */
    BATCH_COMPILER = 16, /* one process compiles several sources, one after the other */
    LINKER = 32,         /* also an archiver or an assembler */
    COMPILER_CACHE = 64, /* it can hand out an object in place of compiling it */
    COMPILER = C_COMPILER | MODULE_COMPILER,
};

/* Takes a name or a path, also like x86_64-linux-gnu-gcc-12 or CL.EXE. */
unsigned program_traits(struct str image);

/* Whether the process stays between builds, and works for those that did not start it. */
bool is_build_server(struct str image, struct str command_line);
/* Whether it is one of MSBuild's worker processes, which wait for the next build unless told not to. */
bool is_build_node(struct str image, struct str command_line);
/* Whether it runs the scripts of a package.json. */
bool is_script_runner(struct str image, struct str command_line);
/* Whether the process hands its work to a daemon. */
bool is_daemon_client(struct str image, struct str command_line);

/* file_kinds.c */
/* What stands in a summary for a name that differs on every run, and for a folder that the user named. */
#define TEMPORARY_NAME "<temporary>"
#define CACHE_ENTRY_NAME "<entry>"
#define ROOT_NAME "<root>"

/* A device, a pipe, or the kernel's view of itself. */
bool is_pseudo_file(struct str path);
/* A file in which a program or the file system keeps track of its own work. How much of it is read or written
 * depends on earlier builds. */
bool is_bookkeeping_file(struct str image, struct str path);

/* Bookkeeping, or a cache that any step fills and whose absence changes no result. */
bool is_private_file(struct str image, struct str path);

/* For a file in __pycache__: the module that it was compiled from, in `source`. Otherwise empty. */
struct str python_source_of(struct str path, struct buf *source);

/* What a compiler is started on. */
bool is_source_file(struct str path);
/* By its extension alone. A compiler can include a file of any name. */
bool is_header_file(struct str path);
/* A precompiled header, or a compiled module of C++. */
bool is_precompiled_file(struct str path);
bool is_object_file(struct str path);
/* rustc reads this only if it can reuse parts of an earlier compile. */
bool is_incremental_state(struct str path);
/* The list of headers that a compiler leaves for make. */
bool is_depfile(struct str path);
/* Of make or ninja, by its usual names. */
bool is_makefile(struct str path);
/* A script or a record that CMake, meson or autotools keep for their own rules, and write anew along with those. */
bool is_generator_file(struct str path);
/* The system's code pages, locales and translations, which programs map. */
bool is_resource_file(struct str path);
/* Whether a C compiler that maps this file reads it to its end. */
bool is_mapped_as_text(struct str path);
/* Whether it came with the system, a compiler or a package manager. */
bool is_toolchain_file(struct str path);

/* If the file's name has a version or a hash, like site-1.2.tar or app.46740d5e.js, adds the path without it. */
bool buf_without_version(struct buf *text, struct str path);

/* For a file that a compiler cache uses: the cache's folder if the file is one of its entries, and otherwise empty. */
struct str cache_folder_of(struct str path);
/* Returns the path with CACHE_ENTRY_NAME for an entry's hash, which any edit changes. The result is the path itself, or
 * is in `text`, which may hold the path. */
struct str name_cache_entry(struct str path, struct buf *text);
/* The base name without the extensions of an object and of a source: "a" for both src/a.c and out/a.c.o. */
struct str source_stem(struct str path);

/* accounts.c */
/* Adds a path, or a text that has paths. A home loses the folder of its domain, as in /home/CORP/alice, and a program's
 * folder like /tmp/pytest-of-alice loses the account's name. The name of a home itself is left to the caller. */
void buf_without_accounts(struct buf *text, struct str paths);
/* The length of the name that such a text starts with, up to a path's separator or a closing quote. */
size_t leading_name_length(struct str text);

/* project.c */
/* All zeros is empty. The paths that it is given must outlive it. */
struct project {
    struct common_folder {
        struct str path;
        bool is_known;
    } sources, outputs;
    bool has_root; /* the user has named its folders, which paths show as <root> */
};

/* A source that the build generated counts as an output. */
void project_add_source(struct project *project, struct str path);
void project_add_output(struct project *project, struct str path);
/* Widens one of the two folders to hold a file, unless it would then be a home, /tmp or the like. */
void project_add_near(struct common_folder *common, struct str path);
/* After the last of those. */
void project_settle(struct project *project);

bool project_has(const struct project *project, struct str path);
/* From the project's folder on, for a file that lies in it. */
struct str project_relative(const struct project *project, struct str path);

/* row_order.c */
/* All zeros is empty. */
struct row_order {
    size_t time, duration, thread; /* columns */
    const struct row_origin *origin;
    uint32_t part; /* of the origin; only the first is checked */
    bool is_checked, has_name_change;
    uint64_t rows, steps_back;
    struct latest_of_thread {
        fixed id, start;
    } threads[251];   /* by the remainder of the ID, for which a prime spreads best */
    VEC(fixed) names; /* the latest start of each */
};

void row_order_begin(struct row_order *order, const struct heading *heading, struct reading reading);
/* Takes each row if `is_checked`, with the number of its path, and whether it renames or deletes. */
void row_order_see(struct row_order *order, const struct cell *cells, uint32_t name, bool changes_name);
/* After the last row: adds a gap if the order was lost. */
void row_order_remark(const struct row_order *order, const char *name, struct diag *diag);

/* file_histories.c */
/* A row's Type, as far as it matters to the history of a file. */
enum file_type {
    TYPE_READ,
    TYPE_WRITE,
    TYPE_MAP,
    TYPE_MAP_WRITE,
    TYPE_MISS, /* a Create that failed */
    TYPE_CREATE,
    TYPE_CLOSE, /* or Cleanup */
    TYPE_NEW_NAME,
    TYPE_EXEC,
    TYPE_RENAME,
    TYPE_LINK, /* or Clone */
    TYPE_FOLLOW_LINK,
    TYPE_MAKE_DIR,
    TYPE_DELETE,
    TYPE_UNDELETE,
    TYPE_REMOVE_DIR,
    TYPE_OTHER,
    TYPE_UNFAMILIAR, /* which may move data */
};

/* What a row does to its file. */
enum file_action {
    FILE_UNTOUCHED,
    FILE_OPENED,
    FILE_MISSED,
    FILE_READ,
    FILE_WRITTEN,
    FILE_MAPPED,
    FILE_MAPPED_TO_WRITE,
    FILE_RUN,
    FILE_NAMED
};

struct file_history {
    uint32_t name;        /* its last */
    uint32_t replaced_by; /* the file that was renamed onto it, or itself */
    bool is_made;         /* by this run: it was written before any of its bytes were read */
    bool was_there, is_deleted;
};

/* All zeros is empty. */
struct file_histories {
    size_t type, name, new_name, status, size, requested, thread; /* columns */
    struct dict names;                                            /* of Windows in lower case */
    VEC(struct file_name {
        struct str spelling;
        uint32_t file;
    }) by_name;
    VEC(struct file_history) files;
    struct map name_lengths; /* those that some name has, which spares most look-ups of a path's folders */
    struct map renaming;     /* by thread: the file whose new name is still to come */
    struct map linking;      /* the same for a link or a clone */
    struct row_order order;
    struct buf key;
    /* Most rows repeat a recent path, which then need not be put in lower case and looked up. */
    struct recent_path {
        struct buf path;
        uint32_t name;
    } recent[64];
};

struct file_event {
    enum file_action action;
    uint32_t file;
    enum file_type type;
};

void file_histories_begin(struct file_histories *histories, const struct heading *heading, struct reading reading);
/* Takes each row in its order. */
struct file_event file_histories_take(struct file_histories *histories, const struct cell *cells);
/* After the last row: the file that it has become. */
uint32_t file_histories_final(struct file_histories *histories, uint32_t file);
struct str file_histories_path(const struct file_histories *histories, uint32_t file);
/* The same, in lower case on Windows. */
struct str file_histories_key(const struct file_histories *histories, uint32_t file);
struct str file_histories_key_of(struct file_histories *histories, struct str path);
/* The file that has this path now. */
uint32_t file_histories_file(struct file_histories *histories, struct str path);
/* For a file that has no row of its own for that, as its folder was renamed. */
struct file_event file_histories_rename(struct file_histories *histories, uint32_t file, struct str path);
/* Whether it was made and is gone again. */
bool file_histories_is_temporary(const struct file_histories *histories, uint32_t file);
/* Its last path, with <temporary> for each part of it that is. The result is in `path`. */
struct str file_histories_stable_path(struct file_histories *histories, uint32_t file, struct buf *path);
void file_histories_free(struct file_histories *histories);

/* readers.c */
/* A table of file operations does not say when a process ends. To keep memory from following the pairs of process and
 * file, the files of a process that has long been quiet wait on disk. All zeros is empty. */
struct readers {
    VEC(struct reader {
        struct map positions; /* by file: where its last read of it ended */
        uint64_t stored_at;
        uint32_t stored_count;
        bool is_listed, is_active;
    }) all;
    VEC(uint32_t) in_memory;
    size_t arrivals; /* since the last sweep */
    int store;       /* 0 until it is needed */
    uint64_t store_size;
};

/* The numbers of processes and files are the caller's, and should be dense. Returns the process's files, to which the
 * caller adds. They stay valid until the next call. */
struct map *readers_files(struct readers *readers, uint32_t process, struct diag *diag);
void readers_free(struct readers *readers);

/* jobs.c */
#define NO_FILE UINT32_MAX

/* A process, or what a batch compiler did for one source. Files are those of the histories. */
struct job {
    uint32_t process;
    fixed size;
    uint32_t name, output; /* set by jobs_finish; each may be NO_FILE */
    /* The rest is private. */
    fixed output_size;
    uint8_t source_count;
    bool has_source_from_before, has_read_source, is_named_by_source;
};

struct job_process {
    uint32_t program; /* the caller's number */
    unsigned traits;  /* of the program */
    uint32_t first_job, job;
    bool is_split; /* into several jobs */
};

/* All zeros is empty. */
struct jobs {
    VEC(struct job_process) processes;
    VEC(struct job) all;
    VEC(struct job_file {
        uint32_t job, file;
        fixed size;
    }) sources,
        writes;
    struct map write_places; /* by job and file */
    struct map source_jobs;  /* by process and source */
    struct map unread_files; /* to the job that wrote each, until another reads it */
    VEC(struct handover { uint32_t writer, reader, file; }) handovers;
};

/* Returns the number of a new process. */
uint32_t jobs_add_process(struct jobs *jobs, uint32_t program, unsigned traits);

/* One operation that counts. */
struct job_operation {
    uint32_t process, file;
    enum file_action action; /* FILE_OPENED, FILE_READ or FILE_WRITTEN; any other only adds its size */
    fixed size;
    bool is_of_source;
};

void jobs_see(struct jobs *jobs, const struct file_histories *histories, struct job_operation operation);
/* After the last operation: gives each job its name and its output. */
void jobs_finish(struct jobs *jobs, struct file_histories *histories);
void jobs_free(struct jobs *jobs);

/* unseen_work.c */
struct recorded_process {
    struct str image, command_line;
    int64_t exit_code; /* or UNKNOWN */
};

/* Set the first four members, and zero the rest. Times are in the tracker's unit. */
struct unseen_work {
    const struct scope *scope;
    const struct tracker *tracker;
    struct recorded_process (*describe)(const void *context, uint32_t life);
    const void *context;
    bool *is_under;      /* by life; NULL without --under */
    uint8_t *activity;   /* by life */
    int64_t from, until; /* when the build tools ran */
};

enum { DID_FILE_OPERATION = 1, WROTE_DURING_BUILD = 2 };

void unseen_work_open(struct unseen_work *work);

/* Takes a file operation of any process. Paging is no write here, as it follows the program's own by any time. */
static inline void unseen_work_see(struct unseen_work *work, uint32_t life, int64_t time, bool is_write)
{
    if (!work->activity)
        return;
    work->activity[life] |= DID_FILE_OPERATION;
    if (is_write && time >= work->from && time <= work->until)
        work->activity[life] |= WROTE_DURING_BUILD;
}

/* Adds a gap for each sign, and frees the rest. */
void unseen_work_close(struct unseen_work *work, const char *name, struct diag *diag);

#endif
