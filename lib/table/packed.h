/* Cells as bytes, for a short stay in memory. */
#ifndef TABLE_PACKED_H
#define TABLE_PACKED_H

#include "base/bytes.h"
#include "table/cell.h"

/* Adds the cells at `places`. A text is followed by a NUL. */
__attribute__((always_inline)) static inline void pack_cells(struct buf *bytes, const struct cell *cells,
                                                             const size_t *places, size_t count)
{
    enum { MOST_BESIDE_TEXT = 2 + sizeof cells->number };
    const size_t room = count * MOST_BESIDE_TEXT;
    char *out = buf_reserve(bytes, room), *end = bytes->ptr + bytes->capacity;
    for (const size_t *place = places; place < places + count; place++) {
        const struct cell cell = cells[*place];
        if (cell_holds_text(&cell)) {
            if (cell.text.len + (size_t)(places + count - place) * MOST_BESIDE_TEXT > (size_t)(end - out)) {
                buf_commit(bytes, out);
                out = buf_reserve(bytes, cell.text.len + room);
                end = bytes->ptr + bytes->capacity;
            }
            *out = (char)cell.kind;
            store_uint(out + 1, cell.text.len, 4);
            out = copy_text(out + 5, cell.text);
            *out++ = 0;
        } else {
            *out++ = (char)cell.kind;
            store_uint(out, cell.natural, 8);
            store_uint(out + 8, cell.upper, 8);
            out[16] = (char)cell.decimals;
            out += cell.kind == CELL_FIXED ? 17 : cell.kind == CELL_EMPTY ? 0 : 8;
        }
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
