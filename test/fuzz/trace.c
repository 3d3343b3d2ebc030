/* Buffers, records and every table. The last two bytes choose the table and the form. */
#include "source/etl/tables/tables.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t tables = 0;
    while (trace_tables[tables])
        tables++;
    if (size < 2)
        return 0;
    const char *path = fuzz_file((struct str){(const char *)data, size}), *under = "a.exe";
    unsigned choice = data[size - 1];
    const struct trace_table *table = trace_tables[data[size - 2] % tables];
    struct trace_query query = {
        .paths = {&path, 1, 1},
        .scope = {.under = {&under, !(choice & 8), 1}, .from_ns = choice & 16 ? UNKNOWN : 5000000, .to_ns = UNKNOWN},
        .flat = !(choice & 32)};
    struct fuzz_run run;
    struct row_sink *sink = fuzz_begin(&run, choice);
    struct buf picks = {0};
    for (size_t i = 0; i < table->column_count; i++)
        buf_printf(&picks, "%s%s", i ? "," : "+", column_of(table->columns[i]).name);
    run.writer.picks = query.picks = buf_cstr(&picks);
    trace_table_write(table, &query, sink, &run.diag);
    fuzz_end(&run);
    buf_free(&picks);
    return 0;
}
