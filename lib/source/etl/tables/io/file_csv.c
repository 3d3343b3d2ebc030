#include "source/etl/tables/io/file_csv.h"

void file_csv_learn(struct row_start *start, const struct operation *op)
{
    *start = (struct row_start){op->layout, op->actor, .len = 0};
    struct cell cells[5];
    actor_cells(cells, &(struct cell){0}, op->actor);
    cells[4] = cell_of(CELL_PLAIN, operation_type(op->layout));
    char text[COUNT(cells) * (NUMBER_ROOM + 1) + 1] = ",", *out = text + 1;
    for (const struct cell *cell = cells; cell < cells + COUNT(cells); cell++) {
        if (cell_holds_text(cell) && (cell->kind != CELL_PLAIN || cell->text.len > NUMBER_ROOM))
            return;
        out = cell_holds_text(cell) ? copy_short(out, cell->text) : put_cell(out, cell);
        *out++ = ',';
    }
    start->len = out <= text + sizeof start->text ? (size_t)(out - text) : 0;
    memcpy(start->text, text, start->len);
}
