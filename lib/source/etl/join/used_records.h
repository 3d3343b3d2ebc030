/* The records behind something that a join yields. A table enters them in the ledger, and a cut keeps them. */
#ifndef SOURCE_ETL_JOIN_USED_RECORDS_H
#define SOURCE_ETL_JOIN_USED_RECORDS_H

#include "source/etl/format/record.h"

/* A record by its ordinal. The first is a logfile header, which no join uses, so 0 stands for none. */
typedef uint32_t record_id;

/* An event that can have a stack, as the stack's records name it. A tid of 0 with ticks of 0 is none. */
struct stack_owner {
    uint32_t tid;
    int64_t ticks;
};

/* All zeros is none. */
struct used_records {
    uint32_t count;       /* how many records share the row's fate */
    record_id own[3];     /* a cut that keeps one of these keeps them all, and the context */
    record_id context[4]; /* gave the row a name or a time, and have their own fate */
    record_id follows;    /* if this is kept, so must the row be, or that record would be joined to another */

    bool is_always_needed; /* it changes the names of later rows */
    bool may_be_needed;    /* as the context of later rows, by its first own record */
    bool of_any_process;   /* a cut needs it for the time that it covers, whoever did it */
    uint64_t file_key;     /* whose name events are needed, or 0 */
    struct stack_owner stacks[2];
};

static inline struct used_records one_record(const struct etl_record *record)
{
    return (struct used_records){.count = 1, .own = {record->ordinal}};
}

#endif
