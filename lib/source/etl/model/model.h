/* What the scan learns of a trace. Once sealed it never changes, so threads can share it; each has a view on it. */
#ifndef SOURCE_ETL_MODEL_MODEL_H
#define SOURCE_ETL_MODEL_MODEL_H

#include "source/etl/format/merge.h"
#include "source/etl/model/names.h"
#include "source/etl/model/processes.h"

#define THREAD_ROLES ROLE_THREAD_BEGIN, ROLE_THREAD_END, ROLE_THREAD_ALIVE
#define ACTOR_ROLES PROCESS_ROLES, ROLE_PROCESS_TERMINATE, THREAD_ROLES, IMAGE_ROLES
#define PATH_ROLES NAME_ROLES, ROLE_VOLUME, ROLE_SHORT_NAME
#define KEY_NAME_ROLES ROLE_KEY_BEGIN, ROLE_KEY_END, ROLE_KEY_ALIVE

/* Set `trace`, and zero the rest. */
struct model {
    const struct etl_trace *trace;
    struct processes processes;
    struct timeline by_thread[2]; /* TID to PID, from manifest and from classic events */
    struct timeline *threads;     /* the one in use */
    struct names names;
    struct timeline registry_keys;
    uint64_t capture_masks;
    struct buf host; /* the machine's name, if the trace has it */
};

/* Takes the scan's records, in any order. False for one that ends inside a field. */
bool model_take(struct model *model, const struct etl_record *record);
void model_seal(struct model *model);
void model_free(struct model *model);

/* Two providers can report one fact, so this takes `roles` from the classic events
 * if the trace has any with the `deciding` roles, and otherwise from the manifest ones. */
struct etl_filter model_one_source(const struct model *model, role_list deciding, role_list roles);
bool model_has_any(const struct model *model, role_list roles);
#define model_has(model, ...) model_has_any(model, ROLES(__VA_ARGS__))
/* Whether the thread that had this TID at that time is still there when the trace ends, as far as it tells. */
bool model_thread_lasts(const struct model *model, uint32_t tid, int64_t ticks);
/* Adds what namer_follow needs, if the trace has renames. */
struct etl_filter model_with_renames(const struct model *model, struct etl_filter filter);
/* Calls `visit` for each wanted record in time order, until it returns false. */
bool model_walk(const struct model *model, struct etl_filter wanted,
                bool (*visit)(void *context, const struct etl_record *record), void *context);

/* The same for those that `keeps` takes, which is asked on any thread. Both get the same context. */
bool model_walk_some(const struct model *model, struct etl_filter wanted,
                     bool (*keeps)(const void *context, const struct etl_record *record),
                     bool (*visit)(void *context, const struct etl_record *record), void *context);
/* The same by slices, which `work` has prepared. */
bool model_walk_slices(const struct model *model, struct etl_filter wanted, const struct slice_work *work,
                       bool (*take)(void *context, const struct slice *slice), void *context);

/* The timestamp in the payload at which something began, or UNKNOWN if it has none that can be true. */
static inline int64_t model_earlier_time(const struct model *model, const struct etl_record *record)
{
    uint64_t written = etl_get(record, SLOT_TIME);
    int64_t ticks = etl_ticks(model->trace, record->source, written);
    return written && ticks <= record->ticks ? ticks : UNKNOWN;
}

#endif
