/* File names: numbered once, tied to file keys over time, and given drive letters. */
#ifndef TRACE_MODEL_NAMES_H
#define TRACE_MODEL_NAMES_H

#include "table/row.h"
#include "trace/etl/record.h"
#include "trace/model/timeline.h"

#define NAME_ROLES ROLES(NAME_BEGIN, NAME_ALIVE)

/* All zeros is empty. A name's number is never 0, which means no name. */
struct names {
    struct dict utf16;
    VEC(struct cell) paths; /* made when first shown */
    VEC(struct volume {
        struct str nt, dos;
        int64_t ticks;
    }) volumes;
    struct timeline by_key[2]; /* from manifest and from classic events */
    struct timeline *keys;     /* the one in use */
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

uint32_t names_add(struct names *names, struct str utf16);
/* Takes the scan's records with NAME_ROLES and ROLE_VOLUME. */
void names_take(struct names *names, const struct etl_record *record);
void names_seal(struct names *names);
void names_free(struct names *names);

/* Takes ROLE_FILE_NEW_NAME and ROLE_FILE_END in time order. Returns a rename that has just succeeded, or NULL. */
const struct rename *names_follow(struct names *names, const struct etl_record *record);
/* The name of a file key. `*certain` is false if the time lies outside all the key's lives. */
uint32_t names_at(struct names *names, uint64_t key, int64_t ticks, bool *certain);
struct cell names_path(struct names *names, uint32_t name);
/* Like names_path, for a name that is already UTF-8. */
struct cell names_dos_path(struct names *names, struct str nt_path);

#endif
