/* Finds the runs among files: recordings, the tables of one, and saved summaries. */
#include "base/text.h"
#include "report/private.h"
#include "source/procmon/procmon.h"

const char *const side_names[] = {[OLD] = "old", [NEW] = "new"};

/* The files of one folder. */
struct search {
    struct report *report;
    size_t side, first; /* of its runs */
    os_paths of_processes, others;
};

static size_t count_found(const struct search *search)
{
    return search->report->runs[search->side].count - search->first;
}

static struct run *found_run(const struct search *search, size_t number)
{
    return search->report->runs[search->side].items[search->first + number];
}

static bool has_name(const struct search *search, const char *name)
{
    for (size_t i = 0; i < search->report->runs[search->side].count; i++)
        if (str_is_nocase(str_of(search->report->runs[search->side].items[i]->name), name))
            return true;
    return false;
}

static struct run *add_run(struct search *search, struct str base)
{
    struct report *report = search->report;
    if (!base.len || str_among(base, ". .."))
        base = STR("recording");
    struct run *run = arena_zeroed(&report->arena, 1, sizeof *run);
    *run = (struct run){.report = report, .side = search->side, .name = str_copy(&report->arena, base).ptr};
    for (size_t number = 2; has_name(search, run->name); number++)
        run->name = TEXT(report, "%.*s-%zu", STR_ARG(base), number);
    VEC_PUSH(report->runs[search->side], run);
    return run;
}

static struct run *run_with_prefix(struct search *search, struct str prefix)
{
    for (size_t i = 0; i < count_found(search); i++)
        if (str_is(prefix, found_run(search, i)->prefix))
            return found_run(search, i);
    struct str base = path_base(prefix);
    if (base.len && strchr(".-_", base.ptr[base.len - 1]))
        base.len--;
    struct run *run = add_run(search, base.len ? base : path_base(path_dir(prefix)));
    run->prefix = str_copy(&search->report->arena, prefix).ptr;
    return run;
}

static struct str without_ending(struct str name, const char *endings)
{
    size_t dot = name.len;
    while (dot && name.ptr[dot - 1] != '.')
        dot--;
    return dot && str_among(str_skip(name, dot), endings) ? str_head(name, dot - 1) : name;
}

static void take_recording(struct search *search, const char *path)
{
    struct str unpacked = without_ending(path_base(str_of(path)), "zip cab 7z gz bz2 xz zst");
    bool is_log = str_ends_nocase(unpacked, ".pml") || file_holds_procmon_log(path);
    if (!is_log && !file_holds_trace(path))
        return;
    struct run *run =
        add_run(search, without_ending(without_ending(unpacked, "tar tgz diagsession vspx"), "etl pml csv"));
    if (is_log)
        run->log = path;
    else
        run->trace = path;
}

/* With the dot that followed it. */
static struct str stem_of(const char *path)
{
    struct str stem = path_without_compression(str_of(path));
    return str_ends_nocase(stem, ".csv") ? str_head(stem, stem.len - strlen("csv")) : str_of(path);
}

/* As etl2csv --into names it. */
static bool take_by_name(struct search *search, const char *path, const struct heading *heading)
{
    struct str stem = stem_of(path);
    for (size_t i = 0; i < RECORDED_TABLE_COUNT; i++) {
        const char *ending = TEXT(search->report, "%s.", run_table_names[i]);
        struct str prefix = str_head(stem, stem.len - MIN(strlen(ending), stem.len));
        if (str_ends_nocase(stem, ending) && (!prefix.len || !is_letter(prefix.ptr[prefix.len - 1]))) {
            struct run *run = run_with_prefix(search, prefix);
            run->tables[i] = source_at(search->report, path);
            run->is_combined |= (i == TABLE_FILE || i == TABLE_DISK) && heading_has(heading, COL_COMBINED) &&
                                !heading_has(heading, COL_LENGTH);
            return true;
        }
    }
    return false;
}

static void read_first_row(struct report *report, const char *path, struct kept_rows *row)
{
    table_run(&path, 1, report->reading, kept_rows_open(row, 1), &(struct diag){0});
}

static void take_table(struct search *search, const char *path)
{
    struct kept_rows row = {0};
    read_first_row(search->report, path, &row);
    const struct heading *heading = &row.heading;
    bool has_events = heading_is(heading, TABLE_OF_STARTS_AND_EXITS);
    if (heading_is_of_sums(heading) || has_events || !take_by_name(search, path, heading)) {
        bool lists_operations = heading_is(heading, TABLE_OF_OPERATIONS) && heading_has(heading, COL_TIME);
        if (lists_operations && !heading_has(heading, COL_PAGING))
            diag_fail(
                search->report->diag,
                "%s: this lists I/O, but is no file table of etwpipe's; give the trace itself, or sum this with iosum",
                path);
        else if (lists_operations)
            run_with_prefix(search, stem_of(path))->tables[TABLE_FILE] = source_at(search->report, path);
        else if (has_events || heading_is(heading, TABLE_OF_PROCESSES))
            VEC_PUSH(search->of_processes, path);
        else
            VEC_PUSH(search->others, path);
    }
    kept_rows_free(&row);
}

/* The command that procwatch ran has the first row of both its tables. */
static bool start_alike(struct report *report, const char *path, const char *other)
{
    struct kept_rows rows[2] = {0};
    read_first_row(report, path, &rows[0]);
    read_first_row(report, other, &rows[1]);
    const struct cell pids[] = {kept_cell(&rows[0], 0, "Pid"), kept_cell(&rows[1], 0, "Pid")};
    bool alike = cell_number(&pids[0]) == cell_number(&pids[1]);
    kept_rows_free(&rows[0]);
    kept_rows_free(&rows[1]);
    return alike;
}

static const char *events_beside(struct report *report, const char *path, char joint)
{
    struct str stem = stem_of(path);
    const char *compression = path + path_without_compression(str_of(path)).len;
    return TEXT(report, "%.*s%cevents.csv%s", (int)stem.len - 1, stem.ptr, joint, compression);
}

bool runs_read_unnamed(struct report *report, const char *path)
{
    for (size_t side = OLD; side <= NEW; side++)
        for (size_t i = 0; i < report->inputs[side].count; i++)
            for (const char *joint = ".-"; *joint; joint++)
                if (os_same_file(events_beside(report, report->inputs[side].items[i], *joint), path))
                    return true;
    return false;
}

/* Gives a table of processes to the run whose file table it belongs to. */
static void take_processes(struct search *search, const char *path, bool may_be_alone)
{
    struct report *report = search->report;
    struct run *owner = NULL;
    for (size_t i = 0; i < count_found(search); i++) {
        struct run *run = found_run(search, i);
        const char *files = run->tables[TABLE_FILE].name;
        if (!files || run_has(run, TABLE_PROCESSES))
            continue;
        bool is_only_pair = count_found(search) == 1 && search->of_processes.count == 1;
        bool is_named_alike = strcmp(path, events_beside(report, files, '.')) == 0 ||
                              strcmp(path, events_beside(report, files, '-')) == 0;
        if (is_named_alike || (is_only_pair && start_alike(report, path, files)))
            owner = run;
    }
    if (!owner && !may_be_alone)
        return;
    owner = owner ? owner : run_with_prefix(search, stem_of(path));
    owner->tables[TABLE_PROCESSES] = source_at(report, path);
    owner->is_of_command = true;
}

static void take_tables(struct search *search, os_paths files, bool is_folder)
{
    struct report *report = search->report;
    for (size_t i = 0; i < files.count; i++)
        if (!is_folder || str_ends_nocase(path_without_compression(str_of(files.items[i])), ".csv"))
            take_table(search, files.items[i]);
    for (const char *joint = ".-"; !is_folder && count_found(search) && *joint; joint++)
        if (os_kind_of(events_beside(report, files.items[0], *joint)) == OS_FILE)
            take_processes(search, events_beside(report, files.items[0], *joint), false);
    for (size_t i = 0; i < search->of_processes.count; i++)
        take_processes(search, search->of_processes.items[i], true);
    /* Beside a recording's tables, any other is one of its own that the page does not show. */
    for (size_t i = count_found(search) ? search->others.count : 0; i < search->others.count; i++)
        run_with_prefix(search, stem_of(search->others.items[i]))->summary = search->others.items[i];
    free(search->of_processes.items);
    free(search->others.items);
}

bool runs_find(struct report *report, size_t side, const char *path)
{
    if (os_kind_of(path) == OS_MISSING)
        return diag_fail(report->diag, "%s: no such file or folder; name traces or their tables", path);
    struct search search = {.report = report, .side = side, .first = report->runs[side].count};
    bool is_folder = os_kind_of(path) == OS_FOLDER;
    os_paths files = {0};
    run_list_add(path, &report->arena, &files, report->diag);
    for (size_t i = 0; i < files.count; i++) {
        /* A shown command reads the same on every system. */
        if (is_folder)
            files.items[i] = TEXT(report, "%s%s%s", path, str_ends_nocase(str_of(path), "/") ? "" : "/",
                                  path_base(str_of(files.items[i])).ptr);
        take_recording(&search, files.items[i]);
    }
    /* Tables beside recordings were made from those. */
    if (!count_found(&search))
        take_tables(&search, files, is_folder);
    if (!count_found(&search))
        diag_fail(report->diag, "%s: no traces or tables in it; name a folder that has some", path);
    free(files.items);
    return !report->diag->failed;
}
