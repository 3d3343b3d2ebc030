#include "source/etl/tables/io/file_slice.h"

#include <stdlib.h>

/* A delete, a rename or a link can have a path event too. */
static bool stands_alone(const struct etl_record *record)
{
    struct str name = record->layout->name;
    return etl_plays(record, FILE_START_ROLES) &&
           (record->role != ROLE_FILE_OTHER ||
            !(str_equal(name, STR("Delete")) || str_equal(name, STR("Rename")) || str_equal(name, STR("SetLink"))));
}

/* Pairs each start with the next event of its IRP, if that is an end. */
static void link_by_irp(struct file_slice *own, struct slice slice)
{
    VEC_RESERVE(own->links, slice.count);
    struct link *links = own->links.items;
    map_clear(&own->by_irp);
    for (uint32_t i = 0; i < slice.count; i++) {
        const struct etl_record *record = slice_record(&slice, i);
        uint32_t before = (uint32_t)map_put(&own->by_irp, etl_get(record, SLOT_IRP), i + 1);
        links[i] = (struct link){0, !before || slice.records[before - 1]->role != ROLE_FILE_END};
        if (record->role == ROLE_FILE_END && before && stands_alone(slice.records[before - 1])) {
            links[i].partner = before;
            links[before - 1].partner = i + 1;
        }
    }
}

static void note(struct file_slice *own, enum note_kind kind, const struct etl_record *record)
{
    VEC_PUSH(own->notes,
             (struct file_note){kind, false, record, etl_get(record, kind == REUSED ? SLOT_IRP : SLOT_OBJECT),
                                row_batch_mark(&own->rows)});
}

static struct file_note *open_of(struct file_slice *own, const struct etl_record *record)
{
    uint64_t number = map_get(&own->by_object, etl_get(record, SLOT_OBJECT));
    return number ? &own->notes.items[number - 1] : NULL;
}

/* False if it depends on earlier slices. The name is made only if `wanted`. */
static bool find_name(const struct file_context *context, struct file_slice *own, const struct etl_record *record,
                      bool wanted, struct cell *name)
{
    struct namer *namer = &own->maker.view.namer;
    uint64_t key = etl_get(record, SLOT_KEY);
    if (map_get(&context->renamed, key) || map_get(&context->renamed, etl_get(record, SLOT_OBJECT)))
        return false;
    const struct etl_record *open = record;
    if (record->role != ROLE_FILE_CREATE) {
        if (!wanted)
            return true;
        struct timeline_hit seen = timeline_at(namer->names->keys, &namer->memo, key, record->ticks);
        if (seen.within_life && seen.mark->value) {
            struct named_path *known = &own->paths[seen.mark->value % COUNT(own->paths)];
            if (known->name != seen.mark->value)
                *known =
                    (struct named_path){seen.mark->value, namer_path_of(namer, namer_utf16(namer, seen.mark->value))};
            *name = known->path;
            return true;
        }
        const struct file_note *opened = open_of(own, record);
        if (!opened)
            return false;
        open = opened->record;
    }
    if (wanted)
        *name = namer_path_of(namer, etl_tail_text(open));
    return etl_tail(open).len >= 2 && load_u16(etl_tail(open).ptr);
}

static bool is_admitted(struct file_slice *own, const struct etl_schema *layout)
{
    struct verdict *verdict = &own->verdicts[layout->number % COUNT(own->verdicts)];
    if (verdict->layout != layout)
        *verdict = (struct verdict){layout, own->maker.sink->admits(layout->name)};
    return verdict->admitted;
}

/* Returns its place in `joined` + 1, or 0 if it must be left. */
static uint32_t join_start(const struct file_context *context, struct file_slice *own, const struct etl_record *record,
                           bool may_reuse)
{
    const struct row_sink *sink = own->maker.sink;
    if (!own->vacant.count) {
        VEC_PUSH(own->joined, (struct joined){0});
        VEC_PUSH(own->vacant, (uint32_t)own->joined.count);
    }
    struct joined *joined = &own->joined.items[VEC_LAST(own->vacant) - 1];
    joined->wanted = !sink->admits || is_admitted(own, record->layout);
    /* A row that is not wanted is still counted, if it is in scope. */
    joined->op.start = record->ticks;
    if (joined->wanted || own->maker.recording->in_scope)
        operation_start(&joined->op, &own->maker, record);
    if (!find_name(context, own, record, joined->wanted, &joined->name))
        return 0;
    if (may_reuse)
        note(own, REUSED, record);
    if (record->role == ROLE_FILE_CREATE) {
        note(own, OPENED, record);
        map_put(&own->by_object, etl_get(record, SLOT_OBJECT), own->notes.count);
    } else if (record->role == ROLE_FILE_CLOSE) {
        uint64_t number = map_remove(&own->by_object, etl_get(record, SLOT_OBJECT));
        if (number && !own->notes.items[number - 1].needed)
            own->notes.items[number - 1].kind = CLOSED;
        else
            note(own, CLOSED, record);
    }
    return own->vacant.items[--own->vacant.count];
}

static void leave(struct file_slice *own, const struct etl_record *record)
{
    struct file_note *opened = record->role == ROLE_FILE_END ? NULL : open_of(own, record);
    if (opened)
        opened->needed = true;
    if (opened && etl_plays(record, ROLE(FILE_CREATE) | ROLE(FILE_CLOSE)))
        map_remove(&own->by_object, etl_get(record, SLOT_OBJECT));
    note(own, UNJOINED, record);
}

static void prepare(const void *shared, struct slice slice)
{
    const struct file_context *context = shared;
    struct file_slice *own = slice.own;
    struct cell cells[FILE_COLUMN_COUNT + 1] = {0};
    maker_share(&own->maker, context->maker, &own->rows);
    own->notes.count = 0;
    map_clear(&own->by_object);
    memset(own->paths, 0, sizeof own->paths);
    link_by_irp(own, slice);
    const bool as_csv = context->maker->sink->csv_columns == FILE_CSV_COLUMNS;
    struct link *links = own->links.items;
    for (size_t i = 0; i < slice.count; i++) {
        const struct etl_record *record = slice.records[i];
        uint32_t partner = links[i].partner;
        if (partner && record->role == ROLE_FILE_END) {
            /* By now its partner is the place of the operation. */
            const struct joined *joined = &own->joined.items[partner - 1];
            bool in_scope = maker_takes(&own->maker, joined->op.actor, joined->op.start, joined->op.start, 2);
            if (in_scope && !joined->wanted)
                ledger_drop(&own->maker.ledger, REASON_NO_TRANSFER, 2);
            if (in_scope && joined->wanted &&
                !(as_csv &&
                  file_csv_add(&own->csv, &own->rows.text, &own->maker, &joined->op, &joined->name, record))) {
                cells[FILE_OP_NAME] = joined->name;
                operation_put(&own->maker, &joined->op, record, cells);
            }
            VEC_PUSH(own->vacant, partner);
        } else if (!partner ||
                   !(links[partner - 1].partner =
                         row_batch_is_full(&own->rows) ? 0 : join_start(context, own, record, links[i].may_reuse))) {
            leave(own, record);
        }
    }
}

static void release(void *context)
{
    struct file_slice *own = context;
    maker_close(&own->maker);
    row_batch_free(&own->rows);
    map_free(&own->by_irp);
    map_free(&own->by_object);
    free(own->notes.items);
    free(own->links.items);
    free(own->joined.items);
    free(own->vacant.items);
}

struct slice_work file_slice_work(const struct file_context *context)
{
    return (struct slice_work){sizeof(struct file_slice), prepare, release, context};
}
