/* A PDB is a small file system of numbered streams. Stream 3, DBI, says which hold symbols. */
#include "source/etl/symbols/pdb.h"

#include <stdlib.h>

#include "source/etl/symbols/inline_sites.h"

enum {
    INFO_STREAM = 1,
    TYPE_STREAM,
    DBI_STREAM,
    ID_STREAM,
    NO_STREAM = 0xFFFF,
    DBI_HEADER_SIZE = 64,
    SECTION_SIZE = 40,
    MACHINE_X86 = 0x14C
};
enum { DEBUG_TO_SOURCE = 3, DEBUG_SECTIONS = 5, DEBUG_ORIGINAL_SECTIONS = 10, SECTION_EXECUTES = 0x20000000 };

struct pdb {
    struct file_part file;
    uint64_t block_size, budget; /* no stream need be read twice, so this bounds the work */
    struct buf directory, dbi, sections, stream;
    VEC(size_t) block_lists;       /* where each stream's is in the directory */
    struct type_stream types, ids; /* read only for inlined functions */
    struct functions *functions;
};

static bool read_blocks(struct pdb *pdb, struct str list, uint64_t size, struct buf *into)
{
    into->len = 0;
    if (size > MIN(pdb->budget, SYMBOL_STREAM_LIMIT) || (size + pdb->block_size - 1) / pdb->block_size > list.len / 4)
        return false;
    pdb->budget -= size;
    while (into->len < size) {
        uint64_t first = load_u32(list.ptr), count = 1;
        while (count < list.len / 4 && load_u32(list.ptr + 4 * count) == first + count)
            count++;
        if (!file_part_read(pdb->file, first * pdb->block_size, MIN(count * pdb->block_size, size - into->len), into))
            return false;
        list = str_skip(list, 4 * count);
    }
    return true;
}

static uint64_t stream_size(const struct pdb *pdb, size_t stream)
{
    uint32_t size = load_u32(pdb->directory.ptr + 4 + 4 * stream);
    return size == UINT32_MAX ? 0 : size;
}

static size_t list_size(const struct pdb *pdb, uint64_t bytes)
{
    return 4 * ((bytes + pdb->block_size - 1) / pdb->block_size);
}

/* Up to `most` bytes of it. A stream that is absent is empty. */
static bool read_stream(struct pdb *pdb, size_t stream, uint64_t most, struct buf *into)
{
    into->len = 0;
    if (stream == NO_STREAM)
        return true;
    uint64_t size = stream < pdb->block_lists.count ? MIN(stream_size(pdb, stream), most) : 0;
    return stream < pdb->block_lists.count &&
           read_blocks(
               pdb, str_head(str_skip(buf_str(&pdb->directory), pdb->block_lists.items[stream]), list_size(pdb, size)),
               size, into);
}

static bool read_directory(struct pdb *pdb)
{
    struct buf *head = &pdb->stream;
    if (!file_part_read(pdb->file, 0, 512, head) || !str_starts(buf_str(head), "Microsoft C/C++ MSF 7.00\r\n"))
        return false;
    pdb->block_size = load_u32(head->ptr + 32);
    uint64_t size = load_u32(head->ptr + 44);
    if (pdb->block_size < 512 || !read_blocks(pdb, str_skip(buf_str(head), 52), list_size(pdb, size), &pdb->dbi) ||
        !read_blocks(pdb, buf_str(&pdb->dbi), size, &pdb->directory) || size < 4 ||
        load_u32(pdb->directory.ptr) > size / 4 - 1)
        return false;
    size_t count = load_u32(pdb->directory.ptr);
    for (size_t i = 0, at = 4 + 4 * count; i < count; at += list_size(pdb, stream_size(pdb, i++)))
        VEC_PUSH(pdb->block_lists, at);
    return true;
}

/* 0 if that is no place in code. */
static uint32_t address_of(const struct pdb *pdb, size_t section, uint32_t offset)
{
    const char *header = section && section <= pdb->sections.len / SECTION_SIZE
                             ? pdb->sections.ptr + (section - 1) * SECTION_SIZE
                             : NULL;
    return header && load_u32(header + 36) & SECTION_EXECUTES ? load_u32(header + 12) + offset : 0;
}

/* Where each kind of record has its parts; 0 for one that it lacks. */
static const struct record_form {
    uint16_t kind;
    uint8_t offset, section, size, size_width, target, target_section, name;
} forms[] = {
    {0x110E, 4, 8, .name = 10},          /* public */
    {0x110F, 28, 32, 12, 4, .name = 35}, /* procedures, local and global */
    {0x1110, 28, 32, 12, 4, .name = 35}, {0x1146, 28, 32, 12, 4, .name = 35},
    {0x1147, 28, 32, 12, 4, .name = 35}, {0x1102, 12, 16, 18, 2, .name = 21}, /* thunk */
    {0x112C, 4, 12, 2, 2, 8, 14, 16},                                         /* trampoline of an incremental link */
    {0x1132, 16, 24, 8, 4, 20, 26, 28},                                       /* the cold part of a procedure */
};

static void take_record(struct pdb *pdb, const struct record_form *form, struct str body)
{
    const char *at = body.ptr;
    uint32_t start = address_of(pdb, load_u16(at + form->section), load_u32(at + form->offset)),
             size = form->size ? (uint32_t)load_uint(at + form->size, form->size_width) : 0;
    struct cursor cur = cursor_over(str_skip(body, form->name));
    if (start && !form->size)
        functions_add_mark(pdb->functions, start, cursor_text(&cur, 1));
    else if (start && size && form->target)
        functions_add_alias(pdb->functions, start, size,
                            address_of(pdb, load_u16(at + form->target_section), load_u32(at + form->target)));
    else if (start && size)
        functions_add(pdb->functions, start, size, cursor_text(&cur, 1));
}

static bool read_symbols(struct pdb *pdb, size_t stream, uint64_t size, size_t skip)
{
    enum { INLINE_SITE = 0x114D, COUNTED_INLINE_SITE = 0x115D };
    if (!read_stream(pdb, stream, size, &pdb->stream))
        return false;
    struct cursor cur = cursor_over(str_skip(buf_str(&pdb->stream), skip));
    while (cur.left && !cur.failed) {
        struct str record = cursor_bytes(&cur, cursor_uint(&cur, 2));
        for (const struct record_form *form = forms; record.len >= 2 && form < forms + COUNT(forms); form++)
            if (load_u16(record.ptr) == form->kind && record.len - 2 >= form->name)
                take_record(pdb, form, str_skip(record, 2));
        unsigned kind = record.len >= 2 && pdb->functions->reads_inlined ? load_u16(record.ptr) : 0;
        if (kind == INLINE_SITE || kind == COUNTED_INLINE_SITE)
            inline_site_take(pdb->functions, str_skip(record, 2), kind == COUNTED_INLINE_SITE, &pdb->types, &pdb->ids);
    }
    return !cur.failed;
}

static bool read_modules(struct pdb *pdb, struct str list)
{
    for (struct cursor cur = cursor_over(list); cur.left;) {
        struct str head = cursor_bytes(&cur, 64);
        cursor_text(&cur, 1);
        cursor_text(&cur, 1);
        cursor_bytes(&cur, cur.left % 4);
        if (cur.failed || !read_symbols(pdb, load_u16(head.ptr + 34), load_u32(head.ptr + 36), 4))
            return false;
    }
    return true;
}

/* A PDB without private symbols has its thunks only here. */
static bool read_thunks(struct pdb *pdb, size_t stream)
{
    if (!read_stream(pdb, stream, UINT32_MAX, &pdb->stream))
        return false;
    const char *head = pdb->stream.ptr;
    if (pdb->stream.len < 28)
        return true;
    struct str targets = str_skip(buf_str(&pdb->stream), 28 + (uint64_t)load_u32(head) + load_u32(head + 4));
    uint32_t size = load_u32(head + 12), start = address_of(pdb, load_u16(head + 16), load_u32(head + 20));
    for (uint32_t i = 0; start && i < MIN(load_u32(head + 8), targets.len / 4); i++)
        functions_add_alias(pdb->functions, start + i * size, size, load_u32(targets.ptr + 4 * i));
    return true;
}

/* A public name ends with its section and its object file's part, or it would be given to static functions beyond. */
static void mark_ends(struct pdb *pdb, struct str parts)
{
    size_t size = parts.len >= 4 && load_u32(parts.ptr) == 0xEFFE0000u + 20140516 ? 32 : 28;
    for (size_t at = 4; at + size <= parts.len; at += size)
        functions_add_mark(
            pdb->functions,
            address_of(pdb, load_u16(parts.ptr + at), load_u32(parts.ptr + at + 4) + load_u32(parts.ptr + at + 8)),
            STR(""));
    for (size_t at = 0; at + SECTION_SIZE <= pdb->sections.len; at += SECTION_SIZE)
        functions_add_mark(pdb->functions, load_u32(pdb->sections.ptr + at + 12) + load_u32(pdb->sections.ptr + at + 8),
                           STR(""));
}

static size_t debug_stream(struct str list, size_t which)
{
    return 2 * which + 2 <= list.len ? load_u16(list.ptr + 2 * which) : NO_STREAM;
}

static bool read_functions(struct pdb *pdb)
{
    const char *head = pdb->dbi.ptr;
    struct cursor cur = cursor_over(str_skip(buf_str(&pdb->dbi), DBI_HEADER_SIZE));
    struct str modules = cursor_bytes(&cur, load_u32(head + 24)), parts = cursor_bytes(&cur, load_u32(head + 28));
    cursor_bytes(&cur, (uint64_t)load_u32(head + 32) + load_u32(head + 36) + load_u32(head + 40) + load_u32(head + 52));
    struct str debug = cursor_bytes(&cur, load_u32(head + 48));
    struct buf *to_source = &pdb->functions->to_source;
    pdb->functions->is_x86 = load_u16(head + 58) == MACHINE_X86;
    if (cur.failed || !read_stream(pdb, debug_stream(debug, DEBUG_TO_SOURCE), UINT32_MAX, to_source) ||
        !read_stream(pdb,
                     debug_stream(debug, to_source->len && debug_stream(debug, DEBUG_ORIGINAL_SECTIONS) != NO_STREAM
                                             ? DEBUG_ORIGINAL_SECTIONS
                                             : DEBUG_SECTIONS),
                     UINT32_MAX, &pdb->sections))
        return false;
    mark_ends(pdb, parts);
    if (pdb->functions->reads_inlined && read_stream(pdb, TYPE_STREAM, UINT32_MAX, &pdb->types.bytes) &&
        read_stream(pdb, ID_STREAM, UINT32_MAX, &pdb->ids.bytes)) {
        type_stream_index(&pdb->types);
        type_stream_index(&pdb->ids);
    }
    return read_modules(pdb, modules) && read_symbols(pdb, load_u16(head + 20), UINT32_MAX, 0) &&
           read_thunks(pdb, load_u16(head + 16));
}

enum symbol_file pdb_read(struct file_part file, const struct module_identity *identity, struct functions *functions)
{
    struct pdb pdb = {.file = file, .budget = 2 * file.size, .functions = functions};
    enum symbol_file outcome = SYMBOLS_UNREADABLE;
    if (read_directory(&pdb) && read_stream(&pdb, INFO_STREAM, 28, &pdb.stream) && pdb.stream.len == 28 &&
        read_stream(&pdb, DBI_STREAM, UINT32_MAX, &pdb.dbi) && pdb.dbi.len >= DBI_HEADER_SIZE) {
        /* Adding source information later raises the first age, and not the one in DBI. */
        uint32_t age = load_u32(load_u32(pdb.dbi.ptr + 8) ? pdb.dbi.ptr + 8 : pdb.stream.ptr + 8);
        if (age != identity->age || memcmp(pdb.stream.ptr + 12, identity->guid, sizeof identity->guid) != 0)
            outcome = SYMBOLS_OF_ANOTHER_BUILD;
        else if (read_functions(&pdb))
            outcome = SYMBOLS_READ;
        else
            outcome = SYMBOLS_UNREADABLE;
    }
    if (outcome == SYMBOLS_READ)
        functions_seal(functions);
    else
        functions_free(functions);
    buf_free(&pdb.directory);
    buf_free(&pdb.dbi);
    buf_free(&pdb.sections);
    buf_free(&pdb.stream);
    free(pdb.block_lists.items);
    type_stream_free(&pdb.types);
    type_stream_free(&pdb.ids);
    return outcome;
}
