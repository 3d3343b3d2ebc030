#include "trace/tables/events.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "table/parallel_rows.h"

enum { TIME, CPU, PID, TID, IMAGE_NAME, PROVIDER, EVENT, FIELDS, VERSION, INSTANCE, COMMAND_LINE, STACK, FIRST_FIELD };
enum { FLAT_LIMIT = 4000 };

static const column_ref columns[] = {
    COL_TIME,
    COL_CPU,
    COL_PID,
    COL_TID,
    COL_IMAGE_NAME,
    COL_PROVIDER,
    COL_EVENT,
    COL_FIELDS,
    ON_REQUEST(COL_EVENT_VERSION),
    ON_REQUEST(COL_INSTANCE),
    ON_REQUEST(COL_COMMAND_LINE),
    ON_REQUEST(COL_STACK),
};

static const struct etl_filter everything = {ALL_ROLES, ALL_ROLES};

struct actor event_actor(struct run *run, const struct etl_record *record)
{
    bool fits = etl_fits(record), names_thread = fits && etl_has(record, SLOT_THREAD);
    uint32_t tid = names_thread ? (uint32_t)etl_get(record, SLOT_THREAD) : record->tid;
    if (fits && etl_has(record, SLOT_PROCESS)) {
        uint32_t pid = (uint32_t)etl_get(record, SLOT_PROCESS);
        return lens_process(&run->lens, pid, names_thread || pid == record->pid ? tid : NO_ID, record->ticks);
    }
    if (names_thread || (record->pid == NO_ID && tid != NO_ID))
        return lens_thread(&run->lens, tid, record->ticks, logger_of(record));
    return lens_process(&run->lens, record->pid, tid, record->ticks);
}

bool event_matches(struct str pattern, const struct etl_schema *schema)
{
    struct str provider = str_cut(&pattern, '/');
    return str_glob(provider, schema->provider) &&
           (!pattern.len || str_glob(pattern, schema->name) || str_equal(pattern, schema->digits));
}

bool event_is_selected(const struct trace_query *query, const struct etl_schema *schema)
{
    for (size_t i = 0; i < query->events.count; i++)
        if (event_matches(str_of(query->events.items[i]), schema))
            return true;
    return !query->events.count;
}

void event_report_misfits(const struct run *run, uint64_t count, const struct etl_schema *first)
{
    if (first)
        diag_say(run->diag, DIAG_WARNING,
                 "%s: %" PRIu64 " payloads do not fit their schema and stay in hex, the first of %.*s/%.*s; give the "
                 "right manifest with --manifest",
                 run->name, count, STR_ARG(first->provider), STR_ARG(first->name));
}

struct misfits {
    uint64_t count, first_serial;
    const struct etl_schema *first;
};

/* What the threads that make rows read, and do not change. */
struct event_rows {
    const struct etl_trace *trace;
    bool flat, decode;
    struct dict field_names; /* for --flat */
    struct misfits misfits;  /* gathered at the end */
};

struct event_scratch {
    struct etl_decoder decoder;
    struct misfits misfits;
};

struct event_item {
    struct etl_record record;
    const struct etl_schema *schema;
    struct actor actor;
    uint64_t serial;
    size_t stack_size; /* its text follows the record */
    uint8_t bytes[];
};

struct events_walk {
    struct run *run;
    struct event_rows *rows;
    struct etl_decoder decoder;
    struct map verdicts; /* schema to 1 + whether it is selected */
    uint64_t selected;
    VEC(struct column) columns;
    struct parallel_rows workers;
    struct arena arena;
};

/* Returns NULL for a record that is not wanted. */
static const struct etl_schema *select_record(struct events_walk *walk, const struct etl_record *record,
                                              struct actor *actor)
{
    struct run *run = walk->run;
    const struct etl_schema *schema = etl_schema_of(run->recording->schemas, record);
    if (run->query->events.count) {
        if (!map_get(&walk->verdicts, (uintptr_t)schema))
            map_put(&walk->verdicts, (uintptr_t)schema, 1u + event_is_selected(run->query, schema));
        if (map_get(&walk->verdicts, (uintptr_t)schema) == 1)
            return NULL;
    }
    walk->selected++;
    *actor = event_actor(run, record);
    return run_has(run, *actor, record->ticks, record->ticks) ? schema : NULL;
}

static void add_field_column(struct events_walk *walk, struct str name)
{
    struct buf title = {0};
    for (size_t i = 0; i < COUNT(columns); i++)
        if (str_is_nocase(name, column_of(columns[i]).name) &&
            (i != STACK || picks_have(walk->run->query->picks, COL_STACK)))
            buf_puts(&title, "Fields.");
    buf_add(&title, name);
    VEC_PUSH(walk->columns, (struct column){.name = str_copy(&walk->arena, buf_str(&title)).ptr});
    buf_free(&title);
}

static bool collect_fields(void *context, const struct etl_record *record)
{
    struct events_walk *walk = context;
    struct actor actor;
    const struct etl_schema *schema = select_record(walk, record, &actor);
    if (!schema)
        return true;
    etl_decode(&walk->decoder, record, schema);
    for (size_t i = 0; i < walk->decoder.members.count; i++)
        if (FIRST_FIELD + dict_add(&walk->rows->field_names, walk->decoder.members.items[i].name) ==
            walk->columns.count)
            add_field_column(walk, walk->decoder.members.items[i].name);
    return walk->rows->field_names.keys.count <= FLAT_LIMIT ||
           diag_fail(walk->run->diag, "%s: --flat would make more than %d columns; choose events with --event",
                     walk->run->name, FLAT_LIMIT);
}

static void add_misfits(struct misfits *all, struct misfits more)
{
    if (more.count && (!all->count || more.first_serial < all->first_serial))
        *all = (struct misfits){all->count, more.first_serial, more.first};
    all->count += more.count;
}

static void fill_fields(const struct event_rows *rows, const struct etl_decoder *decoder, struct cell *cells)
{
    cells[FIELDS] = cell_of(CELL_JSON, buf_str(&decoder->json));
    for (size_t i = 0; i < rows->field_names.keys.count; i++)
        cells[FIRST_FIELD + i] = NO_CELL;
    for (size_t i = 0; i < decoder->members.count; i++) {
        size_t field = dict_find(&rows->field_names, decoder->members.items[i].name);
        if (field != NOT_FOUND)
            cells[FIRST_FIELD + field] = decoder->members.items[i].value;
    }
}

static size_t make_row(const void *context, void *own, const void *item, size_t left, struct cell *cells)
{
    (void)left;
    const struct event_rows *rows = context;
    const struct event_item *event = item;
    struct event_scratch *scratch = own;
    struct etl_record record = event->record;
    record.bytes = event->bytes;
    scratch->decoder.list_members = rows->flat;
    if (rows->decode && etl_decode(&scratch->decoder, &record, event->schema) == DECODED_MISFIT)
        add_misfits(&scratch->misfits, (struct misfits){1, event->serial, event->schema});
    struct cell who[4];
    actor_cells(who, &cells[COMMAND_LINE], event->actor);
    cells[TIME] = cell_ns(etl_time_ns(rows->trace, record.ticks));
    cells[CPU] = cell_uint(record.cpu);
    memcpy(&cells[PID], who, 3 * sizeof *who);
    cells[VERSION] = cell_int(etl_record_version(&record));
    cells[INSTANCE] = who[3];
    cells[PROVIDER] = cell_text(event->schema->provider);
    cells[EVENT] = cell_text(event->schema->name);
    fill_fields(rows, &scratch->decoder, cells);
    cells[STACK] = cell_text((struct str){(const char *)event->bytes + record.size, event->stack_size});
    return sizeof *event + record.size + event->stack_size;
}

static void retire(void *context, void *own)
{
    struct event_scratch *scratch = own;
    add_misfits(&((struct event_rows *)context)->misfits, scratch->misfits);
    etl_decoder_free(&scratch->decoder);
}

/* A stack is that of the thread that logged the event, which may be about another. */
static struct str stack_of(struct run *run, const struct etl_record *record, struct actor actor)
{
    if (etl_plays(record, STACK_ROLES))
        return STR("");
    actor = record->tid == NO_ID ? actor : lens_thread(&run->lens, record->tid, record->ticks, logger_of(record));
    return callers_text(run->callers, run_stack(run, record, actor.tid), actor, record->ticks);
}

static bool add_event(void *context, const struct etl_record *record)
{
    struct events_walk *walk = context;
    struct actor actor;
    const struct etl_schema *schema = select_record(walk, record, &actor);
    if (schema) {
        struct str stack = walk->run->callers ? stack_of(walk->run, record, actor) : STR("");
        struct event_item *event = parallel_rows_add(&walk->workers, sizeof *event + record->size + stack.len);
        *event = (struct event_item){*record, schema, actor, walk->selected, stack.len};
        if (stack.len)
            memcpy(event->bytes + record->size, stack.ptr, stack.len);
        memcpy(event->bytes, record->bytes, record->size);
    }
    return !walk->workers.stopped;
}

static bool put_rows(struct events_walk *walk)
{
    struct run *run = walk->run;
    if (!sink_begin(run->sink, walk->columns.items, walk->columns.count) ||
        (picks_have(run->query->picks, COL_STACK) && !run_need_callers(run)))
        return false;
    walk->rows->decode = walk->rows->flat || sink_uses(run->sink, FIELDS);
    parallel_rows_start(
        &walk->workers, run->sink,
        (struct row_recipe){make_row, retire, walk->rows, walk->columns.count, sizeof(struct event_scratch)});
    bool whole = model_walk(run->model, everything, add_event, walk);
    return parallel_rows_finish(&walk->workers) && whole;
}

static void write_events(struct run *run)
{
    bool flat = run->query->flat;
    struct events_walk walk = {.run = run, .decoder.list_members = flat};
    struct event_rows *rows = walk.rows = arena_zeroed(&walk.arena, 1, sizeof *rows);
    *rows = (struct event_rows){.trace = run->trace, .flat = flat};
    for (size_t i = 0; i < COUNT(columns); i++)
        VEC_PUSH(walk.columns, column_of(columns[i]));
    walk.columns.items[FIELDS].optional = flat;
    if ((!flat || model_walk(run->model, everything, collect_fields, &walk)) && put_rows(&walk) &&
        run->query->events.count && !walk.selected)
        diag_say(run->diag, DIAG_WARNING,
                 "%s: no event matches --event; see which there are with: etl2csv -t counts TRACE", run->name);
    event_report_misfits(run, rows->misfits.count, rows->misfits.first);
    etl_decoder_free(&walk.decoder);
    map_free(&walk.verdicts);
    dict_free(&rows->field_names);
    free(walk.columns.items);
    arena_free(&walk.arena);
}

const struct trace_table events_table = {
    .name = "events",
    .help = "every record, in time order (the default)",
    TABLE_COLUMNS(columns),
    .context = ACTOR_ROLES | SCHEMA_ROLES,
    .has_runtime_stacks = true,
    .write = write_events,
};
