/* Where each function of one module lies, whichever kind of file said so. */
#ifndef SOURCE_ETL_SYMBOLS_FUNCTIONS_H
#define SOURCE_ETL_SYMBOLS_FUNCTIONS_H

#include "base/bytes.h"
#include "base/map.h"

enum { SYMBOL_STREAM_LIMIT = 1 << 30, SYMBOL_NAME_LIMIT = 4096 };

/* A file, or a member that was unpacked into one. */
struct file_part {
    int fd;
    uint64_t offset, size;
};

/* Adds the bytes to `into`. False if they are not all there. */
bool file_part_read(struct file_part file, uint64_t at, uint64_t len, struct buf *into);

struct symbol {
    uint32_t start, size; /* from the module's base */
    uint32_t target;      /* of a thunk or a piece set apart, which takes that address's name; else 0 */
    uint32_t first_inlined, inlined_count;
    bool decorated;
    struct str name;
};

/* Code of another function, by its offsets from the start of the one that it is inlined in. */
struct inline_range {
    uint32_t start, end;
    struct str name;
};

typedef VEC(struct symbol) symbol_list;

/* All zeros is empty. */
struct functions {
    symbol_list sized;
    symbol_list marks;    /* each lasts to the next; one with no name ends a function */
    struct buf to_source; /* pairs of u32, for an image that was reordered after linking */
    bool is_x86;
    bool reads_inlined;               /* set before reading */
    VEC(struct inline_range) inlined; /* each before those inside it */
    struct map inlinees;              /* a PDB's index to a number in `inlinee_names` */
    struct dict inlinee_names;
    struct arena arena;
};

void functions_add(struct functions *functions, uint32_t start, uint32_t size, struct str name);
void functions_add_alias(struct functions *functions, uint32_t start, uint32_t size, uint32_t target);
/* A name from the linker, whose size is not known. */
void functions_add_mark(struct functions *functions, uint32_t start, struct str decorated);
void functions_seal(struct functions *functions);
/* Empty if there is none. The name lives as long as the functions. */
struct str functions_at(struct functions *functions, uint32_t offset);
enum { INLINED_LIMIT = 64 };
/* Fills in the functions that are inlined there, outermost first, and returns how many. */
size_t functions_inlined_at(const struct functions *functions, uint32_t offset, struct str names[INLINED_LIMIT]);
void functions_free(struct functions *functions);

#endif
