/* What the scan learns of a trace, which the tables then look up as they walk it in time order. */
#ifndef TRACE_MODEL_MODEL_H
#define TRACE_MODEL_MODEL_H

#include "table/columns.h"
#include "trace/model/names.h"
#include "trace/model/processes.h"
#include "trace/schema/lookup.h"
#include "trace/tables/query.h"

#define THREAD_ROLES ROLES(THREAD_BEGIN, THREAD_ALIVE)
#define ACTOR_ROLES (PROCESS_ROLES | THREAD_ROLES)
#define PATH_ROLES (NAME_ROLES | ROLE(VOLUME))

struct model {
    const struct trace_query *query;
    struct row_sink *sink;
    struct diag *diag;
    struct etl_trace *trace;
    struct etl_schemas *schemas;
    struct processes processes;
    struct timeline threads[2]; /* TID to PID, from manifest and from classic events */
    struct names names;
    struct timeline registry_keys, stack_keys;
    struct dict stacks; /* a byte that is 1 for wide pointers, then the frames */
    uint64_t capture_masks;
    bool scoped; /* by process */
    struct buf text;
};

/* Scans the trace. Close the model whether or not this succeeds. */
bool model_open(struct model *model, const struct trace_query *query, struct row_sink *sink, struct diag *diag);
void model_close(struct model *model);

/* Two providers can report one fact, so this takes `roles` from the classic events
 * if the trace has any with the `deciding` roles, and otherwise from the manifest ones. */
struct etl_filter model_one_source(const struct model *model, uint64_t deciding, uint64_t roles);
bool model_has(const struct model *model, uint64_t roles);
/* Adds what names_follow needs, if the trace has renames. */
struct etl_filter model_with_renames(const struct model *model, struct etl_filter filter);
/* Calls `visit` for each wanted record in time order, until it returns false. */
bool model_walk(struct model *model, struct etl_filter wanted,
                bool (*visit)(void *context, const struct etl_record *record), void *context);
/* Begins the sink with the table's own columns. */
bool model_begin(struct model *model);

struct actor {
    uint32_t pid, tid; /* NO_ID if not known */
    const struct process *process;
};

/* `logger` is who the record's header names. It counts only if it is that very thread. */
struct actor model_thread(struct model *model, uint32_t tid, int64_t ticks, struct actor logger);
struct actor model_process(struct model *model, uint32_t pid, uint32_t tid, int64_t ticks);

static inline struct actor logger_of(const struct etl_record *record)
{
    return (struct actor){record->pid, record->tid, NULL};
}

static inline struct cell id_cell(uint32_t id)
{
    return id == NO_ID ? NO_CELL : cell_uint(id);
}

static inline struct cell time_cell(const struct model *model, int64_t ticks)
{
    return cell_ns(etl_time_ns(model->trace, ticks));
}

static inline struct cell span_cell(const struct model *model, int64_t start, int64_t end)
{
    bool known = start != UNKNOWN && end != UNKNOWN && MAX(start, end) < TICKS_LIMIT;
    return known ? cell_ns(etl_span_ns(model->trace, end - start)) : NO_CELL;
}

static inline struct cell hex_cell(char room[NUMBER_ROOM], uint64_t value)
{
    return cell_of(CELL_PLAIN, (struct str){room, (size_t)(put_hex(room, value) - room)});
}

/* The timestamp in the payload at which something began, or UNKNOWN if it has none that can be true. */
static inline int64_t model_earlier_time(const struct model *model, const struct etl_record *record)
{
    uint64_t written = etl_get(record, SLOT_TIME);
    int64_t ticks = etl_ticks(model->trace, record->source, written);
    return written && ticks <= record->ticks ? ticks : UNKNOWN;
}

/* Fills the four ACTOR_COLUMNS, and the COMMAND_LINE_COLUMN. */
static inline void actor_cells(struct cell *cells, struct cell *command_line, struct actor actor)
{
    cells[0] = id_cell(actor.pid);
    cells[1] = id_cell(actor.tid);
    cells[2] = actor.process ? actor.process->image : NO_CELL;
    cells[3] = actor.process ? cell_uint(actor.process->instance) : NO_CELL;
    *command_line = actor.process ? cell_text(actor.process->facts.command_line) : NO_CELL;
}

/* scope.c */
void scope_mark_processes(struct model *model);
bool scope_has_bare_pid(const struct model *model, uint32_t pid);
/* Whether any of a stretch of time is in scope; an UNKNOWN end is open. */
bool scope_overlaps(const struct model *model, int64_t start, int64_t end);

static inline bool scope_has(const struct model *model, struct actor actor, int64_t start, int64_t end)
{
    return (!model->scoped || (actor.process ? actor.process->in_scope : scope_has_bare_pid(model, actor.pid))) &&
           ((model->query->from_ns == UNKNOWN && model->query->to_ns == UNKNOWN) || scope_overlaps(model, start, end));
}

/* Completes a row that starts with the ACTION_COLUMNS and ends with the COMMAND_LINE_COLUMN, and puts it if it is in
 * scope. */
static inline bool model_put_action(struct model *model, struct cell *cells, struct actor actor, int64_t ticks)
{
    if (!scope_has(model, actor, ticks, ticks))
        return true;
    cells[ACTION_TIME] = time_cell(model, ticks);
    actor_cells(cells + ACTION_PID, cells + model->query->table->column_count - 1, actor);
    return model->sink->put(model->sink, cells);
}

/* The same for a row that starts with the LIFE_COLUMNS. */
#define LIFE_COLUMNS \
    {"Start", COLUMN_TIME, "empty if before the recording", false}, {"End", COLUMN_TIME, "empty if after it", false}, \
        ACTOR_COLUMNS, \
    { \
        "Duration", COLUMN_DURATION, "End - Start", false \
    }
enum { LIFE_COLUMN_COUNT = 7 };
bool model_put_life(struct model *model, struct cell *cells, struct actor actor, int64_t start, int64_t end);

extern const struct trace_table events_table, info_table, counts_table, processes_table, disk_table, file_table,
    threads_table, images_table, faults_table, net_table, registry_table, cpu_table, samples_table;

#endif
