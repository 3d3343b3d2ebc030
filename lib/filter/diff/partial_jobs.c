/* Work that a build left out within the job of a compiler. */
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
