/* Starts and exits paired into lives: the work of proclife. */
#include "base/text.h"
#include "filter/life/life.h"
#include "table/common_tables.h"
#include "table/packed.h"

#define ADVICE "try: procwatch -- COMMAND | proclife, or: etl2csv -t processes TRACE | proclife"
/* An ID is a PID's life_id, or this bit and a place among the texts. */
#define TEXT_ID (UINT64_C(1) << 63)

static const column_ref columns[] = {PROCESS_COLUMNS,
                                     ON_REQUEST(COL_CPU_TIME),
                                     ON_REQUEST(COL_PEAK_MEMORY),
                                     ON_REQUEST(COL_READ_BYTES),
                                     ON_REQUEST(COL_WRITE_BYTES),
                                     ON_REQUEST(COL_RECORDING_LENGTH),
                                     COL_PROVIDER,
                                     COL_NAME};
enum { SPAN_COLUMNS = 2 };

const enum column_id pairing_reads[] = {
    COL_TIME, COL_EVENT,        COL_PID,      COL_PARENT_PID,  COL_IMAGE_NAME, COL_EXIT_CODE,   COL_SESSION,
    COL_USER, COL_COMMAND_LINE, COL_CPU_TIME, COL_PEAK_MEMORY, COL_READ_BYTES, COL_WRITE_BYTES, COL_NONE};

/* A row of the input. It owns its cells, which are packed. */
struct event {
    int64_t time;
    uint64_t id, guid, parent_id, parent_guid; /* 0 for none */
    bool exits;
    struct buf cells;
};

struct pairing {
    struct row_sink sink, *out;
    struct diag *diag;
    struct heading heading;
    size_t sources[COUNT(columns)];
    struct tracker tracker;
    struct map by_guid;       /* to a life */
    VEC(struct event) starts; /* by life; its cells are freed as it ends */
    VEC(struct event) held;
    struct dict texts;
    struct map orphans; /* by the ID of a parent that had no row yet: when its last child started */
    bool sorts, stopped, disordered, has_late_parent, needs_order;
    struct buf key;
    struct arena arena;
};

static void unpack(const struct buf *packed, struct cell *cells)
{
    const char *at = packed->ptr;
    for (size_t i = 0; i < COUNT(columns); i++) {
        cells[i] = NO_CELL;
        if (packed->len)
            at = unpack_cell(at, &cells[i]);
    }
}

static int64_t span(int64_t start, int64_t end)
{
    int64_t length;
    return start == UNKNOWN || end == UNKNOWN || __builtin_sub_overflow(end, start, &length) ? UNKNOWN : length;
}

static bool is_open(const struct pairing *pairing, uint32_t life)
{
    return life != NO_LIFE && pairing->starts.items[life].cells.len;
}

/* The exit row's cells replace the start row's, as a process can have become another program. The parent is the
 * exception: it stays the process that made this one. */
static void finish(struct pairing *pairing, uint32_t place, const struct event *exit)
{
    struct life *life = &pairing->tracker.lives.items[place];
    struct cell cells[COUNT(columns)], last[COUNT(columns)];
    unpack(&pairing->starts.items[place].cells, cells);
    unpack(exit ? &exit->cells : &(struct buf){0}, last);
    for (size_t i = 0; i < COUNT(columns); i++)
        if (last[i].kind != CELL_EMPTY && (i != PROCESS_PARENT_PID || cells[i].kind == CELL_EMPTY))
            cells[i] = last[i];
    life->end = exit ? exit->time : UNKNOWN;
    cells[PROCESS_START] = cell_ns(life->start);
    cells[PROCESS_END] = cell_ns(life->end);
    cells[PROCESS_DURATION] = cell_ns(span(life->start, life->end));
    cells[PROCESS_INSTANCE] = cell_int(life_instance(place));
    cells[PROCESS_PARENT_INSTANCE] = cell_int(life_instance(life->parent));
    pairing->stopped = pairing->stopped || !pairing->out->put(pairing->out, cells);
    buf_free(&pairing->starts.items[place].cells);
}

/* A GUID decides where both rows have one; otherwise the PID does. */
static uint32_t holder_of(const struct pairing *pairing, uint64_t guid, uint64_t id)
{
    uint32_t by_guid = (uint32_t)map_get(&pairing->by_guid, guid), by_id = tracker_holder(&pairing->tracker, id);
    return by_guid != NO_LIFE || (guid && by_id != NO_LIFE && pairing->starts.items[by_id].guid) ? by_guid : by_id;
}

static void begin_life(struct pairing *pairing, struct event start, uint32_t former)
{
    struct tracker *tracker = &pairing->tracker;
    uint32_t parent = holder_of(pairing, start.parent_guid, start.parent_id),
             life = tracker_begin(tracker, start.id, start.time);
    bool alive = parent != NO_LIFE && parent != former &&
                 (is_open(pairing, parent) || tracker->lives.items[parent].end >= start.time);
    tracker_adopt(tracker, life, alive ? parent : NO_LIFE);
    VEC_PUSH(pairing->starts, start);
    uint64_t child_start = map_remove(&pairing->orphans, start.id);
    pairing->has_late_parent |= child_start != MAP_ABSENT && start.time != UNKNOWN && start.time < (int64_t)child_start;
    if (parent == NO_LIFE && start.parent_id && start.time >= 0)
        map_put(&pairing->orphans, start.parent_id, (uint64_t)start.time);
    if (start.guid)
        map_put(&pairing->by_guid, start.guid, life);
    if (is_open(pairing, former))
        finish(pairing, former, NULL);
}

/* Takes over the event's memory. */
static void apply(struct pairing *pairing, struct event event)
{
    uint32_t holder = holder_of(pairing, event.guid, event.id);
    struct life known =
        holder == NO_LIFE ? (struct life){.start = UNKNOWN, .end = UNKNOWN} : pairing->tracker.lives.items[holder];
    bool early = event.time != UNKNOWN && event.time < MAX(known.start, known.end);
    pairing->disordered |= early;
    if (!event.exits) {
        begin_life(pairing, event, holder);
        return;
    }
    if (early || !is_open(pairing, holder)) {
        holder = (is_open(pairing, holder) ? tracker_add : tracker_begin)(&pairing->tracker, event.id, UNKNOWN);
        VEC_PUSH(pairing->starts, (struct event){.guid = event.guid});
    }
    finish(pairing, holder, &event);
    buf_free(&event.cells);
}

static uint64_t id_at(struct pairing *pairing, const struct cell *cells, enum column_id column)
{
    struct cell cell = cell_at(cells, pairing->heading.at[column]);
    fixed number = cell_number(&cell);
    if (number >= 0 && number < (fixed)INT64_MAX)
        return life_id((int64_t)(number / FIXED_ONE));
    /* Sysmon writes a GUID of zeros for one that it does not know. */
    if (cell_holds_text(&cell) && str_find(cell.text, "00000000-0000-0000-0000-000000000000") != NOT_FOUND)
        return 0;
    pairing->key.len = 0;
    if (cell_holds_text(&cell))
        buf_lower(&pairing->key, str_trim(cell.text));
    else
        buf_cell(&pairing->key, &cell);
    return pairing->key.len ? TEXT_ID | dict_add(&pairing->texts, buf_str(&pairing->key)) : 0;
}

static void pack(const struct pairing *pairing, const struct cell *cells, struct buf *packed)
{
    for (size_t i = 0; i < COUNT(columns); i++) {
        struct cell cell = cell_at(cells, pairing->sources[i]);
        cell =
            cell_holds_text(&cell) ? cell_text(cell.text) : cell_typed(cell_number(&cell), column_of(columns[i]).unit);
        pack_cell(packed, &cell);
    }
}

static bool put_event(struct row_sink *sink, const struct cell *cells)
{
    struct pairing *pairing = (struct pairing *)sink;
    struct str name = str_trim(text_at(cells, pairing->heading.at[COL_EVENT]));
    bool starts = str_among(name, "Start 1"), exits = str_among(name, "Exit End Stop 5");
    uint64_t other_sysmon_event;
    if (!starts && !exits && parse_uint(name, &other_sysmon_event)) {
        ledger_drop(&pairing->diag->ledger, REASON_OTHER_TABLE, 1);
        return true;
    }
    struct event event = {.time = fixed_ns(number_at(cells, pairing->heading.at[COL_TIME])), .exits = exits};
    event.id = id_at(pairing, cells, COL_PID);
    event.guid = id_at(pairing, cells, COL_PROCESS_GUID);
    event.parent_id = id_at(pairing, cells, COL_PARENT_PID);
    event.parent_guid = id_at(pairing, cells, COL_PARENT_PROCESS_GUID);
    if ((!starts && !exits) || (!event.id && !event.guid)) {
        diag_bad_row(pairing->diag, "%s: not a Start or Exit with a Pid, so this row is left out; mend it",
                     origin_place(pairing->heading.origin).text);
        return true;
    }
    pack(pairing, cells, &event.cells);
    if (pairing->sorts)
        VEC_PUSH(pairing->held, event);
    else
        apply(pairing, event);
    return !pairing->stopped;
}

static bool put_life(struct row_sink *sink, const struct cell *row)
{
    struct pairing *pairing = (struct pairing *)sink;
    struct cell cells[COUNT(columns)];
    pairing->key.len = 0;
    pack(pairing, row, &pairing->key);
    unpack(&pairing->key, cells);
    int64_t start = fixed_ns(number_at(cells, PROCESS_START)), duration = fixed_ns(number_at(cells, PROCESS_DURATION));
    duration = duration == UNKNOWN ? span(start, fixed_ns(number_at(cells, PROCESS_END))) : duration;
    if (pairing->sources[PROCESS_END] == NOT_FOUND && duration != UNKNOWN)
        cells[PROCESS_END] = cell_ns(span(-duration, start));
    cells[PROCESS_DURATION] = cell_ns(duration);
    return pairing->out->put(pairing->out, cells);
}

static bool begin(struct row_sink *sink, const struct heading *heading)
{
    struct pairing *pairing = (struct pairing *)sink;
    bool events = heading_has(heading, COL_EVENT);
    heading_copy(&pairing->heading, heading, &pairing->arena);
    struct reading reading = sink_reads(sink, heading, &pairing->arena);
    for (size_t i = 0; i < COUNT(columns); i++)
        read_column(reading,
                    pairing->sources[i] = i + SPAN_COLUMNS < COUNT(columns) || heading_is(heading, TABLE_OF_SPANS)
                                              ? heading->at[column_of(columns[i]).id]
                                              : NOT_FOUND);
    read_column(reading, heading->at[COL_EVENT]);
    read_column(reading, heading->at[COL_PROCESS_GUID]);
    read_column(reading, heading->at[COL_PARENT_PROCESS_GUID]);
    if (heading->count) {
        heading_require(heading, STR("Pid"), ADVICE, pairing->diag);
        read_column(reading, heading_require(heading, events ? STR("Time") : STR("Start"), ADVICE, pairing->diag));
    }
    if (events && heading_has(heading, COL_PROVIDER))
        diag_fail(pairing->diag, "%s: these are a trace's events, not its processes; " ADVICE, heading->origin->name);
    /* A stream is paired as it comes. Event logs are often exported newest first, so those are sorted. */
    pairing->sorts = heading_has(heading, COL_PROCESS_GUID) || heading_find(heading, STR("UtcTime")) != NOT_FOUND;
    sink->put = events ? put_event : put_life;
    struct column own[COUNT(columns)];
    for (size_t i = 0; i < COUNT(columns); i++)
        own[i] = column_of(columns[i]);
    own[COUNT(own) - 1].unit = UNIT_TEXT;
    struct heading made;
    heading_init(&made, own, COUNT(own) - (heading_is(heading, TABLE_OF_SPANS) ? 0 : SPAN_COLUMNS),
                 events ? heading->origin : NULL);
    made.is_live = events && heading->origin->live;
    return !pairing->diag->failed && pairing->out->begin(pairing->out, &made);
}

/* With GUIDs, a start sorts before an exit of the same time. Without them the order stays, as a PID can be freed and
 * reused in one moment. */
static int by_time(const void *left, const void *right, void *context)
{
    const struct event *a = left, *b = right;
    return a->time != b->time || !*(const bool *)context ? COMPARE(a->time, b->time) : a->exits - b->exits;
}

static void remark_on_order(const struct pairing *pairing)
{
    if (!pairing->disordered && !pairing->has_late_parent)
        return;
    const char *name = pairing->heading.origin->name;
    if (pairing->needs_order) {
        diag_fail(pairing->diag,
                  "%s: the rows are not in time order, as if they were sorted; give the table as it was written", name);
        return;
    }
    diag_say(pairing->diag, DIAG_WARNING,
             "%s: the rows are not in time order, so some lack their start or their parent; sort the rows by Time",
             name);
    if (pairing->has_late_parent)
        diag_lack(pairing->diag, REASON_ROW_ORDER, 1, "the rows are not in their order");
}

static void end(struct row_sink *sink)
{
    struct pairing *pairing = (struct pairing *)sink;
    pairing->stopped |= pairing->diag->failed;
    bool has_guids = heading_has(&pairing->heading, COL_PROCESS_GUID);
    VEC_SORT(pairing->held, by_time, &has_guids);
    for (size_t i = 0; i < pairing->held.count; i++)
        apply(pairing, pairing->held.items[i]);
    for (uint32_t life = 0; life < pairing->starts.count; life++)
        if (is_open(pairing, life))
            finish(pairing, life, NULL);
    remark_on_order(pairing);
    sink_end(pairing->out);
    tracker_free(&pairing->tracker);
    map_free(&pairing->by_guid);
    map_free(&pairing->orphans);
    free(pairing->starts.items);
    free(pairing->held.items);
    dict_free(&pairing->texts);
    buf_free(&pairing->key);
    arena_free(&pairing->arena);
    free(pairing);
}

struct row_sink *pairing_new(struct row_sink *out, bool needs_order, struct diag *diag)
{
    struct pairing *pairing = NEW(struct pairing);
    *pairing =
        (struct pairing){.sink = {.begin = begin, .end = end}, .out = out, .diag = diag, .needs_order = needs_order};
    return &pairing->sink;
}
