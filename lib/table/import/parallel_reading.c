#include "table/import/parallel_reading.h"

#include <stdlib.h>

#include "os/pool.h"
#include "table/import/cells.h"
#include "table/read/strict.h"
#include "table/row_batch.h"

#define PIECE_SIZE (384 * KIB)

/* What the threads read, and do not change. */
struct plan {
    const struct row_sink *sink;
    VEC(struct used_field {
        size_t column, place;
        enum column_unit unit;
        bool is_identifier;
    }) fields; /* the keys come last */
    size_t first_key;
    /* Where the keys stand in a row: runs of fields, each up to the place after its last. */
    VEC(struct key_run { size_t from, to; }) key_runs;
    size_t width, sieve_place, amount_place, amount_column, text_places[2];
    struct str first_title;
};

struct piece {
    const struct plan *plan;
    struct diag diag;
    struct row_batch batch;
    struct cell *cells;
    bool *saw_point;     /* by column */
    size_t first, taken; /* places in its text */
    uint64_t rows, admitted;
    fixed total;
    /* The text of each key run in the row that `cells` has, if that row was plain and so is still there. */
    VEC(struct str) key_texts;
    struct records records;
};

bool parallel_reading_suits(const struct sheet *sheet, const struct row_sink *sink)
{
    bool suits = sink->combining && sheet->our_names && sheet->records.split && sheet->records.separator == ',' &&
                 !sheet->is_wanted && !sheet->rewritten;
    for (size_t i = 0; suits && i < sheet->fields.count; i++)
        suits = !sink_uses(sink, i) || (sheet->fields.items[i].strict && !sheet->fields.items[i].view &&
                                        sheet->fields.items[i].column.unit != UNIT_ANY);
    return suits;
}

/* Most rows have the keys of the row before, which need not be read again. */
static inline bool repeats_keys(struct piece *piece)
{
    const struct records *records = &piece->records;
    const struct key_run *runs = piece->plan->key_runs.items;
    size_t count = records->plain ? piece->plan->key_runs.count : 0;
    bool repeats = count && piece->key_texts.count;
    for (size_t i = 0; i < count; i++) {
        uint32_t start = records->starts[runs[i].from];
        struct str text = {records->base + start, records->starts[runs[i].to] - start - 1};
        repeats = repeats && str_equal(text, piece->key_texts.items[i]);
        piece->key_texts.items[i] = text;
    }
    piece->key_texts.count = count;
    return repeats;
}

static inline bool read_cells(struct piece *piece, size_t count)
{
    const struct records *records = &piece->records;
    const struct used_field *field = piece->plan->fields.items, *end = field + count;
    for (; field < end; field++) {
        struct str text = record_field(records, field->place);
        struct cell *cell = &piece->cells[field->column];
        if (field->unit == UNIT_TEXT || !text.len)
            *cell = cell_text(text);
        else if (!strict_number(text, field->unit, cell) || (cell->kind == CELL_FIXED && field->is_identifier))
            return false;
        else if (cell->kind == CELL_FIXED && !piece->saw_point[field->column])
            piece->saw_point[field->column] = memchr(text.ptr, '.', text.len);
    }
    return true;
}

/* As in any_table.c: it has a number first, or two texts. */
static inline bool is_plain_row(const struct plan *plan, const struct records *records)
{
    char first = *records->base;
    if (records->count != plan->width || records->garbled || records->next_line != records->line + 1)
        return false;
    return is_digit(first) || (plan->text_places[1] != NOT_FOUND && record_field(records, plan->text_places[0]).len &&
                               record_field(records, plan->text_places[1]).len && is_letter(first) &&
                               !str_equal(record_field(records, 0), plan->first_title));
}

static inline bool take_row(struct piece *piece)
{
    const struct plan *plan = piece->plan;
    const struct records *records = &piece->records;
    bool admitted = !plan->sink->admits || plan->sink->admits(record_field(records, plan->sieve_place));
    bool repeats = admitted && repeats_keys(piece);
    if (admitted && !read_cells(piece, repeats ? plan->first_key : plan->fields.count))
        return false;
    struct str text = plan->amount_place == NOT_FOUND ? STR("") : record_field(records, plan->amount_place);
    if (text.len) {
        struct cell amount = admitted && plan->amount_column != NOT_FOUND ? piece->cells[plan->amount_column] : NO_CELL;
        if ((amount.kind == CELL_EMPTY || cell_holds_text(&amount)) && !strict_number(text, UNIT_NUMBER, &amount))
            return false;
        piece->total += cell_number(&amount);
    }
    piece->rows++;
    piece->admitted += admitted;
    if (repeats)
        row_batch_put_alike(&piece->batch, piece->cells);
    return repeats || !admitted || piece->batch.sink.put(&piece->batch.sink, piece->cells);
}

static void read_piece(void *task)
{
    struct piece *piece = task;
    row_batch_start(&piece->batch, piece->plan->sink);
    piece->first = piece->taken = piece->records.at;
    piece->rows = piece->admitted = 0;
    piece->total = 0;
    piece->key_texts.count = 0;
    VEC_RESERVE(piece->key_texts, piece->plan->key_runs.count);
    while (piece->taken < piece->records.text.len && records_next(&piece->records) &&
           is_plain_row(piece->plan, &piece->records) && take_row(piece))
        piece->taken = piece->records.at;
}

static void release(void *task)
{
    struct piece *piece = task;
    row_batch_free(&piece->batch);
    buf_free(&piece->records.text);
    buf_free(&piece->records.rebuilt);
    free(piece->cells);
    free(piece->key_texts.items);
    free(piece->saw_point);
}

static bool is_key(const struct combining *how, size_t column)
{
    bool found = column == how->time;
    for (size_t i = 0; i < how->keys.count; i++)
        found |= how->keys.items[i] == column;
    return found;
}

static void plan_fields(struct plan *plan, const struct sheet *sheet, bool keys)
{
    for (size_t i = 0; i < sheet->fields.count; i++) {
        const struct field *field = &sheet->fields.items[i];
        if (!sink_uses(plan->sink, i) || is_key(plan->sink->combining, i) != keys)
            continue;
        VEC_PUSH(plan->fields,
                 (struct used_field){i, field->place, field->column.unit, field->column.kind == KIND_IDENTIFIER});
        if (keys && plan->key_runs.count && VEC_LAST(plan->key_runs).to == field->place)
            VEC_LAST(plan->key_runs).to++;
        else if (keys)
            VEC_PUSH(plan->key_runs, (struct key_run){field->place, field->place + 1});
    }
}

static struct plan make_plan(const struct sheet *sheet, const struct totals *totals, const struct row_sink *sink)
{
    const struct field *fields = sheet->fields.items;
    size_t amount = totals->amount ? (size_t)(totals->amount - fields) : NOT_FOUND, texts = 0;
    struct plan plan = {sink,
                        .width = sheet->titles.count,
                        sink->admits ? fields[sink->sieve].place : NOT_FOUND,
                        totals->amount ? totals->amount->place : NOT_FOUND,
                        totals->amount && sink_uses(sink, amount) ? amount : NOT_FOUND,
                        {NOT_FOUND, NOT_FOUND},
                        sheet->titles.items[0]};
    for (size_t i = 0; i < sheet->fields.count; i++)
        if (fields[i].column.unit == UNIT_TEXT && texts < 2)
            plan.text_places[texts++] = fields[i].place;
    plan_fields(&plan, sheet, false);
    plan.first_key = plan.fields.count;
    plan_fields(&plan, sheet, true);
    return plan;
}

/* Gives the piece the whole lines at hand, by a change of buffers. False if there are none. */
static bool fill_piece(struct piece *piece, const struct plan *plan, struct sheet *sheet)
{
    struct records *records = &sheet->records;
    while (records->text.len - records->at < PIECE_SIZE && !sheet->diag->failed && records_fill(records, false))
        continue;
    struct buf whole = records->text;
    size_t end = whole.len;
    while (end > records->at && whole.ptr[end - 1] != '\n')
        end--;
    if (end == records->at || sheet->diag->failed)
        return false;
    piece->plan = plan;
    piece->cells = piece->cells ? piece->cells : mem_zeroed(sheet->fields.count, sizeof *piece->cells);
    piece->saw_point = piece->saw_point ? piece->saw_point : mem_zeroed(sheet->fields.count, sizeof *piece->saw_point);
    struct buf spare = piece->records.text;
    spare.len = 0;
    buf_add(&spare, str_skip(buf_str(&whole), end));
    whole.len = end;
    records_adopt(&piece->records, whole, records->at);
    records_adopt(records, spare, 0);
    piece->records.source.diag = &piece->diag;
    piece->records.name = records->name;
    piece->records.separator = records->separator;
    piece->records.split = records->split;
    piece->records.expected = records->expected;
    piece->records.exhausted = true;
    return true;
}

static bool deliver(struct piece *piece, struct sheet *sheet, struct totals *totals, struct row_sink *sink)
{
    ledger_add(&sheet->diag->ledger, REASON_USED, piece->admitted);
    ledger_add(&sheet->diag->ledger, REASON_NO_TRANSFER, piece->rows - piece->admitted);
    ledger_drop(&sheet->diag->ledger, REASON_REFUSED_FAST_IO, piece->batch.refusals);
    sheet->records.next_line += piece->rows;
    sheet->origin->line = sheet->records.line = sheet->records.next_line - 1;
    totals->rows += totals->amount ? piece->rows : 0;
    totals->sum += fixed_abs(totals->sum) > FIXED_LIMIT ? 0 : piece->total;
    for (size_t i = 0; i < sheet->fields.count; i++)
        if (piece->saw_point[i])
            foreign_note_mark(sheet, &sheet->fields.items[i], '.');
    return row_batch_finish(&piece->batch, sink);
}

bool parallel_reading_run(struct sheet *sheet, struct totals *totals, struct row_sink *sink)
{
    struct plan plan = make_plan(sheet, totals, sink);
    struct pool *pool = pool_new(sizeof(struct piece), read_piece, release);
    struct buf unread = {0};
    bool more = true;
    for (struct piece *piece; more;) {
        while (!unread.len && (piece = pool_vacant(pool)) && fill_piece(piece, &plan, sheet))
            pool_submit(pool);
        if (!(piece = pool_collect(pool)))
            break;
        size_t from = unread.len ? piece->first : piece->taken;
        more = unread.len || deliver(piece, sheet, totals, sink);
        buf_add(&unread, str_skip(buf_str(&piece->records.text), from));
    }
    pool_free(pool);
    buf_add(&unread, sheet_ahead(sheet));
    buf_free(&sheet->records.text);
    records_adopt(&sheet->records, unread, 0);
    free(plan.fields.items);
    free(plan.key_runs.items);
    return more;
}
