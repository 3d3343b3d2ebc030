/* Jobs that have another name in the new build, and are the same work. */
#include "base/sort.h"
#include "filter/diff/builds.h"

static void add_rename(struct job_renames *renames, const struct builds *builds, uint32_t old, uint32_t new)
{
    if (old == NO_PLACE || new == NO_PLACE || old == new)
        return;
    const struct build_file *from = &builds->files.items[old], *to = &builds->files.items[new];
    bool is_of_file = !from->is_used[NEW] && !from->is_made[NEW] && !to->is_used[OLD] && !to->is_made[OLD];
    if (dict_add(&renames->old_paths, from->path) == renames->new_paths.count)
        VEC_PUSH(renames->new_paths, (struct job_rename){.path = to->path, .is_of_file = is_of_file});
}

static void take_over(struct same_work *work, const struct builds *builds, struct build_job *old, struct build_job *new)
{
    add_rename(&work->renames, builds, old->name, new->name);
    add_rename(&work->renames, builds, old->output[OLD], new->output[NEW]);
    for (enum job_cost cost = 0; cost < COST_COUNT; cost++) {
        new->costs[cost][OLD] = old->costs[cost][OLD];
        old->costs[cost][OLD] = FIXED_NONE;
    }
    new->output[OLD] = old->output[OLD];
    new->processes[OLD] = old->processes[OLD];
    old->processes[OLD] = 0;
    new->is_in[OLD] = true;
    new->fate = JOB_IN_BOTH;
    old->is_in[OLD] = false;
    old->fate = JOB_RENAMED;
}

static fixed only_size(const struct build_job *job)
{
    return job_cost_or_zero(job, COST_SIZE, job->is_in[NEW] ? NEW : OLD);
}

static int by_program_and_size(const void *left, const void *right, void *context)
{
    (void)context;
    const struct build_job *a = *(struct build_job *const *)left, *b = *(struct build_job *const *)right;
    return a->program != b->program ? COMPARE(a->program, b->program) : COMPARE(only_size(a), only_size(b));
}

/* Adds the folders in which the new build read files, and those in which it compiled some or needed
 * the objects of some. */
static void find_folders_in_use(const struct builds *builds, struct dict *read, struct dict *compiled)
{
    for (size_t i = 0; i < builds->files.count; i++) {
        const struct build_file *file = &builds->files.items[i];
        if (file->is_used[NEW])
            dict_add(read, path_dir(file->path));
        if (file->compiler_readers[NEW] && is_source_file(file->path))
            dict_add(compiled, path_dir(file->path));
    }
    for (size_t i = 0; i < builds->jobs.count; i++)
        if (builds->jobs.items[i].fate == JOB_SKIPPED)
            dict_add(compiled, path_dir(builds_file_or_none(builds, builds->jobs.items[i].name)->path));
}

/* An archiver or a checker is named for the first source that it reads, which can change. */
static void match_jobs_by_output(struct same_work *work, struct builds *builds)
{
    struct map gone = {0};
    for (size_t i = 0; i < builds->jobs.count; i++) {
        const struct build_job *job = &builds->jobs.items[i];
        const size_t *counts = builds->programs.items[job->program].job_counts;
        bool is_only_job = counts[OLD] == 1 && counts[NEW] == 1;
        if (job->fate == JOB_MISSING && (job->output[OLD] != NO_PLACE || is_only_job))
            map_put(&gone, (uint64_t)job->program << 32 | job->output[OLD], i);
    }
    for (size_t i = 0; i < builds->jobs.count; i++) {
        struct build_job *job = &builds->jobs.items[i];
        uint64_t old =
            job->fate == JOB_NEW ? map_remove(&gone, (uint64_t)job->program << 32 | job->output[NEW]) : MAP_ABSENT;
        /* Two projects can also have one output, once their folders are matched as moved. */
        if (old != MAP_ABSENT && (builds_file_or_none(builds, builds->jobs.items[old].name)->is_used[NEW] ||
                                  builds_file_or_none(builds, job->name)->is_used[OLD]))
            take_over(work, builds, &builds->jobs.items[old], job);
    }
    map_free(&gone);
}

/* The jobs of one program that are named for their outputs, and that only one build has. */
struct lone_jobs {
    struct build_job *last[2];
    size_t counts[2];
    bool writes_as_before; /* the program, to some lasting file */
};

/* Whether the two have an output in common, as far as the rows of their program can show that. One that now reads its
 * old output has a cache, and does less than it did. */
static bool share_an_output(const struct builds *builds, const struct lone_jobs *lone)
{
    const struct build_job *old = lone->last[OLD], *new = lone->last[NEW];
    const size_t *counts = builds->programs.items[old->program].job_counts;
    bool is_only_job = counts[OLD] == 1 && counts[NEW] == 1;
    return !is_had_without_making(&builds->files.items[old->name], NEW) &&
           (builds->files.items[old->name].writer[NEW] == old->program ||
            builds->files.items[new->name].writer[OLD] == old->program || (is_only_job && lone->writes_as_before));
}

/* A bundler is named for its largest output, which can become another. */
static void match_jobs_by_other_outputs(struct same_work *work, struct builds *builds)
{
    struct lone_jobs *programs = mem_zeroed(builds->programs.count, sizeof *programs);
    for (size_t i = 0; i < builds->traffic.count; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        programs[traffic->program].writes_as_before |=
            traffic->type == TRAFFIC_WRITE && traffic->is_in[OLD] && traffic->is_in[NEW] &&
            str_find(builds->files.items[traffic->file].path, TEMPORARY_NAME) == NOT_FOUND;
    }
    for (size_t i = 0; i < builds->jobs.count; i++) {
        struct build_job *job = &builds->jobs.items[i];
        size_t side = job->fate == JOB_NEW ? NEW : OLD;
        bool is_lone = job->fate == JOB_NEW || job->fate == JOB_MISSING || job->fate == JOB_REPLACED;
        if (is_lone && job_is_named_for_output(job, side) && !job_traits(builds, job)) {
            programs[job->program].last[side] = job;
            programs[job->program].counts[side]++;
        }
    }
    for (size_t i = 0; i < builds->programs.count; i++)
        if (programs[i].counts[OLD] == 1 && programs[i].counts[NEW] == 1 && share_an_output(builds, &programs[i]))
            take_over(work, builds, programs[i].last[OLD], programs[i].last[NEW]);
    free(programs);
}

/* A bundle or a tarball has its version or its hash in its name. */
static void match_jobs_by_version(struct same_work *work, struct builds *builds)
{
    struct dict names = {0};
    struct buf name = {0};
    VEC(struct namesakes {
        size_t count;
        struct build_job *old, *new;
    }) groups = {0};
    for (size_t i = 0; i < builds->jobs.count; i++) {
        struct build_job *job = &builds->jobs.items[i];
        name.len = 0;
        buf_add(&name, BYTES_OF(job->program));
        if (!job_is_named_for_output(job, job->is_in[NEW] ? NEW : OLD) ||
            !buf_without_version(&name, builds->files.items[job->name].path))
            continue;
        size_t number = dict_add(&names, buf_str(&name));
        if (number == groups.count)
            VEC_PUSH(groups, (struct namesakes){0});
        struct namesakes *group = &groups.items[number];
        group->count++;
        group->old = job->fate == JOB_MISSING ? job : group->old;
        group->new = job->fate == JOB_NEW ? job : group->new;
    }
    for (size_t i = 0; i < groups.count; i++)
        if (groups.items[i].count == 2 && groups.items[i].old && groups.items[i].new)
            take_over(work, builds, groups.items[i].old, groups.items[i].new);
    dict_free(&names);
    buf_free(&name);
    free(groups.items);
}

struct job_pair {
    struct build_job *old, *new;
};

/* Where other jobs of the program stay missing, the build may be incremental. Jobs are often alike in size, so a new
 * one would then hide one that was skipped. Only a source of the same length shows a rename there. */
static void take_over_pairs(struct same_work *work, struct builds *builds, const struct job_pair *pairs, size_t count)
{
    size_t *unpaired = mem_zeroed(builds->programs.count, sizeof *unpaired);
    for (size_t i = 0; i < builds->jobs.count; i++) {
        const struct build_job *job = &builds->jobs.items[i];
        unpaired[job->program] += job->fate == JOB_MISSING && job->name != NO_PLACE;
    }
    for (size_t i = 0; i < count; i++)
        unpaired[pairs[i].old->program]--;
    for (size_t i = 0; i < count; i++) {
        const struct build_file *old = &builds->files.items[pairs[i].old->name],
                                *new = &builds->files.items[pairs[i].new->name];
        bool is_as_long = is_source_file(old->path) && old->length[OLD] == new->length[NEW];
        if (!unpaired[pairs[i].old->program] || is_as_long)
            take_over(work, builds, pairs[i].old, pairs[i].new);
    }
    free(unpaired);
}

/* A job that is gone and a new one are the same if they have one program, and sizes within a hundredth. */
static void match_jobs_by_size(struct same_work *work, struct builds *builds)
{
    VEC(struct build_job *) gone = {0}, added = {0};
    VEC(struct job_pair) pairs = {0};
    struct dict read = {0}, compiled = {0};
    find_folders_in_use(builds, &read, &compiled);
    for (size_t i = 0; i < builds->jobs.count; i++) {
        struct build_job *job = &builds->jobs.items[i];
        /* A source that the other build still reads, as a unity build does, has not been renamed. */
        const struct build_file *name = builds_file_or_none(builds, job->name);
        if (job->name == NO_PLACE || (is_source_file(name->path) && name->is_used[OLD] && name->is_used[NEW]))
            continue;
        /* A folder that is still read, and in which nothing is compiled, is a project that may be up to date. */
        struct str folder = path_dir(name->path);
        bool may_be_up_to_date = is_source_file(name->path) && dict_find(&read, folder) != NOT_FOUND &&
                                 dict_find(&compiled, folder) == NOT_FOUND;
        if (job->fate == JOB_MISSING && !may_be_up_to_date)
            VEC_PUSH(gone, job);
        else if (job->fate == JOB_NEW)
            VEC_PUSH(added, job);
    }
    VEC_SORT(gone, by_program_and_size, NULL);
    VEC_SORT(added, by_program_and_size, NULL);
    for (size_t i = 0, j = 0; i < gone.count && j < added.count;) {
        struct build_job *old = gone.items[i], *new = added.items[j];
        if (old->program == new->program && 100 * fixed_abs(only_size(new) - only_size(old)) <= only_size(old)) {
            VEC_PUSH(pairs, (struct job_pair){old, new});
            i++;
            j++;
        } else if (by_program_and_size(&old, &new, NULL) < 0) {
            i++;
        } else {
            j++;
        }
    }
    take_over_pairs(work, builds, pairs.items, pairs.count);
    free(pairs.items);
    dict_free(&read);
    dict_free(&compiled);
    free(gone.items);
    free(added.items);
}

void same_work_match_jobs(struct same_work *work, struct builds *builds)
{
    match_jobs_by_output(work, builds);
    match_jobs_by_other_outputs(work, builds);
    match_jobs_by_version(work, builds);
    match_jobs_by_size(work, builds);
}
