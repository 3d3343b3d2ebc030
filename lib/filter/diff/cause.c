/* Why a total changed between two builds. All that it says is a fact in their summaries. */
#include "base/sort.h"
#include "filter/diff/builds.h"
#include "table/write/writer.h"

/* A fact is told only if it comes to this part of the change. */
enum { LARGE_PART = 4, NOTABLE_PART = 10 };
enum { MOST_NAMED_EDITS = 10, MOST_NAMED_JOBS = 3 };

struct inquiry {
    const struct builds *builds;
    struct cause *cause;
    struct buf *text;
    int sign;
    size_t more, less; /* the side that has more of the metric, and the other */
    fixed gross;       /* the changes that go the way of the total, added up */
};

static void begin_sentence(const struct inquiry *inquiry)
{
    buf_puts(inquiry->text, inquiry->text->len ? " " : "");
}

static void add_program(const struct inquiry *inquiry, uint32_t program)
{
    builds_describe_job(inquiry->builds, &(struct build_job){.program = program, .name = NO_PLACE}, inquiry->text);
}

/* The toolchain's files are known by their names alone. */
static void add_file(const struct inquiry *inquiry, uint32_t file)
{
    struct str path = inquiry->builds->files.items[file].path;
    buf_add(inquiry->text, is_toolchain_file(path) ? path_base(path) : builds_file_name(inquiry->builds, file));
}

static fixed growth_of(const struct inquiry *inquiry, const struct file_traffic *traffic)
{
    return traffic->size[inquiry->more] - traffic->size[inquiry->less];
}

static void tell_edit(const struct inquiry *inquiry, uint32_t place)
{
    const struct build_file *file = &inquiry->builds->files.items[place];
    begin_sentence(inquiry);
    add_file(inquiry, place);
    if (file->is_made[NEW]) {
        buf_puts(inquiry->text, ", which ");
        add_program(inquiry, file->writer[NEW]);
        buf_puts(inquiry->text, " writes,");
    }
    buf_puts(inquiry->text, " changed, from ");
    buf_fixed(inquiry->text, file->length[OLD], 0);
    buf_puts(inquiry->text, " to ");
    buf_fixed(inquiry->text, file->length[NEW], 0);
    buf_puts(inquiry->text, " bytes");
    /* Under a cache, a compiler reads each file twice. */
    fixed readers = file->cache_readers[NEW] ? file->cache_readers[NEW] : file->compiler_readers[NEW];
    if (readers && !is_source_file(file->path)) {
        buf_puts(inquiry->text, ", and has ");
        buf_fixed(inquiry->text, readers, 0);
        buf_puts(inquiry->text, readers == FIXED_ONE ? " reader" : " readers");
    }
    buf_char(inquiry->text, '.');
}

static void tell_edits(const struct inquiry *inquiry)
{
    size_t count = inquiry->cause->edits.count;
    for (size_t i = 0; i < MIN(count, MOST_NAMED_EDITS); i++)
        tell_edit(inquiry, inquiry->cause->edits.items[i]);
    if (count > MOST_NAMED_EDITS)
        buf_printf(inquiry->text, " %zu more file%s changed.", count - MOST_NAMED_EDITS,
                   plural_s(count - MOST_NAMED_EDITS));
}

/* Some files, and the one among them that weighs most. */
struct file_set {
    size_t count, new_count;
    fixed size, largest_size;
    uint32_t largest;
};

static void add_to_set(struct file_set *set, uint32_t file, fixed size)
{
    if (!set->count++ || size > set->largest_size) {
        set->largest = file;
        set->largest_size = size;
    }
    set->size += size;
}

static void add_set(const struct inquiry *inquiry, const struct file_set *set)
{
    add_file(inquiry, set->largest);
    if (set->count > 1)
        buf_printf(inquiry->text, " and %zu other file%s", set->count - 1, plural_s(set->count - 1));
    buf_puts(inquiry->text, set->count > 1 ? " are " : " is ");
}

static bool is_of_program(const struct file_traffic *traffic, uint32_t program)
{
    return program == NO_PLACE || traffic->program == program;
}

/* The names of the files that only one side read. Without jobs, folders that moved may not have been matched. */
static struct dict names_left_behind(const struct inquiry *inquiry)
{
    struct dict names = {0};
    for (size_t i = 0; !inquiry->builds->has_jobs && i < inquiry->builds->files.count; i++) {
        const struct build_file *file = &inquiry->builds->files.items[i];
        if (file->is_used[inquiry->less] && !file->is_used[inquiry->more])
            dict_add(&names, path_base(file->path));
    }
    return names;
}

/* The files that are read more often, and have not changed themselves: those that an #include brings with it. */
static struct file_set files_read_more(const struct inquiry *inquiry, uint32_t program)
{
    const struct builds *builds = inquiry->builds;
    struct dict left_behind = names_left_behind(inquiry);
    struct file_set set = {0};
    struct map seen = {0};
    for (size_t i = 0; i < builds->traffic.count; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        const struct build_file *file = &builds->files.items[traffic->file];
        if (traffic->type != TRAFFIC_READ || !is_of_program(traffic, program) || growth_of(inquiry, traffic) <= 0)
            continue;
        bool is_new = !file->is_used[inquiry->less] && dict_find(&left_behind, path_base(file->path)) == NOT_FOUND;
        bool has_same_length = file->length[OLD] != FIXED_NONE && file->length[OLD] == file->length[NEW];
        bool is_own_output = file->writer[inquiry->more] == traffic->program || is_object_file(file->path) ||
                             str_find(file->path, TEMPORARY_NAME) != NOT_FOUND;
        if (!(is_new || has_same_length) || is_own_output)
            continue;
        bool is_first = map_put(&seen, traffic->file, true) == MAP_ABSENT;
        add_to_set(&set, traffic->file, growth_of(inquiry, traffic));
        set.count -= !is_first;
        set.new_count += is_new && is_first;
    }
    dict_free(&left_behind);
    map_free(&seen);
    return set;
}

static void add_files_read_more(const struct inquiry *inquiry, const struct file_set *set)
{
    add_set(inquiry, set);
    if (set->new_count == set->count)
        buf_puts(inquiry->text, inquiry->sign > 0 ? "newly read" : "no longer read");
    else
        buf_puts(inquiry->text, inquiry->sign > 0 ? "read more often" : "read less often");
}

/* NULL if none has that part of `change`. */
static const struct file_traffic *largest_traffic(const struct inquiry *inquiry, uint32_t program, fixed change)
{
    const struct file_traffic *largest = NULL;
    for (size_t i = 0; i < inquiry->builds->traffic.count; i++) {
        const struct file_traffic *traffic = &inquiry->builds->traffic.items[i];
        if (is_of_program(traffic, program) && (!largest || growth_of(inquiry, traffic) > growth_of(inquiry, largest)))
            largest = traffic;
    }
    return largest && change > 0 && LARGE_PART * growth_of(inquiry, largest) >= change ? largest : NULL;
}

static void add_traffic(const struct inquiry *inquiry, const struct file_traffic *traffic)
{
    bool is_write = traffic->type == TRAFFIC_WRITE;
    if (is_write && !traffic->is_in[inquiry->less] &&
        !inquiry->builds->files.items[traffic->file].is_made[inquiry->less]) {
        add_file(inquiry, traffic->file);
        buf_puts(inquiry->text, inquiry->sign > 0 ? " is newly written, with " : " is no longer written, and had ");
        buf_size(inquiry->text, growth_of(inquiry, traffic));
        return;
    }
    add_program(inquiry, traffic->program);
    buf_puts(inquiry->text, is_write ? " wrote " : " read ");
    buf_size(inquiry->text, growth_of(inquiry, traffic));
    buf_puts(inquiry->text, inquiry->sign > 0 ? " more " : " less ");
    buf_puts(inquiry->text, is_write ? "to " : "of ");
    add_file(inquiry, traffic->file);
}

/* A compiler that finds its precompiled header unusable reads only the start of it, and then all that it stands for. */
static void tell_precompiled_header(const struct inquiry *inquiry, uint32_t program)
{
    for (size_t i = 0; i < inquiry->builds->traffic.count; i++) {
        const struct file_traffic *traffic = &inquiry->builds->traffic.items[i];
        bool is_mapped_by_fewer = traffic->type == TRAFFIC_MAP && traffic->program == program &&
                                  2 * traffic->readers[inquiry->more] < traffic->readers[inquiry->less];
        if (!is_mapped_by_fewer || !is_precompiled_file(inquiry->builds->files.items[traffic->file].path))
            continue;
        begin_sentence(inquiry);
        buf_puts(inquiry->text, "The precompiled ");
        add_file(inquiry, traffic->file);
        buf_puts(inquiry->text, " is mapped by ");
        buf_fixed(inquiry->text, traffic->readers[NEW], 0);
        buf_puts(inquiry->text, traffic->readers[NEW] == FIXED_ONE ? " process, against " : " processes, against ");
        buf_fixed(inquiry->text, traffic->readers[OLD], 0);
        buf_puts(inquiry->text, " before.");
        return;
    }
}

static void tell_foreign_headers(const struct inquiry *inquiry)
{
    const struct builds *builds = inquiry->builds;
    struct file_set set = {0};
    for (uint32_t i = 0; i < builds->files.count; i++) {
        const struct build_file *file = &builds->files.items[i];
        if (file_has_changed(file) && file->compiler_readers[NEW] && is_header_file(file->path) &&
            !project_has(&builds->project, file->path))
            add_to_set(&set, i, fixed_abs(file->length[NEW] - file->length[OLD]));
    }
    if (!set.count)
        return;
    begin_sentence(inquiry);
    buf_puts(inquiry->text, "Outside the project, ");
    buf_add(inquiry->text, builds->files.items[set.largest].path);
    if (set.count > 1)
        buf_printf(inquiry->text, " and %zu other header%s have other lengths.", set.count - 1,
                   plural_s(set.count - 1));
    else
        buf_puts(inquiry->text, " has another length.");
}

/* Of some jobs, those of the program that has the most of their change. A cache or a linker mostly follows the
 * compiler. */
struct leaders {
    uint32_t program;
    size_t count;
    fixed change;
};

static struct leaders leaders_of(const struct builds *builds, const job_changes *jobs)
{
    struct leaders *all = mem_zeroed(builds->programs.count, sizeof *all), best = {0};
    for (size_t i = 0; i < jobs->count; i++) {
        struct leaders *own = &all[jobs->items[i].job->program];
        own->program = jobs->items[i].job->program;
        own->count++;
        own->change += jobs->items[i].change;
    }
    fixed best_weight = 0;
    for (size_t i = 0; i < builds->programs.count; i++) {
        bool is_follower = builds->programs.items[i].traits & (COMPILER_CACHE | LINKER);
        fixed weight = is_follower ? all[i].change / LARGE_PART : all[i].change;
        if (all[i].count && (!best.count || weight > best_weight)) {
            best = all[i];
            best_weight = weight;
        }
    }
    free(all);
    return best;
}

static const struct build_job *first_of_program(const job_changes *jobs, uint32_t program)
{
    size_t i = 0;
    while (jobs->items[i].job->program != program)
        i++;
    return jobs->items[i].job;
}

/* How the jobs of one program changed. */
struct program_growth {
    fixed bytes;                     /* their change in Size, also if the limit is on another metric */
    const struct file_traffic *data; /* an input, as of an archiver, whose own growth is much of that; or NULL */
};

/* By program. The caller frees it. */
static struct program_growth *growth_by_program(const struct inquiry *inquiry, const job_changes *jobs)
{
    const struct builds *builds = inquiry->builds;
    struct program_growth *programs = mem_zeroed(builds->programs.count, sizeof *programs);
    for (size_t i = 0; i < jobs->count; i++) {
        const fixed *sizes = jobs->items[i].job->costs[COST_SIZE];
        programs[jobs->items[i].job->program].bytes += MAX(sizes[inquiry->more], 0) - MAX(sizes[inquiry->less], 0);
    }
    for (size_t i = 0; i < builds->traffic.count; i++) {
        const struct file_traffic *traffic = &builds->traffic.items[i];
        const struct build_file *file = &builds->files.items[traffic->file];
        struct program_growth *own = &programs[traffic->program];
        bool compiles = builds->programs.items[traffic->program].traits & (COMPILER | COMPILER_CACHE);
        bool is_data = !compiles && traffic->type == TRAFFIC_READ && !file->is_made[inquiry->more] &&
                       file_has_changed(file) && !is_source_file(file->path) && !is_header_file(file->path);
        fixed least = own->data ? growth_of(inquiry, own->data) : own->bytes / LARGE_PART;
        if (is_data && own->bytes > 0 && growth_of(inquiry, traffic) > least)
            own->data = traffic;
    }
    return programs;
}

/* The jobs of a program whose data grew need no edit to account for them. */
static void find_edits(const struct inquiry *inquiry, const job_changes *jobs, const struct program_growth *programs)
{
    job_changes others = {0};
    for (size_t i = 0; i < jobs->count; i++)
        if (!programs[jobs->items[i].job->program].data)
            VEC_PUSH(others, jobs->items[i]);
    if (others.count)
        edits_find(inquiry->builds, &others, &inquiry->cause->edits);
    free(others.items);
}

static void tell_changed_jobs(const struct inquiry *inquiry, const job_changes *jobs, enum job_cost cost)
{
    const struct builds *builds = inquiry->builds;
    struct leaders leaders = leaders_of(builds, jobs);
    struct program_growth *programs = growth_by_program(inquiry, jobs);
    fixed bytes = programs[leaders.program].bytes;
    const struct file_traffic *data = programs[leaders.program].data;
    find_edits(inquiry, jobs, programs);
    free(programs);
    tell_edits(inquiry);
    if (!inquiry->cause->edits.count)
        tell_foreign_headers(inquiry);
    begin_sentence(inquiry);
    if (leaders.count > 1) {
        buf_printf(inquiry->text, "%zu jobs of ", leaders.count);
        add_program(inquiry, leaders.program);
    } else {
        buf_puts(inquiry->text, "The work of ");
        builds_describe_job(builds, first_of_program(jobs, leaders.program), inquiry->text);
    }
    buf_puts(inquiry->text, inquiry->sign > 0 ? " rose" : " fell");

    /* Files are also read less, and mapped less, because jobs did not run. */
    bool ran_all_jobs = !builds->programs.items[leaders.program].unrun_jobs;
    if (inquiry->sign < 0 && !ran_all_jobs)
        bytes = 0;
    struct file_set read_more = files_read_more(inquiry, leaders.program);
    const struct file_traffic *largest = largest_traffic(inquiry, leaders.program, bytes);
    /* A file that a compiler embeds comes back several times over in what it writes. */
    fixed part = read_more.new_count == read_more.count ? NOTABLE_PART : LARGE_PART;
    if (data) {
        buf_puts(inquiry->text, "; ");
        add_traffic(inquiry, data);
    } else if (read_more.count && bytes > 0 && part * read_more.size >= bytes) {
        buf_puts(inquiry->text, "; ");
        add_files_read_more(inquiry, &read_more);
    } else if (largest && cost == COST_SIZE && !inquiry->cause->edits.count) {
        buf_puts(inquiry->text, "; ");
        add_traffic(inquiry, largest);
    }
    buf_char(inquiry->text, '.');
    if (ran_all_jobs)
        tell_precompiled_header(inquiry, leaders.program);
}

/* The jobs that only one of the builds has. */
static void tell_lone_jobs(const struct inquiry *inquiry, const job_changes *jobs)
{
    const struct builds *builds = inquiry->builds;
    struct leaders leaders = leaders_of(builds, jobs);
    begin_sentence(inquiry);
    buf_printf(inquiry->text, "%zu job%s of ", leaders.count, plural_s(leaders.count));
    add_program(inquiry, leaders.program);
    if (inquiry->sign > 0)
        buf_puts(inquiry->text, leaders.count == 1 ? " is new" : " are new");
    else
        buf_puts(inquiry->text, " did not run");
    size_t named = 0;
    for (size_t i = 0; i < jobs->count && named < MOST_NAMED_JOBS; i++) {
        const struct build_job *job = jobs->items[i].job;
        if (job->program != leaders.program || job->name == NO_PLACE)
            continue;
        buf_puts(inquiry->text, named++ ? ", " : ": ");
        buf_add(inquiry->text, builds_file_name(builds, job->name));
    }
    if (named && named < leaders.count)
        buf_printf(inquiry->text, " and %zu more", leaders.count - named);
    buf_char(inquiry->text, '.');
}

static void tell_new_output(const struct inquiry *inquiry)
{
    const struct file_traffic *largest = largest_traffic(inquiry, NO_PLACE, inquiry->gross);
    if (!largest || largest->type != TRAFFIC_WRITE || largest->is_in[inquiry->less])
        return;
    begin_sentence(inquiry);
    add_traffic(inquiry, largest);
    buf_char(inquiry->text, '.');
}

static int by_falling_change(const void *a, const void *b, void *context)
{
    (void)context;
    return COMPARE(((const struct job_change *)b)->change, ((const struct job_change *)a)->change);
}

/* A limit can be so tight that a change within the noise breaks it. Only an edit is then worth telling. */
static void tell_small_edits(const struct inquiry *inquiry, job_changes *jobs)
{
    VEC_SORT(*jobs, by_falling_change, NULL);
    edits_find(inquiry->builds, jobs, &inquiry->cause->edits);
    tell_edits(inquiry);
}

/* By program: how far all of its jobs went the way of the total. The caller frees it. */
static fixed *net_changes(const struct inquiry *inquiry, enum job_cost cost)
{
    const struct builds *builds = inquiry->builds;
    fixed *changes = mem_zeroed(builds->programs.count, sizeof *changes);
    for (size_t i = 0; i < builds->jobs.count; i++) {
        const struct build_job *job = &builds->jobs.items[i];
        if (job->fate != JOB_MISSING)
            changes[job->program] +=
                (job_cost_carried(builds, job, cost) - job_cost_or_zero(job, cost, OLD)) * inquiry->sign;
    }
    return changes;
}

static void explain_by_jobs(struct inquiry *inquiry, enum job_cost cost)
{
    /* Bytes hardly vary between runs, but paths are written into objects. Times and memory do vary. */
    const fixed noise_part = cost == COST_SIZE ? 100 : 10;
    const struct builds *builds = inquiry->builds;
    job_changes changed = {0}, lone = {0}, slight = {0};
    fixed changed_sum = 0, lone_sum = 0, *net = net_changes(inquiry, cost);
    for (size_t i = 0; i < builds->jobs.count; i++) {
        const struct build_job *job = &builds->jobs.items[i];
        fixed old = MAX(job->costs[cost][OLD], 0), change = (job_cost_carried(builds, job, cost) - old) * inquiry->sign;
        if (change <= 0 || job->fate == JOB_SKIPPED_BEFORE || (job->fate == JOB_PARTLY_SKIPPED && inquiry->sign < 0))
            continue;
        /* The workers of a pool share their files out anew in each build. */
        bool has_only_moved = !job_traits(builds, job) && job->fate != JOB_MISSING && cost != COST_PEAK_MEMORY &&
                              NOTABLE_PART * net[job->program] < change;
        if (has_only_moved || job->fate == JOB_REPLACED)
            continue;
        if (job->fate == JOB_NEW || job->fate == JOB_MISSING) {
            VEC_PUSH(lone, (struct job_change){.job = job, .change = change});
            lone_sum += change;
        } else if (noise_part * change > old) {
            VEC_PUSH(changed, (struct job_change){.job = job, .change = change});
            changed_sum += change;
        } else {
            VEC_PUSH(slight, (struct job_change){.job = job, .change = change});
        }
        inquiry->gross += change;
    }
    VEC_SORT(changed, by_falling_change, NULL);
    VEC_SORT(lone, by_falling_change, NULL);
    if (changed.count && NOTABLE_PART * changed_sum >= inquiry->gross)
        tell_changed_jobs(inquiry, &changed, cost);
    if (lone.count && NOTABLE_PART * lone_sum >= inquiry->gross) {
        tell_lone_jobs(inquiry, &lone);
        if (cost == COST_SIZE && inquiry->sign > 0)
            tell_new_output(inquiry);
    }
    if (!inquiry->text->len && slight.count && cost == COST_SIZE)
        tell_small_edits(inquiry, &slight);
    free(net);
    free(slight.items);
    free(changed.items);
    free(lone.items);
}

/* Names the program that read the first of those files, unless the summaries name none. */
static void add_main_reader(const struct inquiry *inquiry, const struct file_set *set)
{
    const struct file_traffic *largest = NULL;
    for (size_t i = 0; i < inquiry->builds->traffic.count; i++) {
        const struct file_traffic *traffic = &inquiry->builds->traffic.items[i];
        bool is_of_file = traffic->file == set->largest && traffic->type == TRAFFIC_READ;
        if (is_of_file && (!largest || growth_of(inquiry, traffic) > growth_of(inquiry, largest)))
            largest = traffic;
    }
    if (!largest || !inquiry->builds->programs.items[largest->program].name.len)
        return;
    fixed own = files_read_more(inquiry, largest->program).size;
    if (2 * own > set->size) {
        buf_puts(inquiry->text, own == set->size ? ", by " : ", mostly by ");
        add_program(inquiry, largest->program);
        return;
    }
    buf_puts(inquiry->text, "; ");
    add_traffic(inquiry, largest);
}

static void explain_by_files(struct inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->builds->traffic.count; i++)
        inquiry->gross += growth_of(inquiry, &inquiry->builds->traffic.items[i]);
    struct file_set read_more = files_read_more(inquiry, NO_PLACE);
    const struct file_traffic *largest = largest_traffic(inquiry, NO_PLACE, inquiry->gross);
    bool is_of_files = read_more.count && inquiry->gross > 0 && LARGE_PART * read_more.size >= inquiry->gross;
    if (!is_of_files && !largest)
        return;
    begin_sentence(inquiry);
    if (is_of_files) {
        add_files_read_more(inquiry, &read_more);
        add_main_reader(inquiry, &read_more);
    } else {
        add_traffic(inquiry, largest);
    }
    buf_char(inquiry->text, '.');
}

static fixed misses_per_job(const struct build_program *program, size_t side)
{
    return program->misses[side] / (fixed)MAX(program->job_counts[side], 1);
}

/* Returns whether failed opens are most of a change in Count. A longer include path makes more in each job. */
static bool explain_by_misses(const struct inquiry *inquiry)
{
    const struct builds *builds = inquiry->builds;
    fixed count_change = 0, most = 0;
    uint32_t leader = NO_PLACE;
    for (size_t i = 0; i < builds->traffic.count; i++)
        count_change += builds->traffic.items[i].count[inquiry->more] - builds->traffic.items[i].count[inquiry->less];
    for (uint32_t i = 0; i < builds->programs.count; i++) {
        const struct build_program *program = &builds->programs.items[i];
        fixed jobs = (fixed)MAX(MIN(program->job_counts[OLD], program->job_counts[NEW]), 1);
        fixed change = (misses_per_job(program, inquiry->more) - misses_per_job(program, inquiry->less)) * jobs;
        if (program->misses[inquiry->less] && change > most) {
            most = change;
            leader = i;
        }
    }
    if (leader == NO_PLACE || LARGE_PART * most < count_change)
        return false;
    const struct build_program *program = &builds->programs.items[leader];
    add_program(inquiry, leader);
    buf_printf(inquiry->text, " has %s failed opens%s: ", inquiry->sign > 0 ? "more" : "fewer",
               builds->has_jobs ? " in each job" : "");
    buf_fixed(inquiry->text, misses_per_job(program, NEW), 0);
    buf_puts(inquiry->text, ", against ");
    buf_fixed(inquiry->text, misses_per_job(program, OLD), 0);
    buf_puts(inquiry->text, " before.");
    return 2 * most > count_change;
}

void cause_find(struct cause *cause, const struct builds *builds, enum column_id metric, int sign)
{
    struct inquiry inquiry = {.builds = builds,
                              .cause = cause,
                              .text = &cause->sentences,
                              .sign = sign,
                              .more = sign > 0 ? NEW : OLD,
                              .less = sign > 0 ? OLD : NEW};
    enum job_cost cost = job_cost_of(metric == COL_COUNT ? COL_SIZE : metric);
    struct inquiry of_misses = inquiry;
    struct buf misses = {0};
    of_misses.text = &misses;
    bool is_of_misses = metric == COL_COUNT && explain_by_misses(&of_misses);
    if (builds->has_jobs && cost != COST_COUNT)
        explain_by_jobs(&inquiry, cost);
    else if (cost == COST_SIZE && !is_of_misses)
        explain_by_files(&inquiry);
    if (misses.len) {
        begin_sentence(&inquiry);
        buf_add(&cause->sentences, buf_str(&misses));
    }
    buf_free(&misses);
}

void cause_free(struct cause *cause)
{
    buf_free(&cause->sentences);
    free(cause->edits.items);
}
