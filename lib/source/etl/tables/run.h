/* The making of one table from a recording. */
#ifndef SOURCE_ETL_TABLES_RUN_H
#define SOURCE_ETL_TABLES_RUN_H

#include "source/etl/model/lens.h"
#include "source/etl/symbols/callers.h"
#include "source/etl/tables/recording.h"
#include "table/common_tables.h"
#include "table/row_batch.h"
#include "table/sink.h"

/* What it takes to name the frames of stacks. */
#define CALLER_ROLES (STACK_ROLES | ROLE(STACK_DEFINITION) | ROLE(IMAGE_STAMP) | ROLE(IMAGE_PDB) | METHOD_ROLES)

struct run;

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
    void (*write)(struct run *run);
};

#define TABLE_COLUMNS(array) .columns = (array), .column_count = COUNT(array)

struct run {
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
    struct lens lens;
    struct callers *callers; /* NULL unless stacks are wanted */
    struct buf text;
};

void run_open(struct run *run, const struct recording *recording, const struct trace_table *table,
              struct row_sink *sink);
void run_close(struct run *run);
/* Begins the sink with the table's own columns. */
bool run_begin(struct run *run);
/* After the sink has begun: whether rows may be made on other threads. */
static inline bool run_can_share(const struct run *run)
{
    return sink_takes_batches(run->sink) && !run->callers;
}

/* Makes `share`, which is all zeros or an earlier share, a run for this thread that puts its rows into the batch. */
void run_share(struct run *share, const struct run *run, struct row_batch *rows);
/* Back on the run's thread: hands on the rest of the rows. */
bool run_take_share(struct run *run, struct run *share, struct row_batch *rows);
/* After the sink has begun: whether an optional column was asked for. */
bool run_shows(const struct run *run, size_t column);
/* Makes `callers`, as run_begin does if the Stack is shown. */
bool run_need_callers(struct run *run);

/* The stack of a thread's event. Ask in time order. */
static inline struct stack run_stack(struct run *run, const struct etl_record *record, uint32_t tid)
{
    return run->callers ? stacks_of(run->callers->stacks, record, tid) : (struct stack){0};
}

static inline struct cell run_stack_cell(struct run *run, struct stack stack, struct actor actor, int64_t ticks)
{
    return stack.kernel | stack.user ? cell_text(callers_text(run->callers, stack, actor, ticks)) : NO_CELL;
}

static inline struct cell id_cell(uint32_t id)
{
    return id == NO_ID ? NO_CELL : cell_uint(id);
}

static inline struct cell time_cell(const struct run *run, int64_t ticks)
{
    return cell_ns(etl_time_ns(run->trace, ticks));
}

static inline struct cell span_cell(const struct run *run, int64_t start, int64_t end)
{
    bool known = start != UNKNOWN && end != UNKNOWN && MAX(start, end) < TICKS_LIMIT;
    return known ? cell_ns(etl_span_ns(run->trace, end - start)) : NO_CELL;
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
bool run_overlaps(const struct run *run, int64_t start, int64_t end);

/* REASON_USED if something that the actor did in that stretch is in scope. */
static inline enum reason run_scope(const struct run *run, struct actor actor, int64_t start, int64_t end)
{
    const bool *in_scope = run->recording->in_scope;
    const struct scope *scope = &run->query->scope;
    if (scope_has_window(scope) && !run_overlaps(run, start, end))
        return REASON_OTHER_TIME;
    if (!in_scope)
        return REASON_USED;
    if (actor.process)
        return in_scope[actor.process->instance - 1] ? REASON_USED : REASON_OTHER_PROCESS;
    if (actor.pid != NO_ID && scope_has_bare_pid(scope, actor.pid))
        return REASON_USED;
    bool could_be_under = run->table->subject == OF_IO && scope->under.count && !scope->pids.count;
    return could_be_under ? REASON_UNKNOWN_PROCESS : REASON_OTHER_PROCESS;
}

static inline bool run_has(const struct run *run, struct actor actor, int64_t start, int64_t end)
{
    return run_scope(run, actor, start, end) == REASON_USED;
}

/* The same for a row that is made from so many records, which this enters in the ledger. */
static inline bool run_takes(struct run *run, struct actor actor, int64_t start, int64_t end, uint64_t records)
{
    enum reason reason = run_scope(run, actor, start, end);
    ledger_add(&run->ledger, reason, records);
    run->rows += reason == REASON_USED;
    return reason == REASON_USED;
}

/* Records that make no row, for a reason that matters only if they are in scope. */
static inline void run_loses(struct run *run, enum reason reason, struct actor actor, int64_t start, int64_t end,
                             uint64_t records)
{
    enum reason scope = run_scope(run, actor, start, end);
    ledger_add(&run->ledger, scope == REASON_USED ? reason : scope, records);
}

/* The table will give each of these records its fate. Returns the filter. */
static inline struct etl_filter run_claim(struct run *run, struct etl_filter filter)
{
    run->claimed = filter;
    return filter;
}

/* Completes a row that starts with the ACTION_COLUMNS, and puts it. */
static inline bool run_put_chosen_action(struct run *run, struct cell *cells, struct actor actor, int64_t ticks)
{
    cells[ACTION_TIME] = time_cell(run, ticks);
    actor_cells(cells + ACTION_PID, cells + run->command_line, actor);
    return run->sink->put(run->sink, cells);
}

/* The same for a row of one record, if it is in scope. */
static inline bool run_put_action(struct run *run, struct cell *cells, struct actor actor, int64_t ticks)
{
    return !run_takes(run, actor, ticks, ticks, 1) || run_put_chosen_action(run, cells, actor, ticks);
}

/* The same for a row that starts with the LIFE_COLUMNS. */
#define LIFE_COLUMNS COL_START, COL_END, COL_PID, COL_TID, COL_IMAGE_NAME, COL_INSTANCE, COL_DURATION
enum { LIFE_COLUMN_COUNT = 7 };
bool run_put_life(struct run *run, struct cell *cells, struct actor actor, int64_t start, int64_t end,
                  uint64_t records);
/* The same for two known times, which are cut to the window. */
bool run_put_clipped(struct run *run, struct cell *cells, struct actor actor, int64_t start, int64_t end,
                     uint64_t records);
/* The Clipped of something that lasts until the trace ends. */
struct cell run_clipped_at_end(const struct run *run);
/* How much of a stretch lies in the window; UNKNOWN if that cannot be told. */
int64_t run_clipped_ns(const struct run *run, int64_t start, int64_t end);

#endif
