/* Context switches in both their forms, and what wakes threads, as one stream in time order. */
#ifndef SOURCE_ETL_MODEL_SWITCHES_H
#define SOURCE_ETL_MODEL_SWITCHES_H

#include "source/etl/model/model.h"

#define SWITCH_ROLES ROLE_SWITCH, ROLE_SWITCH_BATCH
enum {
    STATE_READY = 1,
    STATE_RUNNING,
    STATE_STANDBY,
    STATE_TERMINATED,
    STATE_WAITING,
    STATE_DEFERRED_READY = 7,
    NO_CODE = 255
};

struct switch_event {
    int64_t ticks;
    enum { SWITCHED, READIED, CREATED } kind;
    uint32_t from, to; /* the thread that leaves, wakes or creates, and the other; NO_ID if not known */
    uint32_t waited;   /* by `to`, in ticks of the system's timer; 0 if not known */
    uint16_t cpu;
    uint8_t state, reason; /* of `from`, or NO_CODE */
    uint8_t raw_state;     /* a compact switch has one field for both */
    bool is_compact, by_interrupt;
    uint32_t record; /* its ordinal; 0 for a compact switch */
};

/* Calls `visit` until it returns false. Without `in_order` there are only switches, and only those of each processor
 * are in order. */
bool switches_walk(const struct model *model, bool in_order,
                   bool (*visit)(void *context, const struct switch_event *event), void *context);

/* The kernel's name of a code or, if it has none, its digits. Empty for NO_CODE. */
struct str state_name(uint8_t state);
struct str reason_name(uint8_t reason);

#endif
