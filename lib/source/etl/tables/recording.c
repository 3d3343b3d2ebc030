/* The files of a query, opened and scanned. */
#include "source/etl/tables/recording.h"
#include "base/date.h"
#include "source/etl/format/reader.h"

static void take(void *context, const struct etl_record *record)
{
    struct recording *recording = context;
    struct etl_census *census = &recording->trace.census;
    if (etl_plays(record, SCHEMA_ROLES)) {
        etl_schemas_take(recording->schemas, record);
    } else if (!model_take(&recording->model, record)) {
        census->by_role[record->of_manifest][record->role]--;
        census->too_short++;
    }
}

static struct str image_of(const void *processes, uint32_t life)
{
    return ((const struct processes *)processes)->all.items[life].image.text;
}

static void mark_scope(struct recording *recording)
{
    const struct processes *processes = &recording->model.processes;
    const struct scope *scope = &recording->query->scope;
    recording->in_scope = mem_zeroed(processes->all.count, sizeof(bool));
    if (!scope_mark(scope, &processes->tracker, image_of, processes, recording->in_scope) &&
        (processes->all.count || scope->images.count || scope->under.count))
        diag_say(recording->trace.diag, DIAG_WARNING,
                 "%s: no process matches --pid, --image and --under; see which there are with: etl2csv -t processes "
                 "TRACE | csvtree",
                 recording->trace.sources.items[0].name);
}

/* A date in another time zone would otherwise just give no rows. */
static bool check_dates(const struct recording *recording)
{
    const struct etl_trace *trace = &recording->trace;
    const struct scope *asked = &recording->query->scope;
    const char *name = trace->sources.items[0].name;
    if (!asked->from_utc && !asked->to_utc)
        return true;
    if (!etl_utc(trace, trace->header->origin))
        return diag_fail(trace->diag, "%s: it does not say when it began; give --from and --to in milliseconds", name);
    struct scope scope = scope_dated(*asked, (int64_t)trace->header->start_time);
    if (scope_overlaps(&scope, 0, etl_time_ns(trace, trace->last_ticks)))
        return true;
    struct buf span = {0};
    buf_filetime(&span, trace->header->start_time);
    buf_puts(&span, "Z to ");
    buf_filetime(&span, etl_utc(trace, trace->last_ticks));
    diag_say(trace->diag, DIAG_WARNING, "%s: it lasts from %sZ; give --from and --to a date within that", name,
             buf_cstr(&span));
    buf_free(&span);
    return true;
}

bool recording_open(struct recording *recording, const struct trace_query *query, struct etl_filter context,
                    bool count_identities, struct diag *diag)
{
    bool scoped = scope_names_processes(&query->scope);
    recording->query = query;
    recording->model.trace = &recording->trace;
    if (!etl_trace_open(&recording->trace, query->paths.items, query->paths.count, diag))
        return false;
    recording->schemas = etl_schemas_new(&recording->trace);
    context = etl_either(context, etl_of_any_provider(scoped ? ROLES(ROLE_MASKS, ROLE_MACHINE, ACTOR_ROLES)
                                                             : ROLES(ROLE_MASKS, ROLE_MACHINE)));
    if (!etl_scan(&recording->trace, context, count_identities, take, recording))
        return false;
    for (size_t i = 0; i < query->manifests.count; i++)
        if (!etl_schemas_load(recording->schemas, query->manifests.items[i]))
            return false;
    if (etl_filters_meet(context, etl_of_any_provider(ROLES(SCHEMA_ROLES))) &&
        !etl_schemas_load_usual(recording->schemas))
        return false;
    if (!check_dates(recording))
        return false;
    model_seal(&recording->model);
    /* Plain logs can be merged, but every boot uses the same PIDs. */
    if (recording->model.processes.all.count && !etl_check_one_boot(&recording->trace))
        return false;
    if (scoped)
        mark_scope(recording);
    recording->gaps_of_scan = diag->gaps;
    recording->ledger_of_scan = diag->ledger;
    return true;
}

void recording_close(struct recording *recording)
{
    etl_trace_close(&recording->trace);
    etl_schemas_free(recording->schemas);
    model_free(&recording->model);
    free(recording->in_scope);
}
