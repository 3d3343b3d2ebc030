#include "source/etl/join/span_marks.h"

#include "base/text.h"
#include "source/etl/tables/events.h"

enum { OPCODE_START = 1, OPCODE_STOP, COLLECTION_START = 1, COLLECTION_END = 2, RESTART_END = 3, SUSPEND_BEGIN = 9 };

static struct str without(struct str name, const char *suffixes)
{
    for (struct str rest = str_of(suffixes), suffix; (suffix = str_word(&rest)).len;)
        if (name.len > suffix.len && str_equal(str_skip(name, name.len - suffix.len), suffix))
            return str_head(name, name.len - suffix.len);
    return name;
}

/* Load/Start, LoadStart_V1 and LoadStop/Stop are all of Load. */
static struct str stem_of(struct str name)
{
    name = without(name, "_V1 _V2 _V3 _V4");
    return without(without(name, "/Start /Stop /End"), "_Start _Stop Start Stop Begin End");
}

static bool is_of_runtime(const struct etl_schema *schema)
{
    return str_starts(schema->provider, etl_classes[CLASS_RUNTIME].name);
}

static bool is_chosen(const char *pattern, const struct etl_schema *schema)
{
    return event_matches(str_of(pattern), schema) || str_glob(str_of(pattern), schema->name);
}

/* Returns what tells its kind from the provider's others. */
static struct str classify(const struct table_maker *maker, const struct etl_record *record, struct span_mark *mark)
{
    const uint8_t *bytes = record->bytes;
    bool is_event = record->header == HEADER_EVENT;
    unsigned opcode = bytes[is_event ? 45 : 4], id = is_event ? load_u16(bytes + 40) : 0;
    struct str name = mark->schema->name;
    bool of_runtime =
        is_event && id <= SUSPEND_BEGIN && etl_catalog_class(maker->trace->catalog, bytes + 24) == CLASS_RUNTIME;
    if (of_runtime && (id == SUSPEND_BEGIN || id == RESTART_END)) {
        *mark = (struct span_mark){id == SUSPEND_BEGIN, id == RESTART_END, .schema = mark->schema, STR("RuntimePause")};
        return mark->name;
    }
    mark->starts = opcode == OPCODE_START || (!opcode && without(name, "Start").len < name.len);
    mark->stops = opcode == OPCODE_STOP || (!opcode && without(name, "Stop").len < name.len);
    mark->name = mark->starts || mark->stops ? stem_of(name) : name;
    mark->is_collection =
        of_runtime && (id == COLLECTION_START || id == COLLECTION_END) && etl_payload(record).len >= 4;
    /* With no name to go by, the two share a task. */
    bool nameless = str_equal(name, mark->schema->digits) || str_among(name, "Start Stop End");
    return nameless ? (struct str){(const char *)bytes + 46, is_event ? 2 : 0} : mark->name;
}

struct span_mark span_mark_of(struct table_maker *maker, const struct etl_record *record)
{
    const struct trace_query *query = maker->query;
    struct span_mark mark = {0};
    bool has_provider = record->header == HEADER_EVENT || record->header == HEADER_CLASSIC;
    /* Processes and threads have tables of their own. */
    if (!query->begin && (!has_provider || (record->layout && !record->layout->defers)))
        return mark;
    mark.schema = etl_schema_of(maker->recording->schemas, record);
    struct str kind = STR("");
    if (query->begin)
        mark = (struct span_mark){is_chosen(query->begin, mark.schema), is_chosen(query->end, mark.schema),
                                  .schema = mark.schema, stem_of(mark.schema->name)};
    else
        kind = classify(maker, record, &mark);
    if (!mark.starts && !mark.stops)
        return mark;
    struct buf *key = &maker->text;
    struct actor actor = event_actor(maker, record);
    key->len = 0;
    buf_bytes(key, record->bytes + 24, query->begin ? 0 : GUID_SIZE);
    buf_add(key, kind);
    size_t common = key->len;
    /* A background collection ends on another thread, so its number takes the thread's place. */
    buf_uint_le(key, (uint64_t)actor.pid << 32 | (mark.is_collection ? load_u32(etl_payload(record).ptr) : actor.tid),
                8);
    mark.keys[BY_THREAD] = hash_text(buf_str(key)) | 1;
    if (record->header == HEADER_EVENT && !all_zero(record->bytes + 64, GUID_SIZE) && !str_is(kind, "RuntimePause") &&
        !mark.is_collection) {
        key->len = common;
        buf_bytes(key, record->bytes + 64, GUID_SIZE);
        mark.keys[BY_ACTIVITY] = hash_text(buf_str(key)) | 1;
        /* .NET's runtime logs under the activity of whichever program it serves. */
        key->len = query->begin ? 0 : GUID_SIZE;
        buf_bytes(key, record->bytes + 64, GUID_SIZE);
        if (!is_of_runtime(mark.schema))
            mark.keys[BY_ACTIVITY_ALONE] = hash_text(buf_str(key)) | 1;
    }
    return mark;
}

struct open_span *span_open(struct table_maker *maker, struct open_spans *spans, const struct etl_record *record,
                            const struct span_mark *mark)
{
    struct open_span *span = open_spans_add(spans, mark->keys);
    struct actor actor = event_actor(maker, record);
    span->ticks = record->ticks;
    span->pid = actor.pid;
    span->tid = actor.tid;
    span->schema = mark->schema;
    span->name = mark->name;
    span->fields.len = 0;
    span->may_be_lone = !maker->query->begin && is_of_runtime(mark->schema) && !str_is(mark->name, "RuntimePause");
    return span;
}
