/* The counts table. */
#include <stdlib.h>

#include "base/sort.h"
#include "trace/tables/events.h"

enum { DECODED = 3 };

static const struct column columns[] = {
    {"Provider", COLUMN_TEXT, "name, or else GUID", false},
    {"Event", COLUMN_TEXT, "name, or else number", false},
    {"Count", COLUMN_COUNT, "records", false},
    {"Decoded", COLUMN_COUNT, "records whose whole payload has named fields", true},
};

struct tally {
    const struct etl_schema *schema;
    uint64_t count, decoded;
};

struct counts {
    struct model *model;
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
    struct model *model = counts->model;
    if (!scope_has(model, event_actor(model, record), record->ticks, record->ticks))
        return true;
    struct tally *tally = tally_of(counts, etl_schema_of(model->schemas, record));
    enum etl_decoded outcome =
        sink_uses(model->sink, DECODED) ? etl_decode(&counts->decoder, record, tally->schema) : DECODED_NONE;
    tally->count++;
    tally->decoded += outcome == DECODED_WHOLE;
    if (outcome == DECODED_MISFIT && !counts->misfits++)
        counts->first_misfit = tally->schema;
    return true;
}

/* The scan has counted already, unless each record must be looked at. */
static bool count_all(struct counts *counts)
{
    struct model *model = counts->model;
    if (model->scoped || model->query->from_ns != UNKNOWN || model->query->to_ns != UNKNOWN ||
        sink_uses(model->sink, DECODED))
        return model_walk(model, (struct etl_filter){ALL_ROLES, ALL_ROLES}, count_record, counts);
    const struct etl_census *census = &model->trace->census;
    for (size_t i = 0; i < model->trace->catalog->layouts.count; i++)
        if (census->by_layout[i])
            tally_of(counts, model->trace->catalog->layouts.items[i])->count += census->by_layout[i];
    for (size_t i = 0; i < census->by_identity.count; i++)
        tally_of(counts, etl_schema_of_identity(model->schemas, census->identities.keys.items[i]))->count +=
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

static void write_counts(struct model *model)
{
    struct counts counts = {.model = model};
    bool more = model_begin(model) && count_all(&counts);
    VEC_SORT(counts.tallies, by_name, NULL);
    for (size_t i = 0; more && i < counts.tallies.count;) {
        struct tally sum = counts.tallies.items[i++];
        for (; i < counts.tallies.count && by_name(&sum, &counts.tallies.items[i], NULL) == 0; i++) {
            sum.count += counts.tallies.items[i].count;
            sum.decoded += counts.tallies.items[i].decoded;
        }
        struct cell cells[] = {cell_text(sum.schema->provider), cell_text(sum.schema->name), cell_uint(sum.count),
                               cell_uint(sum.decoded)};
        more = !event_is_selected(model->query, sum.schema) || model->sink->put(model->sink, cells);
    }
    event_report_misfits(model, counts.misfits, counts.first_misfit);
    map_free(&counts.by_schema);
    free(counts.tallies.items);
    etl_decoder_free(&counts.decoder);
}

const struct trace_table counts_table = {
    "counts",     "how many records there are of each event", columns, COUNT(columns), SCHEMA_ROLES, 0, NULL, 0,
    write_counts,
};
