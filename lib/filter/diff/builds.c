/* The old build and the new side by side, by program, file and job. Of repeated runs it has the medians. */
#include "filter/diff/builds.h"

enum { KEY_IMAGE, KEY_TYPE, KEY_PATH, KEY_OUTPUT, KEY_COUNT };
static const enum column_id key_ids[KEY_COUNT] = {
    [KEY_IMAGE] = COL_IMAGE_NAME, [KEY_TYPE] = COL_TYPE, [KEY_PATH] = COL_FILE_NAME, [KEY_OUTPUT] = COL_OUTPUT};
static const enum column_id cost_ids[COST_COUNT] = {
    [COST_SIZE] = COL_JOB_SIZE, [COST_CPU_TIME] = COL_CPU_TIME, [COST_PEAK_MEMORY] = COL_PEAK_MEMORY};
static const char *const types[TRAFFIC_TYPE_COUNT] = {
    [TRAFFIC_READ] = "Read", [TRAFFIC_WRITE] = "Write", [TRAFFIC_MAP] = "Map", [TRAFFIC_MISS] = "Miss"};

void builds_choose_measures(struct measures *measures)
{
    static const enum column_id metrics[] = {COL_SIZE,     COL_COUNT,    COL_LENGTH,     COL_READERS,
                                             COL_JOB_SIZE, COL_CPU_TIME, COL_PEAK_MEMORY};
    for (size_t i = 0; i < KEY_COUNT; i++)
        VEC_PUSH(measures->keys, gate_summary_column(key_ids[i]));
    for (size_t i = 0; i < COUNT(metrics); i++)
        VEC_PUSH(measures->metrics, gate_summary_column(metrics[i]));
    measures->are_optional = true;
}

enum job_cost job_cost_of(enum column_id metric)
{
    enum job_cost cost = COST_SIZE;
    while (metric != COL_SIZE && cost < COST_COUNT && cost_ids[cost] != metric)
        cost++;
    return cost;
}

struct filling {
    struct builds *builds;
    const struct runs *runs;
    size_t key;
    bool is_in[2];
    fixed *values;
    struct map job_places;
};

/* The median of the runs that have a value, on each side where the key is usual. */
static void typical(const struct filling *filling, enum column_id id, fixed medians[2])
{
    const struct runs *runs = filling->runs;
    size_t metric = measures_metric_of(&runs->measures, id);
    medians[OLD] = medians[NEW] = FIXED_NONE;
    if (metric == NOT_FOUND)
        return;
    runs_values(runs, filling->key, metric, filling->values, (size_t[2]){0});
    for (size_t side = OLD; side <= NEW; side++) {
        fixed *values = filling->values + side * runs->counts[OLD];
        size_t known = 0;
        for (size_t i = 0; i < runs->counts[side]; i++)
            if (values[i] != FIXED_NONE)
                values[known++] = values[i];
        if (known && filling->is_in[side])
            medians[side] = known == 1 ? values[0] : median_of(values, known);
    }
}

static uint32_t program_named(struct builds *builds, struct str name)
{
    size_t place = dict_add(&builds->program_names, name);
    if (place == builds->programs.count)
        VEC_PUSH(builds->programs, (struct build_program){.name = builds->program_names.keys.items[place],
                                                          .traits = program_traits(name)});
    return (uint32_t)place;
}

static uint32_t file_at(struct builds *builds, struct str path)
{
    if (!path.len)
        return NO_PLACE;
    size_t place = dict_add(&builds->paths, path);
    if (place == builds->files.count)
        VEC_PUSH(builds->files, (struct build_file){.path = builds->paths.keys.items[place],
                                                    .length = {FIXED_NONE, FIXED_NONE},
                                                    .writer = {NO_PLACE, NO_PLACE}});
    return (uint32_t)place;
}

void add_cost(fixed *sum, enum job_cost cost, fixed value)
{
    if (cost == COST_PEAK_MEMORY)
        *sum = MAX(*sum, value);
    else
        fixed_add(sum, value);
}

static void add_job(struct filling *filling, uint32_t program, uint32_t name, uint32_t output)
{
    struct builds *builds = filling->builds;
    size_t place = map_number(&filling->job_places, (uint64_t)program << 32 | name);
    if (place == builds->jobs.count) {
        VEC_PUSH(builds->jobs, (struct build_job){.program = program, .name = name, .output = {NO_PLACE, NO_PLACE}});
        for (enum job_cost cost = 0; cost < COST_COUNT; cost++)
            VEC_LAST(builds->jobs).costs[cost][OLD] = VEC_LAST(builds->jobs).costs[cost][NEW] = FIXED_NONE;
    }
    struct build_job *job = &builds->jobs.items[place];
    for (enum job_cost cost = 0; cost < COST_COUNT; cost++) {
        fixed values[2];
        typical(filling, cost_ids[cost], values);
        for (size_t side = OLD; side <= NEW; side++)
            add_cost(&job->costs[cost][side], cost, values[side]);
    }
    fixed processes[2];
    typical(filling, COL_READERS, processes);
    for (size_t side = OLD; side <= NEW; side++) {
        if (!filling->is_in[side])
            continue;
        job->processes[side] += MAX(processes[side], job_cost_or_zero(job, COST_SIZE, side) ? FIXED_ONE : 0);
        builds->programs.items[program].job_counts[side] += !job->is_in[side];
        job->is_in[side] = true;
        job->output[side] = output;
    }
}

static void note_use(struct builds *builds, const struct file_traffic *traffic, size_t side, fixed length,
                     fixed readers)
{
    struct build_file *file = &builds->files.items[traffic->file];
    unsigned traits = builds->programs.items[traffic->program].traits;
    if (traffic->type == TRAFFIC_WRITE && traits & COMPILER_CACHE) {
        file->is_restored[side] = true;
    } else if (traffic->type == TRAFFIC_WRITE) {
        file->is_made[side] = true;
        file->writer[side] = traffic->program;
    } else if (traffic->type != TRAFFIC_MISS) {
        file->is_used[side] = true;
        file->length[side] = MAX(file->length[side], length);
        if (traits & COMPILER_CACHE)
            file->cache_readers[side] += MAX(readers, FIXED_ONE);
        else if (traits & COMPILER)
            file->compiler_readers[side] += MAX(readers, FIXED_ONE);
    }
}

static void add_traffic(struct filling *filling, uint32_t program, enum traffic_type type, uint32_t file)
{
    struct builds *builds = filling->builds;
    size_t place = map_get(&builds->traffic_places[type], (uint64_t)program << 32 | file);
    if (place == MAP_ABSENT) {
        map_put(&builds->traffic_places[type], (uint64_t)program << 32 | file, place = builds->traffic.count);
        VEC_PUSH(builds->traffic, (struct file_traffic){.program = program, .file = file, .type = type});
    }
    struct file_traffic *traffic = &builds->traffic.items[place];
    fixed sizes[2], counts[2], lengths[2], readers[2];
    typical(filling, COL_SIZE, sizes);
    typical(filling, COL_COUNT, counts);
    typical(filling, COL_LENGTH, lengths);
    typical(filling, COL_READERS, readers);
    for (size_t side = OLD; side <= NEW; side++) {
        if (!filling->is_in[side])
            continue;
        traffic->is_in[side] = true;
        traffic->size[side] += MAX(sizes[side], 0);
        traffic->count[side] += MAX(counts[side], 0);
        traffic->readers[side] += MAX(readers[side], 0);
        if (type == TRAFFIC_MISS)
            builds->programs.items[program].misses[side] += MAX(counts[side], 0);
        note_use(builds, traffic, side, lengths[side], readers[side]);
    }
}

static void add_key(struct filling *filling, const struct str texts[KEY_COUNT])
{
    struct builds *builds = filling->builds;
    size_t present[2];
    runs_presence(filling->runs, filling->key, present);
    for (size_t side = OLD; side <= NEW; side++)
        filling->is_in[side] = present[side] && 2 * present[side] >= filling->runs->counts[side];
    if (!filling->is_in[OLD] && !filling->is_in[NEW])
        return;
    uint32_t program = program_named(builds, texts[KEY_IMAGE]), file = file_at(builds, texts[KEY_PATH]);
    if (str_is(texts[KEY_TYPE], "Job") && builds->has_jobs)
        add_job(filling, program, file, file_at(builds, texts[KEY_OUTPUT]));
    for (enum traffic_type type = 0; type < TRAFFIC_TYPE_COUNT && file != NO_PLACE; type++)
        if (str_is(texts[KEY_TYPE], types[type]))
            add_traffic(filling, program, type, file);
}

static void find_project(struct builds *builds)
{
    for (size_t i = 0; i < builds->traffic.count; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        const struct build_file *file = &builds->files.items[traffic->file];
        bool is_compiled = traffic->type == TRAFFIC_READ && traffic->is_in[NEW] && is_source_file(file->path) &&
                           builds->programs.items[traffic->program].traits & COMPILER;
        if (is_compiled)
            (file->is_made[NEW] ? project_add_output : project_add_source)(&builds->project, file->path);
    }
    for (size_t i = 0; i < builds->jobs.count; i++) {
        const struct build_job *job = &builds->jobs.items[i];
        const struct build_file *name = job->name == NO_PLACE ? NULL : &builds->files.items[job->name];
        bool is_of_source = name && is_source_file(name->path);
        if (is_of_source && !name->is_made[OLD] && !name->is_made[NEW])
            project_add_source(&builds->project, name->path);
        if (job->output[NEW] != NO_PLACE && (is_of_source || job_traits(builds, job) & COMPILER))
            project_add_output(&builds->project, builds->files.items[job->output[NEW]].path);
    }
    for (size_t i = 0; i < builds->traffic.count && builds->project.sources.is_known; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        const struct build_file *file = &builds->files.items[traffic->file];
        if (builds->programs.items[traffic->program].traits & BUILD_TOOL && file->is_used[NEW] &&
            is_makefile(file->path))
            project_add_near(&builds->project.outputs, file->path);
    }
    project_settle(&builds->project);
}

void builds_fill(struct builds *builds, const struct runs *runs)
{
    const struct measures *measures = &runs->measures;
    size_t places[KEY_COUNT];
    for (size_t i = 0; i < KEY_COUNT; i++)
        places[i] = measures_key(measures, key_ids[i]);
    if (places[KEY_TYPE] == NOT_FOUND || places[KEY_PATH] == NOT_FOUND)
        return;
    struct filling filling = {
        .builds = builds, .runs = runs, .values = mem_zeroed(runs->counts[OLD] + runs->counts[NEW], sizeof(fixed))};
    struct cell *cells = mem_zeroed(measures->keys.count, sizeof *cells);
    for (; filling.key < runs->keys.keys.count; filling.key++) {
        struct str texts[KEY_COUNT];
        runs_key_cells(runs, filling.key, cells);
        for (size_t i = 0; i < KEY_COUNT; i++)
            texts[i] = text_at(cells, places[i]);
        add_key(&filling, texts);
    }
    /* Without jobs, paths are shown whole. */
    if (builds->has_jobs)
        find_project(builds);
    map_free(&filling.job_places);
    free(filling.values);
    free(cells);
}

const struct file_traffic *builds_find_traffic(const struct builds *builds, struct str image, struct str type,
                                               struct str path)
{
    size_t program = dict_find(&builds->program_names, image), file = dict_find(&builds->paths, path);
    for (size_t i = 0; i < TRAFFIC_TYPE_COUNT && program != NOT_FOUND && file != NOT_FOUND; i++) {
        uint64_t place = map_get(&builds->traffic_places[i], (uint64_t)program << 32 | file);
        if (str_is(type, types[i]) && place != MAP_ABSENT)
            return &builds->traffic.items[place];
    }
    return NULL;
}

fixed builds_total(const struct builds *builds, enum job_cost cost, size_t side)
{
    fixed total = FIXED_NONE;
    for (size_t i = 0; i < builds->jobs.count; i++)
        add_cost(&total, cost, builds->jobs.items[i].costs[cost][side]);
    return total;
}

void builds_describe_job(const struct builds *builds, const struct build_job *job, struct buf *text)
{
    struct str program = builds->programs.items[job->program].name;
    buf_add(text, program.len ? program : STR("an unknown program"));
    if (job->name == NO_PLACE)
        return;
    buf_puts(text, " on ");
    buf_add(text, builds_file_name(builds, job->name));
}

void builds_free(struct builds *builds)
{
    for (size_t i = 0; i < TRAFFIC_TYPE_COUNT; i++)
        map_free(&builds->traffic_places[i]);
    dict_free(&builds->program_names);
    dict_free(&builds->paths);
    free(builds->programs.items);
    free(builds->files.items);
    free(builds->traffic.items);
    free(builds->jobs.items);
}
