/* ninja's .ninja_log: a line for each output, with its step's start and end in milliseconds since its build began. Each
 * build appends to it, and now and then ninja writes it anew, in no order. The table is of the last build. */
#include "base/map.h"
#include "table/import/private.h"
#include "table/read/read.h"

enum { START, END, MODIFIED, OUTPUT, HASH, FIELD_COUNT };

/* The clock of files is coarser than ninja's. */
enum { CLOCK_ERROR_MS = 20 };

struct entry {
    uint64_t start, end;
    struct str output, hash;
    bool has_time, repeats_output, is_last, is_unplaced;
    fixed earliest, latest; /* when its build can have begun, by the time of the output */
};

struct log {
    VEC(struct entry) entries;
    struct dict outputs;
};

/* The time of an output lies between its step's start and end. */
static void place_in_time(struct entry *entry, uint64_t modified)
{
    /* Nanoseconds, Windows' tenths of microseconds, or before ninja 1.9 seconds. */
    const uint64_t least_ns = UINT64_C(100000000000000000), least_ticks = UINT64_C(100000000000000);
    fixed ms = (fixed)modified * 1000, error = 1000;
    if (modified >= least_ticks) {
        ms = modified / (modified >= least_ns ? 1000000 : 10000);
        error = CLOCK_ERROR_MS;
    }
    entry->has_time = modified != 0;
    entry->earliest = ms - entry->end;
    entry->latest = ms - entry->start + error;
}

static void read_entries(struct sheet *sheet, struct log *log)
{
    struct records *records = &sheet->records;
    records->separator = '\t';
    records->read = NULL;
    while (records_next(records)) {
        struct str first = str_trim(record_field(records, START));
        struct entry entry = {0};
        if (str_starts(first, "#") || (!first.len && records->count == 1)) {
            ledger_add(&sheet->diag->ledger, REASON_FILLER, records->line > 1);
            continue;
        }
        uint64_t modified = 0;
        if (records->count != FIELD_COUNT || !parse_uint(first, &entry.start) ||
            !parse_uint(record_field(records, MODIFIED), &modified) ||
            !parse_uint(record_field(records, END), &entry.end) || entry.end < entry.start) {
            diag_damage(sheet->diag, REASON_BAD_ROW,
                        "%s: not a start, an end, a time, an output and a hash between tabs, so this line is left out; "
                        "give the log as ninja wrote it",
                        sheet_place(sheet).text);
            continue;
        }
        place_in_time(&entry, modified);
        /* CMake gives this line the time of its latest run, though ninja ran nothing. */
        entry.has_time &= !str_is(record_field(records, OUTPUT), "build.ninja");
        size_t known = log->outputs.keys.count;
        entry.output = dict_intern(&log->outputs, record_field(records, OUTPUT));
        entry.repeats_output = log->outputs.keys.count == known;
        entry.hash = str_copy(&log->outputs.arena, record_field(records, HASH));
        VEC_PUSH(log->entries, entry);
    }
}

/* A build logs each output once, as its step ends. Returns the first of the last lines that could be one build's. */
static size_t last_run_of_lines(const struct log *log)
{
    struct map outputs = {0};
    size_t first = log->entries.count;
    for (; first; first--) {
        const struct entry *entry = &log->entries.items[first - 1];
        if ((first < log->entries.count && entry->end > entry[1].end) ||
            map_put(&outputs, (uintptr_t)entry->output.ptr, true) != MAP_ABSENT)
            break;
    }
    map_free(&outputs);
    return first;
}

/* Marks those whose times fit the latest build. False if they cannot be of one, as an output is among them twice. */
static bool mark_by_time(struct log *log)
{
    struct entry *entries = log->entries.items;
    fixed began = FIXED_NONE;
    for (size_t i = 0; i < log->entries.count; i++)
        if (entries[i].has_time)
            began = MAX(began, entries[i].earliest);
    struct map outputs = {0};
    bool is_one_build = began != FIXED_NONE;
    for (size_t i = 0; i < log->entries.count; i++) {
        entries[i].is_last = entries[i].has_time && entries[i].latest >= began;
        if (entries[i].is_last && map_put(&outputs, (uintptr_t)entries[i].output.ptr, true) != MAP_ABSENT)
            is_one_build = false;
    }
    map_free(&outputs);
    return is_one_build;
}

/* A step that leaves its output as it was, or copies a file with its time, logs an old time. Only its place shows that
 * it is of the last build, and that only while the lines are in order. */
static void mark_last_build(struct log *log)
{
    struct entry *entries = log->entries.items;
    size_t count = log->entries.count, run = last_run_of_lines(log), marked_before = 0, marked_in_run = 0;
    bool has_times = mark_by_time(log);
    for (size_t i = 0; i < count; i++) {
        marked_before += i < run && entries[i].is_last;
        marked_in_run += i >= run && entries[i].is_last;
    }
    if (!has_times || (!marked_in_run && entries[run].repeats_output)) {
        for (size_t i = 0; i < count; i++)
            entries[i].is_last = i >= run;
        return;
    }
    bool is_mostly_marked = 2 * marked_in_run >= count - run;
    fixed began = FIXED_NONE;
    for (size_t i = 0; i < count && !marked_before; i++) {
        struct entry *entry = &entries[i];
        bool has_old_time = entry->latest < began && (entry->repeats_output || is_mostly_marked);
        entry->is_last |= i >= run && (!entry->has_time || has_old_time) && !str_is(entry->output, "build.ninja");
        began = entry->has_time ? MAX(began, entry->earliest) : began;
    }
    for (size_t i = 0; i < count && marked_before; i++)
        entries[i].is_unplaced = !entries[i].has_time && !str_is(entries[i].output, "build.ninja");
}

static void rewrite_number(struct rewrite *out, uint64_t value)
{
    char digits[NUMBER_ROOM];
    rewrite_field(out, (struct str){digits, (size_t)(put_uint(digits, value) - digits)});
}

/* A step with several outputs has a line for each, and is named for the first. Returns how many lines are unplaced. */
static size_t rewrite_steps(const struct log *log, struct rewrite *out, struct ledger *ledger)
{
    size_t unplaced = 0;
    struct dict steps = {0};
    struct buf key = {0};
    for (size_t i = 0; i < log->entries.count; i++) {
        const struct entry *entry = &log->entries.items[i];
        if (entry->is_unplaced) {
            unplaced++;
            continue;
        }
        key.len = 0;
        buf_add(&key, BYTES_OF(entry->start));
        buf_add(&key, BYTES_OF(entry->end));
        buf_add(&key, entry->hash);
        if (!entry->is_last || dict_add(&steps, buf_str(&key)) < out->rows) {
            ledger_add(ledger, entry->is_last ? REASON_REPEATED : REASON_EARLIER_BUILD, 1);
            continue;
        }
        rewrite_number(out, entry->start);
        rewrite_number(out, entry->end);
        rewrite_number(out, entry->end - entry->start);
        rewrite_field(out, entry->output);
        rewrite_end_row(out);
    }
    dict_free(&steps);
    buf_free(&key);
    return unplaced;
}

static bool read_last_build(struct sheet *sheet)
{
    if (!str_starts(sheet_ahead(sheet), "# ninja log v"))
        return true;
    struct log log = {0};
    struct rewrite out = {0};
    read_entries(sheet, &log);
    if (log.entries.count)
        mark_last_build(&log);
    size_t unplaced = rewrite_steps(&log, &out, &sheet->diag->ledger);
    diag_account(sheet->diag, REASON_UNKNOWN_BUILD, unplaced, out.rows + unplaced);
    if (unplaced)
        diag_say(sheet->diag, DIAG_WARNING,
                 "%s: ninja has rewritten this log, so %zu outputs that are no files cannot be placed in a build, and "
                 "are left out; read it before CMake configures again",
                 sheet->origin->name, unplaced);
    free(log.entries.items);
    dict_free(&log.outputs);
    sheet_retitle(sheet, "Start End Duration Job");
    sheet->rewritten = true;
    return rewrite_finish(&out, &sheet->records);
}

const struct adapter ninja_log_adapter = {.open = read_last_build};
