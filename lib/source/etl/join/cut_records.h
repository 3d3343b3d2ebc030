/* The records that a cut keeps. The tables tell it of each row, and it keeps what the rows in its scope were joined
 * from. */
#ifndef SOURCE_ETL_JOIN_CUT_RECORDS_H
#define SOURCE_ETL_JOIN_CUT_RECORDS_H

#include "base/ledger.h"
#include "base/map.h"
#include "source/etl/join/used_records.h"

/* Give `kept` a bit per record, and zero the rest. */
struct cut_records {
    uint64_t *kept;
    struct map file_keys;                                    /* whose name events are needed */
    struct map stacks;                                       /* events whose stacks are needed, by stack_key */
    VEC(struct record_pair { record_id start, end; }) maybe; /* the second is needed if the first turns out to be */
    bool only_completes;                                     /* with --event, no row is wanted for its own sake */
    bool has_stacks, all_switches;
};

static inline void cut_keep(struct cut_records *cut, record_id record)
{
    cut->kept[record / 64] |= UINT64_C(1) << record % 64;
}

static inline bool cut_has(const struct cut_records *cut, record_id record)
{
    return record && cut->kept[record / 64] >> record % 64 & 1;
}

/* Record 0 stands for none in a row's records, but the trace's first record is in every cut. */
static inline bool cut_copies(const struct cut_records *cut, record_id record)
{
    return !record || cut_has(cut, record);
}

static inline uint64_t stack_key(struct stack_owner owner)
{
    return (uint64_t)owner.ticks ^ (uint64_t)owner.tid << 40;
}

static inline void cut_needs_all_switches(struct cut_records *cut)
{
    cut->all_switches |= !cut->only_completes;
}

void cut_keep_used(struct cut_records *cut, const struct used_records *used);
/* `scope` is REASON_USED for a row in scope, or else why it is not. */
void cut_see_row(struct cut_records *cut, const struct used_records *used, enum reason scope);
/* After the last table. */
void cut_finish_rows(struct cut_records *cut);
void cut_records_free(struct cut_records *cut);

#endif
