/* Cells as bytes, for a short stay in memory. */
#ifndef TABLE_PACKED_H
#define TABLE_PACKED_H

#include "base/bytes.h"
#include "table/cell.h"

/* A text is followed by a NUL. */
__attribute__((always_inline)) static inline void pack_cell(struct buf *bytes, const struct cell *cell)
{
    size_t len = cell_holds_text(cell) ? cell->text.len : 0;
    char *out = buf_reserve(bytes, len + 2 + sizeof cell->number);
    *out++ = (char)cell->kind;
    if (cell_holds_text(cell)) {
        store_uint(out, len, 4);
        out = copy_text(out + 4, cell->text);
        *out++ = 0;
    } else {
        store_uint(out, cell->natural, 8);
        store_uint(out + 8, cell->upper, 8);
        out[16] = (char)cell->decimals;
        out += cell->kind == CELL_FIXED ? 17 : cell->kind == CELL_EMPTY ? 0 : 8;
    }
    buf_commit(bytes, out);
}

/* Returns the place of the next. */
static inline const char *unpack_cell(const char *at, struct cell *cell)
{
    enum cell_kind kind = (enum cell_kind) * at++;
    if (kind & CELL_HOLDS_TEXT) {
        *cell = cell_make(kind, 0, (uintptr_t)(at + 4), load_u32(at));
        return at + 5 + cell->text.len;
    }
    *cell = kind == CELL_FIXED ? cell_make(kind, (int8_t)at[16], load_u64(at), load_u64(at + 8))
                               : cell_make(kind, 0, kind ? load_u64(at) : 0, 0);
    return at + (kind == CELL_FIXED ? 17 : kind ? 8 : 0);
}

#endif
