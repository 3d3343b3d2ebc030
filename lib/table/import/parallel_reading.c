/* Reads our own CSV on several threads, for a sink that lets rows be added up. Pieces of text go to the threads on the
 * guess that they hold only plain rows. At the first that is not, the rest is put back for the careful reader. */
#include "os/pool.h"
#include "table/import/private.h"
#include "table/operations.h"

#define PIECE_SIZE (192 * KIB)

/* What the threads read, and do not change. */
struct plan {
    const struct row_sink *sink;
    VEC(struct used_field {
        size_t column, place;
        enum column_unit unit;
        bool is_identifier, watches_names;
    }) fields;
    size_t width, type_place, amount_place, amount_column, text_places[2];
    struct str first_title;
    size_t recorded_type_place;
};

struct piece {
    const struct plan *plan;
    struct diag diag;
    struct row_sink *fork;
    struct cell *cells;
    bool *saw_point;     /* by column */
    size_t first, taken; /* places in its text */
    uint64_t rows, admitted;
    fixed total;
    struct records records;
};

bool parallel_reading_suits(const struct sheet *sheet, const struct row_sink *sink)
{
    bool suits = sink->fork && sheet->our_names && sheet->records.split && sheet->records.separator == ',' &&
                 !sheet->is_wanted && !sheet->rewritten;
    for (size_t i = 0; suits && i < sheet->fields.count; i++)
        suits = !sink_uses(sink, i) || (sheet->fields.items[i].strict && !sheet->fields.items[i].view &&
                                        sheet->fields.items[i].column.unit != UNIT_ANY);
    return suits;
}

static inline bool read_cells(struct piece *piece)
{
    const struct records *records = &piece->records;
    const struct used_field *fields = piece->plan->fields.items;
    for (size_t i = 0, count = piece->plan->fields.count; i < count; i++) {
        const struct used_field *field = &fields[i];
        struct str text = record_field(records, field->place);
        struct cell *cell = &piece->cells[field->column];
        if (field->watches_names && is_odd_name(text))
            return false;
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
    char first = *record_field(records, 0).ptr;
    if (records->count != plan->width || records->garbled || records->next_line != records->line + 1 ||
        lacks_recorded_type(plan->recorded_type_place, records))
        return false;
    if (is_digit(first))
        return true;
    const size_t *texts = plan->text_places;
    bool has_two_texts =
        texts[1] != NOT_FOUND && record_field(records, texts[0]).len && record_field(records, texts[1]).len;
    return has_two_texts && is_letter(first) && !str_equal(record_field(records, 0), plan->first_title);
}

static inline bool take_row(struct piece *piece)
{
    const struct plan *plan = piece->plan;
    const struct records *records = &piece->records;
    bool admitted = plan->type_place == NOT_FOUND || may_move_data(record_field(records, plan->type_place));
    if (admitted && !read_cells(piece))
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
    /* A piece is small, so a fork that is full can still take the rest. */
    if (admitted)
        piece->fork->put(piece->fork, piece->cells);
    return true;
}

static void read_piece(void *task)
{
    struct piece *piece = task;
    if (!piece->fork)
        piece->fork = piece->plan->sink->fork(piece->plan->sink);
    piece->first = piece->taken = piece->records.at;
    piece->rows = piece->admitted = 0;
    piece->total = 0;
    while (piece->taken < piece->records.text.len && records_next(&piece->records) &&
           is_plain_row(piece->plan, &piece->records) && take_row(piece))
        piece->taken = piece->records.at;
}

static void release(void *task)
{
    struct piece *piece = task;
    sink_end(piece->fork);
    buf_free(&piece->records.text);
    buf_free(&piece->records.rebuilt);
    free(piece->cells);
    free(piece->saw_point);
}

static struct plan make_plan(const struct sheet *sheet, const struct totals *totals, const struct field *type,
                             const struct row_sink *sink)
{
    const struct field *fields = sheet->fields.items;
    size_t amount = totals->amount ? (size_t)(totals->amount - fields) : NOT_FOUND, texts = 0;
    struct plan plan = {sink,
                        .width = sheet->titles.count,
                        type ? type->place : NOT_FOUND,
                        totals->amount ? totals->amount->place : NOT_FOUND,
                        totals->amount && sink_uses(sink, amount) ? amount : NOT_FOUND,
                        {NOT_FOUND, NOT_FOUND},
                        sheet->titles.items[0],
                        sheet->recorded_type_place};
    for (size_t i = 0; i < sheet->fields.count; i++) {
        const struct column *column = &fields[i].column;
        if (column->unit == UNIT_TEXT && texts < 2)
            plan.text_places[texts++] = fields[i].place;
        if (sink_uses(sink, i))
            VEC_PUSH(plan.fields, (struct used_field){i, fields[i].place, column->unit, column->kind == KIND_IDENTIFIER,
                                                      fields[i].watches_names});
    }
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
    piece->records.splits_quoted = records->splits_quoted;
    piece->records.expected = records->expected;
    piece->records.exhausted = true;
    return true;
}

static bool deliver(struct piece *piece, struct sheet *sheet, struct totals *totals, struct row_sink *sink)
{
    ledger_add(&sheet->diag->ledger, REASON_USED, piece->admitted);
    ledger_add(&sheet->diag->ledger, REASON_NO_TRANSFER, piece->rows - piece->admitted);
    sheet->records.next_line += piece->rows;
    sheet->origin->line = sheet->records.line = sheet->records.next_line - 1;
    totals->rows += totals->amount ? piece->rows : 0;
    totals->sum += fixed_abs(totals->sum) > FIXED_LIMIT ? 0 : piece->total;
    for (size_t i = 0; i < sheet->fields.count; i++)
        if (piece->saw_point[i])
            foreign_note_mark(sheet, &sheet->fields.items[i], '.');
    return sink->merge(sink, piece->fork);
}

bool parallel_reading_run(struct sheet *sheet, struct totals *totals, const struct field *type, struct row_sink *sink)
{
    struct plan plan = make_plan(sheet, totals, type, sink);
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
    return more;
}
