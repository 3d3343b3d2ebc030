/* The records of file I/O as the file join takes them. They are decoded on the threads that load the buffers. */
#ifndef SOURCE_ETL_JOIN_FILE_EVENTS_H
#define SOURCE_ETL_JOIN_FILE_EVENTS_H

#include "source/etl/join/open_files.h"

/* The first member of both kinds. */
struct file_event_head {
    int64_t ticks;
    uint64_t irp;
    record_id ordinal;
    uint16_t role;
    bool is_paging, has_certain_name; /* of a start */
};

/* A record with ROLE_FILE_END. */
struct file_end {
    struct file_event_head head;
    uint64_t moved;
    uint32_t status;
    uint32_t pid, tid; /* the header's */
};

/* Any other. */
struct file_start {
    struct file_event_head head;
    const struct etl_schema *layout;
    struct actor actor;
    uint64_t object, key, offset;
    uint32_t requested;
    /* An open's own name, or else its key's, as far as the scan knows it; otherwise 0. */
    uint32_t name;
    /* A copy, if the join needs more: of a mapping, a path event, an open of a new name, or any with stacks. */
    const struct etl_record *record;
};

struct file_decoding {
    const struct model *model;
    bool has_stacks;
};

/* Its context is a struct file_decoding. */
extern const struct record_decoder file_event_decoder;

#endif
