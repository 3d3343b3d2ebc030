/* The info table. */
#include "base/date.h"
#include "source/etl/tables/maker.h"

static const column_ref columns[] = {COL_NAME, COL_VALUE};

static struct cell yes_or_no(bool yes)
{
    return cell_text(yes ? STR("yes") : STR("no"));
}

static struct str clock_name(uint32_t type)
{
    if (type == CLOCK_SYSTEM_TIME)
        return STR("system time");
    return type == CLOCK_CPU_CYCLES ? STR("CPU cycles") : STR("performance counter");
}

static void write_info(struct table_maker *maker)
{
    const struct etl_trace *trace = maker->trace;
    const struct etl_logfile *header = trace->header;
    struct etl_losses losses = etl_losses_of(trace);
    maker_claim(maker, etl_every_record());
    ledger_add(&maker->ledger, REASON_USED, trace->record_count);
    struct buf version = {0}, start = {0}, tables = {0};
    buf_printf(&version, "%u.%u.%u", header->major, header->minor, header->build);
    if (header->start_time && buf_filetime(&start, header->start_time))
        buf_char(&start, 'Z');
    for (const struct trace_table *const *table = maker->all_tables; *table; table++)
        if (model_has_any(maker->model, (*table)->rows_from))
            buf_printf(&tables, "%s%s", tables.len ? " " : "", (*table)->name);
    const struct {
        const char *name;
        struct cell value;
    } rows[] = {
        {"WindowsVersion", cell_text(buf_str(&version))},
        {"Cpus", cell_uint(header->cpus)},
        {"PointerSize", cell_uint(header->pointer_size)},
        {"Clock", cell_text(clock_name(header->clock_type))},
        {"ClockHz", cell_uint(header->hz)},
        {"StartUtc", cell_text(buf_str(&start))},
        {"Length", time_cell(maker, trace->last_ticks)},
        {"Files", cell_uint(trace->sources.count)},
        {"Buffers", cell_uint(trace->buffers.count)},
        {"Records", cell_uint(trace->record_count)},
        {"EventsLost", cell_uint(losses.events)},
        {"BuffersLost", cell_uint(losses.buffers)},
        {"Compressed", yes_or_no(header->mode & MODE_COMPRESSED)},
        {"Closed", yes_or_no(!losses.unclosed)},
        {"Overwritten", yes_or_no(losses.overwritten)},
        {"Damaged", yes_or_no(maker->diag->damages)},
        {"Tables", cell_text(buf_str(&tables))},
        {"Host", cell_text(buf_str(&maker->model->host))},
    };
    bool more =
        sink_begin(maker->sink, (struct column[]){column_in(COL_NAME, UNIT_TEXT), column_in(COL_VALUE, UNIT_TEXT)}, 2);
    for (size_t i = 0; more && i < COUNT(rows); i++)
        more = maker->sink->put(maker->sink, (struct cell[]){cell_text(str_of(rows[i].name)), rows[i].value});
    buf_free(&version);
    buf_free(&start);
    buf_free(&tables);
}

const struct trace_table info_table = {
    .name = "info",
    .help = "facts about the recording, and which tables have rows",
    TABLE_COLUMNS(columns),
    .write = write_info,
};
