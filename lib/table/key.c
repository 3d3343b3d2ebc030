#include "table/key.h"

void key_add_cell(struct buf *key, struct cell cell)
{
    if (cell.kind == CELL_EMPTY || cell_holds_text(&cell))
        key_add_text(key, cell.kind == CELL_EMPTY ? STR("") : cell.text);
    else
        key_add_number(key, cell.kind == CELL_FIXED ? cell.number : (fixed)cell.integer * FIXED_ONE);
}

static uint64_t restore_word(const char *at)
{
    const uint64_t tops = 0x8080808080808080u, word = __builtin_bswap64(load_u64(at));
    return ((word & ~tops) + 0x0101010101010101u) ^ (word & tops);
}

struct cell key_next(struct str *key, enum column_type type)
{
    const char *at = key->ptr;
    *key = str_skip(*key, *at == KEY_NUMBER ? 17 : 1);
    if (*at == KEY_NUMBER)
        return cell_typed((fixed)((unsigned __int128)(restore_word(at + 1) ^ UINT64_C(1) << 63) << 64 | restore_word(at + 9)), type);
    return *at == KEY_TEXT ? cell_text(str_cut(key, (char)KEY_END_OF_TEXT)) : NO_CELL;
}

int key_compare(struct str a, struct str b)
{
    size_t at = 0, len = MIN(a.len, b.len);
    while (at + 8 <= len && load_u64(a.ptr + at) == load_u64(b.ptr + at))
        at += 8;
    while (at < len && a.ptr[at] == b.ptr[at])
        at++;
    return at < len ? (uint8_t)(a.ptr[at] + 1) - (uint8_t)(b.ptr[at] + 1) : COMPARE(a.len, b.len);
}
