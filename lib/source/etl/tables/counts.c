/* The counts table. */
#include <stdlib.h>

#include "base/sort.h"
#include "source/etl/tables/events.h"

enum { DECODED = 3 };

static const column_ref columns[] = {
    COL_PROVIDER,
    COL_EVENT,
    COL_COUNT,
    ON_REQUEST(COL_DECODED),
};

struct tally {
    const struct etl_schema *schema;
    uint64_t count, decoded;
};

struct counts {
    struct run *run;
    struct map by_schema; /* to tally + 1 */
    VEC(struct tally) tallies;
    struct etl_decoder decoder;
    uint64_t misfits;
    const struct etl_schema *first_misfit;
};

static struct tally *tally_of(struct counts *counts, const struct etl_schema *schema)
{
    uint64_t number = map_get(&counts->by_schema, (uintptr_t)schema);
    if (!number) {
        VEC_PUSH(counts->tallies, (struct tally){.schema = schema});
        number = counts->tallies.count;
        map_put(&counts->by_schema, (uintptr_t)schema, number);
    }
    return &counts->tallies.items[number - 1];
}

static bool count_record(void *context, const struct etl_record *record)
{
    struct counts *counts = context;
    struct run *run = counts->run;
    enum reason scope = run_scope(run, event_actor(run, record), record->ticks, record->ticks);
    if (scope != REASON_USED) {
        ledger_add(&run->ledger, scope, 1);
        return true;
    }
    struct tally *tally = tally_of(counts, etl_schema_of(run->recording->schemas, record));
    enum etl_decoded outcome =
        sink_uses(run->sink, DECODED) ? etl_decode(&counts->decoder, record, tally->schema) : DECODED_NONE;
    tally->count++;
    tally->decoded += outcome == DECODED_WHOLE;
    if (outcome == DECODED_MISFIT && !counts->misfits++)
        counts->first_misfit = tally->schema;
    return true;
}

/* The scan has counted already, unless each record must be looked at. */
static bool count_all(struct counts *counts)
{
    struct run *run = counts->run;
    if (run->recording->in_scope || scope_has_window(&run->query->scope) || sink_uses(run->sink, DECODED))
        return model_walk(run->model, (struct etl_filter){ALL_ROLES, ALL_ROLES}, count_record, counts);
    const struct etl_census *census = &run->trace->census;
    for (size_t i = 0; i < run->trace->catalog->layouts.count; i++)
        if (census->by_layout[i])
            tally_of(counts, run->trace->catalog->layouts.items[i])->count += census->by_layout[i];
    for (size_t i = 0; i < census->by_identity.count; i++)
        tally_of(counts, etl_schema_of_identity(run->recording->schemas, census->identities.keys.items[i]))->count +=
            census->by_identity.items[i];
    return true;
}

static int by_name(const void *left, const void *right, void *context)
{
    (void)context;
    const struct etl_schema *a = ((const struct tally *)left)->schema, *b = ((const struct tally *)right)->schema;
    int order = str_compare(a->provider, b->provider);
    return order ? order : str_compare(a->name, b->name);
}

static void write_counts(struct run *run)
{
    struct counts counts = {.run = run};
    run_claim(run, (struct etl_filter){ALL_ROLES, ALL_ROLES});
    bool more = run_begin(run) && count_all(&counts);
    VEC_SORT(counts.tallies, by_name, NULL);
    for (size_t i = 0; more && i < counts.tallies.count;) {
        struct tally sum = counts.tallies.items[i++];
        for (; i < counts.tallies.count && by_name(&sum, &counts.tallies.items[i], NULL) == 0; i++) {
            sum.count += counts.tallies.items[i].count;
            sum.decoded += counts.tallies.items[i].decoded;
        }
        struct cell cells[] = {cell_text(sum.schema->provider), cell_text(sum.schema->name), cell_uint(sum.count),
                               cell_uint(sum.decoded)};
        bool selected = event_is_selected(run->query, sum.schema);
        ledger_add(&run->ledger, selected ? REASON_USED : REASON_OTHER_EVENT, sum.count);
        more = !selected || run->sink->put(run->sink, cells);
    }
    event_report_misfits(run, counts.misfits, counts.first_misfit);
    map_free(&counts.by_schema);
    free(counts.tallies.items);
    etl_decoder_free(&counts.decoder);
}

const struct trace_table counts_table = {
    .name = "counts",
    .help = "how many records there are of each event",
    TABLE_COLUMNS(columns),
    .context = SCHEMA_ROLES,
    .counts_identities = true,
    .write = write_counts,
};
