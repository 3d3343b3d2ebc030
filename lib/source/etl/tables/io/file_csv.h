/* The file table's usual row as CSV, with no cells between. It is most of the main pipeline's text, and takes a third
 * of the instructions this way. The bytes must be those that operation_put gives; any odd row is left to that. */
#ifndef SOURCE_ETL_TABLES_IO_FILE_CSV_H
#define SOURCE_ETL_TABLES_IO_FILE_CSV_H

#include "source/etl/tables/io/file_rows.h"

enum { FILE_CSV_COLUMNS = FILE_OP_PAGING + 1 };

/* The text from Pid to Type, of recent rows. All zeros is empty. */
struct file_csv {
    struct row_start {
        const struct etl_schema *layout;
        struct actor actor;
        size_t len; /* 0 if it is odd */
        char text[96];
    } starts[512];
};

void file_csv_learn(struct row_start *start, const struct operation *op);

static inline char *put_field(char *out, uint64_t value)
{
    out = put_uint(out, value);
    *out = ',';
    return out + 1;
}

/* False if the row is odd. */
static inline bool file_csv_add(struct file_csv *csv, struct buf *text, const struct table_maker *maker,
                                const struct operation *op, const struct cell *name, const struct etl_record *end)
{
    struct row_start *start = &csv->starts[(op->actor.tid * 4 + op->layout->number) % COUNT(csv->starts)];
    if (start->layout != op->layout || start->actor.tid != op->actor.tid || start->actor.pid != op->actor.pid ||
        start->actor.process != op->actor.process)
        file_csv_learn(start, op);
    const struct cell time = time_cell(maker, op->start), duration = span_cell(maker, op->start, end->ticks);
    if (!start->len || name->kind != CELL_PLAIN || !time.kind || !duration.kind || op->offset > INT64_MAX)
        return false;
    const uint32_t status = (uint32_t)etl_get(end, SLOT_STATUS);
    char *out =
        put_milliseconds(buf_reserve(text, sizeof start->text + name->text.len + 8 * NUMBER_ROOM), time.integer);
    memcpy(out, start->text, sizeof start->text);
    out = copy_text(out + start->len, name->text);
    memcpy(out, ",,,,", 4);
    if (operation_is_transfer(op))
        out = put_field(put_field(put_field(out + 1, op->offset), transferred(end, status)), op->requested);
    else
        out += 4;
    out = put_milliseconds(out, duration.integer);
    memcpy(out, ",0x00000000,0\n", 14);
    if (status)
        put_status(out + 1, status);
    out[12] = (char)('0' + op->paging);
    buf_commit(text, out + 14);
    return true;
}

#endif
