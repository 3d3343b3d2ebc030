#include "source/etl/tables/run.h"

void run_open(struct run *run, const struct recording *recording, const struct trace_table *table,
              struct row_sink *sink)
{
    *run = (struct run){.table = table,
                        .query = recording->query,
                        .recording = recording,
                        .trace = &recording->trace,
                        .model = &recording->model,
                        .name = recording->trace.sources.items[0].name,
                        .sink = sink,
                        .diag = recording->trace.diag};
    lens_open(&run->lens, run->model);
    for (size_t i = 0; i < table->column_count; i++)
        if (column_of(table->columns[i]).id == COL_COMMAND_LINE)
            run->command_line = i;
}

void run_close(struct run *run)
{
    callers_close(run->callers);
    lens_close(&run->lens);
    buf_free(&run->text);
}

bool run_shows(const struct run *run, size_t column)
{
    return sink_uses(run->sink, column) && picks_have(run->query->picks, column_of(run->table->columns[column]).id);
}

bool run_need_callers(struct run *run)
{
    struct symbol_store *store = run->callers ? NULL : symbol_store_open(run->query->symbols, run->diag);
    for (size_t i = 0; store && i < run->trace->pdbs.count; i++) {
        const struct packed_file *pdb = &run->trace->pdbs.items[i];
        symbol_store_add_member(store, pdb->name, (struct file_part){run->trace->pdb_fd, pdb->offset, pdb->size});
    }
    if (store)
        run->callers = callers_open(&run->lens, store, run->table->has_runtime_stacks);
    return !run->diag->failed;
}

bool run_begin(struct run *run)
{
    return sink_begin_known(run->sink, run->table->columns, run->table->column_count) &&
           (!picks_have(run->query->picks, COL_STACK) || run_need_callers(run));
}

/* A time too large to be told is after any window. */
static int64_t window_ns(const struct run *run, int64_t ticks)
{
    int64_t ns = etl_time_ns(run->trace, ticks);
    return ns == UNKNOWN && ticks != UNKNOWN ? INT64_MAX : ns;
}

bool run_overlaps(const struct run *run, int64_t start, int64_t end)
{
    return scope_overlaps(&run->query->scope, window_ns(run, start), window_ns(run, end));
}

bool run_put_life(struct run *run, struct cell *cells, struct actor actor, int64_t start, int64_t end, uint64_t records)
{
    if (!run_takes(run, actor, start, end, records))
        return true;
    cells[0] = time_cell(run, start);
    cells[1] = time_cell(run, end);
    actor_cells(cells + 2, cells + run->command_line, actor);
    cells[LIFE_COLUMN_COUNT - 1] = span_cell(run, start, end);
    return run->sink->put(run->sink, cells);
}

static int64_t clip(const struct run *run, int64_t ticks)
{
    const struct scope *scope = &run->query->scope;
    return MIN(MAX(window_ns(run, ticks), scope->from_ns), scope->to_ns == UNKNOWN ? INT64_MAX : scope->to_ns);
}

int64_t run_clipped_ns(const struct run *run, int64_t start, int64_t end)
{
    int64_t from = clip(run, start), until = clip(run, end), length;
    if (from == window_ns(run, start) && until == window_ns(run, end))
        return MAX(start, end) < TICKS_LIMIT ? etl_span_ns(run->trace, end - start) : UNKNOWN;
    return until == INT64_MAX || __builtin_sub_overflow(until, from, &length) ? UNKNOWN : length;
}

bool run_put_clipped(struct run *run, struct cell *cells, struct actor actor, int64_t start, int64_t end,
                     uint64_t records)
{
    if (!scope_has_window(&run->query->scope))
        return run_put_life(run, cells, actor, start, end, records);
    int64_t length = run_clipped_ns(run, start, end);
    if (!length && start != end) {
        ledger_add(&run->ledger, REASON_OTHER_TIME, records);
        return true;
    }
    if (!run_takes(run, actor, start, end, records))
        return true;
    cells[0] = cell_ns(clip(run, start));
    cells[1] = length == UNKNOWN ? NO_CELL : cell_ns(clip(run, end));
    actor_cells(cells + 2, cells + run->command_line, actor);
    cells[LIFE_COLUMN_COUNT - 1] = cell_ns(length);
    return run->sink->put(run->sink, cells);
}

struct cell run_clipped_at_end(const struct run *run)
{
    int64_t end = run->trace->last_ticks;
    return clip(run, end) == window_ns(run, end) ? cell_of(CELL_PLAIN, STR("end")) : NO_CELL;
}

void run_share(struct run *share, const struct run *run, struct row_batch *rows)
{
    if (!share->table)
        run_open(share, run->recording, run->table, &rows->sink);
    share->lens.namer.borrowed_ties = &run->lens.namer.ties;
    share->rows = 0;
    arena_clear(&share->lens.namer.arena);
    row_batch_start(rows, run->sink);
}

bool run_take_share(struct run *run, struct run *share, struct row_batch *rows)
{
    run->rows += share->rows;
    ledger_merge(&run->ledger, &share->ledger);
    return row_batch_finish(rows, run->sink);
}
