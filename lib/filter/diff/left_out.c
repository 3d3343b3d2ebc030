/* Steps that a build left out, and whose processes share a row with others. The cat of "cat a.txt | md5sum" has no job
 * of its own, nor has a step that writes only an empty stamp. If one is skipped, only the number of processes and the
 * files that they read show that. */
#include "filter/diff/builds.h"

/* What the known programs of a build read is told by their jobs. A shell can run anything. */
static bool is_known(const struct build_program *program)
{
    return program->traits & ~(unsigned)WRAPPER;
}

/* What one program did in the old build and may have left out in the new one. */
struct left_out {
    fixed processes;
    fixed size, largest_size, new_size; /* the last is what it reads in their place */
    uint32_t largest;
};

/* Returns the most processes that one program has lost. A shell that would have started a named job is no news. */
static fixed count_lost_processes(const struct builds *builds, struct left_out *programs)
{
    fixed unrun_jobs = 0, most = 0;
    for (size_t i = 0; i < builds->jobs.count; i++) {
        const struct build_job *job = &builds->jobs.items[i];
        programs[job->program].processes += job->processes[OLD] - job->processes[NEW];
        if (job->name != NO_PLACE && (job->fate == JOB_MISSING || job->fate == JOB_SKIPPED))
            unrun_jobs += job->processes[OLD];
    }
    for (size_t i = 0; i < builds->programs.count; i++) {
        const struct build_program *program = &builds->programs.items[i];
        if (!is_known(program))
            most = MAX(most, programs[i].processes - (program->traits ? unrun_jobs : 0));
    }
    return most;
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
    bool has_lost_readers =
        traffic->readers[NEW] && 2 * traffic->readers[NEW] <= traffic->readers[OLD] && is_blurred(file);
    return traffic->is_in[OLD] && (!traffic->is_in[NEW] || has_lost_readers) && is_input(builds, traffic);
}

/* A key that is equal for files of which one program read equally many bytes. */
static uint64_t program_and_size_key(const struct file_traffic *traffic, size_t side)
{
    return (uint64_t)traffic->program << 44 ^ (uint64_t)(traffic->size[side] / FIXED_ONE);
}

static void leave_out(struct left_out *program, uint32_t file, fixed size)
{
    program->size += size;
    program->largest = size > program->largest_size ? file : program->largest;
    program->largest_size = MAX(program->largest_size, size);
}

/* With `may_be_renamed`, a file does not count if the program reads just as much of a new one. */
static void find_unread_files(const struct builds *builds, struct left_out *programs, bool may_be_renamed)
{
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
        size_t *alike = MAP_ENTRY(&places, newly_read, program_and_size_key(traffic, OLD));
        if (*alike) {
            --*alike;
            programs[traffic->program].new_size -= traffic->size[OLD];
        } else {
            leave_out(&programs[traffic->program], traffic->file, traffic->size[OLD]);
        }
    }
    map_free(&places);
    free(newly_read.items);
}

/* Each step that was left out may also have read a file that others still read. One of a file's old readers is taken to
 * have run again, unless its program has lost processes and still reads every file. A program that is alone in that
 * has only started fewer workers, as it does on fewer processors. */
static void find_files_read_by_fewer(const struct builds *builds, struct left_out *programs, fixed lost_processes)
{
    bool *may_lack_every_reader = mem_zeroed(builds->programs.count, sizeof(bool));
    size_t losers = 0;
    for (size_t i = 0; i < builds->programs.count; i++)
        losers += programs[i].processes > 0;
    for (size_t i = 0; i < builds->programs.count; i++)
        may_lack_every_reader[i] = programs[i].processes > 0 && !programs[i].size && losers > 1;
    for (size_t i = 0; i < builds->traffic.count; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        const struct build_file *file = &builds->files.items[traffic->file];
        /* Whatever uses a file that changed, or that was made again, runs again. */
        bool is_as_before = !file_has_changed(file) && !file->is_made[NEW];
        if (!traffic->readers[OLD] || !is_as_before || !is_input(builds, traffic) || is_read_no_longer(builds, traffic))
            continue;
        fixed unrun =
            MIN(lost_processes, traffic->readers[OLD] - (may_lack_every_reader[traffic->program] ? 0 : FIXED_ONE));
        double part = fixed_double(unrun) / fixed_double(traffic->readers[OLD]);
        leave_out(&programs[traffic->program], traffic->file,
                  (fixed)(fixed_double(traffic->size[OLD]) * part) * FIXED_ONE);
    }
    free(may_lack_every_reader);
}

/* Files are taken as renamed, as jobs are, if the new ones are as large to within a hundredth; but only if nothing
 * shows that a step did not run. */
void same_work_find_unread_files(struct builds *builds)
{
    struct left_out *programs = mem_zeroed(builds->programs.count, sizeof *programs);
    fixed lost_processes = count_lost_processes(builds, programs);
    bool has_run_all = !lost_processes;
    for (size_t i = 0; i < builds->jobs.count; i++)
        has_run_all &= builds->jobs.items[i].fate != JOB_MISSING && builds->jobs.items[i].fate != JOB_SKIPPED;
    find_unread_files(builds, programs, has_run_all);
    find_files_read_by_fewer(builds, programs, lost_processes);
    for (size_t i = 0; i < builds->jobs.count; i++) {
        struct build_job *job = &builds->jobs.items[i];
        struct left_out *left_out = &programs[job->program];
        bool is_shared = job->name == NO_PLACE || job->processes[OLD] > FIXED_ONE;
        bool is_renamed = 100 * fixed_abs(left_out->new_size - left_out->size) <= left_out->size;
        if (!is_shared || job->fate != JOB_IN_BOTH || is_known(&builds->programs.items[job->program]) || is_renamed)
            continue;
        job->unread_size = MIN(left_out->size, job_cost_or_zero(job, COST_SIZE, OLD));
        job->unread_file = left_out->largest;
        left_out->size -= job->unread_size;
    }
    free(programs);
}
