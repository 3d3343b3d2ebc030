/* Work that a build left out within a job, or within a row that several processes share. */
#include "filter/diff/builds.h"

/* One row stands for all processes of such a compiler, so any file that it made can show that it skipped some. */
static void find_skipped_modules(struct builds *builds)
{
    bool(*has_skipped)[2] = mem_zeroed(builds->programs.count, sizeof *has_skipped);
    for (size_t i = 0; i < builds->files.count; i++) {
        const struct build_file *file = &builds->files.items[i];
        for (size_t side = OLD; side <= NEW; side++)
            if (file->writer[!side] != NO_PLACE && is_had_without_making(file, side))
                has_skipped[file->writer[!side]][side] = true;
    }
    for (size_t i = 0; i < builds->traffic.count; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        bool is_read = traffic->type == TRAFFIC_READ || traffic->type == TRAFFIC_MAP;
        for (size_t side = OLD; side <= NEW && is_read; side++)
            if (traffic->is_in[side] && is_incremental_state(builds->files.items[traffic->file].path))
                has_skipped[traffic->program][side] = true;
    }
    for (size_t i = 0; i < builds->jobs.count; i++) {
        struct build_job *job = &builds->jobs.items[i];
        if (job->name != NO_PLACE || !(job_traits(builds, job) & MODULE_COMPILER))
            continue;
        if (has_skipped[job->program][OLD])
            job->fate = JOB_SKIPPED_BEFORE;
        else if (has_skipped[job->program][NEW])
            job->fate = job->is_in[NEW] ? JOB_PARTLY_SKIPPED : JOB_SKIPPED;
    }
    free(has_skipped);
}

/* Whatever else such a compiler skipped, it read each changed source and wrote each output whole. */
static void measure_growth(struct builds *builds)
{
    for (size_t i = 0; i < builds->traffic.count; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        const struct build_file *file = &builds->files.items[traffic->file];
        bool is_edit = is_source_file(file->path) && (file_has_changed(file) || !file->is_used[OLD]);
        bool is_output = traffic->type == TRAFFIC_WRITE && file->is_made[OLD];
        if (traffic->is_in[NEW] && (is_edit || is_output) && str_find(file->path, TEMPORARY_NAME) == NOT_FOUND)
            builds->programs.items[traffic->program].growth += traffic->size[NEW] - traffic->size[OLD];
    }
}

/* A program such as fpc or ghc skips the units that are up to date, and reads what it made of them before. If none of
 * its jobs is gone, that must have happened within the jobs that ran. */
static void find_reused_outputs(struct builds *builds)
{
    struct {
        bool has_reused, has_unrun_job;
    } *programs = mem_zeroed(builds->programs.count, sizeof *programs);
    for (size_t i = 0; i < builds->traffic.count; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        const struct build_file *file = &builds->files.items[traffic->file];
        const struct build_program *program = &builds->programs.items[traffic->program];
        bool is_own = file->writer[OLD] == traffic->program && traffic->type != TRAFFIC_MISS && traffic->is_in[NEW];
        programs[traffic->program].has_reused |= is_own && !program->traits && is_had_without_making(file, NEW) &&
                                                 !is_private_file(program->name, file->path) &&
                                                 !is_toolchain_file(file->path);
    }
    for (size_t i = 0; i < builds->jobs.count; i++) {
        const struct build_job *job = &builds->jobs.items[i];
        programs[job->program].has_unrun_job |= job->fate == JOB_SKIPPED || job->fate == JOB_MISSING;
    }
    for (size_t i = 0; i < builds->jobs.count; i++) {
        struct build_job *job = &builds->jobs.items[i];
        bool has_skipped = programs[job->program].has_reused && !programs[job->program].has_unrun_job;
        if (has_skipped && job->fate == JOB_IN_BOTH && job->name != NO_PLACE)
            job->fate = JOB_PARTLY_SKIPPED;
    }
    free(programs);
}

void same_work_find_skipped_parts(struct builds *builds)
{
    find_skipped_modules(builds);
    measure_growth(builds);
    find_reused_outputs(builds);
}

static bool is_input(const struct builds *builds, const struct file_traffic *traffic)
{
    struct str path = builds->files.items[traffic->file].path;
    return traffic->type == TRAFFIC_READ && str_find(path, TEMPORARY_NAME) == NOT_FOUND && !is_toolchain_file(path);
}

/* The rules of --stable put a placeholder into such a path, so it can stand for many files. */
static bool is_blurred(const struct build_file *file)
{
    return str_find(file->path, "<hash>") != NOT_FOUND || str_find(file->path, "<guid>") != NOT_FOUND;
}

/* Which files of a blurred path were read cannot be told, so none is taken as read if half of its readers are gone. */
static bool is_read_no_longer(const struct builds *builds, const struct file_traffic *traffic)
{
    const struct build_file *file = &builds->files.items[traffic->file];
    bool has_lost_readers = 2 * traffic->readers[NEW] <= traffic->readers[OLD] && is_blurred(file);
    return traffic->is_in[OLD] && (!traffic->is_in[NEW] || has_lost_readers) && is_input(builds, traffic);
}

/* A key that is equal for files of which one program read equally many bytes. */
static uint64_t program_and_size_key(const struct file_traffic *traffic, size_t side)
{
    return (uint64_t)traffic->program << 44 ^ (uint64_t)(traffic->size[side] / FIXED_ONE);
}

/* What one program no longer reads, and what it reads in its place. */
struct unread {
    fixed size, largest_size, new_size;
    uint32_t largest;
};

/* With `may_be_renamed`, a file is left out if the program reads just as much of a new one. */
static struct unread *unread_by_program(const struct builds *builds, bool may_be_renamed)
{
    struct unread *programs = mem_zeroed(builds->programs.count, sizeof *programs);
    struct map places = {0};
    VEC(size_t) newly_read = {0};
    for (size_t i = 0; i < builds->traffic.count && may_be_renamed; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        if (traffic->is_in[OLD] || !is_input(builds, traffic))
            continue;
        ++*MAP_ENTRY(&places, newly_read, program_and_size_key(traffic, NEW));
        programs[traffic->program].new_size += traffic->size[NEW];
    }
    for (size_t i = 0; i < builds->traffic.count; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        if (!is_read_no_longer(builds, traffic))
            continue;
        struct unread *unread = &programs[traffic->program];
        size_t *alike = MAP_ENTRY(&places, newly_read, program_and_size_key(traffic, OLD));
        if (*alike) {
            --*alike;
            unread->new_size -= traffic->size[OLD];
            continue;
        }
        unread->size += traffic->size[OLD];
        unread->largest = traffic->size[OLD] > unread->largest_size ? traffic->file : unread->largest;
        unread->largest_size = MAX(unread->largest_size, traffic->size[OLD]);
    }
    map_free(&places);
    free(newly_read.items);
    return programs;
}

/* The cat of "cat a.txt | md5sum" has no job of its own. If it is skipped, only its file shows that. Files are taken as
 * renamed, as jobs are, if the new ones are as large to within a hundredth; but only if all named jobs ran. */
void same_work_find_unread_files(struct builds *builds)
{
    bool has_run_all = true;
    for (size_t i = 0; i < builds->jobs.count; i++)
        has_run_all &= builds->jobs.items[i].fate != JOB_MISSING && builds->jobs.items[i].fate != JOB_SKIPPED;
    struct unread *programs = unread_by_program(builds, has_run_all);
    for (size_t i = 0; i < builds->jobs.count; i++) {
        struct build_job *job = &builds->jobs.items[i];
        struct unread *unread = &programs[job->program];
        bool is_shared = job->name == NO_PLACE || is_blurred(&builds->files.items[job->name]);
        /* What the known programs of a build read is told by their jobs. */
        bool is_known = job_traits(builds, job) & ~(unsigned)WRAPPER;
        bool is_renamed = 100 * fixed_abs(unread->new_size - unread->size) <= unread->size;
        if (!is_shared || job->fate != JOB_IN_BOTH || is_known || is_renamed)
            continue;
        job->unread_size = MIN(unread->size, job_cost_or_zero(job, COST_SIZE, OLD));
        job->unread_file = unread->largest;
        unread->size -= job->unread_size;
    }
    free(programs);
}
