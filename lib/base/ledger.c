#include "base/ledger.h"

#include <stddef.h>

const struct reason_facts reasons[REASON_LIMIT] = {
#define REASON(id, fate, words) [REASON_##id] = {FATE_##fate, words, NULL, NULL, false},
#define DAMAGE(id, fate, words, gap) [REASON_##id] = {FATE_##fate, words, gap, gap, true},
#define LOSS(id, fate, words, one, several) [REASON_##id] = {FATE_##fate, words, several, one, false},
#include "base/reasons.def"
};

const char *fate_name(enum fate fate)
{
    static const char *const names[] = {
        [FATE_USED] = "used", [FATE_SKIPPED] = "skipped", [FATE_LOST] = "lost", [FATE_MISSING] = "missing"};
    return names[fate];
}

void ledger_merge(struct ledger *ledger, struct ledger *other)
{
    for (size_t i = 0; i < REASON_LIMIT; i++)
        ledger->counts[i] += other->counts[i];
    *other = (struct ledger){0};
}
