/* File names: numbered once, and tied to file keys over time. Look them up through a namer. */
#ifndef SOURCE_ETL_MODEL_NAMES_H
#define SOURCE_ETL_MODEL_NAMES_H

#include "source/etl/model/timeline.h"

#define NAME_ROLES ROLE_NAME_BEGIN, ROLE_NAME_END, ROLE_NAME_ALIVE

/* All zeros is empty. A name's number is never 0, which means no name. */
struct names {
    struct dict utf16;
    VEC(struct volume {
        struct str nt, dos;
        int64_t ticks;
    }) volumes;
    struct timeline by_key[2]; /* from manifest and from classic events */
    struct timeline *keys;     /* the one in use */
    struct arena arena;
    struct buf text;
};

uint32_t names_add(struct names *names, struct str utf16);

/* Takes the scan's records with NAME_ROLES and ROLE_VOLUME. */
void names_take(struct names *names, const struct etl_record *record);
void names_seal(struct names *names);
void names_free(struct names *names);

#endif
