#include "source/etl/write/keep_io.h"

#include <stdlib.h>

#include "source/etl/join/open_files.h"

#define IS_OPEN (UINT64_C(1) << 32)
#define IS_PATH (UINT64_C(1) << 33)

/* Two providers can report one operation, each for itself. */
static uint64_t key_of(const struct etl_record *record, enum etl_slot slot)
{
    return etl_get(record, slot) + record->of_manifest;
}

static void keep_pair(struct keeper *keeper, uint64_t pair)
{
    keep(keeper, (record_id)(pair >> 32));
    keep(keeper, (record_id)pair);
}

static void need_name(struct keeper *keeper, struct io_joins *joins, uint64_t key)
{
    map_put(&keeper->keys, key, 1);
    keep_pair(keeper, map_get(&joins->last_use, key));
}

/* A short name is shown in full if the same file is known by its long one, in whichever process. */
static void follow_key(struct keeper *keeper, struct io_joins *joins, const struct etl_record *record)
{
    uint64_t key = etl_get(record, SLOT_KEY), object = key_of(record, SLOT_OBJECT),
             fresh = map_remove(&joins->short_opens, object);
    if (!fresh)
        return;
    if (fresh == 2)
        map_put(&joins->short_keys, key, 1);
    uint64_t use = (map_get(&joins->opens, object) >> 32 << 32) | record->ordinal;
    if (map_get(&joins->short_keys, key)) {
        need_name(keeper, joins, key);
        keep_pair(keeper, use);
    }
    map_put(&joins->last_use, key, use);
}

static void take_start(struct keeper *keeper, struct io_joins *joins, const struct etl_record *record)
{
    const struct model *model = keeper->maker->model;
    bool opens = record->role == ROLE_FILE_CREATE, is_path = etl_plays(record, PATH_EVENT_ROLES);
    bool follows_keys = model_has(model, ROLE(SHORT_NAME)) || !model_has(model, NAME_ROLES);
    uint64_t irp = key_of(record, SLOT_IRP), object = key_of(record, SLOT_OBJECT);
    uint64_t earlier =
        map_put(&joins->in_flight, irp, record->ordinal | (opens ? IS_OPEN : 0) | (is_path ? IS_PATH : 0));
    /* What ends a kept operation without an end, or a kept open, is needed too. A rename names later operations. */
    if (record->role == ROLE_FILE_NEW_NAME || (earlier && is_kept(keeper, (record_id)earlier)))
        keep(keeper, record->ordinal);
    uint64_t open = opens ? map_put(&joins->opens, object, (uint64_t)record->ordinal << 32)
                    : record->role == ROLE_FILE_CLOSE || is_kept(keeper, record->ordinal)
                        ? map_get(&joins->opens, object)
                        : 0;
    if (open && (opens || record->role == ROLE_FILE_CLOSE) && is_kept(keeper, (record_id)(open >> 32)))
        keep(keeper, record->ordinal);
    if (opens)
        map_put(&joins->creating, irp, object | !object);
    if (opens && follows_keys)
        map_put(&joins->short_opens, object, 1u + etl_is_short_name(etl_tail(record)));
    else if (follows_keys)
        follow_key(keeper, joins, record);
    if (record->role == ROLE_FILE_CLOSE)
        map_remove(&joins->opens, object);
    if (!is_kept(keeper, record->ordinal))
        return;
    keep(keeper, is_path || earlier & IS_PATH ? (record_id)earlier : 0);
    keep_pair(keeper, opens ? 0 : open);
    map_put(&keeper->keys, etl_get(record, SLOT_KEY), 1);
}

static void take_end(struct keeper *keeper, struct io_joins *joins, const struct etl_record *record)
{
    uint64_t irp = key_of(record, SLOT_IRP), start = map_remove(&joins->in_flight, irp);
    if (start && (is_kept(keeper, (record_id)start) || is_kept(keeper, record->ordinal)))
        keep_pair(keeper, start << 32 | record->ordinal);
    uint64_t object = start & IS_OPEN ? map_remove(&joins->creating, irp) : 0;
    if (object && map_get(&joins->opens, object) == start << 32)
        map_put(&joins->opens, object, start << 32 | record->ordinal);
}

static void take_init(struct io_joins *joins, const struct etl_record *record)
{
    uint64_t irp = key_of(record, SLOT_IRP);
    if (!map_get(&joins->issues, irp)) {
        VEC_PUSH(joins->inits, (struct disk_init){0});
        map_put(&joins->issues, irp, joins->inits.count);
    }
    joins->inits.items[map_get(&joins->issues, irp) - 1] = (struct disk_init){
        {record->ordinal, record->tid == NO_ID ? (uint32_t)etl_get(record, SLOT_THREAD) : record->tid, record->ticks},
        record->pid};
}

/* Its row has the time of its issue, and its service begins with the disk's completion before it. */
static void take_completion(struct keeper *keeper, struct io_joins *joins, const struct etl_record *record)
{
    const struct etl_trace *trace = keeper->maker->trace;
    uint64_t place = map_get(&joins->issues, key_of(record, SLOT_IRP)),
             previous = map_put(&joins->completions, etl_get(record, SLOT_DISK) << 1 | record->of_manifest,
                                record->ordinal + UINT64_C(1));
    struct disk_init init = place ? joins->inits.items[place - 1] : (struct disk_init){0};
    if (place)
        joins->inits.items[place - 1] = (struct disk_init){0};
    int64_t start = record->ticks - etl_ticks_from(trace, ticks_bounded(etl_get(record, SLOT_ELAPSED)),
                                                   trace->sources.items[record->source].header.perf_frequency);
    uint32_t tid = etl_has(record, SLOT_THREAD) ? (uint32_t)etl_get(record, SLOT_THREAD)
                   : etl_is_classic(record)     ? record->tid
                                                : NO_ID;
    struct actor issuer = init.event.record ? (struct actor){init.pid, init.event.tid, NULL} : NOBODY;
    if (!is_kept(keeper, record->ordinal) && !(init.event.record && is_kept(keeper, init.event.record)) &&
        !keeper_wants_thread(keeper, tid == NO_ID ? issuer.tid : tid,
                             record->tid == tid && tid != NO_ID ? logger_of(record) : issuer, start, start))
        return;
    keep_pair(keeper, (previous ? previous - 1 : 0) << 32 | record->ordinal);
    keep_with_stack(keeper, init.event);
    need_name(keeper, joins, etl_get(record, SLOT_KEY));
}

/* These are logged as they end, but their rows have the time of their start. */
static void take_late(struct keeper *keeper, struct io_joins *joins, const struct etl_record *record)
{
    int64_t start = etl_has(record, SLOT_ELAPSED) ? record->ticks - ticks_bounded(etl_get(record, SLOT_ELAPSED))
                                                  : model_earlier_time(keeper->maker->model, record);
    uint32_t tid = record->role == ROLE_FAULT ? (uint32_t)etl_get(record, SLOT_THREAD) : record->tid;
    if (start != UNKNOWN && keeper_wants_thread(keeper, tid, logger_of(record), start, start))
        keep_with_stack(keeper, (struct stacked){record->ordinal, tid, record->ticks});
    if (record->role == ROLE_FAULT && is_kept(keeper, record->ordinal))
        need_name(keeper, joins, etl_get(record, SLOT_KEY));
    /* The manifest provider names a key only as it is opened. */
    if (record->of_manifest && (record->role == ROLE_KEY_OPEN || str_is(record->layout->name, "Close")))
        keep(keeper, record->ordinal);
}

void keep_io(struct keeper *keeper, struct io_joins *joins, const struct etl_record *record)
{
    if (record->role == ROLE_FILE_END) {
        take_end(keeper, joins, record);
    } else if (etl_plays(record, FILE_START_ROLES | PATH_EVENT_ROLES)) {
        take_start(keeper, joins, record);
    } else if (record->role == ROLE_DISK_INIT) {
        take_init(joins, record);
    } else if (etl_plays(record, ROLE(DISK_READ) | ROLE(DISK_WRITE) | ROLE(DISK_FLUSH))) {
        take_completion(keeper, joins, record);
    } else if (etl_plays(record, ROLE(FAULT) | ROLE(KEY_OPEN) | ROLE(KEY_VALUE) | ROLE(KEY_OTHER))) {
        take_late(keeper, joins, record);
    } else if (etl_plays(record, NAME_ROLES) && etl_is_short_name(etl_tail(record))) {
        map_put(&joins->short_keys, etl_get(record, SLOT_KEY), 1);
        need_name(keeper, joins, etl_get(record, SLOT_KEY));
    }
}

void io_joins_free(struct io_joins *joins)
{
    struct map *maps[] = {&joins->in_flight,   &joins->creating,   &joins->opens,  &joins->last_use,
                          &joins->short_opens, &joins->short_keys, &joins->issues, &joins->completions};
    for (size_t i = 0; i < COUNT(maps); i++)
        map_free(maps[i]);
    free(joins->inits.items);
}
