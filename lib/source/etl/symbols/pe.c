#include "source/etl/symbols/pe.h"

enum {
    EXPORTS = 0,
    UNWIND = 3,
    DEBUG = 6,
    SECTION_SIZE = 40,
    SECTION_LIMIT = 96,
    SECTION_EXECUTES = 0x20000000,
    MACHINE_X64 = 0x8664
};

struct pe {
    struct buf bytes;
    struct str sections, directories;
    const char *header;
};

static const char *section_of(const struct pe *pe, uint32_t address)
{
    for (size_t at = 0; at < pe->sections.len; at += SECTION_SIZE)
        if (address - load_u32(pe->sections.ptr + at + 12) < load_u32(pe->sections.ptr + at + 16))
            return pe->sections.ptr + at;
    return NULL;
}

/* As many of these bytes as are there. */
static struct str bytes_at(const struct pe *pe, uint32_t address, uint64_t len)
{
    const char *section = section_of(pe, address);
    return section ? str_head(str_skip(buf_str(&pe->bytes),
                                       (uint64_t)load_u32(section + 20) + (address - load_u32(section + 12))),
                              len)
                   : STR("");
}

static struct str directory(const struct pe *pe, size_t which)
{
    struct str entry = str_skip(pe->directories, 8 * which);
    return entry.len >= 8 ? bytes_at(pe, load_u32(entry.ptr), load_u32(entry.ptr + 4)) : STR("");
}

static bool read_headers(struct pe *pe)
{
    struct str all = buf_str(&pe->bytes),
               rest = all.len >= 64 && str_starts(all, "MZ") ? str_skip(all, load_u32(all.ptr + 60)) : STR("");
    if (rest.len < 24 || load_u32(rest.ptr) != 'P' + ('E' << 8))
        return false;
    pe->header = rest.ptr;
    struct cursor cur = cursor_over(str_skip(rest, 24));
    struct str optional = cursor_bytes(&cur, load_u16(rest.ptr + 20));
    pe->sections = cursor_bytes(&cur, MIN(load_u16(rest.ptr + 6), SECTION_LIMIT) * (size_t)SECTION_SIZE);
    pe->directories = optional.len >= 96 ? str_skip(optional, load_u16(optional.ptr) == 0x20B ? 112 : 96) : STR("");
    return !cur.failed && optional.len >= 96;
}

/* The GUID, the age and the path of its PDB; empty if it has none. */
static struct str pdb_record(const struct pe *pe)
{
    for (struct str entry = directory(pe, DEBUG); entry.len >= 28; entry = str_skip(entry, 28)) {
        struct str record = str_head(str_skip(buf_str(&pe->bytes), load_u32(entry.ptr + 24)), load_u32(entry.ptr + 16));
        if (load_u32(entry.ptr + 12) == 2 && record.len > 24 && str_take(&record, "RSDS"))
            return record;
    }
    return STR("");
}

static void read_exports(const struct pe *pe, struct functions *functions)
{
    struct str table = directory(pe, EXPORTS);
    if (table.len < 40)
        return;
    struct str addresses = bytes_at(pe, load_u32(table.ptr + 28), 4 * (uint64_t)load_u32(table.ptr + 20)),
               names = bytes_at(pe, load_u32(table.ptr + 32), 4 * (uint64_t)MIN(load_u32(table.ptr + 24), UINT16_MAX)),
               ordinals = bytes_at(pe, load_u32(table.ptr + 36), names.len / 2);
    for (size_t at = 0; at + 4 <= addresses.len; at += 4)
        functions_add_mark(functions, load_u32(addresses.ptr + at), STR(""));
    for (size_t i = 0; i < MIN(names.len / 4, ordinals.len / 2); i++) {
        struct str address = str_skip(addresses, 4 * (size_t)load_u16(ordinals.ptr + 2 * i));
        struct cursor name = cursor_over(bytes_at(pe, load_u32(names.ptr + 4 * i), SYMBOL_NAME_LIMIT));
        const char *section = address.len >= 4 ? section_of(pe, load_u32(address.ptr)) : NULL;
        if (section && load_u32(section + 36) & SECTION_EXECUTES)
            functions_add_mark(functions, load_u32(address.ptr), cursor_text(&name, 1));
    }
    /* Unwind data shows where the functions that are not exported lie. */
    size_t step = load_u16(pe->header + 4) == MACHINE_X64 ? 12 : 8;
    for (struct str entry = directory(pe, UNWIND); entry.len >= step; entry = str_skip(entry, step))
        for (size_t at = 0; at + 4 < step; at += 4)
            functions_add_mark(functions, load_u32(entry.ptr + at), STR(""));
    for (size_t at = 0; at < pe->sections.len; at += SECTION_SIZE)
        functions_add_mark(functions, load_u32(pe->sections.ptr + at + 12) + load_u32(pe->sections.ptr + at + 8),
                           STR(""));
    functions_seal(functions);
}

enum symbol_file pe_read(struct file_part file, struct module_identity *identity, struct functions *functions,
                         struct arena *arena)
{
    struct pe pe = {0};
    enum symbol_file outcome = SYMBOLS_UNREADABLE;
    if (file_part_read(file, 0, file.size, &pe.bytes) && read_headers(&pe)) {
        struct str record = pdb_record(&pe);
        bool same = identity->pdb.len && record.len
                        ? memcmp(record.ptr, identity->guid, sizeof identity->guid) == 0 &&
                              load_u32(record.ptr + 16) == identity->age
                        : identity->timestamp && load_u32(pe.header + 8) == identity->timestamp &&
                              load_u32(pe.header + 80) == identity->size;
        outcome = same ? SYMBOLS_READ : SYMBOLS_OF_ANOTHER_BUILD;
        if (same && record.len && !identity->pdb.len) {
            struct cursor path = cursor_over(str_skip(record, 20));
            memcpy(identity->guid, record.ptr, sizeof identity->guid);
            identity->age = load_u32(record.ptr + 16);
            identity->pdb = str_copy(arena, path_base(cursor_text(&path, 1)));
        }
        if (same)
            read_exports(&pe, functions);
    }
    buf_free(&pe.bytes);
    return outcome;
}
