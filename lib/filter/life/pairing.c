#include "filter/life/pairing.h"

#include <stdlib.h>

#include "base/sort.h"
#include "base/text.h"
#include "table/columns.h"
#include "table/key.h"

static const struct column columns[] = {
    PROCESS_COLUMNS,
    {"CpuTime", COLUMN_DURATION, "", true},
    {"PeakMemory", COLUMN_BYTES, "", true},
    {"ReadBytes", COLUMN_BYTES, "", true},
    {"WriteBytes", COLUMN_BYTES, "", true},
};

/* A row of the input, or a life made of two. Its cells are packed like a key, so that it owns them. */
struct life {
    int64_t start, end, instance, parent_instance;
    struct buf cells;
    size_t holder, parent_holder; /* numbers of PIDs or GUIDs, or NOT_FOUND */
    bool exits, open;
};

struct pairing {
    struct table *table;
    struct row_sink *sink;
    struct life_stats *stats; /* NULL to write rows */
    size_t sources[COUNT(columns)], time, event, guid, parent_guid;
    struct dict holders;
    VEC(struct life) latest; /* by holder */
    int64_t instances;
    bool stopped, disordered;
    struct buf key;
};

static void unpack(const struct life *life, struct cell *cells)
{
    struct str packed = buf_str(&life->cells);
    for (size_t i = 0; i < COUNT(columns); i++)
        cells[i] = packed.len ? key_next(&packed, columns[i].type) : NO_CELL;
}

static void emit(struct pairing *pairing, const struct cell *cells, int64_t start, int64_t end, int64_t duration)
{
    if (pairing->stats)
        life_stats_add(pairing->stats, cell_holds_text(&cells[PROCESS_IMAGE]) ? cells[PROCESS_IMAGE].text : STR(""),
                       start, end, duration);
    else
        pairing->stopped = pairing->stopped || !pairing->sink->put(pairing->sink, cells);
}

static int64_t span(int64_t start, int64_t end)
{
    int64_t length;
    return start == UNKNOWN || end == UNKNOWN || __builtin_sub_overflow(end, start, &length) ? UNKNOWN : length;
}

/* What the exit says wins, as a process can have become another program; but its parent is the one that made it. */
static void finish(struct pairing *pairing, struct life *life, const struct life *exit)
{
    struct cell cells[COUNT(columns)], last[COUNT(columns)];
    unpack(life, cells);
    if (exit)
        unpack(exit, last);
    for (size_t i = 0; exit && i < COUNT(columns); i++)
        if (last[i].kind != CELL_EMPTY && (i != PROCESS_PARENT_PID || cells[i].kind == CELL_EMPTY))
            cells[i] = last[i];
    life->end = exit ? exit->end : UNKNOWN;
    life->open = false;
    cells[PROCESS_START] = cell_ns(life->start);
    cells[PROCESS_END] = cell_ns(life->end);
    cells[PROCESS_DURATION] = cell_ns(span(life->start, life->end));
    cells[PROCESS_INSTANCE] = cell_int(life->instance);
    cells[PROCESS_PARENT_INSTANCE] = cell_int(life->parent_instance);
    emit(pairing, cells, life->start, life->end, span(life->start, life->end));
}

/* Takes over the row's memory. */
static void apply(struct pairing *pairing, struct life row)
{
    struct life *life = &pairing->latest.items[row.holder];
    if (row.exits && life->open && (row.end >= life->start || row.end == UNKNOWN)) {
        finish(pairing, life, &row);
        buf_free(&row.cells);
        return;
    }
    pairing->disordered |=
        life->instance && MAX(row.start, row.end) != UNKNOWN && MAX(row.start, row.end) < MAX(life->start, life->end);
    const struct life *parent = row.parent_holder == NOT_FOUND || row.parent_holder == row.holder
                                    ? NULL
                                    : &pairing->latest.items[row.parent_holder];
    bool related = !row.exits && parent && parent->instance && parent->start <= row.start &&
                   (parent->open || parent->end >= row.start);
    row.parent_instance = related ? parent->instance : UNKNOWN;
    row.instance = ++pairing->instances;
    row.open = !row.exits;
    bool stray = row.exits && life->open; /* it ended before the open life began */
    if (row.exits)
        finish(pairing, &row, &(struct life){.end = row.end});
    else if (life->open)
        finish(pairing, life, NULL);
    buf_free(stray ? &row.cells : &life->cells);
    *life = stray ? *life : row;
}

static size_t holder_of(struct pairing *pairing, size_t guid, size_t pid)
{
    pairing->key.len = 0;
    if (pairing->guid != NOT_FOUND && guid != NOT_FOUND)
        buf_lower(&pairing->key, str_trim(table_text(pairing->table, guid)));
    if (!pairing->key.len)
        key_add_cell(&pairing->key, table_cell(pairing->table, pid));
    if (pairing->key.ptr[0] == KEY_EMPTY)
        return NOT_FOUND;
    size_t number = dict_add(&pairing->holders, buf_str(&pairing->key));
    if (number == pairing->latest.count)
        VEC_PUSH(pairing->latest, (struct life){0});
    return number;
}

/* False for a row that is neither a start nor an exit. */
static bool read_event(struct pairing *pairing, struct life *row)
{
    struct table *table = pairing->table;
    struct str event = str_trim(table_text(table, pairing->event));
    bool starts = str_among(event, "Start 1"), exits = str_among(event, "Exit End Stop 5");
    uint64_t other_sysmon_event;
    if (!starts && !exits && parse_uint(event, &other_sysmon_event))
        return false;
    *row = (struct life){.exits = exits, .holder = holder_of(pairing, pairing->guid, pairing->sources[PROCESS_PID])};
    if ((!starts && !exits) || row->holder == NOT_FOUND) {
        diag_say(table->diag, DIAG_DAMAGE, "%s: not a Start or Exit with a Pid, so this row is left out; mend it",
                 table_where(table));
        return false;
    }
    int64_t time = fixed_ns(table_number(table, pairing->time));
    row->start = starts ? time : UNKNOWN;
    row->end = exits ? time : UNKNOWN;
    row->parent_holder = holder_of(pairing, pairing->parent_guid, pairing->sources[PROCESS_PARENT_PID]);
    for (size_t i = 0; i < COUNT(columns); i++)
        key_add_cell(&row->cells, table_cell(table, pairing->sources[i]));
    return true;
}

static int by_time(const void *left, const void *right, void *context)
{
    const struct life *a = left, *b = right;
    int order = COMPARE(MAX(a->start, a->end), MAX(b->start, b->end));
    return order || !*(const bool *)context ? order : a->exits - b->exits;
}

static int by_instance(const void *a, const void *b, void *context)
{
    (void)context;
    return COMPARE(((const struct life *)a)->instance, ((const struct life *)b)->instance);
}

/* A stream is paired as it comes. Event logs are often exported newest first, so those are sorted. */
static void pair_events(struct pairing *pairing)
{
    bool by_guid = pairing->guid != NOT_FOUND, sorts = by_guid || table_has(pairing->table, "UtcTime");
    VEC(struct life) held = {0};
    for (struct life row; !pairing->stopped && table_next(pairing->table);) {
        if (!read_event(pairing, &row))
            continue;
        if (sorts)
            VEC_PUSH(held, row);
        else
            apply(pairing, row);
    }
    VEC_SORT(held, by_time, &by_guid);
    for (size_t i = 0; i < held.count; i++)
        apply(pairing, held.items[i]);
    VEC_SORT(pairing->latest, by_instance, NULL);
    for (size_t i = 0; i < pairing->latest.count; i++) {
        if (pairing->latest.items[i].open)
            finish(pairing, &pairing->latest.items[i], NULL);
        buf_free(&pairing->latest.items[i].cells);
    }
    if (pairing->disordered)
        diag_say(pairing->table->diag, DIAG_WARNING,
                 "%s: a PID's rows are not in time order, so some are left unpaired; sort the rows by Time",
                 pairing->table->records.name);
    free(held.items);
}

static void copy_lives(struct pairing *pairing)
{
    struct table *table = pairing->table;
    struct life row = {0};
    while (!pairing->stopped && table_next(table)) {
        struct cell cells[COUNT(columns)];
        int64_t times[3];
        row.cells.len = 0;
        for (size_t i = 0; i < COUNT(columns); i++)
            key_add_cell(&row.cells, table_cell(table, pairing->sources[i]));
        unpack(&row, cells);
        for (size_t i = 0; i < COUNT(times); i++)
            times[i] =
                cells[PROCESS_START + i].kind == CELL_FIXED ? fixed_ns(cells[PROCESS_START + i].number) : UNKNOWN;
        int64_t duration = times[2] == UNKNOWN ? span(times[0], times[1]) : times[2];
        if (pairing->sources[PROCESS_END] == NOT_FOUND && times[0] != UNKNOWN && duration != UNKNOWN)
            cells[PROCESS_END] = cell_ns(times[1] = span(-duration, times[0]));
        cells[PROCESS_DURATION] = cell_ns(duration);
        emit(pairing, cells, times[0], times[1], duration);
    }
    buf_free(&row.cells);
}

bool lives_write(struct table *table, bool stats, struct row_sink *sink)
{
    const char *advice = "try: procwatch -- COMMAND | proclife, or: etl2csv -t processes TRACE | proclife";
    struct life_stats gathered = {0};
    struct pairing pairing = {.table = table,
                              .sink = sink,
                              .stats = stats ? &gathered : NULL,
                              .event = table_find(table, "Event"),
                              .guid = table_find(table, "ProcessGuid"),
                              .parent_guid = table_find(table, "ParentProcessGuid")};
    for (size_t i = 0; i < COUNT(columns); i++)
        pairing.sources[i] = table_find(table, columns[i].name);
    bool events = pairing.event != NOT_FOUND;
    if (table->columns.count) {
        table_require(table, STR("Pid"), advice);
        pairing.time = table_require(table, events ? STR("Time") : STR("Start"), advice);
    }
    if (table_has(table, "Provider"))
        diag_fail(table->diag, "%s: these are a trace's events, not its processes; %s", table->records.name, advice);
    if (!table->diag->failed && (stats || sink->begin(sink, columns, COUNT(columns))))
        (events ? pair_events : copy_lives)(&pairing);
    if (stats && !table->diag->failed)
        life_stats_write(&gathered, sink);
    life_stats_free(&gathered);
    dict_free(&pairing.holders);
    free(pairing.latest.items);
    buf_free(&pairing.key);
    return !table->diag->failed;
}
