/* The name of the file that an operation is on: by its key, or else by the open of its file object. */
#ifndef SOURCE_ETL_JOIN_OPEN_FILES_H
#define SOURCE_ETL_JOIN_OPEN_FILES_H

#include "source/etl/tables/maker.h"

#define PATH_EVENT_ROLES (ROLE(FILE_NEW_NAME) | ROLE(FILE_PATH))
#define FILE_START_ROLES (ROLE(FILE_CREATE) | ROLE(FILE_READ) | ROLE(FILE_WRITE) | ROLE(FILE_CLOSE) | ROLE(FILE_OTHER))

/* Set `namer`, and zero the rest. */
struct open_files {
    struct namer *namer;
    struct map by_object, by_key;
};

/* Takes the starts of operations in time order. */
static inline uint32_t open_files_name(struct open_files *files, const struct etl_record *record)
{
    uint64_t object = etl_get(record, SLOT_OBJECT);
    if (record->role == ROLE_FILE_CREATE) {
        uint32_t own = namer_add(files->namer, etl_tail_text(record));
        if (own)
            map_put(&files->by_object, object, own);
        else
            map_remove(&files->by_object, object);
        return own;
    }
    bool certain, closing = record->role == ROLE_FILE_CLOSE;
    uint32_t by_key = namer_at(files->namer, etl_get(record, SLOT_KEY), record->ticks, &certain);
    certain &= by_key != 0;
    uint32_t by_object = (uint32_t)(closing   ? map_remove(&files->by_object, object)
                                    : certain ? 0
                                              : map_get(&files->by_object, object));
    return certain || !by_object ? by_key : by_object;
}

/* For a table that has only file keys: what its walk needs besides its own records, and what to do with those. */
struct etl_filter open_files_wanted(const struct model *model, struct etl_filter filter);
void open_files_follow(struct open_files *files, const struct etl_record *record);
uint32_t open_files_key_name(struct open_files *files, uint64_t key, int64_t ticks);
void open_files_free(struct open_files *files);

/* If the trace has short names, this makes a pass to learn their long ones. */
bool open_files_learn_long_names(struct table_maker *maker);

#endif
