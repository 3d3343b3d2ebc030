/* What the new build would have cost, had it run the jobs that it did not. */
#include "filter/diff/builds.h"

#include <math.h>

fixed job_cost_carried(const struct builds *builds, const struct build_job *job, enum job_cost cost)
{
    fixed old = job_cost_or_zero(job, cost, OLD), new = job_cost_or_zero(job, cost, NEW);
    bool has_growth = cost == COST_SIZE && job->name == NO_PLACE;
    if (job->fate == JOB_PARTLY_SKIPPED)
        return MAX(new, old + (has_growth ? builds->programs.items[job->program].growth : 0));
    if (job->fate != JOB_SKIPPED && job_starts_others(builds, job) && old > new)
        return builds->skipped_share < 1 ? new + (fixed)((double)(old - new) * builds->skipped_share) : old;
    if (job->fate != JOB_SKIPPED)
        return new;
    return job_is_of_cache(builds, job) ? old : MAX(old, new);
}

/* The most that a job can have cost, if the new build left out all that it may have. */
static fixed job_cost_at_most(const struct same_work *work, const struct builds *builds, const struct build_job *job,
                              enum job_cost cost)
{
    fixed old = job_cost_or_zero(job, cost, OLD), new = job_cost_carried(builds, job, cost);
    if (cost == COST_SIZE && job->left_out)
        new = MAX(new, job_cost_or_zero(job, cost, NEW) + job->left_out);
    /* New jobs bring shells of their own, which would otherwise stand in for those that did not run. */
    if (job_starts_others(builds, job) && !(job_traits(builds, job) & BUILD_TOOL) && cost != COST_PEAK_MEMORY)
        old += (fixed)fmin((double)job_cost_or_zero(job, cost, NEW), (double)old * builds->added_share);
    /* In an incremental build a linker has fewer new objects, and a configure step has its cache. Only a compiler, and
     * a cache's work on it, are known to do the whole job again. */
    bool may_do_less = !(job_traits(builds, job) & (COMPILER | COMPILER_CACHE)) && job->fate == JOB_IN_BOTH;
    if (job_starts_others(builds, job) || may_do_less)
        return work->skipped.count || work->missing.count ? MAX(old, new) : new;
    if (job->fate != JOB_MISSING && job->fate != JOB_PARTLY_SKIPPED)
        return new;
    add_cost(&old, cost, job_cost_or_zero(job, cost, NEW));
    return MAX(old, new);
}

double same_work_unrun_part(const struct builds *builds, const struct file_traffic *traffic)
{
    const struct build_program *program = &builds->programs.items[traffic->program];
    const struct build_file *file = &builds->files.items[traffic->file];
    double unrun = (double)program->unrun_jobs;
    bool is_temporary = str_find(file->path, TEMPORARY_NAME) != NOT_FOUND;
    /* Whatever uses a file that changed, or that was made again, runs again. */
    if (!is_temporary && (file_has_changed(file) || file->is_made[NEW] || file->is_of_job_that_ran))
        return 0;
    if (is_temporary || !traffic->readers[OLD])
        return unrun / (double)MAX(program->job_counts[OLD], 1);
    bool is_read_twice = program->traits & COMPILER && file->cache_readers[OLD];
    double readers =
        fixed_double(is_read_twice ? MIN(file->cache_readers[OLD], traffic->readers[OLD]) : traffic->readers[OLD]);
    return unrun < readers ? unrun / readers : 1;
}

struct carried_over same_work_carry(const struct same_work *work, const struct builds *builds, enum job_cost cost)
{
    fixed measured = 0, least = 0, most = 0;
    bool is_known = true;
    for (size_t i = 0; i < builds->jobs.count; i++) {
        const struct build_job *job = &builds->jobs.items[i];
        add_cost(&measured, cost, job_cost_or_zero(job, cost, NEW));
        add_cost(&least, cost, job_cost_carried(builds, job, cost));
        add_cost(&most, cost, job_cost_at_most(work, builds, job, cost));
        if (job->fate == JOB_SKIPPED || job->fate == JOB_PARTLY_SKIPPED || job->fate == JOB_MISSING)
            is_known &= !job->is_in[OLD] || job->costs[cost][OLD] != FIXED_NONE;
    }
    return (struct carried_over){.skipped = least - measured, .all = most - measured, .is_known = is_known};
}
