/* WindowsPerf's JSON as tables. */
#include "source/wperf/wperf.h"

#include <jansson.h>

#include "table/import/numeral.h"

static const column_ref counter_columns[] = {COL_TIME, COL_DURATION, COL_CORE,   COL_EVENT,
                                             COL_NOTE, COL_VALUE,    COL_SCALED, ON_REQUEST(COL_COVERAGE)};
static const column_ref metric_columns[] = {COL_TIME, COL_DURATION, COL_CORE, COL_METRIC, COL_VALUE, COL_UNIT};
static const column_ref sample_columns[] = {COL_EVENT, COL_SYMBOL,  COL_MODULE,
                                            COL_COUNT, COL_PERCENT, ON_REQUEST(COL_INTERVAL)};
static const column_ref line_columns[] = {COL_EVENT, COL_SYMBOL, COL_MODULE,  COL_SOURCE_FILE,
                                          COL_LINE,  COL_COUNT,  COL_PERCENT, ON_REQUEST(COL_INTERVAL)};

struct conversion;

struct wperf_table {
    const char *name, *advice;
    const column_ref *columns;
    size_t count;
    void (*put_count)(struct conversion *conversion, const json_t *count); /* NULL for samples */
};

struct conversion {
    const char *name;
    const struct wperf_table *table;
    struct row_sink *sink;
    struct diag *diag;
    bool stopped;
    uint64_t rows;
    fixed start, duration; /* of the count being read */
    struct buf text;
};

#define EACH(item, array) for (size_t item##_index = 0; ((item) = json_array_get(array, item##_index)); item##_index++)

static json_t *member(const json_t *object, const char *outer, const char *inner)
{
    return json_object_get(json_object_get(object, outer), inner);
}

static struct str text_of(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_string(value) ? (struct str){json_string_value(value), json_string_length(value)} : STR("");
}

/* wperf writes some numbers as strings. */
static fixed number_of(struct conversion *conversion, const json_t *object, const char *key, bool required)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_integer(value))
        return (fixed)json_integer_value(value) * FIXED_ONE;
    struct buf digits = {0};
    if (json_is_real(value))
        buf_real(&digits, json_real_value(value), false);
    fixed number;
    const struct unit *unit;
    struct str text = json_is_real(value) ? buf_str(&digits) : text_of(object, key);
    bool sound = parse_amount(text, &number, &unit) && !unit,
         undefined = str_find(text, "nan") != NOT_FOUND || str_find(text, "inf") != NOT_FOUND;
    buf_free(&digits);
    if (!sound && !undefined && (required || value))
        diag_damage(conversion->diag, REASON_BAD_CELL,
                    "%s: a \"%s\" is missing or not a number, so its cell is empty; run wperf again", conversion->name,
                    key);
    return sound ? number : FIXED_NONE;
}

static struct cell plain(fixed value)
{
    return cell_fixed(value, DECIMALS_AS_NEEDED);
}

static void put(struct conversion *conversion, const struct cell *cells)
{
    conversion->rows++;
    ledger_add(&conversion->diag->ledger, REASON_USED, 1);
    conversion->stopped = conversion->stopped || !conversion->sink->put(conversion->sink, cells);
}

/* `core` is FIXED_NONE, and `unit` is set, for a counter outside the cores. */
static void put_counter(struct conversion *conversion, const json_t *counter, fixed core, struct str unit)
{
    struct str all = text_of(counter, "multiplexed"), counted = str_cut(&all, '/');
    uint64_t rounds[2] = {1, 1};
    bool multiplexed = parse_uint(counted, &rounds[0]) && parse_uint(all, &rounds[1]);
    if (str_is(counted, "unknown"))
        rounds[0] = rounds[1] = 0;
    fixed value = number_of(conversion, counter, "counter_value", true),
          scaled = number_of(conversion, counter, "scaled_value", false);
    /* A counter that never had a turn has measured nothing. */
    if (!rounds[0])
        scaled = FIXED_NONE;
    else if (scaled == FIXED_NONE && (!multiplexed || rounds[0] == rounds[1]))
        scaled = value;

    conversion->text.len = 0;
    buf_add(&conversion->text, unit);
    buf_puts(&conversion->text, unit.len && text_of(counter, "event_note").len ? "," : "");
    buf_add(&conversion->text, text_of(counter, "event_note"));
    put(conversion,
        (struct cell[]){cell_typed(conversion->start, UNIT_MS), cell_typed(conversion->duration, UNIT_MS), plain(core),
                        cell_text(text_of(counter, "event_name")), cell_text(buf_str(&conversion->text)), plain(value),
                        plain(scaled), cell_fixed(fixed_percent(rounds[0], rounds[1]), 2)});
}

/* The "overall" sections repeat these as sums, so they make no rows. */
static void put_counters(struct conversion *conversion, const json_t *count)
{
    const json_t *core, *counter;
    EACH(core, member(count, "core", "cores")) {
        fixed number = number_of(conversion, core, "core_number", true);
        EACH(counter, json_object_get(core, "Performance_counter"))
            put_counter(conversion, counter, number, STR(""));
    }
    struct buf unit = {0};
    json_t *clusters = json_object_get(count, "dsu");
    for (void *at = json_object_iter(clusters); at; at = json_object_iter_next(clusters, at)) {
        unit.len = 0;
        buf_printf(&unit, "dsu %s", json_object_iter_key(at));
        EACH(counter, json_object_get(json_object_iter_value(at), "Performance_counter"))
            put_counter(conversion, counter, FIXED_NONE, buf_str(&unit));
    }
    EACH(counter, json_object_get(member(count, "dmc", "pmu"), "PMU_Performance_Counters"))
        if (!str_is(text_of(counter, "pmu_id"), "overall"))
            put_counter(conversion, counter, FIXED_NONE,
                        text_of(counter, "pmu_id").len ? text_of(counter, "pmu_id") : STR("dmc"));
    buf_free(&unit);
}

/* Those of the L3 cache and the memory controller are texts with a unit, like "0.06MB". */
static void put_unit_metrics(struct conversion *conversion, const json_t *list, const char *part)
{
    const char *key;
    json_t *row, *value;
    EACH(row, list) {
        json_object_foreach(row, key, value)
        {
            struct str text = text_of(row, key), digits = text;
            while (digits.len && !is_digit(digits.ptr[digits.len - 1]))
                digits.len--;
            fixed number;
            if (!json_is_string(value) || digits.len == text.len || str_is(text_of(row, part), "all") ||
                !parse_amount(digits, &number, &(const struct unit *){0}))
                continue;
            conversion->text.len = 0;
            buf_printf(&conversion->text, "%s %.*s %s", part, STR_ARG(text_of(row, part)), key);
            put(conversion,
                (struct cell[]){cell_typed(conversion->start, UNIT_MS), cell_typed(conversion->duration, UNIT_MS),
                                NO_CELL, cell_text(buf_str(&conversion->text)), plain(number),
                                cell_text(str_skip(text, digits.len))});
        }
    }
}

static void put_metrics(struct conversion *conversion, const json_t *count)
{
    const json_t *metric;
    EACH(metric, json_object_get(member(count, "core", "ts_metric"), "Telemetry_Solution_Metrics"))
        put(conversion,
            (struct cell[]){cell_typed(conversion->start, UNIT_MS), cell_typed(conversion->duration, UNIT_MS),
                            plain(number_of(conversion, metric, "core", true)),
                            cell_text(text_of(metric, "metric_name")),
                            plain(number_of(conversion, metric, "value", true)), cell_text(text_of(metric, "unit"))});
    put_unit_metrics(conversion, json_object_get(member(count, "dsu", "l3metric"), "L3_Cache_Metrics"), "cluster");
    put_unit_metrics(conversion, json_object_get(member(count, "dmc", "ddr"), "DDR_Metrics"), "channel");
}

static fixed milliseconds(fixed seconds)
{
    return seconds == FIXED_NONE || fixed_abs(seconds) > (fixed)FIXED_ONE << 40 ? FIXED_NONE : seconds * 1000;
}

/* Each count starts one pause after the last one ended. */
static void put_counts(struct conversion *conversion, const json_t *document)
{
    const json_t *timeline = json_object_get(document, "timeline"), *counting = json_object_get(document, "counting");
    /* A timeline in CSV does not say how long each count took. */
    bool timed = timeline && !json_object_get(document, "untimed");
    fixed pause = timeline ? milliseconds(number_of(conversion, document, "count_interval", true)) : 0;
    conversion->start = timeline && !timed ? FIXED_NONE : 0;
    if (timeline && !timed)
        diag_say(conversion->diag, DIAG_NOTE,
                 "%s: a timeline in CSV has no times, so Time and Duration are empty; wperf --json has them",
                 conversion->name);
    for (size_t i = 0; i < (timeline ? json_array_size(timeline) : 1); i++) {
        const json_t *count;
        if (timeline)
            count = json_array_get(timeline, i);
        else if (counting)
            count = counting;
        else
            count = document;
        fixed elapsed = milliseconds(number_of(conversion, count, "Time_elapsed", timed));
        conversion->duration = elapsed ? elapsed : FIXED_NONE; /* SPE writes 0 for a time that it did not take */
        conversion->table->put_count(conversion, count);
        bool known = conversion->start != FIXED_NONE && elapsed != FIXED_NONE && pause != FIXED_NONE;
        conversion->start = known ? conversion->start + elapsed + pause : FIXED_NONE;
    }
}

/* C++ names hold "::", so the module follows a last single colon. */
static void symbol_cells(struct cell *cells, const json_t *event, struct str symbol)
{
    size_t after = symbol.len;
    while (after && symbol.ptr[after - 1] != ':')
        after--;
    bool has_module = after > 1 && symbol.ptr[after - 2] != ':';
    cells[0] = cell_text(text_of(event, "type"));
    cells[1] = cell_text(has_module ? str_head(symbol, after - 1) : symbol);
    cells[2] = has_module ? cell_text(str_skip(symbol, after)) : NO_CELL;
}

static void put_lines(struct conversion *conversion, const json_t *event, struct cell interval)
{
    const json_t *sample = json_array_get(json_object_get(event, "samples"), 0), *function, *line;
    /* The list of symbols can be cut short, so the event's total comes from the first one's share. */
    fixed first_count = sample ? number_of(conversion, sample, "count", false) : FIXED_NONE;
    fixed first_share = sample ? number_of(conversion, sample, "overhead", false) : FIXED_NONE;
    EACH(function, json_object_get(event, "annotate")) {
        EACH(line, json_object_get(function, "source_code")) {
            fixed hits = number_of(conversion, line, "hits", true),
                  part = hits == FIXED_NONE || first_count <= 0 ? FIXED_NONE : fixed_percent(hits, first_count);
            bool known =
                part >= 0 && part < (fixed)FIXED_ONE << 30 && first_share >= 0 && first_share <= (fixed)100 * FIXED_ONE;
            struct cell cells[COUNT(line_columns)] = {[3] = cell_text(text_of(line, "filename")),
                                                      plain(number_of(conversion, line, "line_number", true)),
                                                      plain(hits),
                                                      known ? cell_fixed(part * first_share / 100 / FIXED_ONE, 4)
                                                            : NO_CELL,
                                                      interval};
            symbol_cells(cells, event, text_of(function, "function_name"));
            put(conversion, cells);
        }
    }
}

/* wperf lists only the top symbols of an event. Their shares are of all its samples, from which the total is worked
 * out. */
static void put_symbols(struct conversion *conversion, const json_t *event, struct cell interval, size_t row_limit)
{
    const json_t *samples = json_object_get(event, "samples"), *sample;
    fixed listed = 0, listed_share = 0;
    bool known = true;
    EACH(sample, samples) {
        fixed count = number_of(conversion, sample, "count", true),
              share = number_of(conversion, sample, "overhead", true);
        struct cell cells[COUNT(sample_columns)] = {[3] = plain(count), cell_fixed(share, 4), interval};
        symbol_cells(cells, event, text_of(sample, "symbol"));
        put(conversion, cells);
        known = known && count >= 0 && count < (fixed)FIXED_ONE << 48 && share >= 0 && share <= (fixed)100 * FIXED_ONE;
        listed += known ? count : 0;
        listed_share += known ? share : 0;
    }
    if (!known || !listed_share || json_array_size(samples) < row_limit)
        return;
    fixed rest = fixed_divide(listed * 100, listed_share) * FIXED_ONE - listed;
    if (rest > 0)
        conversion->stopped =
            conversion->stopped ||
            !conversion->sink->put(conversion->sink,
                                   (struct cell[]){cell_text(text_of(event, "type")), cell_text(STR("(other)")),
                                                   NO_CELL, plain(rest),
                                                   cell_fixed((fixed)100 * FIXED_ONE - listed_share, 4), interval});
}

static void put_samples(struct conversion *conversion, const json_t *document)
{
    const json_t *nested = member(document, "sampling", "sampling"),
                 *sampling = nested ? nested : json_object_get(document, "sampling"), *event;
    json_int_t dropped = json_integer_value(json_object_get(sampling, "samples_dropped"));
    json_int_t generated = json_integer_value(json_object_get(sampling, "samples_generated"));
    json_int_t row_limit = json_integer_value(json_object_get(sampling, "sample_display_row"));
    if (dropped > 0)
        diag_say(conversion->diag, DIAG_NOTE, "%s: wperf dropped %lld samples", conversion->name, (long long)dropped);
    EACH(event, json_object_get(sampling, "events")) {
        if (json_is_string(event))
            diag_fail(conversion->diag,
                      "%s: its events are texts, as ConvertTo-Json leaves them below its -Depth; give the file as "
                      "wperf wrote it",
                      conversion->name);
        fixed interval = number_of(conversion, event, "interval", false);
        struct cell interval_cell = interval ? plain(interval) : NO_CELL;
        if (conversion->table->columns == line_columns)
            put_lines(conversion, event, interval_cell);
        else
            put_symbols(conversion, event, interval_cell, (size_t)MAX(row_limit, 0));
    }
    /* Every recording drops a few samples as it starts and stops, however short it is. */
    enum { USUALLY_DROPPED = 16 };
    diag_account(conversion->diag, REASON_DROPPED_SAMPLES, (uint64_t)MAX(dropped, 0),
                 dropped <= USUALLY_DROPPED ? UINT64_MAX : (uint64_t)MAX(generated, 0));
}

const struct wperf_table *wperf_table_named(const char *name)
{
    static const struct wperf_table tables[] = {
        {"counters", "wperf stat", counter_columns, COUNT(counter_columns), put_counters},
        {"metrics", "wperf stat -m METRIC", metric_columns, COUNT(metric_columns), put_metrics},
        {"samples", "wperf record or wperf sample", sample_columns, COUNT(sample_columns), NULL},
        {"lines", "wperf record --annotate", line_columns, COUNT(line_columns), NULL},
    };
    for (size_t i = 0; i < COUNT(tables); i++)
        if (str_is_nocase(str_of(name), tables[i].name))
            return &tables[i];
    return NULL;
}

static bool begin(struct conversion *conversion, const json_t *document)
{
    if (!conversion->table)
        conversion->table = wperf_table_named(json_object_get(document, "sampling") ? "samples" : "counters");
    return sink_begin_known(conversion->sink, conversion->table->columns, conversion->table->count);
}

static void convert(struct conversion *conversion, const json_t *document, bool first)
{
    if (!json_is_object(json_object_get(document, "core")) && !json_is_array(json_object_get(document, "timeline")) &&
        !json_is_object(json_object_get(document, "sampling"))) {
        diag_fail(conversion->diag, "%s: %s; give the JSON of wperf stat, wperf record or wperf sample",
                  conversion->name,
                  json_object_get(document, "Predefined_Events")
                      ? "this is the catalogue from wperf list, with nothing measured"
                      : "no counts and no samples");
        return;
    }
    conversion->stopped |= first && !begin(conversion, document);
    conversion->rows = 0;
    if (conversion->stopped)
        return;
    (conversion->table->put_count ? put_counts : put_samples)(conversion, document);
    if (!conversion->rows)
        diag_say(conversion->diag, DIAG_WARNING, "%s: no %s; choose another table with -t, or record with %s",
                 conversion->name, conversion->table->name, conversion->table->advice);
}

bool wperf_convert(const char *const *paths, size_t count, const char *encoding, const struct wperf_table *table,
                   struct row_sink *sink, struct diag *diag)
{
    struct conversion conversion = {.table = table, .sink = sink, .diag = diag};
    for (size_t i = 0; i < count && !diag->failed && !conversion.stopped; i++) {
        conversion.name = strcmp(paths[i], "-") == 0 ? "<stdin>" : paths[i];
        json_t *document = wperf_load(paths[i], conversion.name, encoding, diag);
        if (document)
            convert(&conversion, document, i == 0);
        json_decref(document);
    }
    buf_free(&conversion.text);
    return !diag->failed;
}
