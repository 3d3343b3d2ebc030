/* The old build and the new side by side. */
#ifndef FILTER_DIFF_BUILDS_H
#define FILTER_DIFF_BUILDS_H

#include "build/baseline.h"
#include "build/build.h"
#include "filter/diff/runs.h"

/* builds.c */
#define NO_PLACE UINT32_MAX

/* Each pair below is by OLD and NEW. A number that is not known is FIXED_NONE. */

struct build_program {
    struct str name;
    unsigned traits;
    fixed misses[2];
    size_t job_counts[2];
    fixed growth;      /* of the sources that it read and the files that it wrote in the new build */
    size_t unrun_jobs; /* those of the old build that the new one skipped or lacks */
};

struct build_file {
    struct str path;
    fixed length[2];
    bool is_used[2];         /* read or mapped */
    bool is_made[2];         /* written, other than by a cache */
    bool is_restored[2];     /* written by a cache */
    bool is_of_job_that_ran; /* in the new build, and that is named for it */
    fixed cache_readers[2], compiler_readers[2];
    uint32_t writer[2]; /* the program that made it, or NO_PLACE */
};

/* What one program did with one file. */
struct file_traffic {
    uint32_t program, file;
    enum traffic_type { TRAFFIC_READ, TRAFFIC_WRITE, TRAFFIC_MAP, TRAFFIC_MISS, TRAFFIC_TYPE_COUNT } type;
    bool is_in[2];
    fixed size[2], count[2], readers[2]; /* 0 if not known */
};

enum job_cost { COST_SIZE, COST_CPU_TIME, COST_PEAK_MEMORY, COST_COUNT };

enum job_fate {
    JOB_IN_BOTH,
    JOB_NEW,
    JOB_MISSING,        /* it may have been removed */
    JOB_SKIPPED,        /* the new build had its output without running it, or without running all of it */
    JOB_PARTLY_SKIPPED, /* a row of several compiles, some of whose outputs the new build had already */
    JOB_SKIPPED_BEFORE, /* in the old build */
    JOB_REPLACED,       /* another process of the new build made or checked its output */
    JOB_RENAMED,        /* what is left of one whose old costs another has taken over */
};

struct build_job {
    uint32_t program, name; /* the name is a file; NO_PLACE for the row that a program's other processes share */
    uint32_t output[2];
    bool is_in[2];
    fixed costs[COST_COUNT][2];
    fixed processes[2]; /* how many share the row */
    enum job_fate fate;
    /* The bytes that it may have left out though it ran, and the file that has the most of them. */
    fixed left_out;
    uint32_t left_out_file;
};

/* All zeros is empty. */
struct builds {
    struct dict program_names, paths;
    VEC(struct build_program) programs;
    VEC(struct build_file) files;
    VEC(struct file_traffic) traffic;
    VEC(struct build_job) jobs;
    struct map traffic_places[TRAFFIC_TYPE_COUNT]; /* by program and file */
    double skipped_share;                          /* of the jobs that the new build did not run, by Size */
    double added_share;                            /* the new named jobs against the old, by Size */
    bool has_jobs;                                 /* both have; otherwise there are none here */
    struct project project;
};

/* The keys and the metrics that builds_fill can use. */
void builds_choose_measures(struct measures *measures);
/* The runs may lack some of those, and have others. Without the keys Type and FileName, the builds stay empty. */
void builds_fill(struct builds *builds, const struct runs *runs);
/* NULL if there is none. */
const struct file_traffic *builds_find_traffic(const struct builds *builds, struct str image, struct str type,
                                               struct str path);
void builds_free(struct builds *builds);

/* COST_COUNT if jobs have no such cost. */
enum job_cost job_cost_of(enum column_id metric);
/* Peaks add up to the largest. Either number may be FIXED_NONE. */
void add_cost(fixed *sum, enum job_cost cost, fixed value);
/* Of all jobs, as measured; FIXED_NONE if none has that cost. */
fixed builds_total(const struct builds *builds, enum job_cost cost, size_t side);
/* Like "cc1 on lib/key.c". */
void builds_describe_job(const struct builds *builds, const struct build_job *job, struct buf *text);

static inline unsigned job_traits(const struct builds *builds, const struct build_job *job)
{
    return builds->programs.items[job->program].traits;
}

static inline fixed job_cost_or_zero(const struct build_job *job, enum job_cost cost, size_t side)
{
    return MAX(job->costs[cost][side], 0);
}

static inline const struct build_file *builds_file_or_none(const struct builds *builds, uint32_t place)
{
    static const struct build_file none = {.length = {FIXED_NONE, FIXED_NONE}};
    return place == NO_PLACE ? &none : &builds->files.items[place];
}

static inline bool job_is_of_cache(const struct builds *builds, const struct build_job *job)
{
    return job_traits(builds, job) & COMPILER_CACHE;
}

static inline bool is_had_without_making(const struct build_file *file, size_t side)
{
    return (file->is_used[side] || file->is_restored[side]) && !file->is_made[side] &&
           str_find(file->path, TEMPORARY_NAME) == NOT_FOUND;
}

static inline bool file_is_from_cache(const struct build_file *file, size_t side)
{
    return file->is_restored[side] && !file->is_made[side] &&
           (is_object_file(file->path) || is_precompiled_file(file->path));
}

static inline bool file_is_read_by_cache_alone(const struct build_file *file, size_t side)
{
    return file->cache_readers[side] && !file->compiler_readers[side] && is_source_file(file->path);
}

/* The row of a program such as a shell or a compiler's driver, whose processes have no names of their own. */
static inline bool job_starts_others(const struct builds *builds, const struct build_job *job)
{
    return job->name == NO_PLACE && !(job_traits(builds, job) & MODULE_COMPILER);
}

/* It read no source. */
static inline bool job_is_named_for_output(const struct build_job *job, size_t side)
{
    return job->name != NO_PLACE && job->name == job->output[side];
}

/* The jobs of a compiler, a linker or a build tool tell what it did. A shell can run anything. */
static inline bool program_is_known(const struct build_program *program)
{
    return program->traits & ~(unsigned)WRAPPER;
}

/* A read by any other program, of a file that lasts and did not come with the system. */
static inline bool traffic_is_input(const struct builds *builds, const struct file_traffic *traffic)
{
    struct str path = builds->files.items[traffic->file].path;
    return traffic->type == TRAFFIC_READ && !program_is_known(&builds->programs.items[traffic->program]) &&
           str_find(path, TEMPORARY_NAME) == NOT_FOUND && !is_toolchain_file(path);
}

static inline bool file_has_changed(const struct build_file *file)
{
    return file->length[OLD] != FIXED_NONE && file->length[NEW] != FIXED_NONE && file->length[OLD] != file->length[NEW];
}

static inline struct str builds_file_name(const struct builds *builds, uint32_t file)
{
    return project_relative(&builds->project, builds->files.items[file].path);
}

/* reconcile.c */
/* The way in which some summaries are compared, which is that of the oldest among them. All zeros is empty. */
struct common_way {
    size_t counts[SUMMED_BY_GATE + 1]; /* of the summaries that have rows */
    bool has_keyless_gate;             /* one is from before 0.2.0, and has no rows that could show whether of --gate */
};

void common_way_add(struct common_way *way, const struct saved_summary *summary);

static inline bool common_way_has_gate(const struct common_way *way)
{
    return way->counts[SUMMED_BY_GATE] || way->counts[SUMMED_BY_OLD_GATE];
}

/* The new names of jobs that only changed their names, and of their files. All zeros is empty. */
struct job_renames {
    struct dict old_paths;
    VEC(struct job_rename {
        struct str path;
        bool is_of_file; /* and not only of the job */
    }) new_paths;
};

/* One summary, as it is compared. */
struct reconciled {
    struct saved_summary summary;
    const struct common_way *way;
    struct moves moves;
    const struct job_renames *renames; /* or NULL */
    bool keeps_jobs;
};

/* Finds the folders of `run` that have other names in `reference`. */
void reconciled_match_folders(struct reconciled *run, const struct reconciled *reference);
/* Returns whether two rows have the same key, as when a summary was saved twice into one file, and adds that key. */
bool reconciled_repeats_key(const struct reconciled *run, struct buf *key);
struct run_rows reconciled_rows(struct reconciled *run);
void reconciled_free(struct reconciled *run);

/* same_work.c */
/* Some jobs of one fate. */
struct job_share {
    size_t count;
    fixed size; /* of the I/O that one of the builds did not do */
};

/* All zeros is empty. */
struct same_work {
    fixed sizes[2]; /* of all jobs */
    struct job_share skipped, missing, skipped_before;
    bool is_baseline_idle;       /* its build tool found nothing to do */
    struct str unlinked_program; /* one that the baseline ran, and that only the new build links; or empty */
    /* A file that shows that the cache had a skipped job from some other build than the baseline, or NO_PLACE. */
    uint32_t foreign_hit;
    /* Without jobs: the bytes of objects that the old build wrote, and of those that the new one had already. */
    fixed objects, reused_objects;
    struct job_renames renames;
};

/* Gives each job its fate. */
void same_work_find(struct same_work *work, struct builds *builds);
/* For same_work_find, once the jobs have their first fates. */
void same_work_find_skipped_parts(struct builds *builds);
void same_work_find_replaced_jobs(struct builds *builds);
/* For same_work_find, once the renamed jobs are known. */
void same_work_find_left_out(struct builds *builds);
/* For same_work_find, once the skipped jobs are known. */
void same_work_match_jobs(struct same_work *work, struct builds *builds);
uint32_t same_work_foreign_hit(const struct builds *builds);
void same_work_free(struct same_work *work);

/* What the jobs that the new build did not run would add to its total. */
struct carried_over {
    fixed skipped; /* those that it surely skipped */
    fixed all;     /* and all that it may have */
    bool is_known; /* otherwise some of them lack that cost */
};

struct carried_over same_work_carry(const struct same_work *work, const struct builds *builds, enum job_cost cost);
/* A job's cost in the new build, which for one that was skipped is its old cost. */
fixed job_cost_carried(const struct builds *builds, const struct build_job *job, enum job_cost cost);
/* The most of its old amount, from 0 to 1, that can belong to jobs which the new build did not run. */
double same_work_unrun_part(const struct builds *builds, const struct file_traffic *traffic);
/* Adds the costliest jobs of a fate, or of either of two, like "cc1 on a.c, cc1 on b.c and 6 more". */
void same_work_list_jobs(const struct builds *builds, enum job_fate fate, enum job_fate other, struct buf *text);

/* edits.c */
struct job_change {
    const struct build_job *job;
    fixed change; /* positive, whichever way the total went */
};

typedef VEC(struct job_change) job_changes;
typedef VEC(uint32_t) edit_list;

/* Takes the jobs in order of falling change. Adds the headers, and then the sources in that order. */
void edits_find(const struct builds *builds, const job_changes *jobs, edit_list *edits);

/* cause.c */
/* All zeros is empty. */
struct cause {
    struct buf sentences; /* empty if no cause is known */
    edit_list edits;      /* the project's files that changed and can account for it, the likeliest first */
};

/* `sign` is 1 for a rise of the metric and -1 for a fall. */
void cause_find(struct cause *cause, const struct builds *builds, enum column_id metric, int sign);
void cause_free(struct cause *cause);

#endif
