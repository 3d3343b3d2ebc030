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

/* A file that only one of the builds reads, and that is neither temporary nor the toolchain's. */
static bool is_read_only_on(const struct builds *builds, const struct file_traffic *traffic, size_t side)
{
    struct str path = builds->files.items[traffic->file].path;
    return traffic->type == TRAFFIC_READ && traffic->is_in[side] && !traffic->is_in[!side] &&
           str_find(path, TEMPORARY_NAME) == NOT_FOUND && !is_toolchain_file(path);
}

static uint64_t likeness_of(const struct file_traffic *traffic, size_t side)
{
    return (uint64_t)traffic->program << 44 ^ (uint64_t)(traffic->size[side] / FIXED_ONE);
}

/* The cat of "cat a.txt | md5sum" has no job of its own. If it is skipped, only its file shows that. A file is taken as
 * renamed if the program reads just as much of a new one. */
void same_work_find_unread_files(struct builds *builds)
{
    struct unread {
        fixed size, largest_size;
        uint32_t largest;
    } *programs = mem_zeroed(builds->programs.count, sizeof *programs);
    struct map places = {0};
    VEC(size_t) newly_read = {0};
    for (size_t i = 0; i < builds->traffic.count; i++)
        if (is_read_only_on(builds, &builds->traffic.items[i], NEW))
            ++*MAP_ENTRY(&places, newly_read, likeness_of(&builds->traffic.items[i], NEW));
    for (size_t i = 0; i < builds->traffic.count; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        if (!is_read_only_on(builds, traffic, OLD))
            continue;
        size_t *alike = MAP_ENTRY(&places, newly_read, likeness_of(traffic, OLD));
        if (*alike) {
            --*alike;
            continue;
        }
        struct unread *unread = &programs[traffic->program];
        unread->size += traffic->size[OLD];
        if (traffic->size[OLD] > unread->largest_size)
            *unread =
                (struct unread){.size = unread->size, .largest_size = traffic->size[OLD], .largest = traffic->file};
    }
    for (size_t i = 0; i < builds->jobs.count; i++) {
        struct build_job *job = &builds->jobs.items[i];
        /* What the known programs of a build read is told by their jobs. */
        if (job->name != NO_PLACE || job->fate != JOB_IN_BOTH || job_traits(builds, job) & ~(unsigned)WRAPPER)
            continue;
        job->unread_size = MIN(programs[job->program].size, job_cost_or_zero(job, COST_SIZE, OLD));
        job->unread_file = programs[job->program].largest;
    }
    map_free(&places);
    free(newly_read.items);
    free(programs);
}
