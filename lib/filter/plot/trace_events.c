#include "filter/plot/trace_events.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/quoting.h"
#include "filter/plot/series.h"
#include "table/key.h"

/* Slices on one track must nest, so those that overlap go on tracks of their own; past this many they become async
 * events. */
enum { LANE_LIMIT = 32, FIRST_SPARE_PID = 1 << 30, COUNTERS_PID = FIRST_SPARE_PID - 1 };

struct track_group {
    uint64_t pid;
    VEC(struct lane {
        uint64_t tid;
        fixed busy_until;
    }) lanes;
};

/* A life that outlasts the recording waits for its end to be known. */
struct open_slice {
    size_t group;
    fixed start;
    struct str members;
};

struct exporter {
    struct output *out;
    struct dict processes, groups;
    VEC(uint64_t) pids; /* by process */
    struct map pids_taken;
    VEC(struct track_group) by_group;
    VEC(struct open_slice) open;
    uint64_t events, serial;
    fixed last;
    struct buf key, members, text;
};

static struct buf *begin_event(struct exporter *exporter, const char *phase, uint64_t pid)
{
    struct buf *json = &exporter->out->buf;
    buf_puts(json, exporter->events++ ? ",\n{\"ph\":\"" : "\n{\"ph\":\"");
    buf_puts(json, phase);
    buf_puts(json, "\",\"pid\":");
    buf_uint(json, pid);
    return json;
}

static void add_microseconds(struct buf *json, const char *key, fixed milliseconds)
{
    buf_puts(json, key);
    buf_fixed(json, milliseconds * 1000, 3);
}

static void name_track(struct exporter *exporter, uint64_t pid, uint64_t tid, struct str name)
{
    struct buf *json = begin_event(exporter, "M", pid);
    buf_printf(json, ",\"tid\":%" PRIu64 ",\"name\":\"%s_name\",\"args\":{\"name\":", tid, tid ? "thread" : "process");
    buf_json(json, name);
    buf_puts(json, "}}");
}

/* A viewer knows a process by its PID alone, so a later holder of one gets a spare number. */
static uint64_t process_of_row(struct exporter *exporter, struct table *table, const size_t identity[3])
{
    exporter->key.len = 0;
    for (size_t i = 0; i < 3; i++)
        key_add_cell(&exporter->key, table_cell(table, identity[i]));
    size_t number = dict_add(&exporter->processes, buf_str(&exporter->key));
    if (number == exporter->pids.count) {
        struct cell pid = table_cell(table, identity[0]);
        bool usable = pid.kind == CELL_INT && pid.integer > 0 && pid.integer < COUNTERS_PID &&
                      !map_put(&exporter->pids_taken, pid.natural, 1);
        VEC_PUSH(exporter->pids, usable ? pid.natural : FIRST_SPARE_PID + number);
        exporter->text.len = 0;
        buf_add(&exporter->text,
                table_text(table, identity[1]).len ? table_text(table, identity[1]) : STR("(unknown)"));
        if (!usable && pid.kind == CELL_INT)
            buf_printf(&exporter->text, " (%" PRId64 ")", pid.integer);
        name_track(exporter, VEC_LAST(exporter->pids), 0, buf_str(&exporter->text));
    }
    return exporter->pids.items[number];
}

static size_t group_of(struct exporter *exporter, uint64_t pid, const char *category)
{
    exporter->key.len = 0;
    buf_bytes(&exporter->key, &pid, sizeof pid);
    buf_puts(&exporter->key, category);
    size_t number = dict_add(&exporter->groups, buf_str(&exporter->key));
    if (number == exporter->by_group.count)
        VEC_PUSH(exporter->by_group, (struct track_group){.pid = pid});
    return number;
}

/* `members` is the rest of the event's JSON. */
static void put_slice(struct exporter *exporter, size_t number, fixed start, fixed end, struct str members)
{
    struct track_group *group = &exporter->by_group.items[number];
    size_t lane = 0;
    while (lane < group->lanes.count && group->lanes.items[lane].busy_until > start)
        lane++;
    if (lane == group->lanes.count && lane < LANE_LIMIT) {
        VEC_PUSH(group->lanes, (struct lane){++exporter->serial, end});
        name_track(exporter, group->pid, exporter->serial,
                   str_skip(exporter->groups.keys.items[number], sizeof group->pid));
    }
    exporter->serial += lane == LANE_LIMIT;
    for (int part = 0; part < (lane == LANE_LIMIT ? 2 : 1); part++) {
        struct buf *json = begin_event(exporter, lane < LANE_LIMIT ? "X" : part ? "e" : "b", group->pid);
        buf_puts(json, ",\"tid\":");
        buf_uint(json, group->lanes.items[lane % LANE_LIMIT].tid);
        add_microseconds(json, ",\"ts\":", part ? end : start);
        if (lane < LANE_LIMIT)
            add_microseconds(json, ",\"dur\":", end - start);
        else
            buf_printf(json, ",\"id\":%" PRIu64, exporter->serial);
        buf_add(json, members);
    }
    /* A little room, since viewers add times as floating point. */
    if (lane < LANE_LIMIT)
        group->lanes.items[lane].busy_until = end + FIXED_NS;
}

static void describe_row(struct exporter *exporter, struct table *table, const char *category, const size_t naming[2])
{
    struct buf *json = &exporter->members;
    json->len = exporter->text.len = 0;
    buf_add(&exporter->text, table_text(table, naming[0]));
    buf_puts(&exporter->text, exporter->text.len && table_text(table, naming[1]).len ? " " : "");
    buf_add(&exporter->text, path_base(table_text(table, naming[1])));
    buf_printf(json, ",\"cat\":\"%s\",\"name\":", category);
    buf_json(json, exporter->text.len ? buf_str(&exporter->text) : str_of(category));
    buf_puts(json, ",\"args\":{");
    for (size_t i = 0; i < table->columns.count; i++) {
        struct cell cell = table_column(table, i)->type == COLUMN_TIME ? NO_CELL : table_cell(table, i);
        if (cell.kind == CELL_EMPTY)
            continue;
        buf_puts(json, json->ptr[json->len - 1] == '{' ? "" : ",");
        buf_json(json, str_of(table_column(table, i)->name));
        buf_char(json, ':');
        buf_cell_json(json, &cell);
    }
    buf_puts(json, "}}");
}

static size_t first_of(const struct table *table, const char *a, const char *b, const char *c)
{
    return table_has(table, a)   ? table_find(table, a)
           : table_has(table, b) ? table_find(table, b)
                                 : table_find(table, c);
}

static void put_slices(struct exporter *exporter, struct table *table, bool lives)
{
    const size_t identity[] = {table_find(table, "Pid"), table_find(table, "ImageName"), table_find(table, "Instance")};
    const size_t naming[] = {lives ? first_of(table, "ThreadName", "FileName", "ImageName")
                                   : first_of(table, "Type", "Event", "Module"),
                             lives ? NOT_FOUND : first_of(table, "FileName", "KeyName", "ImageName")};
    const char *category = lives                                 ? (table_has(table, "Cpu")        ? "cpu"
                                                                    : table_has(table, "FileName") ? "images"
                                                                    : table_has(table, "Tid")      ? "threads"
                                                                                                   : "process")
                           : table_has(table, "ServiceDuration") ? "disk"
                           : table_has(table, "Paging")          ? "file"
                                                                 : "events";
    size_t from = table_find(table, lives ? "Start" : "Time"),
           until = lives ? table_find(table, "End") : first_of(table, "IODuration", "Duration", "IODuration");
    uint64_t untimed = 0;
    while (table_next(table) && output_drain(exporter->out)) {
        fixed start = table_number(table, from), end = table_number(table, until);
        untimed += !lives && start == FIXED_NONE;
        if (!lives && start == FIXED_NONE)
            continue;
        size_t group = group_of(exporter, process_of_row(exporter, table, identity), category);
        describe_row(exporter, table, category, naming);
        start = start == FIXED_NONE ? MIN(end == FIXED_NONE ? 0 : end, 0) : start;
        end = lives ? end : start + MAX(end, 0);
        exporter->last = MAX(exporter->last, MAX(start, end));
        if (end == FIXED_NONE)
            VEC_PUSH(exporter->open,
                     (struct open_slice){group, start, str_copy(&exporter->groups.arena, buf_str(&exporter->members))});
        else
            put_slice(exporter, group, start, MAX(start, end), buf_str(&exporter->members));
    }
    if (untimed)
        diag_say(table->diag, DIAG_WARNING,
                 "%s: %" PRIu64 " rows have no Time, so they are left out; give every row one", table->records.name,
                 untimed);
}

static void put_reading(struct exporter *exporter, struct str name, double time, double value)
{
    struct buf *json = begin_event(exporter, "C", COUNTERS_PID);
    buf_printf(json, ",\"tid\":0,\"ts\":%.3f,\"name\":", time * 1000);
    buf_json(json, name);
    buf_puts(json, ",\"args\":{\"value\":");
    buf_real(json, value, false);
    buf_puts(json, "}}");
}

static void read_counters(struct table *table, struct series_set *set)
{
    column_choice keys = {0};
    size_t time = table_find(table, "Time"),
           duration = table_has_intervals(table) ? table_find(table, "Duration") : NOT_FOUND;
    series_usual_keys(table, &keys);
    while (table_next(table)) {
        fixed at = table_number(table, time), width = table_number(table, duration);
        series_name(set, table, &keys);
        size_t keys_len = set->name.len;
        for (size_t i = 0; at != FIXED_NONE && i < table->columns.count; i++) {
            fixed value =
                i != duration && column_is_amount(table_column(table, i)) ? table_number(table, i) : FIXED_NONE;
            set->name.len = keys_len;
            buf_printf(&set->name, "%s%s", keys_len ? " " : "", table_column(table, i)->name);
            if (value != FIXED_NONE)
                series_add(series_named(set, buf_str(&set->name)),
                           (struct point){fixed_double(at), fixed_double(value), width > 0 ? fixed_double(width) : 0});
        }
    }
    free(keys.items);
}

/* A track holds its value until the next one, so it drops to zero where nothing was counted. */
static void put_counters(struct exporter *exporter, struct table *table)
{
    struct series_set set = {0};
    read_counters(table, &set);
    for (size_t i = 0; i < set.all.count; i++)
        series_merge(&set.all.items[i], false);
    if (table_is_bucketed(table))
        series_fill_gaps(&set, 0);
    if (set.all.count && !map_put(&exporter->pids_taken, COUNTERS_PID, 1))
        name_track(exporter, COUNTERS_PID, 0, STR("Counters"));
    for (size_t i = 0; i < set.all.count && output_drain(exporter->out); i++) {
        const struct series *series = &set.all.items[i];
        for (const struct point *point = series->points.items; point <= &VEC_LAST(series->points); point++) {
            put_reading(exporter, series->name, point->x, point->y);
            if (point->width > 0 && (point == &VEC_LAST(series->points) || point[1].x > point->x + point->width + 1e-4))
                put_reading(exporter, series->name, point->x + point->width, 0);
        }
    }
    series_free(&set);
}

static void put_table(struct exporter *exporter, struct table *table)
{
    bool timed = table_has(table, "Time");
    bool readings = table_has(table, "Value") || table_has(table, "WorkingSet") ||
                    (table_is_bucketed(table) && !table_has(table, "Offset"));
    bool actions = table_has(table, "Tid") || table_has(table, "Type") || table_has(table, "Event") ||
                   table_has(table, "IODuration");
    if (!timed && table_has(table, "Start") && table_has(table, "End"))
        put_slices(exporter, table, true);
    else if (!timed && table->columns.count)
        table_require(table, STR("Time"),
                      "give a table with Time, or with Start and End; for sums try: iosum --bucket 100ms");
    else if (actions && !readings)
        put_slices(exporter, table, false);
    else if (table_settle_types(table))
        put_counters(exporter, table);
}

bool trace_events_write(const char *const *paths, size_t count, struct table_options options, struct output *out)
{
    struct exporter exporter = {.out = out};
    buf_puts(&out->buf, "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[");
    for (size_t i = 0; i < count && !out->diag->failed; i++) {
        struct table *table = table_open(&paths[i], 1, options, out->diag);
        if (table)
            put_table(&exporter, table);
        table_close(table);
    }
    for (size_t i = 0; i < exporter.open.count && output_drain(out); i++)
        put_slice(&exporter, exporter.open.items[i].group, exporter.open.items[i].start, exporter.last,
                  exporter.open.items[i].members);
    buf_puts(&out->buf, "\n]}\n");
    for (size_t i = 0; i < exporter.by_group.count; i++)
        free(exporter.by_group.items[i].lanes.items);
    dict_free(&exporter.processes);
    dict_free(&exporter.groups);
    map_free(&exporter.pids_taken);
    free(exporter.pids.items);
    free(exporter.by_group.items);
    free(exporter.open.items);
    buf_free(&exporter.key);
    buf_free(&exporter.members);
    buf_free(&exporter.text);
    return !out->diag->failed;
}
