#include "trace/model/model.h"

#include <inttypes.h>
#include <stdlib.h>

const struct trace_table *const trace_tables[] = {
    &events_table, &info_table,   &counts_table, &processes_table, &disk_table, &file_table,    &threads_table,
    &images_table, &faults_table, &net_table,    &registry_table,  &cpu_table,  &samples_table, NULL,
};

static void take_stack(struct model *model, const struct etl_record *record)
{
    model->text.len = 0;
    buf_char(&model->text, (char)record->wide);
    buf_add(&model->text, etl_tail(record));
    timeline_add(&model->stack_keys, etl_get(record, SLOT_KEY), record->ticks, MARK_END,
                 (uint32_t)dict_add(&model->stacks, buf_str(&model->text)));
}

static void take(void *context, const struct etl_record *record)
{
    struct model *model = context;
    uint64_t role = UINT64_C(1) << record->role;
    if (role & PATH_ROLES) {
        names_take(&model->names, record);
    } else if (role & THREAD_ROLES) {
        timeline_add(&model->threads[etl_is_classic(record)], etl_get(record, SLOT_THREAD), record->ticks,
                     record->role - ROLE_THREAD_BEGIN, (uint32_t)etl_get(record, SLOT_PROCESS));
    } else if (role & SCHEMA_ROLES) {
        etl_schemas_take(model->schemas, record);
    } else if (role & ROLES(KEY_BEGIN, KEY_ALIVE)) {
        timeline_add(&model->registry_keys, etl_get(record, SLOT_KEY), record->ticks, record->role - ROLE_KEY_BEGIN,
                     names_add(&model->names, etl_tail_text(record)));
    } else if (role == ROLE(STACK_DEFINITION)) {
        take_stack(model, record);
    } else if (role == ROLE(MASKS)) {
        model->capture_masks |= load_u64(etl_payload(record).ptr);
    } else if (!processes_take(&model->processes, record)) {
        diag_say(model->diag, DIAG_DAMAGE,
                 "%s: an event of process %" PRIu64
                 " is too short for its layout, and counts for nothing; -t events shows its bytes",
                 model->trace->sources.items[record->source].name, etl_get(record, SLOT_PROCESS));
    }
}

static void explain_absence(const struct model *model)
{
    const struct trace_table *table = model->query->table;
    const char *name = model->trace->sources.items[0].name;
    if (table->rows_from && !model_has(model, table->rows_from))
        diag_say(model->diag, DIAG_WARNING, "%s: no events for the %s table%s; record with %s", name, table->name,
                 model->capture_masks & table->capture_mask ? ", though the recording asked for them" : "",
                 table->advice);
    else if (table->rows_from && (table->context & THREAD_ROLES) && !model->processes.all.count)
        diag_say(model->diag, DIAG_NOTE, "%s: no process events, so ImageName is empty; record with %s", name,
                 processes_table.advice);
}

static void warn_of_overlap(const struct model *model)
{
    const struct trace_table *table = model->query->table;
    const struct etl_source *sources = model->trace->sources.items;
    size_t pair[2];
    if (etl_find_overlap(model->trace, model_one_source(model, table->rows_from, table->rows_from), pair))
        diag_say(model->diag, DIAG_WARNING,
                 "%s: holds events for the %s table from the same time as %s, so rows can be doubled or confused; give "
                 "each its own etl2csv",
                 sources[pair[1]].name, table->name, sources[pair[0]].name);
}

bool model_open(struct model *model, const struct trace_query *query, struct row_sink *sink, struct diag *diag)
{
    *model = (struct model){.query = query,
                            .sink = sink,
                            .diag = diag,
                            .scoped = query->pids.count || query->images.count || query->under.count};
    model->trace = NEW(struct etl_trace);
    if (!etl_trace_open(model->trace, query->paths.items, query->paths.count, diag))
        return false;
    model->schemas = etl_schemas_new(model->trace);
    for (size_t i = 0; i < query->manifests.count; i++)
        if (!etl_schemas_load(model->schemas, query->manifests.items[i]))
            return false;
    uint64_t context = query->table->context | ROLE(MASKS) | (model->scoped ? ACTOR_ROLES : 0);
    if (!etl_scan(model->trace, (struct etl_filter){context, context}, query->table == &counts_table, take, model))
        return false;
    processes_seal(&model->processes);
    timeline_seal(&model->threads[model->threads[1].marks.count > 0]);
    timeline_seal(&model->registry_keys);
    timeline_seal(&model->stack_keys);
    names_seal(&model->names);
    explain_absence(model);
    warn_of_overlap(model);
    if (model->scoped)
        scope_mark_processes(model);
    return true;
}

void model_close(struct model *model)
{
    etl_schemas_free(model->schemas);
    if (model->trace)
        etl_trace_close(model->trace);
    free(model->trace);
    processes_free(&model->processes);
    timeline_free(&model->threads[0]);
    timeline_free(&model->threads[1]);
    timeline_free(&model->registry_keys);
    timeline_free(&model->stack_keys);
    names_free(&model->names);
    dict_free(&model->stacks);
    buf_free(&model->text);
}

bool trace_query_run(const struct trace_query *query, struct row_sink *sink, struct diag *diag)
{
    struct model model;
    if (model_open(&model, query, sink, diag))
        query->table->write(&model);
    model_close(&model);
    return !diag->failed;
}

bool model_has(const struct model *model, uint64_t roles)
{
    return (model->trace->present.classic | model->trace->present.manifest) & roles;
}

struct etl_filter model_one_source(const struct model *model, uint64_t deciding, uint64_t roles)
{
    return model->trace->present.classic & deciding ? (struct etl_filter){roles, 0} : (struct etl_filter){0, roles};
}

struct etl_filter model_with_renames(const struct model *model, struct etl_filter filter)
{
    struct etl_filter renames = model_one_source(
        model, ROLE(FILE_NEW_NAME), model_has(model, ROLE(FILE_NEW_NAME)) ? ROLES(FILE_END, FILE_NEW_NAME) : 0);
    return (struct etl_filter){filter.classic | renames.classic, filter.manifest | renames.manifest};
}

bool model_walk(struct model *model, struct etl_filter wanted,
                bool (*visit)(void *context, const struct etl_record *record), void *context)
{
    struct etl_merge *merge = etl_merge_open(model->trace, wanted);
    const struct etl_record *record;
    while ((record = etl_merge_next(merge)) && visit(context, record))
        continue;
    etl_merge_close(merge);
    return !record && !model->diag->failed;
}

bool model_begin(struct model *model)
{
    return model->sink->begin(model->sink, model->query->table->columns, model->query->table->column_count);
}

struct actor model_process(struct model *model, uint32_t pid, uint32_t tid, int64_t ticks)
{
    return (struct actor){pid, tid, pid == NO_ID ? NULL : processes_at(&model->processes, pid, ticks)};
}

struct actor model_thread(struct model *model, uint32_t tid, int64_t ticks, struct actor logger)
{
    struct sighting seen = timeline_at(&model->threads[model->threads[1].marks.count > 0], tid, ticks);
    /* Outside every known life of a TID, the header is better evidence than the nearest holder. */
    bool trust_header = !seen.within_life && logger.tid == tid && logger.pid != NO_ID;
    return model_process(model, trust_header ? logger.pid : seen.mark ? seen.mark->value : NO_ID, tid, ticks);
}

bool model_put_life(struct model *model, struct cell *cells, struct actor actor, int64_t start, int64_t end)
{
    if (!scope_has(model, actor, start, end))
        return true;
    cells[0] = time_cell(model, start);
    cells[1] = time_cell(model, end);
    actor_cells(cells + 2, cells + model->query->table->column_count - 1, actor);
    cells[LIFE_COLUMN_COUNT - 1] = span_cell(model, start, end);
    return model->sink->put(model->sink, cells);
}
