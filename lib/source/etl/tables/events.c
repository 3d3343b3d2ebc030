#include "source/etl/tables/events.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"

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

/* What one thread needs to make rows. */
struct row_maker {
    struct etl_decoder decoder;
    struct map verdicts; /* schema to 1 + whether it is selected */
    struct buf identity;
    struct cell *cells;
    struct outcome {
        uint64_t selected, misfits;
        const struct etl_schema *first_misfit;
    } outcome;
};

struct events_walk {
    struct run *run;
    VEC(struct column) columns;
    struct dict field_names; /* for --flat */
    bool decodes, shares;
    struct row_maker maker;
    struct arena arena;
};

struct events_slice {
    struct run run;
    struct row_batch rows;
    struct row_maker maker;
    size_t done; /* the rest of its records are left to the walk's own thread */
};

/* Only a file that changed since the scan has a record whose schema is not settled. */
static const struct etl_schema *schema_of(const struct run *run, struct row_maker *maker,
                                          const struct etl_record *record)
{
    static const struct etl_schema unknown = {.opaque = true};
    const struct etl_schema *schema = etl_schema_known(run->recording->schemas, record, &maker->identity);
    return schema ? schema : &unknown;
}

static bool is_wanted(struct run *run, struct row_maker *maker, const struct etl_record *record,
                      const struct etl_schema *schema, struct actor *actor)
{
    if (run->query->events.count) {
        if (!map_get(&maker->verdicts, (uintptr_t)schema))
            map_put(&maker->verdicts, (uintptr_t)schema, 1u + event_is_selected(run->query, schema));
        if (map_get(&maker->verdicts, (uintptr_t)schema) == 1) {
            ledger_add(&run->ledger, REASON_OTHER_EVENT, 1);
            return false;
        }
    }
    maker->outcome.selected++;
    *actor = event_actor(run, record);
    return run_takes(run, *actor, record->ticks, record->ticks, 1);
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
    struct etl_decoder *decoder = &walk->maker.decoder;
    const struct etl_schema *schema = etl_schema_of(walk->run->recording->schemas, record);
    if (!is_wanted(walk->run, &walk->maker, record, schema, &(struct actor){0}))
        return true;
    decoder->list_members = true;
    etl_decode(decoder, record, schema);
    for (size_t i = 0; i < decoder->members.count; i++)
        if (FIRST_FIELD + dict_add(&walk->field_names, decoder->members.items[i].name) == walk->columns.count)
            add_field_column(walk, decoder->members.items[i].name);
    return walk->field_names.keys.count <= FLAT_LIMIT ||
           diag_fail(walk->run->diag, "%s: --flat would make more than %d columns; choose events with --event",
                     walk->run->name, FLAT_LIMIT);
}

static void fill_fields(const struct events_walk *walk, const struct etl_decoder *decoder, struct cell *cells)
{
    cells[FIELDS] = cell_of(CELL_JSON, buf_str(&decoder->json));
    for (size_t i = 0; i < walk->field_names.keys.count; i++)
        cells[FIRST_FIELD + i] = NO_CELL;
    for (size_t i = 0; i < decoder->members.count; i++) {
        size_t field = dict_find(&walk->field_names, decoder->members.items[i].name);
        if (field != NOT_FOUND)
            cells[FIRST_FIELD + field] = decoder->members.items[i].value;
    }
}

/* A stack is that of the thread that logged the event, which may be about another. */
static struct str stack_of(struct run *run, const struct etl_record *record, struct actor actor)
{
    if (etl_plays(record, STACK_ROLES))
        return STR("");
    actor = record->tid == NO_ID ? actor : lens_thread(&run->lens, record->tid, record->ticks, logger_of(record));
    return callers_text(run->callers, run_stack(run, record, actor.tid), actor, record->ticks);
}

/* The names of built-in layouts need no quotes. */
static struct cell name_cell(const struct etl_record *record, const struct etl_schema *schema, struct str name)
{
    return cell_of(schema == record->layout ? CELL_PLAIN : CELL_TEXT, name);
}

static bool put_event(const struct events_walk *walk, struct run *run, struct row_maker *maker,
                      const struct etl_record *record, const struct etl_schema *schema)
{
    struct actor actor;
    if (!is_wanted(run, maker, record, schema, &actor))
        return true;
    struct cell who[4],
        *cells = maker->cells = maker->cells ? maker->cells : mem_zeroed(walk->columns.count, sizeof *cells);
    maker->decoder.list_members = run->query->flat;
    if (walk->decodes && etl_decode(&maker->decoder, record, schema) == DECODED_MISFIT && !maker->outcome.misfits++)
        maker->outcome.first_misfit = schema;
    actor_cells(who, &cells[COMMAND_LINE], actor);
    cells[TIME] = time_cell(run, record->ticks);
    cells[CPU] = cell_uint(record->cpu);
    cells[PID] = who[0];
    cells[TID] = who[1];
    cells[IMAGE_NAME] = who[2];
    cells[INSTANCE] = who[3];
    cells[VERSION] = cell_int(etl_record_version(record));
    cells[PROVIDER] = name_cell(record, schema, schema->provider);
    cells[EVENT] = name_cell(record, schema, schema->name);
    cells[STACK] = run->callers ? cell_text(stack_of(run, record, actor)) : NO_CELL;
    fill_fields(walk, &maker->decoder, cells);
    return run->sink->put(run->sink, cells);
}

static void prepare(const void *context, struct slice slice)
{
    const struct events_walk *walk = context;
    struct events_slice *own = slice.own;
    own->done = 0;
    own->maker.outcome = (struct outcome){0};
    if (!walk->shares)
        return;
    run_share(&own->run, walk->run, &own->rows);
    for (; own->done < slice.count && !row_batch_is_full(&own->rows); own->done++) {
        const struct etl_record *record = slice_record(&slice, own->done);
        put_event(walk, &own->run, &own->maker, record, schema_of(&own->run, &own->maker, record));
    }
}

static bool take_slice(void *context, const struct slice *slice)
{
    struct events_walk *walk = context;
    struct events_slice *own = slice->own;
    struct outcome *all = &walk->maker.outcome, more = own->maker.outcome;
    *all = (struct outcome){all->selected + more.selected, all->misfits + more.misfits,
                            all->misfits ? all->first_misfit : more.first_misfit};
    bool going = !own->done || run_take_share(walk->run, &own->run, &own->rows);
    for (size_t i = own->done; going && i < slice->count; i++)
        going = put_event(walk, walk->run, &walk->maker, slice_record(slice, i),
                          schema_of(walk->run, &walk->maker, slice->records[i]));
    return going;
}

static void free_maker(struct row_maker *maker)
{
    etl_decoder_free(&maker->decoder);
    map_free(&maker->verdicts);
    buf_free(&maker->identity);
    free(maker->cells);
}

static void release(void *context)
{
    struct events_slice *own = context;
    run_close(&own->run);
    row_batch_free(&own->rows);
    free_maker(&own->maker);
}

static bool put_rows(struct events_walk *walk)
{
    struct run *run = walk->run;
    if (!sink_begin(run->sink, walk->columns.items, walk->columns.count) ||
        (picks_have(run->query->picks, COL_STACK) && !run_need_callers(run)))
        return false;
    run->ledger = (struct ledger){0}; /* --flat has been through the records once */
    walk->decodes = run->query->flat || sink_uses(run->sink, FIELDS);
    walk->shares = run_can_share(run);
    return model_walk_slices(run->model, run_claim(run, everything),
                             &(struct slice_work){sizeof(struct events_slice), prepare, release, walk}, take_slice,
                             walk);
}

static void write_events(struct run *run)
{
    bool flat = run->query->flat;
    struct events_walk walk = {.run = run};
    etl_schemas_settle(run->recording->schemas);
    for (size_t i = 0; i < COUNT(columns); i++)
        VEC_PUSH(walk.columns, column_of(columns[i]));
    walk.columns.items[FIELDS].optional = flat;
    if ((!flat || model_walk(run->model, everything, collect_fields, &walk)) && put_rows(&walk) &&
        run->query->events.count && !walk.maker.outcome.selected)
        diag_say(run->diag, DIAG_WARNING,
                 "%s: no event matches --event; see which there are with: etl2csv -t counts TRACE", run->name);
    event_report_misfits(run, walk.maker.outcome.misfits, walk.maker.outcome.first_misfit);
    free_maker(&walk.maker);
    dict_free(&walk.field_names);
    free(walk.columns.items);
    arena_free(&walk.arena);
}

const struct trace_table events_table = {
    .name = "events",
    .help = "every record, in time order (the default)",
    TABLE_COLUMNS(columns),
    .context = ACTOR_ROLES | SCHEMA_ROLES,
    .has_runtime_stacks = true,
    .counts_identities = true,
    .write = write_events,
};
