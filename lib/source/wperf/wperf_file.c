/* A file that wperf wrote, as a JSON document. */
#include "base/number.h"
#include "base/text.h"
#include "source/wperf/wperf.h"
#include "table/read/read.h"

#define FILE_SIZE_LIMIT (1024 * MIB)

static size_t digits_at(struct str text, size_t at)
{
    size_t end = at;
    while (end < text.len && is_digit(text.ptr[end]))
        end++;
    return end - at;
}

/* Some versions of wperf leave raw tabs inside strings, which JSON forbids.
 * And a kernel address is past jansson's integers, so it becomes a string. */
static void mend_json(struct str raw, struct buf *json)
{
    enum { LONG_INTEGER = 19 };
    bool in_string = false;
    for (size_t i = 0; i < raw.len; i++) {
        char c = raw.ptr[i];
        size_t digits = in_string || !i || !strchr(":[, \t\r\n", raw.ptr[i - 1]) ? 0 : digits_at(raw, i);
        if (digits >= LONG_INTEGER && !str_starts(str_skip(raw, i + digits), ".")) {
            buf_json(json, str_head(str_skip(raw, i), digits));
            i += digits - 1;
            continue;
        }
        if (in_string && (uint8_t)c < 0x20)
            buf_printf(json, "\\u%04x", (unsigned)c);
        else
            buf_char(json, c);
        in_string ^= c == '"';
        if (in_string && c == '\\' && i + 1 < raw.len)
            buf_char(json, raw.ptr[++i]);
    }
}

static void add_member(struct buf *json, const char *opening, struct str text)
{
    buf_puts(json, opening);
    buf_json(json, str_trim(text));
}

/* Each value gets a core of its own. A column "sched" after an event's has the rounds in which that was counted. */
static void add_count(struct buf *json, struct str cores, struct str events, struct str values, bool metrics)
{
    for (size_t shown = 0; events.len;) {
        struct str core = str_trim(str_cut(&cores, ',')), event = str_trim(str_cut(&events, ',')),
                   value = str_cut(&values, ',');
        if (!event.len || str_is(event, "sched") || str_take(&event, "M@") != metrics)
            continue;
        bool on_core = str_take(&core, "core ");
        buf_puts(json, shown++ ? "," : "");
        add_member(json, metrics ? "{\"core\":" : "{\"core_number\":", on_core ? core : STR("nan"));
        add_member(json, metrics ? ",\"metric_name\":" : ",\"Performance_counter\":[{\"event_name\":", event);
        add_member(json, metrics ? ",\"value\":" : ",\"counter_value\":", value);
        if (!on_core)
            add_member(json, ",\"event_note\":", core);
        if (str_starts(events, "sched"))
            add_member(json, ",\"multiplexed\":", STR("unknown"));
        buf_puts(json, metrics ? "}" : "}]}");
    }
}

static void timeline_as_json(struct str text, struct buf *json)
{
    struct str interval = STR("0");
    for (struct str line; (line = str_trim(str_line(&text))).len && !str_starts(line, ",");)
        interval = str_take(&line, "Count interval,") ? str_cut(&line, ',') : interval;
    struct str cores = str_line(&text), events = str_line(&text);
    add_member(json, "{\"untimed\":true,\"count_interval\":", interval);
    buf_puts(json, ",\"timeline\":[");
    for (size_t rows = 0; text.len;) {
        struct str values = str_trim(str_line(&text));
        if (!values.len)
            continue;
        buf_puts(json, rows++ ? ",{\"core\":{\"cores\":[" : "{\"core\":{\"cores\":[");
        add_count(json, cores, events, values, false);
        buf_puts(json, "],\"ts_metric\":{\"Telemetry_Solution_Metrics\":[");
        add_count(json, cores, events, values, true);
        buf_puts(json, "]}}}");
    }
    buf_puts(json, "]}");
}

json_t *wperf_load(const char *path, const char *name, const char *encoding, struct diag *diag)
{
    struct buf raw = {0}, json = {0};
    json_t *document = NULL;
    json_error_t error;
    if (text_read_file(path, encoding, FILE_SIZE_LIMIT, &raw, diag)) {
        (str_starts(buf_str(&raw), "Multiplexing,") ? timeline_as_json : mend_json)(buf_str(&raw), &json);
        document = json_loadb(buf_str(&json).ptr, json.len, JSON_ALLOW_NUL, &error);
        if (!document && json_error_code(&error) == json_error_premature_end_of_input)
            diag_fail(diag, "%s:%d: the JSON is cut short; copy the file again", name, error.line);
        else if (!document)
            diag_fail(diag, "%s:%d: not JSON (%s); give what wperf writes with --json", name, error.line, error.text);
    }
    buf_free(&raw);
    buf_free(&json);
    return document;
}
