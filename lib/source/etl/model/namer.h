/* File names as one walk through the trace sees them: with drive letters, and with those that it meets on its way. */
#ifndef SOURCE_ETL_MODEL_NAMER_H
#define SOURCE_ETL_MODEL_NAMER_H

#include "source/etl/model/names.h"
#include "table/cell.h"

/* Set `names`, and zero the rest. */
struct namer {
    const struct names *names;
    struct timeline_memo memo;
    struct dict added;      /* numbered after the scan's */
    VEC(struct cell) paths; /* by number; made when first shown */
    struct dict short_names;
    VEC(struct str) long_names; /* by short name */

    /* Renames that the name events may not repeat. */
    struct map renaming; /* IRP to rename */
    struct map renamed;  /* file key to rename */
    VEC(struct rename {
        uint64_t key, object;
        int64_t ticks;
        uint32_t name;
    }) renames;
    struct arena arena;
    struct buf text;
};

uint32_t namer_add(struct namer *namer, struct str utf16);
/* Takes ROLE_FILE_NEW_NAME and ROLE_FILE_END in time order. */
void namer_follow(struct namer *namer, const struct etl_record *record);
/* The same for an end alone. Returns the rename that it completes with success, or NULL. */
const struct rename *namer_take_end(struct namer *namer, uint64_t irp, uint32_t status);
/* The name of a file key. `*certain` is false if the time lies outside all the key's lives. */
uint32_t namer_at(struct namer *namer, uint64_t key, int64_t ticks, bool *certain);
/* Two names of one file: if one is a short form of the other, it is shown in full, and this returns true the first
 * time. Call it before any path is shown. */
bool namer_tie(struct namer *namer, uint32_t one, uint32_t other);
struct cell namer_make_path(struct namer *namer, uint32_t name);

/* Paths live as long as the namer. */
static inline struct cell namer_path(struct namer *namer, uint32_t name)
{
    return name < namer->paths.count && namer->paths.items[name].text.ptr ? namer->paths.items[name]
                                                                          : namer_make_path(namer, name);
}

/* The same, for a name that is already UTF-8. */
struct cell namer_dos_path(struct namer *namer, struct str nt_path);
void namer_free(struct namer *namer);

#endif
