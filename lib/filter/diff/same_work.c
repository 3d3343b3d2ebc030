/* Whether two builds did the same work, and what the new one would have cost if it had. */
#include "base/sort.h"
#include "base/text.h"
#include "filter/diff/builds.h"

/* Of a job that the other side ran. A cache may run the preprocessor before it finds that it has the object. */
static bool is_skipped_on(const struct builds *builds, const struct build_job *job, size_t side)
{
    const struct build_file *output = builds_file_or_none(builds, job->output[!side]);
    if (job->is_in[side])
        return file_is_from_cache(output, side) && output->is_made[!side];
    return is_had_without_making(output, side) ||
           file_is_read_by_cache_alone(builds_file_or_none(builds, job->name), side);
}

/* A clean baseline has not run everything either: it reads the makefiles that CMake wrote before it, and that a later
 * build may write again. So only these jobs can show that it was not clean. */
static bool compiles_or_links(const struct builds *builds, const struct build_job *job)
{
    return job_traits(builds, job) & (COMPILER | LINKER) ||
           is_object_file(builds_file_or_none(builds, job->output[NEW])->path);
}

static void find_skipped_jobs(struct builds *builds)
{
    for (size_t i = 0; i < builds->jobs.count; i++) {
        struct build_job *job = &builds->jobs.items[i];
        if (job->is_in[OLD])
            job->fate = job->is_in[NEW] ? JOB_IN_BOTH : JOB_MISSING;
        else
            job->fate = JOB_NEW;
        if (job_is_of_cache(builds, job) || (job->name == NO_PLACE && job->fate == JOB_IN_BOTH))
            continue;
        if (job->is_in[OLD] && is_skipped_on(builds, job, NEW))
            job->fate = JOB_SKIPPED;
        else if (job->is_in[NEW] && compiles_or_links(builds, job) && is_skipped_on(builds, job, OLD))
            job->fate = JOB_SKIPPED_BEFORE;
    }
}

/* A summary has no row for running a file. So if the baseline linked nothing, but ran a program with the name of one
 * that the new build links, it may have skipped that link. */
static struct str unlinked_program_of(const struct builds *builds)
{
    for (size_t i = 0; i < builds->programs.count; i++)
        if (builds->programs.items[i].traits & LINKER && builds->programs.items[i].job_counts[OLD])
            return STR("");
    for (size_t i = 0; i < builds->jobs.count; i++) {
        const struct build_job *job = &builds->jobs.items[i];
        if (!(job_traits(builds, job) & LINKER) || job->output[NEW] == NO_PLACE)
            continue;
        size_t program = dict_find(&builds->program_names, path_base(builds->files.items[job->output[NEW]].path));
        if (program != NOT_FOUND && builds->programs.items[program].job_counts[OLD])
            return builds->programs.items[program].name;
    }
    return STR("");
}

static size_t stem_number(struct dict *stems, struct str path, struct buf *text, bool adds)
{
    text->len = 0;
    buf_lower(text, source_stem(path));
    return adds ? dict_add(stems, buf_str(text)) : dict_find(stems, buf_str(text));
}

/* A source that is compiled twice, as for two platforms, has one row and one Output. An object of its name that a
 * build had without making it shows that the build skipped one of those compiles. */
static void find_skipped_variants(struct builds *builds, size_t side)
{
    bool *is_explained = mem_zeroed(builds->files.count, sizeof(bool));
    struct dict stems = {0};
    struct buf text = {0};
    for (size_t i = 0; i < builds->jobs.count; i++) {
        const struct build_job *job = &builds->jobs.items[i];
        bool is_compile = is_source_file(builds_file_or_none(builds, job->name)->path);
        if (is_compile && job->fate != JOB_IN_BOTH && job->output[!side] != NO_PLACE)
            is_explained[job->output[!side]] = true;
    }
    for (size_t i = 0; i < builds->files.count; i++) {
        const struct build_file *file = &builds->files.items[i];
        if (!is_explained[i] && file->is_made[!side] && is_had_without_making(file, side) && is_object_file(file->path))
            stem_number(&stems, file->path, &text, true);
    }
    for (size_t i = 0; i < builds->jobs.count && stems.keys.count; i++) {
        struct build_job *job = &builds->jobs.items[i];
        struct str source = builds_file_or_none(builds, job->name)->path;
        bool is_compile = job_traits(builds, job) & C_COMPILER && is_source_file(source);
        if (job->fate == JOB_IN_BOTH && is_compile && stem_number(&stems, source, &text, false) != NOT_FOUND)
            job->fate = side == NEW ? JOB_PARTLY_SKIPPED : JOB_SKIPPED_BEFORE;
    }
    free(is_explained);
    dict_free(&stems);
    buf_free(&text);
}

/* The objects of a library that was up to date are not read at all. But if the program that read them before did not
 * run, and all of its jobs were skipped, then so were theirs. */
static void find_jobs_behind_skipped_ones(struct builds *builds)
{
    struct {
        bool has_skipped, has_other;
    } *fates = mem_zeroed(builds->programs.count, sizeof *fates);
    bool *is_behind_skipped = mem_zeroed(builds->files.count, sizeof(bool));
    for (size_t i = 0; i < builds->jobs.count; i++) {
        const struct build_job *job = &builds->jobs.items[i];
        fates[job->program].has_skipped |= job->fate == JOB_SKIPPED;
        fates[job->program].has_other |= job->fate != JOB_SKIPPED && job->name != NO_PLACE;
    }
    for (size_t i = 0; i < builds->traffic.count; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        const struct build_file *file = &builds->files.items[traffic->file];
        bool is_input = traffic->type != TRAFFIC_MISS && traffic->is_in[OLD] && file->writer[OLD] != traffic->program;
        bool is_by_linker = builds->programs.items[traffic->program].traits & LINKER;
        bool is_all_skipped = fates[traffic->program].has_skipped && !fates[traffic->program].has_other;
        if (is_input && is_by_linker && is_all_skipped && !file->is_made[NEW])
            is_behind_skipped[traffic->file] = is_object_file(file->path);
    }
    for (size_t i = 0; i < builds->jobs.count; i++) {
        struct build_job *job = &builds->jobs.items[i];
        if (job->fate == JOB_MISSING && job->output[OLD] != NO_PLACE && is_behind_skipped[job->output[OLD]])
            job->fate = JOB_SKIPPED;
    }
    free(fates);
    free(is_behind_skipped);
}

/* A cache's own work on a job goes with that job, so that a cheap hit hides nothing. */
static void find_skipped_cache_work(struct builds *builds)
{
    bool *is_of_skipped_job = mem_zeroed(builds->files.count, sizeof(bool));
    for (size_t i = 0; i < builds->jobs.count; i++) {
        const struct build_job *job = &builds->jobs.items[i];
        if (job->fate == JOB_SKIPPED && job->name != NO_PLACE)
            is_of_skipped_job[job->name] = true;
    }
    for (size_t i = 0; i < builds->jobs.count; i++) {
        struct build_job *job = &builds->jobs.items[i];
        if (!job_is_of_cache(builds, job) || job->name == NO_PLACE)
            continue;
        const struct build_file *output = builds_file_or_none(builds, job->output[NEW]);
        if (is_of_skipped_job[job->name] || (file_is_from_cache(output, NEW) && output->is_made[OLD]))
            job->fate = JOB_SKIPPED;
    }
    free(is_of_skipped_job);
}

static void add_to_share(struct job_share *share, const struct builds *builds, const struct build_job *job, fixed size)
{
    share->count += !job_is_of_cache(builds, job);
    share->size += size;
}

static void weigh_fates(struct same_work *work, const struct builds *builds)
{
    for (size_t i = 0; i < builds->jobs.count; i++) {
        const struct build_job *job = &builds->jobs.items[i];
        fixed old = job_cost_or_zero(job, COST_SIZE, OLD), new = job_cost_or_zero(job, COST_SIZE, NEW);
        work->sizes[OLD] += old;
        work->sizes[NEW] += new;
        if (job->fate == JOB_SKIPPED || job->fate == JOB_PARTLY_SKIPPED)
            add_to_share(&work->skipped, builds, job, old);
        else if (job->fate == JOB_MISSING)
            add_to_share(&work->missing, builds, job, old);
        else if (job->fate == JOB_SKIPPED_BEFORE)
            add_to_share(&work->skipped_before, builds, job, new);
        else if (job->left_out)
            add_to_share(&work->missing, builds, job, job->left_out);
    }
}

/* The shells and drivers that start the jobs share a row for each program, and did not run for the jobs that did not.
 */
static void share_out_starters(const struct same_work *work, struct builds *builds)
{
    fixed missing = 0, named = 0, added = 0;
    for (size_t i = 0; i < builds->jobs.count; i++) {
        struct build_job *job = &builds->jobs.items[i];
        if (job->fate == JOB_MISSING && !job_starts_others(builds, job))
            missing += job_cost_or_zero(job, COST_SIZE, OLD);
        named += job_starts_others(builds, job) ? 0 : job_cost_or_zero(job, COST_SIZE, OLD);
        added += job->fate == JOB_NEW && job->name != NO_PLACE ? job_cost_or_zero(job, COST_SIZE, NEW) : 0;
        builds->programs.items[job->program].unrun_jobs += job->fate == JOB_SKIPPED || job->fate == JOB_MISSING;
        if (job->is_in[NEW] && job->fate != JOB_SKIPPED && job->name != NO_PLACE)
            builds->files.items[job->name].is_of_job_that_ran = true;
    }
    builds->added_share = fixed_double(added) / fixed_double(MAX(named, FIXED_ONE));
    if (100 * work->skipped.size > work->sizes[OLD])
        builds->skipped_share = fixed_double(work->skipped.size) / fixed_double(work->skipped.size + missing);
}

static void weigh_objects(struct same_work *work, const struct builds *builds)
{
    for (size_t i = 0; i < builds->traffic.count; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        const struct build_file *file = &builds->files.items[traffic->file];
        if (traffic->type != TRAFFIC_WRITE || !file->is_made[OLD] || !is_object_file(file->path))
            continue;
        work->objects += traffic->size[OLD];
        work->reused_objects += is_had_without_making(file, NEW) ? traffic->size[OLD] : 0;
    }
}

/* Whether the baseline wrote nothing and ran only its build tool and shells. A lint run also writes nothing, but runs
 * other programs. */
static bool is_baseline_idle(const struct builds *builds)
{
    bool has_makefile = false, has_worker = false;
    for (size_t i = 0; i < builds->files.count; i++) {
        const struct build_file *file = &builds->files.items[i];
        if (file->is_made[OLD] || file->is_restored[OLD])
            return false;
        has_makefile |= file->is_used[OLD] && is_makefile(file->path);
    }
    for (size_t i = 0; i < builds->jobs.count; i++) {
        const struct build_job *job = &builds->jobs.items[i];
        has_worker |= job->is_in[OLD] && !(job_traits(builds, job) & (BUILD_TOOL | WRAPPER));
    }
    return has_makefile && !has_worker;
}

void same_work_find(struct same_work *work, struct builds *builds)
{
    work->foreign_hit = NO_PLACE;
    if (!builds->has_jobs) {
        weigh_objects(work, builds);
        return;
    }
    find_skipped_jobs(builds);
    same_work_find_replaced_jobs(builds);
    work->unlinked_program = unlinked_program_of(builds);
    find_skipped_variants(builds, OLD);
    find_skipped_variants(builds, NEW);
    find_jobs_behind_skipped_ones(builds);
    same_work_find_skipped_parts(builds);
    find_skipped_cache_work(builds);
    work->foreign_hit = same_work_foreign_hit(builds);
    same_work_match_jobs(work, builds);
    same_work_find_left_out(builds);
    work->is_baseline_idle = is_baseline_idle(builds);
    weigh_fates(work, builds);
    share_out_starters(work, builds);
}

static int by_falling_size(const void *left, const void *right, void *context)
{
    (void)context;
    const struct build_job *a = *(const struct build_job *const *)left, *b = *(const struct build_job *const *)right;
    return COMPARE(MAX(b->costs[COST_SIZE][OLD], b->costs[COST_SIZE][NEW]),
                   MAX(a->costs[COST_SIZE][OLD], a->costs[COST_SIZE][NEW]));
}

void same_work_list_jobs(const struct builds *builds, enum job_fate fate, enum job_fate other, struct buf *text)
{
    enum { NAMED = 3 };
    VEC(const struct build_job *) jobs = {0};
    for (int takes_caches = 0; takes_caches < 2 && !jobs.count; takes_caches++) {
        for (size_t i = 0; i < builds->jobs.count; i++) {
            const struct build_job *job = &builds->jobs.items[i];
            bool fits = job->fate == fate || job->fate == other || (fate == JOB_MISSING && job->left_out);
            if (fits && (takes_caches || !job_is_of_cache(builds, job)))
                VEC_PUSH(jobs, job);
        }
    }
    VEC_SORT(jobs, by_falling_size, NULL);
    for (size_t i = 0; i < MIN(jobs.count, NAMED); i++) {
        if (i)
            buf_puts(text, i + 1 == jobs.count ? " and " : ", ");
        struct build_job job = *jobs.items[i];
        job.name = job.left_out ? job.left_out_file : job.name;
        builds_describe_job(builds, &job, text);
    }
    if (jobs.count > NAMED)
        buf_printf(text, " and %zu more", jobs.count - NAMED);
    free(jobs.items);
}

void same_work_free(struct same_work *work)
{
    dict_free(&work->renames.old_paths);
    free(work->renames.new_paths.items);
}
