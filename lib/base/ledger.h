/* The ledger: what became of each record or row that came in. reasons.def lists the reasons. */
#ifndef BASE_LEDGER_H
#define BASE_LEDGER_H

#include <stdbool.h>
#include <stdint.h>

/* The first three add up to the input. What is missing never came in: the input only tells of it. */
enum fate { FATE_USED, FATE_SKIPPED, FATE_LOST, FATE_MISSING };

enum reason {
#define REASON(id, ...) REASON_##id,
#define DAMAGE REASON
#define LOSS REASON
#include "base/reasons.def"
#undef REASON
#undef DAMAGE
#undef LOSS
    REASON_LIMIT
};

struct reason_facts {
    enum fate fate;
    const char *words;
    const char *gap, *gap_of_one; /* NULL if it makes none by itself */
    bool is_damage;
};

extern const struct reason_facts reasons[REASON_LIMIT];

const char *fate_name(enum fate fate);

/* All zeros is empty. A thread counts in a ledger of its own, which is added to the main one later. */
struct ledger {
    uint64_t counts[REASON_LIMIT];
};

static inline void ledger_add(struct ledger *ledger, enum reason reason, uint64_t count)
{
    ledger->counts[reason] += count;
}

/* For a filter. The reader counts every row that it hands on as used, so a row that is dropped later moves from there.
 */
static inline void ledger_drop(struct ledger *ledger, enum reason reason, uint64_t count)
{
    ledger->counts[REASON_USED] -= count;
    ledger->counts[reason] += count;
}

/* Adds `other`, and empties it. */
void ledger_merge(struct ledger *ledger, struct ledger *other);

#endif
