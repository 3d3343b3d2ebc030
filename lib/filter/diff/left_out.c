/* Work that a build left out though no job of it is gone. The cat of "cat a.txt | md5sum" shares a row with every other
 * cat, as does a step that writes only an empty stamp, and a script can skip files by itself. Only the number of
 * processes and the files that they used show that. */
#include "filter/diff/builds.h"

/* One program's work in the old build, and what of it the new one lacks. Amounts are bytes. */
struct program_work {
    fixed processes, lost_processes; /* the second is negative if the new build has more */
    fixed sizes[2], inputs, outputs;
    fixed unread, newly_read, unwritten, newly_written;
    fixed of_unrun_jobs; /* which are carried over anyway */
    /* Inputs with one reader, which tell its processes apart. */
    size_t own_files, unread_own_files, new_files;
    bool has_shared_row;
    fixed unrun_processes;
    fixed one_more_read; /* of the largest file that it still reads */
    fixed left_out, largest_size;
    uint32_t largest; /* among the files that were left out */
};

static bool is_shared_row(const struct build_job *job)
{
    return job->name == NO_PLACE || job->processes[OLD] > FIXED_ONE;
}

/* What the jobs show. */
struct losses {
    fixed steps;     /* the fewest processes that a program has lost, since one step can run many */
    size_t programs; /* that have lost some */
    bool has_unrun_job;
};

static struct losses count_processes(const struct builds *builds, struct program_work *programs)
{
    struct losses losses = {0};
    fixed of_named_jobs = 0;
    for (size_t i = 0; i < builds->jobs.count; i++) {
        const struct build_job *job = &builds->jobs.items[i];
        struct program_work *work = &programs[job->program];
        bool is_unrun = job->fate == JOB_MISSING || job->fate == JOB_SKIPPED;
        work->processes += job->processes[OLD];
        work->lost_processes += job->processes[OLD] - job->processes[NEW];
        work->of_unrun_jobs += is_unrun ? job_cost_or_zero(job, COST_SIZE, OLD) : 0;
        work->has_shared_row |= job->fate == JOB_IN_BOTH && is_shared_row(job);
        of_named_jobs += is_unrun && job->name != NO_PLACE ? job->processes[OLD] : 0;
        losses.has_unrun_job |= is_unrun;
    }
    for (size_t i = 0; i < builds->programs.count; i++) {
        const struct build_program *program = &builds->programs.items[i];
        losses.programs += programs[i].lost_processes > 0;
        /* The shells of named jobs that did not run are accounted for by those jobs. */
        fixed lost = program_is_known(program) ? 0 : programs[i].lost_processes - (program->traits ? of_named_jobs : 0);
        if (lost > 0)
            losses.steps = losses.steps ? MIN(losses.steps, lost) : lost;
    }
    return losses;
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
    return (!traffic->is_in[NEW] || has_lost_readers) && traffic_is_input(builds, traffic);
}

static void weigh_traffic(const struct builds *builds, struct program_work *programs)
{
    for (size_t i = 0; i < builds->traffic.count; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        struct program_work *work = &programs[traffic->program];
        work->sizes[OLD] += traffic->size[OLD];
        work->sizes[NEW] += traffic->size[NEW];
        if (traffic_is_input(builds, traffic)) {
            work->inputs += traffic->size[OLD];
            work->own_files += traffic->readers[OLD] == FIXED_ONE;
        } else if (traffic->type == TRAFFIC_WRITE) {
            work->outputs += traffic->size[OLD];
            work->unwritten += traffic->is_in[NEW] ? 0 : traffic->size[OLD];
            work->newly_written += traffic->is_in[OLD] ? 0 : traffic->size[NEW];
        }
    }
}

/* Equal for one program's files that differ only in a version, or else of which it read equally many bytes. */
static struct str rename_key(const struct builds *builds, const struct file_traffic *traffic, size_t side,
                             struct buf *key)
{
    key->len = 0;
    buf_add(key, BYTES_OF(traffic->program));
    if (!buf_without_version(key, builds->files.items[traffic->file].path))
        buf_add(key, BYTES_OF(traffic->size[side]));
    return buf_str(key);
}

static void note_largest(struct program_work *work, uint32_t file, fixed size)
{
    work->largest = size > work->largest_size ? file : work->largest;
    work->largest_size = MAX(work->largest_size, size);
}

/* With `may_be_renamed`, a file does not count if the program reads its like under a new name. */
static void find_unread_files(const struct builds *builds, struct program_work *programs, bool may_be_renamed)
{
    struct dict keys = {0};
    struct buf key = {0};
    VEC(struct files_alike {
        size_t count;
        fixed size;
    }) new_files = {0}; /* by key */
    for (size_t i = 0; i < builds->traffic.count; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        if (traffic->is_in[OLD] || !traffic_is_input(builds, traffic))
            continue;
        programs[traffic->program].new_files++;
        programs[traffic->program].newly_read += traffic->size[NEW];
        size_t number = dict_add(&keys, rename_key(builds, traffic, NEW, &key));
        if (number == new_files.count)
            VEC_PUSH(new_files, (struct files_alike){0});
        new_files.items[number] = (struct files_alike){new_files.items[number].count + 1, traffic->size[NEW]};
    }
    for (size_t i = 0; i < builds->traffic.count; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        struct program_work *work = &programs[traffic->program];
        if (!is_read_no_longer(builds, traffic))
            continue;
        size_t number = may_be_renamed ? dict_find(&keys, rename_key(builds, traffic, OLD, &key)) : NOT_FOUND;
        if (number != NOT_FOUND && new_files.items[number].count) {
            new_files.items[number].count--;
            work->newly_read -= new_files.items[number].size;
            continue;
        }
        work->unread += traffic->size[OLD];
        work->unread_own_files += traffic->readers[OLD] == FIXED_ONE;
        note_largest(work, traffic->file, traffic->size[OLD]);
    }
    dict_free(&keys);
    buf_free(&key);
    free(new_files.items);
}

static bool is_within_a_hundredth(fixed new, fixed old)
{
    return 100 * fixed_abs(new - old) <= old;
}

static fixed part_of(fixed size, fixed part, fixed whole)
{
    return whole > 0 ? (fixed)(fixed_double(size) * fixed_double(MIN(part, whole)) / fixed_double(whole)) * FIXED_ONE
                     : 0;
}

/* New processes, such as those of added tests, hide as many that did not run. Each of the first reads some new file,
 * and each of the second leaves its share of the own files unread. Where other steps did not run either, a part of such
 * a share is enough. */
static void count_unrun_processes(struct program_work *work, bool may_be_renamed)
{
    fixed own_files = (fixed)MAX(work->own_files, 1), rounding = may_be_renamed ? 0 : own_files - 1;
    fixed by_files = (work->processes / FIXED_ONE * (fixed)work->unread_own_files + rounding) / own_files * FIXED_ONE;
    work->unrun_processes =
        MAX(MAX(work->lost_processes, 0), MIN(by_files, work->lost_processes + (fixed)work->new_files * FIXED_ONE));
}

/* Files or one process are taken as renamed, as a job is, if the size stays within a hundredth. */
static bool is_only_renamed(const struct program_work *work)
{
    bool is_one_process =
        work->unrun_processes == FIXED_ONE && is_within_a_hundredth(work->sizes[NEW], work->sizes[OLD]);
    bool has_new_outputs = 2 * work->newly_written >= work->unwritten;
    return has_new_outputs && (is_one_process || is_within_a_hundredth(work->newly_read, work->unread));
}

/* The files that it no longer reads, and as many of those that it no longer writes as go with them. One process that
 * writes all that it did has skipped nothing. */
static fixed size_of_unused_files(const struct program_work *work)
{
    if (!work->unread || (!work->has_shared_row && !work->unwritten))
        return 0;
    fixed in_proportion = MIN(part_of(work->outputs, work->unread, work->inputs), work->unwritten);
    return work->unread + MAX(in_proportion, work->unwritten - work->newly_written);
}

/* How many of a file's old readers may be of steps that did not run: those that it has lost, and as many as there are
 * new processes. One reader is taken to have run again, unless none of the program's processes did. */
static fixed unrun_readers(const struct program_work *work, const struct losses *losses, const fixed readers[2])
{
    /* If a program has lost processes and still reads every file, the others may read their files now. But a program
     * that is alone in that has only started fewer workers, as it does on fewer processors. */
    if (readers[OLD] == FIXED_ONE && work->lost_processes > 0 && !work->unread && losses->programs > 1)
        return FIXED_ONE;
    fixed unrun = work->unrun_processes ? work->unrun_processes : losses->steps;
    fixed new_processes = unrun - work->lost_processes;
    fixed most = readers[OLD] - (work->unrun_processes >= work->processes ? 0 : FIXED_ONE);
    return MAX(MIN(MIN(unrun, most), readers[OLD] - readers[NEW] + new_processes), 0);
}

/* Of an input that is still read. One process can also read it again for each file that it does not skip. */
static fixed unrun_share(const struct program_work *work, const struct losses *losses,
                         const struct file_traffic *traffic)
{
    fixed fall = size_of_unused_files(work) ? MAX(traffic->size[OLD] - traffic->size[NEW], 0) : 0;
    fixed readers = work->has_shared_row ? traffic->readers[OLD] : 0;
    return MAX(fall, part_of(traffic->size[OLD], unrun_readers(work, losses, traffic->readers), readers));
}

/* The part that the work which was left out had in the files that are still used. */
static void add_shared_files(const struct builds *builds, struct program_work *programs, const struct losses *losses)
{
    for (size_t i = 0; i < builds->traffic.count; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        const struct build_file *file = &builds->files.items[traffic->file];
        struct program_work *work = &programs[traffic->program];
        /* Whatever uses a file that changed, or that was made again, runs again. */
        bool is_as_before = !file_has_changed(file) && !file->is_made[NEW];
        if (traffic->type != TRAFFIC_READ || is_read_no_longer(builds, traffic))
            continue;
        if (!traffic_is_input(builds, traffic)) {
            /* A shell's own share goes with the jobs that it starts. */
            if (work->has_shared_row && !builds->programs.items[traffic->program].traits)
                work->left_out += part_of(traffic->size[OLD], work->unrun_processes, work->processes);
        } else if (is_as_before) {
            fixed size = unrun_share(work, losses, traffic);
            work->left_out += size;
            note_largest(work, traffic->file, size);
            work->one_more_read = MAX(work->one_more_read, MIN(traffic->size[OLD] - size, file->length[OLD]));
        }
    }
}

/* Whether half of its work or more did not run, other than because a pool has fewer workers. */
static bool is_mostly_unrun(const struct program_work *work, const struct losses *losses)
{
    if (!work->has_shared_row)
        return 2 * size_of_unused_files(work) > work->inputs;
    return 2 * work->unrun_processes >= work->processes && (work->unread || losses->programs > 1);
}

void same_work_find_left_out(struct builds *builds)
{
    struct program_work *programs = mem_zeroed(builds->programs.count, sizeof *programs);
    struct losses losses = count_processes(builds, programs);
    /* A file is taken as renamed only if nothing shows that a step did not run. */
    bool may_be_renamed = !losses.steps && !losses.has_unrun_job;
    weigh_traffic(builds, programs);
    find_unread_files(builds, programs, may_be_renamed);
    for (size_t i = 0; i < builds->programs.count; i++) {
        count_unrun_processes(&programs[i], may_be_renamed);
        if (may_be_renamed && is_only_renamed(&programs[i]))
            programs[i].unread = programs[i].unrun_processes = 0;
        programs[i].left_out = size_of_unused_files(&programs[i]) - programs[i].of_unrun_jobs;
    }
    add_shared_files(builds, programs, &losses);
    /* The step that ran may have been edited to read a file of those that did not. */
    for (size_t i = 0; i < builds->programs.count; i++)
        if (is_mostly_unrun(&programs[i], &losses))
            programs[i].left_out += programs[i].one_more_read;
    for (size_t i = 0; i < builds->jobs.count; i++) {
        struct build_job *job = &builds->jobs.items[i];
        struct program_work *work = &programs[job->program];
        bool may_have_it = work->has_shared_row ? is_shared_row(job) : job->output[OLD] != NO_PLACE;
        bool has_run = job->fate == JOB_IN_BOTH || (job->fate == JOB_REPLACED && work->sizes[NEW]);
        if (!may_have_it || !has_run || program_is_known(&builds->programs.items[job->program]))
            continue;
        job->left_out = MIN(MAX(work->left_out, 0), job_cost_or_zero(job, COST_SIZE, OLD));
        job->left_out_file = work->largest_size ? work->largest : job->name;
        work->left_out -= job->left_out;
    }
    free(programs);
}
