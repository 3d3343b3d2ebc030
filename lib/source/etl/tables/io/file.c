/* The file table: each operation's start joined to its end. This is the careful join, which takes any record in time
 * order; file_slice.c spares it most of them. */
#include <stdlib.h>

#include "base/sort.h"
#include "source/etl/tables/io/file_slice.h"

#define START_ROLES (FILE_START_ROLES | PATH_EVENT_ROLES)

static const column_ref columns[] = {FILE_COLUMNS, ON_REQUEST(COL_STACK)};

struct pending {
    struct operation op; /* its layout is NULL if this entry is free */
    uint64_t serial, object;
    struct stack stack;
    uint32_t name, new_name, records;
    bool has_start, has_path; /* a rename or delete can be told by either of two events, or by both */
};

struct file_walk {
    struct table_maker *maker;
    struct map in_flight; /* IRP to entry + 1 */
    struct open_files files;
    VEC(struct pending) entries;
    VEC(size_t) free_entries;
    uint64_t serial;
};

static bool put_pending(struct table_maker *maker, const struct pending *pending, const struct etl_record *end)
{
    struct cell cells[COUNT(columns)];
    cells[FILE_OP_NAME] = namer_path(&maker->view.namer, pending->name);
    cells[FILE_OP_NEW_NAME] = namer_path(&maker->view.namer, pending->new_name);
    cells[FILE_COLUMN_COUNT] = maker_stack_cell(maker, pending->stack, pending->op.actor, pending->op.start);
    return !maker_takes(maker, pending->op.actor, pending->op.start, pending->op.start,
                        pending->records + (end != NULL)) ||
           operation_put(maker, &pending->op, end, cells);
}

static void add_path(struct file_walk *walk, struct pending *pending, const struct etl_record *record)
{
    pending->has_path = true;
    *(str_is(operation_type(record->layout), "Delete") ? &pending->name : &pending->new_name) =
        namer_add(walk->files.namer, etl_tail_text(record));
}

static void describe(struct file_walk *walk, struct pending *pending, const struct etl_record *record)
{
    *pending = (struct pending){.serial = walk->serial++,
                                etl_get(record, SLOT_OBJECT),
                                .name = open_files_name(&walk->files, record),
                                .records = 1,
                                .has_start = !etl_plays(record, PATH_EVENT_ROLES)};
    operation_start(&pending->op, walk->maker, record);
    pending->stack = maker_stack(walk->maker, record, pending->op.actor.tid);
    if (!pending->has_start)
        add_path(walk, pending, record);
}

/* `end` is NULL if the IRP is used again. */
static bool end_operation(struct file_walk *walk, uint64_t irp, const struct etl_record *end)
{
    uint64_t number = map_remove(&walk->in_flight, irp);
    if (!number) {
        /* Most operations end on the thread that began them. */
        struct actor logger = view_process(&walk->maker->view, end->pid, end->tid, end->ticks);
        maker_loses(walk->maker, REASON_END_WITHOUT_START, logger, end->ticks, end->ticks, 1);
        return true;
    }
    struct pending *pending = &walk->entries.items[number - 1];
    bool more = put_pending(walk->maker, pending, end);
    pending->op.layout = NULL;
    VEC_PUSH(walk->free_entries, number);
    return more;
}

static bool start_operation(struct file_walk *walk, const struct etl_record *record)
{
    uint64_t irp = etl_get(record, SLOT_IRP), number = map_get(&walk->in_flight, irp);
    struct pending *pending = number ? &walk->entries.items[number - 1] : NULL, aside;
    bool is_path = etl_plays(record, PATH_EVENT_ROLES),
         same_object = pending && pending->object == etl_get(record, SLOT_OBJECT);
    if (same_object && !(is_path ? pending->has_path : pending->has_start) &&
        str_equal(operation_type(pending->op.layout), operation_type(record->layout))) {
        if (is_path)
            add_path(walk, pending, record);
        pending->has_start = true;
        pending->records++;
        return true;
    }
    /* An open or a close can delete, and the end that follows is still its own. */
    if (same_object && is_path && !pending->has_path) {
        describe(walk, &aside, record);
        return put_pending(walk->maker, &aside, NULL);
    }
    if (pending && !end_operation(walk, irp, NULL))
        return false;
    /* A rename that has lost its end does not take another's. */
    if (record->role != ROLE_FILE_NEW_NAME)
        map_remove(&walk->files.namer->renaming, irp);
    if (!walk->free_entries.count)
        VEC_PUSH(walk->entries, (struct pending){0});
    number = walk->free_entries.count ? walk->free_entries.items[--walk->free_entries.count] : walk->entries.count;
    map_put(&walk->in_flight, irp, number);
    describe(walk, &walk->entries.items[number - 1], record);
    return true;
}

static bool visit(void *context, const struct etl_record *record)
{
    struct file_walk *walk = context;
    if (etl_plays(record, FILE_START_ROLES | ROLE(FILE_PATH)))
        return start_operation(walk, record);
    struct namer *namer = &walk->maker->view.namer;
    const struct rename *rename =
        record->role == ROLE_FILE_NEW_NAME || namer->renaming.count ? namer_follow(namer, record) : NULL;
    if (rename)
        map_put(&walk->files.by_object, rename->object, rename->name);
    return record->role == ROLE_FILE_END ? end_operation(walk, etl_get(record, SLOT_IRP), record)
                                         : start_operation(walk, record);
}

static bool take_note(struct file_walk *walk, struct file_slice *slice, const struct file_note *note)
{
    if (note->kind == OPENED)
        open_files_name(&walk->files, note->record);
    else if (note->kind == CLOSED)
        map_remove(&walk->files.by_object, note->key);
    if (note->kind == OPENED || note->kind == CLOSED || (note->kind == REUSED && !map_get(&walk->in_flight, note->key)))
        return true;
    if (note->kind == REUSED)
        map_remove(&walk->files.namer->renaming, note->key);
    return row_batch_deliver(&slice->rows, walk->maker->sink, note->mark) &&
           (note->kind == REUSED ? end_operation(walk, note->key, NULL) : visit(walk, note->record));
}

static bool take_slice(void *context, const struct slice *slice)
{
    struct file_walk *walk = context;
    struct file_slice *own = slice->own;
    for (size_t i = 0; i < own->notes.count; i++)
        if (!take_note(walk, own, &own->notes.items[i]))
            return false;
    return maker_take_share(walk->maker, &own->maker, &own->rows);
}

static bool note_rename(void *renamed, const struct etl_record *record)
{
    map_put(renamed, etl_get(record, SLOT_KEY), 1);
    map_put(renamed, etl_get(record, SLOT_OBJECT), 1);
    return true;
}

static bool join_all(struct file_walk *walk, struct etl_filter wanted)
{
    struct table_maker *maker = walk->maker;
    if (!maker_can_share(maker))
        return model_walk(maker->model, wanted, visit, walk);
    struct file_context context = {.maker = maker};
    struct slice_work work = file_slice_work(&context);
    bool whole =
        model_walk(maker->model,
                   (struct etl_filter){wanted.classic & ROLE(FILE_NEW_NAME), wanted.manifest & ROLE(FILE_NEW_NAME)},
                   note_rename, &context.renamed) &&
        model_walk_slices(maker->model, wanted, &work, take_slice, walk);
    map_free(&context.renamed);
    return whole;
}

static int by_serial(const void *a, const void *b, void *context)
{
    (void)context;
    return COMPARE(((const struct pending *)a)->serial, ((const struct pending *)b)->serial);
}

static void write_file(struct table_maker *maker)
{
    struct etl_filter wanted =
        maker_claim(maker, model_one_source(maker->model, START_ROLES, START_ROLES | ROLE(FILE_END)));
    uint64_t present =
        (wanted.classic & maker->trace->present.classic) | (wanted.manifest & maker->trace->present.manifest);
    if ((present & START_ROLES) && !(present & ROLE(FILE_END)))
        diag_say(maker->diag, DIAG_WARNING,
                 "%s: no ends of file operations, so Size, IODuration and Status are empty; record with %s",
                 maker->name, maker->table->advice);
    struct file_walk walk = {.maker = maker, .files.namer = &maker->view.namer};
    bool more = maker_begin(maker) && open_files_learn_long_names(maker) && join_all(&walk, wanted);
    VEC_SORT(walk.entries, by_serial, NULL);
    for (size_t i = 0; more && i < walk.entries.count; i++)
        more = !walk.entries.items[i].op.layout || put_pending(maker, &walk.entries.items[i], NULL);
    map_free(&walk.in_flight);
    open_files_free(&walk.files);
    free(walk.entries.items);
    free(walk.free_entries.items);
}

const struct trace_table file_table = {
    .name = "file",
    .help = "one row per file operation, cached or not",
    TABLE_COLUMNS(columns),
    .context = ACTOR_ROLES | PATH_ROLES,
    .rows_from = START_ROLES,
    .advice = "xperf -on PROC_THREAD+FILENAME+FILE_IO+FILE_IO_INIT, or wpr -start FileIO",
    .capture_mask = 0x4000000,
    .subject = OF_IO,
    .write = write_file,
};
