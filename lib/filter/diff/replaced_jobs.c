/* Jobs that only the old build has, and that were not skipped all the same: their work was done under another name. */
#include "filter/diff/builds.h"

static const struct file_traffic *traffic_of(const struct builds *builds, uint32_t program, enum traffic_type type,
                                             uint32_t file)
{
    static const struct file_traffic none = {0};
    uint64_t place = map_get(&builds->traffic_places[type], (uint64_t)program << 32 | file);
    return place == MAP_ABSENT ? &none : &builds->traffic.items[place];
}

/* As when a pool shares its files out in another way, or one tool takes the place of another. A program that has always
 * written to the file, as to a log, shows nothing. */
static bool is_made_by_another(const struct builds *builds, const struct build_job *job)
{
    uint32_t writer = builds->files.items[job->name].writer[NEW];
    return writer == job->program ||
           (writer != NO_PLACE && !traffic_of(builds, writer, TRAFFIC_WRITE, job->name)->is_in[OLD]);
}

/* What the programs still read. */
struct inputs {
    bool *has_unread;   /* by program */
    struct map lengths; /* of the files that both builds read, each with its program */
};

static uint64_t length_key(uint32_t program, fixed length)
{
    return (uint64_t)program << 44 ^ (uint64_t)(length / FIXED_ONE);
}

static struct inputs inputs_of(const struct builds *builds)
{
    struct inputs inputs = {.has_unread = mem_zeroed(builds->programs.count, sizeof(bool))};
    for (size_t i = 0; i < builds->traffic.count; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        if (!traffic->is_in[OLD] || !traffic_is_input(builds, traffic))
            continue;
        if (traffic->is_in[NEW])
            map_put(&inputs.lengths, length_key(traffic->program, builds->files.items[traffic->file].length[NEW]),
                    true);
        else
            inputs.has_unread[traffic->program] = true;
    }
    return inputs;
}

/* A step that writes only what differs now reads all of its output. It also reads all that it did before, or at least
 * the original of a copy. */
static bool has_compared_output(const struct builds *builds, const struct inputs *inputs, const struct build_job *job)
{
    const struct file_traffic *read = traffic_of(builds, job->program, TRAFFIC_READ, job->name);
    fixed written = traffic_of(builds, job->program, TRAFFIC_WRITE, job->name)->size[OLD];
    return read->is_in[NEW] && !read->is_in[OLD] && read->size[NEW] >= written &&
           (!inputs->has_unread[job->program] ||
            map_has(&inputs->lengths, length_key(job->program, builds->files.items[job->name].length[NEW])));
}

static void find_replaced_jobs(struct builds *builds)
{
    struct inputs inputs = inputs_of(builds);
    for (size_t i = 0; i < builds->jobs.count; i++) {
        struct build_job *job = &builds->jobs.items[i];
        bool is_unrun = job->fate == JOB_MISSING || job->fate == JOB_SKIPPED;
        if (!is_unrun || !job_is_named_for_output(job, OLD) || program_is_known(&builds->programs.items[job->program]))
            continue;
        if (!is_made_by_another(builds, job) && !has_compared_output(builds, &inputs, job))
            continue;
        job->fate = JOB_REPLACED;
        /* If another program took over, the missing process must not count as a sign of a skipped step. */
        if (!builds->programs.items[job->program].job_counts[NEW])
            job->processes[OLD] = 0;
    }
    free(inputs.has_unread);
    map_free(&inputs.lengths);
}

/* A program that reads its own cache has run, perhaps as a job of another name. So the old job is only missing. */
static void find_jobs_that_read_own_cache(struct builds *builds)
{
    bool *has_new_job = mem_zeroed(builds->programs.count, sizeof(bool));
    bool *is_used_by_others = mem_zeroed(builds->files.count, sizeof(bool));
    for (size_t i = 0; i < builds->jobs.count; i++)
        has_new_job[builds->jobs.items[i].program] |= builds->jobs.items[i].fate == JOB_NEW;
    for (size_t i = 0; i < builds->traffic.count; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        is_used_by_others[traffic->file] |=
            traffic->is_in[NEW] && traffic->program != builds->files.items[traffic->file].writer[OLD];
    }
    for (size_t i = 0; i < builds->jobs.count; i++) {
        struct build_job *job = &builds->jobs.items[i];
        bool is_by_output = job->fate == JOB_SKIPPED && !job_traits(builds, job) && job->output[OLD] != NO_PLACE;
        if (is_by_output && has_new_job[job->program] && !is_used_by_others[job->output[OLD]])
            job->fate = JOB_MISSING;
    }
    free(has_new_job);
    free(is_used_by_others);
}

void same_work_find_replaced_jobs(struct builds *builds)
{
    find_replaced_jobs(builds);
    find_jobs_that_read_own_cache(builds);
}
