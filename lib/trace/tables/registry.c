/* The registry table. */
#include "base/text.h"
#include "trace/model/model.h"

#define OPERATION_ROLES ROLES(KEY_OPEN, KEY_OTHER)

static const struct column columns[] = {
    ACTION_COLUMNS,
    {"Type", COLUMN_TEXT, "Open, Create, QueryValue, SetValue, Close, ...", false},
    {"KeyName", COLUMN_TEXT, "the full name; it starts with ? if the trace names only its end", false},
    {"ValueName", COLUMN_TEXT, "for operations on values", false},
    {"Duration", COLUMN_DURATION, "how long it took", false},
    {"Status", COLUMN_TEXT, "NTSTATUS", false},
    COMMAND_LINE_COLUMN,
};

static void add_key_name(struct model *model, const struct etl_record *record)
{
    uint64_t handle = etl_get(record, SLOT_KEY);
    struct sighting seen = timeline_at(&model->registry_keys, handle, record->ticks);
    /* A key can be let go in the same tick as its last use. */
    bool named = handle && seen.mark && (seen.within_life || seen.mark->ticks == record->ticks);
    if (named)
        buf_add(&model->text, names_path(&model->names, seen.mark->value).text);
    struct str own = etl_tail_text(record);
    if (record->role == ROLE_KEY_VALUE || !own.len || (record->role == ROLE_KEY_OTHER && named))
        return;
    if (load_u16(own.ptr) == '\\')
        model->text.len = 0;
    else if (handle)
        buf_puts(&model->text, named ? "\\" : "?\\");
    buf_utf16(&model->text, own, false);
}

static bool visit(void *context, const struct etl_record *record)
{
    struct model *model = context;
    model->text.len = 0;
    add_key_name(model, record);
    size_t key_len = model->text.len;
    if (record->role == ROLE_KEY_VALUE)
        buf_utf16(&model->text, etl_tail_text(record), false);
    int64_t began = etl_has(record, SLOT_ELAPSED) ? record->ticks - ticks_bounded(etl_get(record, SLOT_ELAPSED))
                                                  : model_earlier_time(model, record);
    int64_t start = began == UNKNOWN ? record->ticks : began;
    struct cell cells[COUNT(columns)] = {
        [ACTION_COLUMN_COUNT] = cell_of(CELL_PLAIN, record->layout->name),
        cell_text(str_head(buf_str(&model->text), key_len)),
        cell_text(str_skip(buf_str(&model->text), key_len)),
        span_cell(model, began, record->ticks),
        cell_status((uint32_t)etl_get(record, SLOT_STATUS)),
    };
    return model_put_action(model, cells, model_thread(model, record->tid, start, logger_of(record)), start);
}

static void write_registry(struct model *model)
{
    if (model_begin(model))
        model_walk(model, (struct etl_filter){OPERATION_ROLES, 0}, visit, model);
}

const struct trace_table registry_table = {
    "registry",
    "one row per registry operation",
    columns,
    COUNT(columns),
    ACTOR_ROLES | ROLES(KEY_BEGIN, KEY_ALIVE),
    OPERATION_ROLES,
    "xperf -on PROC_THREAD+REGISTRY, or wpr -start Registry",
    0x20000,
    write_registry,
};
