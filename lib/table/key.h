/* The cells that identify a row, as bytes to hash and to sort: empty, then numbers by value, then text. */
#ifndef TABLE_KEY_H
#define TABLE_KEY_H

#include "base/bytes.h"
#include "base/sort.h"
#include "table/cell.h"

/* Keys sort by these values. */
enum key_tag {
    KEY_EMPTY = 0,
    KEY_NEGATIVE = 1,
    KEY_SMALL = 2,
    KEY_LARGE = 3,
    KEY_TEXT = 4,
    KEY_END_OF_TEXT = 0xFF /* which UTF-8 never has */
};

__attribute__((always_inline)) static inline void key_add_text(struct buf *key, struct str text)
{
    char *out = buf_reserve(key, text.len + 2);
    *out++ = text.len ? KEY_TEXT : KEY_EMPTY;
    if (text.len) {
        out = copy_text(out, text);
        *out++ = (char)KEY_END_OF_TEXT;
    }
    buf_commit(key, out);
}

/* Bytes compare with 0xFF lowest, so that a text sorts before its extensions; a number's are each stored less 1 to
 * suit. */
static inline uint64_t key_word(uint64_t word)
{
    const uint64_t tops = 0x8080808080808080u;
    return __builtin_bswap64(((word | tops) - 0x0101010101010101u) ^ (~word & tops));
}

/* Most numbers in keys are whole and below 2^32. They take six bytes, the last of which says that no fraction follows.
 */
static inline void key_add_small(struct buf *key, uint32_t value)
{
    char *out = buf_reserve(key, 9);
    *out = KEY_SMALL;
    store_uint(out + 1, key_word((uint64_t)value << 32), 8);
    key->len += 6;
}

void key_add_number(struct buf *key, fixed value);
void key_add_other(struct buf *key, const struct cell *cell);

__attribute__((always_inline)) static inline void key_add_cell(struct buf *key, const struct cell *cell)
{
    if (cell_holds_text(cell))
        key_add_text(key, cell->text);
    else if ((cell->kind == CELL_INT || cell->kind == CELL_UINT) && cell->natural <= UINT32_MAX)
        key_add_small(key, (uint32_t)cell->natural);
    else
        key_add_other(key, cell);
}

/* Takes the first cell off a key. */
void key_take(struct str *key, enum column_unit unit, struct cell *cell);

static inline struct cell key_next(struct str *key, enum column_unit unit)
{
    struct cell cell;
    key_take(key, unit, &cell);
    return cell;
}

int key_compare(struct str a, struct str b);
/* Sorts the `item` of each entry, a place in `keys`, by key_compare. The keys must be distinct. */
void keys_sort(const struct str *keys, struct ranked *order, size_t count);

#endif
