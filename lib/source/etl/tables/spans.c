/* The spans table. */
#include <inttypes.h>

#include "base/sort.h"
#include "source/etl/join/span_marks.h"
#include "source/etl/tables/events.h"

enum { FIELDS = LIFE_COLUMN_COUNT + 3 };

static const column_ref columns[] = {LIFE_COLUMNS, COL_PROVIDER, COL_NAME,
                                     COL_DEPTH,    COL_FIELDS,   ON_REQUEST(COL_COMMAND_LINE)};

struct span_walk {
    struct table_maker *maker;
    struct open_spans open;
    struct map depths; /* by thread */
    uint64_t serial, lone_starts;
    struct etl_decoder decoder;
};

static bool put_span(struct span_walk *walk, struct open_span *span, int64_t end, uint64_t records)
{
    struct table_maker *maker = walk->maker;
    uint64_t thread = (uint64_t)span->pid << 32 | span->tid,
             depth = span->may_be_lone ? 0 : map_remove(&walk->depths, thread);
    if (depth > 1)
        map_put(&walk->depths, thread, depth - 1);
    span->serial = 0;
    struct cell cells[COUNT(columns)] = {[LIFE_COLUMN_COUNT] = cell_text(span->schema->provider),
                                         cell_text(span->name),
                                         cell_uint(span->depth),
                                         cell_of(CELL_JSON, buf_str(&span->fields))};
    if (event_is_selected(maker->query, span->schema))
        return maker_put_life(maker, cells, view_process(&maker->view, span->pid, span->tid, span->ticks), span->ticks,
                              end, records);
    ledger_add(&maker->ledger, REASON_OTHER_EVENT, records);
    return true;
}

static bool visit(void *context, const struct etl_record *record)
{
    struct span_walk *walk = context;
    struct table_maker *maker = walk->maker;
    if (etl_is_too_short(record))
        return true; /* it is counted as lost for every table */
    struct span_mark mark = span_mark_of(maker, record);
    struct open_span *span = mark.stops ? open_spans_take(&walk->open, mark.keys) : NULL;
    /* An event that both stops one span and starts the next counts with the next. */
    if (span && !put_span(walk, span, record->ticks, mark.starts ? 1 : 2))
        return false;
    if (!mark.starts && !mark.stops)
        ledger_add(&maker->ledger, REASON_OTHER_TABLE, 1);
    else if (!mark.starts && !span && !event_is_selected(maker->query, mark.schema))
        ledger_add(&maker->ledger, REASON_OTHER_EVENT, 1);
    else if (!mark.starts && !span)
        maker_loses(maker, REASON_END_WITHOUT_START, event_actor(maker, record), record->ticks, record->ticks, 1);
    if (!mark.starts)
        return true;
    if (mark.is_collection && open_spans_have(&walk->open, mark.keys)) {
        ledger_add(&maker->ledger, REASON_REPEATED, 1);
        return true;
    }
    span = span_open(walk->maker, &walk->open, record, &mark);
    span->serial = ++walk->serial;
    uint64_t thread = (uint64_t)span->pid << 32 | span->tid;
    span->depth = (uint32_t)map_get(&walk->depths, thread);
    if (!span->may_be_lone)
        map_put(&walk->depths, thread, span->depth + 1u);
    if (sink_uses(walk->maker->sink, FIELDS)) {
        etl_decode(&walk->decoder, record, mark.schema);
        buf_add(&span->fields, buf_str(&walk->decoder.json));
    }
    return true;
}

static int by_serial(const void *a, const void *b, void *context)
{
    (void)context;
    return COMPARE(((const struct open_span *)a)->serial, ((const struct open_span *)b)->serial);
}

static void write_spans(struct table_maker *maker)
{
    struct span_walk walk = {.maker = maker};
    bool more =
        maker_begin(maker) &&
        model_walk(maker->model,
                   maker_claim(maker, (struct etl_filter){maker->query->begin ? ALL_ROLES : ROLE(NONE), ALL_ROLES}),
                   visit, &walk);
    VEC_SORT(walk.open.all, by_serial, NULL);
    for (size_t i = 0; more && i < walk.open.all.count; i++) {
        struct open_span *span = &walk.open.all.items[i];
        if (span->serial && span->may_be_lone) {
            ledger_add(&maker->ledger, REASON_LONE_FACT, 1);
        } else if (span->serial) {
            walk.lone_starts++;
            more = put_span(&walk, span, UNKNOWN, 1);
        }
    }
    uint64_t lone_stops = maker->ledger.counts[REASON_END_WITHOUT_START];
    if (more && !walk.serial)
        diag_say(maker->diag, DIAG_WARNING, "%s: no %s; see which there are with: etl2csv -t counts TRACE", maker->name,
                 maker->query->begin ? "event matches --begin" : "Start events");
    else if (more && (walk.lone_starts || lone_stops))
        diag_say(maker->diag, DIAG_NOTE,
                 "%s: %" PRIu64 " %s no Stop, and so no Duration; %" PRIu64 " %s no Start, and so no row", maker->name,
                 walk.lone_starts, walk.lone_starts == 1 ? "Start has" : "Starts have", lone_stops,
                 lone_stops == 1 ? "Stop has" : "Stops have");
    open_spans_free(&walk.open);
    map_free(&walk.depths);
    etl_decoder_free(&walk.decoder);
}

const struct trace_table spans_table = {
    .name = "spans",
    .help = "one row per Start event and its Stop, or pause of .NET",
    TABLE_COLUMNS(columns),
    .context = ACTOR_ROLES | SCHEMA_ROLES,
    .subject = OF_ACTIVITY,
    .counts_identities = true,
    .write = write_spans,
};
