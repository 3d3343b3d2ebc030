/* The cells that identify a row, as bytes to hash and to sort: empty, then numbers by value, then text. */
#ifndef TABLE_KEY_H
#define TABLE_KEY_H

#include "table/reader.h"

enum key_tag { KEY_EMPTY, KEY_NUMBER, KEY_TEXT, KEY_END_OF_TEXT = 0xFF /* which UTF-8 never has */ };

static inline void key_add_text(struct buf *key, struct str text)
{
    char *out = buf_reserve(key, text.len + 2);
    *out++ = text.len ? KEY_TEXT : KEY_EMPTY;
    if (text.len) {
        out = text.len <= 64 ? copy_short(out, text) : (char *)memcpy(out, text.ptr, text.len) + text.len;
        *out++ = (char)KEY_END_OF_TEXT;
    }
    buf_commit(key, out);
}

/* Bytes compare with 0xFF lowest, so that a text sorts before its extensions; a number's are each stored less 1 to suit. */
static inline uint64_t key_word(uint64_t word)
{
    const uint64_t tops = 0x8080808080808080u;
    return __builtin_bswap64(((word | tops) - 0x0101010101010101u) ^ (~word & tops));
}

static inline void key_add_number(struct buf *key, fixed value)
{
    char *out = buf_reserve(key, 17);
    *out = value == FIXED_NONE ? KEY_EMPTY : KEY_NUMBER;
    store_uint(out + 1, key_word((uint64_t)(value >> 64) ^ UINT64_C(1) << 63), 8);
    store_uint(out + 9, key_word((uint64_t)value), 8);
    key->len += value == FIXED_NONE ? 1 : 17;
}

void key_add_cell(struct buf *key, struct cell cell);

static inline void key_add_column(struct buf *key, struct table *table, size_t column)
{
    const struct table_column *own = &table->columns.items[column];
    if (own->column.type == COLUMN_TEXT) {
        key_add_text(key, table_text(table, column));
        return;
    }
    int64_t whole = own->quick && own->column.type != COLUMN_UNKNOWN ? quick_integer(record_field(&table->records, own->field)) : -1;
    if (whole >= 0)
        key_add_number(key, (fixed)whole * FIXED_ONE);
    else
        key_add_cell(key, table_cell(table, column));
}

/* Takes the first cell off a key. */
struct cell key_next(struct str *key, enum column_type type);
int key_compare(struct str a, struct str b);

#endif
