/* Process events into process instances and their tree. */
#ifndef SOURCE_ETL_MODEL_PROCESSES_H
#define SOURCE_ETL_MODEL_PROCESSES_H

#include "source/etl/format/record.h"
#include "source/etl/model/timeline.h"
#include "table/cell.h"
#include "table/process/tracker.h"

#define PROCESS_ROLES \
    ROLE_PROCESS_START, ROLE_PROCESS_END, ROLE_PROCESS_DCSTART, ROLE_PROCESS_DCEND, ROLE_PROCESS_DEFUNCT
#define IMAGE_ROLES ROLE_IMAGE_BEGIN, ROLE_IMAGE_END, ROLE_IMAGE_ALIVE

/* What one event says of a process, or what all its events say. Absent numbers are UNKNOWN. */
struct process_facts {
    uint64_t key; /* tells apart two holders of a PID */
    int64_t parent_pid, session, exit_code, peak_commit;
    struct str path, command_line, user;
};

struct process {
    uint32_t pid, instance;
    uint32_t records; /* that tell of it, but for Terminate */
    struct process_facts facts;
    struct cell image;       /* the path's last part */
    const struct life *life; /* in ticks */
};

/* All zeros is empty. */
struct processes {
    VEC(struct process_event {
        struct process_facts facts;
        int64_t ticks;
        uint32_t pid;
        enum etl_role role;
        bool classic;
    }) events;
    VEC(struct process) all; /* by instance, less 1 */
    VEC(struct long_program {
        uint32_t pid;
        int64_t ticks;
        struct str path;
    }) long_programs; /* images whose names some process events would cut */
    struct tracker tracker;
    bool of_classic_events;
    struct timeline by_pid;
    struct dict texts;
    struct buf text;
};

/* False if the payload ends inside a field. */
bool processes_take(struct processes *processes, const struct etl_record *record);
void processes_take_image(struct processes *processes, const struct etl_record *record);
/* Makes the instances, from the classic events if there are any. */
void processes_seal(struct processes *processes);
void processes_free(struct processes *processes);

#endif
