/* A trace as one of its tables: the work of etl2csv. */
#include "source/etl/tables/tables.h"
#include "os/streams.h"
#include "source/etl/format/reader.h"

extern const struct trace_table log_table, info_table, counts_table, processes_table, disk_table, file_table,
    threads_table, images_table, faults_table, net_table, registry_table, cpu_table, samples_table, waits_table,
    spans_table, gc_table, jit_table, allocs_table, exceptions_table, hangs_table, interrupts_table;

const struct trace_table *const trace_tables[] = {
    &events_table,     &log_table,    &info_table,   &counts_table, &processes_table, &disk_table,       &file_table,
    &threads_table,    &images_table, &faults_table, &net_table,    &registry_table,  &cpu_table,        &samples_table,
    &waits_table,      &spans_table,  &gc_table,     &jit_table,    &allocs_table,    &exceptions_table, &hangs_table,
    &interrupts_table, NULL,
};

const struct trace_table *trace_table_named(const char *name)
{
    const struct trace_table *const *table = trace_tables;
    while (*table && !str_is_nocase(str_of(name), (*table)->name))
        table++;
    return *table;
}

bool trace_query_check(const struct trace_query *query, const struct trace_table *table, struct diag *diag)
{
    if ((query->flat && table != &events_table && table != &log_table) ||
        (query->events.count && !str_among(str_of(table->name), "events log counts spans")))
        return diag_fail(diag, "--event and --flat choose from events; use them with -t events");
    if (query->chain && table != &waits_table)
        return diag_fail(diag, "--chain follows waits; use it with -t waits");
    if (!query->begins.count != !query->ends.count || (query->begins.count && table != &spans_table))
        return diag_fail(diag, "--begin and --end go together, with -t spans");
    if (query->key && table != &spans_table)
        return diag_fail(diag, "--key pairs the events of spans; use it with -t spans");
    return true;
}

static void explain_absence(const struct table_maker *maker)
{
    const struct trace_table *table = maker->table;
    const char *name = maker->name;
    if (table->rows_from && !model_has_any(maker->model, table->rows_from))
        diag_say(maker->diag, DIAG_WARNING, "%s: no events for the %s table%s; record with %s", name, table->name,
                 maker->model->capture_masks & table->capture_mask ? ", though the recording asked for them" : "",
                 table->advice);
    else if (table->rows_from && roles_have(table->context, ROLE_THREAD_BEGIN) && !maker->model->processes.all.count)
        diag_say(maker->diag, DIAG_NOTE, "%s: no process events, so ImageName is empty; record with %s", name,
                 processes_table.advice);
}

/* Each session stamps an event with a time of its own, so the two copies cannot be told from two events. */
static bool check_overlap(const struct recording *recording, const struct trace_table *table, struct diag *diag)
{
    const struct etl_source *sources = recording->trace.sources.items;
    struct etl_filter rows = model_one_source(&recording->model, table->rows_from, table->rows_from);
    size_t pair[2];
    return !etl_find_overlap(&recording->trace, rows, pair) ||
           diag_fail(diag,
                     "%s: holds events for the %s table from the same time as %s, so rows would be doubled; give one "
                     "of them, or read each alone with etl2csv --each",
                     sources[pair[1]].name, table->name, sources[pair[0]].name);
}

bool trace_tables_open(struct recording *recording, const struct trace_table *const *tables, size_t count,
                       const struct trace_query *query, struct diag *diag)
{
    struct etl_filter context = {0};
    bool counts_identities = false;
    *recording = (struct recording){.trace.keeps_pdbs = picks_have(query->picks, COL_STACK) ||
                                                        picks_have(query->picks, COL_READY_STACK)};
    for (size_t i = 0; i < count; i++) {
        context = etl_either(context, etl_of_any_provider(tables[i]->context));
        counts_identities |= tables[i]->counts_identities;
        recording->trace.keeps_pdbs |= tables[i] == &samples_table || tables[i] == &interrupts_table;
    }
    bool is_open = recording_open(recording, query, context, counts_identities, diag);
    for (size_t i = 0; is_open && i < count; i++)
        is_open = check_overlap(recording, tables[i], diag) &&
                  (!table_is_of_activity(tables[i]) || etl_check_one_boot(&recording->trace));
    return is_open;
}

bool trace_table_is_recorded(const struct recording *recording, const struct trace_table *table)
{
    if (table == &spans_table)
        return recording->trace.census.identities.keys.count;
    return !table->rows_from || model_has_any(&recording->model, table->rows_from);
}

void trace_table_put(const struct recording *recording, const struct trace_table *table, struct row_sink *sink)
{
    struct table_maker maker;
    maker_open(&maker, recording, table, sink);
    maker.all_tables = trace_tables;
    explain_absence(&maker);
    account_before_rows(&maker);
    table->write(&maker);
    account_after_rows(&maker);
    maker_close(&maker);
}

static bool begin_nothing(struct row_sink *sink, const struct heading *heading)
{
    static const bool none[COL_LIMIT];
    (void)heading;
    sink->needs.used = none;
    return true;
}

static void mark_cut(const struct recording *recording, const struct trace_table *table, struct cut_records *cut)
{
    struct table_maker maker;
    struct diag unheard = {0};
    struct row_sink nowhere = {.begin = begin_nothing};
    maker_open(&maker, recording, table, &nowhere);
    maker.view.cut = cut;
    maker.diag = &unheard;
    if (trace_table_is_recorded(recording, table))
        table->write(&maker);
    maker_close(&maker);
}

void trace_tables_mark_cut(const struct recording *recording, struct cut_records *cut)
{
    for (const struct trace_table *const *table = trace_tables; *table; table++)
        if (table_is_of_activity(*table) && !(*table)->has_no_join && *table != &file_table)
            mark_cut(recording, *table, cut);
    /* It comes last, since other tables take names from file operations, which must then be kept whole. */
    mark_cut(recording, &file_table, cut);
    cut_finish_rows(cut);
}

bool trace_table_write(const struct trace_table *table, const struct trace_query *query, struct row_sink *sink,
                       struct diag *diag)
{
    struct recording recording;
    if (trace_tables_open(&recording, &table, 1, query, diag))
        trace_table_put(&recording, table, sink);
    recording_close(&recording);
    return !diag->failed;
}

bool file_holds_trace(const char *path)
{
    /* One with such a name counts even if it is damaged or empty, so that its reader says so. */
    struct str name = path_base(str_of(path));
    bool is_named_so = false;
    for (str_cut(&name, '.'); name.len;) {
        struct str part = str_cut(&name, '.');
        if (!str_among(part, "gz bz2 xz zst") && !(part.len && is_digit(*part.ptr)))
            is_named_so = str_among(part, "etl zip cab 7z tar tgz diagsession vspx");
    }
    return is_named_so || file_has_member(path, input_is_trace);
}

bool trace_table_write_each(const struct trace_table *table, const struct trace_query *query,
                            struct cell input_and_host[2], struct row_sink *sink, struct diag *diag)
{
    struct arena arena = {0};
    struct buf name = {0};
    for (size_t i = 0; i < query->paths.count && !diag->failed; i++) {
        os_paths files = {0};
        size_t traces = 0;
        input_expand(query->paths.items[i], &arena, &files, diag);
        for (size_t file = 0; !diag->failed && file < files.count; file++) {
            const char **path = &files.items[file];
            if (*path != query->paths.items[i] && !file_holds_trace(*path))
                continue;
            struct recording recording;
            struct trace_query own = *query;
            own.paths = (os_paths){path, 1, 1};
            traces++;
            name.len = 0;
            buf_utf8(&name, str_of(*path));
            if (trace_tables_open(&recording, &table, 1, &own, diag)) {
                input_and_host[0] = cell_text(buf_str(&name));
                input_and_host[1] = cell_text(buf_str(&recording.model.host));
                trace_table_put(&recording, table, sink);
            }
            recording_close(&recording);
        }
        if (!traces)
            diag_fail(diag, "%s: no traces in it; name a folder of .etl files", query->paths.items[i]);
        free(files.items);
    }
    buf_free(&name);
    arena_free(&arena);
    return !diag->failed;
}
