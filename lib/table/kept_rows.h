/* A small table in memory. */
#ifndef TABLE_KEPT_ROWS_H
#define TABLE_KEPT_ROWS_H

#include "table/sink.h"

/* All zeros is empty. */
struct kept_rows {
    struct row_sink sink;
    struct heading heading;
    VEC(struct cell) cells;
    size_t count, limit;
    struct arena arena;
};

/* Drops what was kept. The sink stops its source after `limit` rows, unless that is 0. */
struct row_sink *kept_rows_open(struct kept_rows *rows, size_t limit);
/* Empty if there is no such row or column. */
struct cell kept_cell(const struct kept_rows *rows, size_t row, const char *column);
bool kept_rows_send(const struct kept_rows *rows, struct row_sink *sink);
void kept_rows_free(struct kept_rows *rows);

#endif
