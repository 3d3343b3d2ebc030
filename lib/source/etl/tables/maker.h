/* The making of one table from a recording. */
#ifndef SOURCE_ETL_TABLES_MAKER_H
#define SOURCE_ETL_TABLES_MAKER_H

#include "source/etl/model/view.h"
#include "source/etl/symbols/callers.h"
#include "source/etl/tables/recording.h"
#include "table/common_tables.h"
#include "table/row_batch.h"
#include "table/sink.h"

/* What it takes to name the frames of stacks. */
#define CALLER_ROLES (STACK_ROLES | ROLE(STACK_DEFINITION) | ROLE(IMAGE_STAMP) | ROLE(IMAGE_PDB) | METHOD_ROLES)

struct table_maker;

struct trace_table {
    const char *name, *help;
    const column_ref *columns;
    size_t column_count;
    uint64_t context;    /* the roles that the scan must keep for it */
    uint64_t rows_from;  /* the roles without which it is empty */
    uint64_t also_reads; /* further roles that it reads as context */
    /* What to record if they are missing, and the kernel's flag for that. */
    const char *advice;
    uint64_t capture_mask;
    enum {
        OF_THE_FILE, /* it describes the file as it is, and has no gaps */
        OF_LIVES,    /* processes, threads or images */
        OF_ACTIVITY,
        OF_IO, /* activity of which --under must place all */
    } subject;
    bool has_runtime_stacks;
    bool counts_identities; /* it needs the scan's census */
    /* Begins the sink and writes the rows. */
    void (*write)(struct table_maker *maker);
};

#define TABLE_COLUMNS(array) .columns = (array), .column_count = COUNT(array)

struct table_maker {
    const struct trace_table *table;
    const struct trace_table *const *all_tables; /* a NULL ends them */
    const struct trace_query *query;
    const struct recording *recording;
    const struct etl_trace *trace;
    const struct model *model;
    const char *name; /* the recording's, for messages */
    struct row_sink *sink;
    struct diag *diag;
    size_t command_line; /* the place of that column */
    uint64_t rows;       /* in scope */
    struct ledger ledger;
    struct etl_filter claimed; /* the table gives each of these records its fate; account.c does the rest */
    struct model_view view;
    struct callers *callers; /* NULL unless stacks are wanted */
    struct buf text;
};

void maker_open(struct table_maker *maker, const struct recording *recording, const struct trace_table *table,
                struct row_sink *sink);
void maker_close(struct table_maker *maker);
/* Begins the sink with the table's own columns. */
bool maker_begin(struct table_maker *maker);
/* After the sink has begun: whether rows may be made on other threads. */
static inline bool maker_can_share(const struct table_maker *maker)
{
    return sink_takes_batches(maker->sink) && !maker->callers;
}

/* Makes `share`, which is all zeros or an earlier share, a run for this thread that puts its rows into the batch. */
void maker_share(struct table_maker *share, const struct table_maker *maker, struct row_batch *rows);
/* Back on the run's thread: hands on the rest of the rows. */
bool maker_take_share(struct table_maker *maker, struct table_maker *share, struct row_batch *rows);
/* After the sink has begun: whether an optional column was asked for. */
bool maker_shows(const struct table_maker *maker, size_t column);
/* Makes `callers`, as maker_begin does if the Stack is shown. */
bool maker_need_callers(struct table_maker *maker);

/* The stack of a thread's event. Ask in time order. */
static inline struct stack maker_stack(struct table_maker *maker, const struct etl_record *record, uint32_t tid)
{
    return maker->callers ? stacks_of(maker->callers->stacks, record, tid) : (struct stack){0};
}

static inline struct cell maker_stack_cell(struct table_maker *maker, struct stack stack, struct actor actor,
                                           int64_t ticks)
{
    return stack.kernel | stack.user ? cell_text(callers_text(maker->callers, stack, actor, ticks)) : NO_CELL;
}

static inline struct cell id_cell(uint32_t id)
{
    return id == NO_ID ? NO_CELL : cell_uint(id);
}

static inline struct cell time_cell(const struct table_maker *maker, int64_t ticks)
{
    return cell_ns(etl_time_ns(maker->trace, ticks));
}

static inline struct cell span_cell(const struct table_maker *maker, int64_t start, int64_t end)
{
    bool known = start != UNKNOWN && end != UNKNOWN && MAX(start, end) < TICKS_LIMIT;
    return known ? cell_ns(etl_span_ns(maker->trace, end - start)) : NO_CELL;
}

static inline struct cell hex_cell(char room[NUMBER_ROOM], uint64_t value)
{
    return cell_of(CELL_PLAIN, (struct str){room, (size_t)(put_hex(room, value) - room)});
}

/* Fills Pid, Tid, ImageName and Instance, and the command line. */
static inline void actor_cells(struct cell *cells, struct cell *command_line, struct actor actor)
{
    cells[0] = id_cell(actor.pid);
    cells[1] = id_cell(actor.tid);
    cells[2] = actor.process ? actor.process->image : NO_CELL;
    cells[3] = actor.process ? cell_uint(actor.process->instance) : NO_CELL;
    *command_line = actor.process ? cell_text(actor.process->facts.command_line) : NO_CELL;
}

/* Whether any of a stretch of time is in the window; an UNKNOWN end is open. */
bool maker_overlaps(const struct table_maker *maker, int64_t start, int64_t end);

/* REASON_USED if something that the actor did in that stretch is in scope. */
static inline enum reason maker_scope(const struct table_maker *maker, struct actor actor, int64_t start, int64_t end)
{
    const bool *in_scope = maker->recording->in_scope;
    const struct scope *scope = &maker->query->scope;
    if (scope_has_window(scope) && !maker_overlaps(maker, start, end))
        return REASON_OTHER_TIME;
    if (!in_scope)
        return REASON_USED;
    if (actor.process)
        return in_scope[actor.process->instance - 1] ? REASON_USED : REASON_OTHER_PROCESS;
    if (actor.pid != NO_ID && scope_has_bare_pid(scope, actor.pid))
        return REASON_USED;
    bool could_be_under = maker->table->subject == OF_IO && scope->under.count && !scope->pids.count;
    return could_be_under ? REASON_UNKNOWN_PROCESS : REASON_OTHER_PROCESS;
}

static inline bool maker_has(const struct table_maker *maker, struct actor actor, int64_t start, int64_t end)
{
    return maker_scope(maker, actor, start, end) == REASON_USED;
}

/* The same for a row that is made from so many records, which this enters in the ledger. */
static inline bool maker_takes(struct table_maker *maker, struct actor actor, int64_t start, int64_t end,
                               uint64_t records)
{
    enum reason reason = maker_scope(maker, actor, start, end);
    ledger_add(&maker->ledger, reason, records);
    maker->rows += reason == REASON_USED;
    return reason == REASON_USED;
}

/* Records that make no row, for a reason that matters only if they are in scope. */
static inline void maker_loses(struct table_maker *maker, enum reason reason, struct actor actor, int64_t start,
                               int64_t end, uint64_t records)
{
    enum reason scope = maker_scope(maker, actor, start, end);
    ledger_add(&maker->ledger, scope == REASON_USED ? reason : scope, records);
}

/* The table will give each of these records its fate. Returns the filter. */
static inline struct etl_filter maker_claim(struct table_maker *maker, struct etl_filter filter)
{
    maker->claimed = filter;
    return filter;
}

/* Completes a row that starts with the ACTION_COLUMNS, and puts it. */
static inline bool maker_put_chosen_action(struct table_maker *maker, struct cell *cells, struct actor actor,
                                           int64_t ticks)
{
    cells[ACTION_TIME] = time_cell(maker, ticks);
    actor_cells(cells + ACTION_PID, cells + maker->command_line, actor);
    return maker->sink->put(maker->sink, cells);
}

/* The same for a row of one record, if it is in scope. */
static inline bool maker_put_action(struct table_maker *maker, struct cell *cells, struct actor actor, int64_t ticks)
{
    return !maker_takes(maker, actor, ticks, ticks, 1) || maker_put_chosen_action(maker, cells, actor, ticks);
}

/* The same for a row that starts with the LIFE_COLUMNS. */
#define LIFE_COLUMNS COL_START, COL_END, COL_PID, COL_TID, COL_IMAGE_NAME, COL_INSTANCE, COL_DURATION
enum { LIFE_COLUMN_COUNT = 7 };
bool maker_put_life(struct table_maker *maker, struct cell *cells, struct actor actor, int64_t start, int64_t end,
                    uint64_t records);
/* The same for two known times, which are cut to the window. */
bool maker_put_clipped(struct table_maker *maker, struct cell *cells, struct actor actor, int64_t start, int64_t end,
                       uint64_t records);
/* The Clipped of something that lasts until the trace ends. */
struct cell maker_clipped_at_end(const struct table_maker *maker);
/* How much of a stretch lies in the window; UNKNOWN if that cannot be told. */
int64_t maker_clipped_ns(const struct table_maker *maker, int64_t start, int64_t end);

#endif
