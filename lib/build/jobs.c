/* A build's processes as jobs, which are named by their I/O, and so have the same names in every build. */
#include "base/text.h"
#include "build/build.h"

/* A source that the build made may be gone at its end, so a few more are kept in mind. */
enum { MOST_SOURCES = 8 };

static uint64_t pair_of(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static uint32_t add_job(struct jobs *jobs, uint32_t process)
{
    VEC_PUSH(jobs->all, (struct job){.process = process, .name = NO_FILE, .output = NO_FILE});
    return (uint32_t)jobs->all.count - 1;
}

uint32_t jobs_add_process(struct jobs *jobs, uint32_t program, unsigned traits)
{
    uint32_t process = (uint32_t)jobs->processes.count, job = add_job(jobs, process);
    VEC_PUSH(jobs->processes, (struct job_process){.program = program, .traits = traits, .first_job = job, .job = job});
    return process;
}

/* A batch compiler works on the source that it opened last. If the table has no opens, a first read stands for one. */
static void switch_source(struct jobs *jobs, struct job_operation operation)
{
    struct job_process *process = &jobs->processes.items[operation.process];
    uint64_t key = pair_of(operation.process, operation.file), job = map_get(&jobs->source_jobs, key);
    if (job == MAP_ABSENT) {
        bool is_first = !jobs->all.items[process->first_job].source_count;
        job = is_first ? process->first_job : add_job(jobs, operation.process);
        process->is_split |= !is_first;
        map_put(&jobs->source_jobs, key, job);
        jobs->all.items[job].source_count = 1;
        VEC_PUSH(jobs->sources, (struct job_file){.job = (uint32_t)job, .file = operation.file});
    }
    if (operation.action == FILE_OPENED || !jobs->all.items[job].has_read_source)
        process->job = (uint32_t)job;
    jobs->all.items[job].has_read_source |= operation.action == FILE_READ;
}

static void note_source(struct jobs *jobs, const struct file_histories *histories, uint32_t number, uint32_t file)
{
    struct job *job = &jobs->all.items[number];
    uint64_t key = pair_of(job->process, file);
    if (job->has_source_from_before || job->source_count == MOST_SOURCES || map_has(&jobs->source_jobs, key))
        return;
    job->source_count++;
    job->has_source_from_before = !histories->files.items[file].is_made;
    map_put(&jobs->source_jobs, key, number);
    VEC_PUSH(jobs->sources, (struct job_file){.job = number, .file = file});
}

void jobs_see(struct jobs *jobs, const struct file_histories *histories, struct job_operation operation)
{
    const struct job_process *process = &jobs->processes.items[operation.process];
    if (operation.is_of_source && operation.action != FILE_WRITTEN && process->traits & BATCH_COMPILER)
        switch_source(jobs, operation);
    else if (operation.is_of_source && operation.action == FILE_READ)
        note_source(jobs, histories, process->job, operation.file);

    uint32_t job = process->job;
    jobs->all.items[job].size += operation.size;
    if (operation.action == FILE_WRITTEN) {
        struct job_file *write = MAP_ENTRY(&jobs->write_places, jobs->writes, pair_of(job, operation.file));
        *write = (struct job_file){.job = job, .file = operation.file, .size = write->size + operation.size};
        map_put(&jobs->unread_files, operation.file, job);
    } else if (operation.action == FILE_READ && histories->files.items[operation.file].is_made) {
        uint64_t writer = map_get(&jobs->unread_files, operation.file);
        if (writer == MAP_ABSENT || writer == job)
            return;
        map_remove(&jobs->unread_files, operation.file);
        VEC_PUSH(jobs->handovers, (struct handover){.writer = (uint32_t)writer, .reader = job, .file = operation.file});
    }
}

/* What the file has become, or NO_FILE if it is gone at the end or has no name. */
static uint32_t lasting_file(struct file_histories *histories, uint32_t file)
{
    file = file_histories_final(histories, file);
    return histories->files.items[file].is_deleted || !file_histories_path(histories, file).len ? NO_FILE : file;
}

static unsigned traits_of(const struct jobs *jobs, const struct job *job)
{
    return jobs->processes.items[job->process].traits;
}

/* The sources that such a program reads first, and the files that it writes, change with any edit. */
static bool shares_a_row(unsigned traits)
{
    return traits & (MODULE_COMPILER | BUILD_TOOL);
}

static void name_by_sources(struct jobs *jobs, struct file_histories *histories)
{
    for (size_t i = 0; i < jobs->sources.count; i++) {
        struct job *job = &jobs->all.items[jobs->sources.items[i].job];
        if (job->name == NO_FILE && !shares_a_row(traits_of(jobs, job)))
            job->name = lasting_file(histories, jobs->sources.items[i].file);
        job->is_named_by_source = job->name != NO_FILE;
    }
}

/* The largest wins. But a compile is for its object, which can be smaller than its listing or its debugging data. */
static void offer_output(struct job *job, const struct file_histories *histories, uint32_t file, fixed size)
{
    if (file == NO_FILE)
        return;
    bool is_better = job->output == NO_FILE || size > job->output_size;
    if (job->output != NO_FILE && job->is_named_by_source) {
        bool is_object = is_object_file(file_histories_path(histories, file));
        if (is_object != is_object_file(file_histories_path(histories, job->output)))
            is_better = is_object;
    }
    if (is_better) {
        job->output = file;
        job->output_size = size;
    }
}

/* What a program keeps for its next run is no output. */
static void take_own_outputs(struct jobs *jobs, struct file_histories *histories)
{
    struct buf source = {0};
    for (size_t i = 0; i < jobs->writes.count; i++) {
        const struct job_file *write = &jobs->writes.items[i];
        struct job *job = &jobs->all.items[write->job];
        uint32_t file = lasting_file(histories, write->file);
        if (file == NO_FILE || traits_of(jobs, job) & BUILD_TOOL)
            continue;
        struct str path = file_histories_path(histories, file);
        bool is_cache_entry = traits_of(jobs, job) & COMPILER_CACHE && cache_folder_of(path).len;
        if (!is_cache_entry && !is_depfile(path) && !python_source_of(path, &source).len)
            offer_output(job, histories, file, write->size);
    }
    for (size_t i = 0; i < jobs->all.count; i++) {
        struct job *job = &jobs->all.items[i];
        if (job->name == NO_FILE && !shares_a_row(traits_of(jobs, job)))
            job->name = job->output;
    }
    buf_free(&source);
}

/* As from cc1 to as, and from there to ld. A later handover is further down such a chain, so it is taken first. */
static void inherit_outputs(struct jobs *jobs, struct file_histories *histories)
{
    for (size_t i = jobs->handovers.count; i-- > 0;) {
        const struct handover *handover = &jobs->handovers.items[i];
        const struct job *reader = &jobs->all.items[handover->reader];
        if (lasting_file(histories, handover->file) == NO_FILE)
            offer_output(&jobs->all.items[handover->writer], histories, reader->output, reader->output_size);
    }
}

static uint64_t stem_key(struct str path, uint32_t process, struct buf *text)
{
    text->len = 0;
    buf_add(text, BYTES_OF(process));
    buf_lower(text, source_stem(path));
    return hash_text(buf_str(text));
}

/* gcc -pipe hands its work to the assembler with no file, and a batch compiler writes its objects after it has read all
 * of its sources. Such a job takes the object that has its source's name, if there is only one. */
static void match_objects_by_name(struct jobs *jobs, struct file_histories *histories)
{
    const uint32_t any_process = UINT32_MAX;
    struct map objects = {0};
    struct buf text = {0};
    for (size_t i = 0; i < jobs->writes.count; i++) {
        const struct job *job = &jobs->all.items[jobs->writes.items[i].job];
        uint32_t file = lasting_file(histories, jobs->writes.items[i].file);
        bool is_batch = traits_of(jobs, job) & BATCH_COMPILER;
        if (file == NO_FILE || (job->is_named_by_source && !is_batch) ||
            !is_object_file(file_histories_path(histories, file)))
            continue;
        uint64_t key = stem_key(file_histories_path(histories, file), is_batch ? job->process : any_process, &text);
        uint64_t earlier = map_get(&objects, key);
        map_put(&objects, key, earlier == MAP_ABSENT || earlier == file ? file : NO_FILE);
    }
    for (size_t i = 0; i < jobs->all.count; i++) {
        struct job *job = &jobs->all.items[i];
        unsigned traits = traits_of(jobs, job);
        bool is_batch = traits & BATCH_COMPILER;
        if (!job->is_named_by_source || !(traits & C_COMPILER) || (job->output != NO_FILE && !is_batch))
            continue;
        struct str source = file_histories_path(histories, job->name);
        uint64_t object = map_get(&objects, stem_key(source, is_batch ? job->process : any_process, &text));
        if (object < NO_FILE)
            job->output = (uint32_t)object;
    }
    map_free(&objects);
    buf_free(&text);
}

void jobs_finish(struct jobs *jobs, struct file_histories *histories)
{
    name_by_sources(jobs, histories);
    take_own_outputs(jobs, histories);
    inherit_outputs(jobs, histories);
    match_objects_by_name(jobs, histories);
    for (size_t i = 0; i < jobs->all.count; i++) {
        struct job *job = &jobs->all.items[i];
        if (job->name == NO_FILE && !(traits_of(jobs, job) & MODULE_COMPILER))
            job->output = NO_FILE;
    }
}

void jobs_free(struct jobs *jobs)
{
    free(jobs->processes.items);
    free(jobs->all.items);
    free(jobs->sources.items);
    free(jobs->writes.items);
    free(jobs->handovers.items);
    map_free(&jobs->write_places);
    map_free(&jobs->source_jobs);
    map_free(&jobs->unread_files);
}
