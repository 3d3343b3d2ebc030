/* The programs and processes of a file table, and the Job rows that a gate's summary has for them. */
#include "filter/life/life.h"
#include "filter/sum/private.h"
#include "table/import/any_table.h"

void job_rows_begin(struct job_rows *rows, const struct heading *heading, struct reading reading)
{
    const size_t *at = heading->at;
    *rows = (struct job_rows){.image = at[COL_IMAGE_NAME],
                              .instance = at[COL_INSTANCE],
                              .pid = at[COL_PID],
                              .input = at[COL_INPUT],
                              .name = at[COL_FILE_NAME],
                              .knows_processes = HEADING_FIRST(heading, COL_INSTANCE, COL_PID) != NOT_FOUND};
    read_column(reading, rows->image);
    read_column(reading, rows->instance);
    read_column(reading, rows->pid);
    read_column(reading, rows->input);
}

static uint32_t program_named(struct job_rows *rows, struct str image)
{
    size_t program = dict_add(&rows->images, image);
    if (program == rows->programs.count)
        VEC_PUSH(rows->programs, (struct program){.traits = program_traits(image), .file = NO_FILE});
    return (uint32_t)program;
}

static uint32_t add_process(struct job_rows *rows, struct str image)
{
    uint32_t program = program_named(rows, image);
    return jobs_add_process(&rows->jobs, program, rows->programs.items[program].traits);
}

/* A cache is often run through a link that has the compiler's name, and then runs the compiler under that name too. */
static void see_exec(struct job_rows *rows, struct process_id *id, struct str image, struct str path, uint32_t file)
{
    struct str name = program_traits(path) & COMPILER_CACHE ? path_base(path) : image;
    uint32_t program = program_named(rows, name);
    rows->programs.items[program].file = file;
    if (program != rows->jobs.processes.items[id->process].program)
        id->process = add_process(rows, name);
}

static size_t find_process(struct job_rows *rows, const struct cell *cells, struct process_id id)
{
    const size_t columns[] = {rows->instance, rows->pid, rows->image, rows->input};
    rows->key.len = 0;
    for (size_t i = 0; i < COUNT(columns); i++)
        if (columns[i] != NOT_FOUND)
            key_add_cell(&rows->key, &cells[columns[i]]);
    size_t place = dict_add(&rows->keys, buf_str(&rows->key));
    if (place == rows->ids.count) {
        id.process = add_process(rows, text_at(cells, rows->image));
        id.first_program = rows->jobs.processes.items[id.process].program;
        VEC_PUSH(rows->ids, id);
    }
    return place;
}

uint32_t job_rows_process(struct job_rows *rows, const struct cell *cells, struct file_event event)
{
    const struct process_id wanted = {.instance = number_at(cells, rows->instance), .pid = number_at(cells, rows->pid)};
    struct str image = text_at(cells, rows->image);
    /* Most rows are of a recent process. */
    size_t *recent = &rows->recent[(uint64_t)(wanted.instance ^ wanted.pid) * 0x9E3779B97F4A7C15u >> 58];
    struct process_id *id = rows->ids.count ? &rows->ids.items[*recent] : NULL;
    if (!id || id->instance != wanted.instance || id->pid != wanted.pid || rows->input != NOT_FOUND ||
        !str_equal(image, job_rows_image(rows, id->first_program))) {
        *recent = find_process(rows, cells, wanted);
        id = &rows->ids.items[*recent];
    }
    if (event.type == TYPE_EXEC)
        see_exec(rows, id, image, text_at(cells, rows->name), event.file);
    return id->process;
}

struct str job_rows_final_image(const struct job_rows *rows, uint32_t program, const struct file_histories *histories)
{
    uint32_t file = rows->programs.items[program].file;
    return file != NO_FILE && file_histories_is_temporary(histories, file) ? STR(TEMPORARY_NAME)
                                                                           : job_rows_image(rows, program);
}

/* What the table of --processes says of each. */
struct usage {
    fixed cpu_time, peak_memory;
};

struct usage_reader {
    struct row_sink sink;
    const struct job_rows *rows;
    size_t instance, pid, cpu_time, peak_memory;
    struct map by_instance, by_pid; /* to the place of the last ID that has it */
    struct usage *usages;           /* by process */
    size_t matches;
    bool has_disagreed; /* an Instance has another Pid here */
};

static bool begin_usages(struct row_sink *sink, const struct heading *heading)
{
    struct usage_reader *reader = (struct usage_reader *)sink;
    reader->instance = heading->at[COL_INSTANCE];
    reader->pid = heading->at[COL_PID];
    reader->cpu_time = heading->at[COL_CPU_TIME];
    reader->peak_memory = heading->at[COL_PEAK_MEMORY];
    return true;
}

static bool put_usage(struct row_sink *sink, const struct cell *cells)
{
    struct usage_reader *reader = (struct usage_reader *)sink;
    fixed instance = number_at(cells, reader->instance), pid = number_at(cells, reader->pid);
    bool by_instance = instance != FIXED_NONE && reader->rows->instance != NOT_FOUND;
    uint64_t place = by_instance ? map_get(&reader->by_instance, (uint64_t)(instance / FIXED_ONE))
                                 : map_get(&reader->by_pid, (uint64_t)(pid / FIXED_ONE));
    if (place == MAP_ABSENT)
        return true;
    const struct process_id *id = &reader->rows->ids.items[place];
    reader->has_disagreed |= id->pid != FIXED_NONE && pid != FIXED_NONE && id->pid != pid;
    struct usage *usage = &reader->usages[id->process];
    fixed_add(&usage->cpu_time, MIN(number_at(cells, reader->cpu_time), FIXED_LIMIT >> 32));
    usage->peak_memory = MAX(usage->peak_memory, number_at(cells, reader->peak_memory));
    reader->matches++;
    return true;
}

/* By process. The table is read only now, since procwatch completes it as the build ends. What a process used goes to
 * the last program that it ran. */
static struct usage *read_usages(const struct job_rows *rows, const struct summary_request *request, struct diag *diag)
{
    struct usage_reader reader = {.sink = {.begin = begin_usages, .put = put_usage},
                                  .rows = rows,
                                  .usages = mem_zeroed(rows->jobs.processes.count, sizeof(struct usage))};
    for (size_t i = 0; i < rows->jobs.processes.count; i++)
        reader.usages[i] = (struct usage){.cpu_time = FIXED_NONE, .peak_memory = FIXED_NONE};
    if (!request->processes)
        return reader.usages;
    bool has_known_process = false;
    for (size_t i = 0; i < rows->ids.count; i++) {
        const struct process_id *id = &rows->ids.items[i];
        has_known_process |= id->instance != FIXED_NONE || rows->instance == NOT_FOUND;
        if (id->instance != FIXED_NONE)
            map_put(&reader.by_instance, (uint64_t)(id->instance / FIXED_ONE), i);
        if (id->pid != FIXED_NONE)
            map_put(&reader.by_pid, (uint64_t)(id->pid / FIXED_ONE), i);
    }
    struct table_options reading = request->reading;
    reading.rows = (struct row_request){0};
    reading.wants_processes = true;
    bool is_read = table_run(&request->processes, 1, reading, pairing_new(&reader.sink, true, diag), diag);
    if (is_read && reader.has_disagreed)
        diag_fail(diag, INSTANCES_DISAGREE, request->processes);
    else if (is_read && has_known_process && !reader.matches && !diag->gaps.count)
        diag_fail(diag, "%s: it has none of the file table's processes; give --processes a table of the same recording",
                  request->processes);
    /* A recording that did not measure time has 0 for every thread. */
    bool has_time = false;
    for (size_t i = 0; i < rows->jobs.processes.count; i++)
        has_time |= reader.usages[i].cpu_time > 0;
    for (size_t i = 0; !has_time && i < rows->jobs.processes.count; i++)
        reader.usages[i].cpu_time = FIXED_NONE;
    map_free(&reader.by_instance);
    map_free(&reader.by_pid);
    return reader.usages;
}

struct job_writer {
    struct job_rows *rows;
    struct file_histories *histories;
    const struct heading *heading;
    struct row_sink *out;
    struct cell *cells;
    struct buf name, output;
};

static struct cell path_cell(struct file_histories *histories, uint32_t file, struct buf *path)
{
    return file == NO_FILE ? NO_CELL : cell_text(file_histories_stable_path(histories, file, path));
}

static struct str image_of_job(const struct job_writer *writer, const struct job *job)
{
    return job_rows_final_image(writer->rows, writer->rows->jobs.processes.items[job->process].program,
                                writer->histories);
}

static bool put_job(struct job_writer *writer, const struct job *job, struct usage usage, bool shares_its_row)
{
    const struct {
        enum column_id id;
        struct cell cell;
    } values[] = {{COL_IMAGE_NAME, cell_text(image_of_job(writer, job))},
                  {COL_TYPE, cell_text(STR("Job"))},
                  {COL_FILE_NAME, path_cell(writer->histories, job->name, &writer->name)},
                  {COL_READERS, shares_its_row && job->size ? cell_uint(1) : NO_CELL},
                  {COL_JOB_SIZE, cell_typed(job->size, UNIT_BYTES)},
                  {COL_OUTPUT, path_cell(writer->histories, job->output, &writer->output)},
                  {COL_CPU_TIME, cell_typed(usage.cpu_time, UNIT_MS)},
                  {COL_PEAK_MEMORY, cell_typed(usage.peak_memory, UNIT_BYTES)}};
    for (size_t i = 0; i < COUNT(values); i++)
        if (heading_has(writer->heading, values[i].id))
            writer->cells[writer->heading->at[values[i].id]] = values[i].cell;
    return writer->out->put(writer->out, writer->cells);
}

/* Jobs of one name become one row, so all get the largest output among them. The rules can make names equal. Returns
 * for each job whether several that moved data have its row. */
static bool *share_rows(struct job_writer *writer, struct rules *rules)
{
    struct jobs *jobs = &writer->rows->jobs;
    struct dict names = {0};
    VEC(struct shared_row {
        const struct job *largest;
        size_t job_count;
    }) rows = {0};
    size_t *row_of = mem_zeroed(jobs->all.count, sizeof *row_of);
    bool *is_shared = mem_zeroed(jobs->all.count, sizeof *is_shared);
    for (size_t i = 0; i < jobs->all.count; i++) {
        const struct job *job = &jobs->all.items[i];
        struct cell path = path_cell(writer->histories, job->name, &writer->name);
        writer->output.len = 0;
        key_add_text(&writer->output, image_of_job(writer, job));
        key_add_text(&writer->output, rules_apply(rules, text_at(&path, 0)));
        row_of[i] = dict_add(&names, buf_str(&writer->output));
        if (row_of[i] == rows.count)
            VEC_PUSH(rows, (struct shared_row){.largest = job});
        struct shared_row *row = &rows.items[row_of[i]];
        row->job_count += job->size != 0;
        if (job->output != NO_FILE && (row->largest->output == NO_FILE || job->output_size > row->largest->output_size))
            row->largest = job;
    }
    for (size_t i = 0; i < jobs->all.count; i++) {
        jobs->all.items[i].output = rows.items[row_of[i]].largest->output;
        is_shared[i] = rows.items[row_of[i]].job_count > 1;
    }
    free(row_of);
    free(rows.items);
    dict_free(&names);
    return is_shared;
}

/* The time of a process that compiled several sources cannot be shared out, so it goes to the program's own row. */
static void add_rows_of_split_processes(struct jobs *jobs, const struct usage *usages)
{
    for (uint32_t i = 0; i < jobs->processes.count; i++) {
        struct job_process *process = &jobs->processes.items[i];
        if (!process->is_split || (usages[i].cpu_time == FIXED_NONE && usages[i].peak_memory == FIXED_NONE))
            continue;
        process->first_job = (uint32_t)jobs->all.count;
        VEC_PUSH(jobs->all, (struct job){.process = i, .name = NO_FILE, .output = NO_FILE});
    }
}

void job_rows_send(struct job_rows *rows, struct file_histories *histories, const struct summary_request *request,
                   struct rules *rules, const struct heading *heading, struct row_sink *out, struct diag *diag)
{
    const struct usage unknown = {.cpu_time = FIXED_NONE, .peak_memory = FIXED_NONE};
    struct jobs *jobs = &rows->jobs;
    struct usage *usages = read_usages(rows, request, diag);
    struct job_writer writer = {.rows = rows,
                                .histories = histories,
                                .heading = heading,
                                .out = out,
                                .cells = mem_zeroed(heading->count, sizeof(struct cell))};
    jobs_finish(jobs, histories);
    add_rows_of_split_processes(jobs, usages);
    bool *is_shared = share_rows(&writer, rules);
    bool more = !diag->failed;
    for (size_t i = 0; more && i < jobs->all.count; i++) {
        const struct job *job = &jobs->all.items[i];
        struct usage usage = jobs->processes.items[job->process].first_job == i ? usages[job->process] : unknown;
        if (job->size || usage.cpu_time != FIXED_NONE || usage.peak_memory != FIXED_NONE)
            more = put_job(&writer, job, usage, is_shared[i]);
    }
    free(is_shared);
    free(usages);
    free(writer.cells);
    buf_free(&writer.name);
    buf_free(&writer.output);
}

void job_rows_free(struct job_rows *rows)
{
    jobs_free(&rows->jobs);
    dict_free(&rows->images);
    dict_free(&rows->keys);
    free(rows->programs.items);
    free(rows->ids.items);
    buf_free(&rows->key);
}
