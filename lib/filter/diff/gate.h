/* The verdict on a comparison. It is worked out here alone; everything else only shows it. */
#ifndef FILTER_DIFF_GATE_H
#define FILTER_DIFF_GATE_H

#include "filter/diff/diff.h"
#include "filter/diff/limit.h"

enum verdict { PASS, FAIL, NO_VERDICT };

struct finding {
    struct limit limit;
    size_t metric;
    enum verdict verdict;
    struct buf sentence;
};

/* Add the findings' limits, and zero the rest. */
struct gate {
    VEC(struct finding) findings;
    bool any_change_fails;
    enum verdict verdict;
    struct buf obstacle; /* why no limit could be judged, if so */
    struct buf caution;
};

static inline bool gate_is_set(const struct gate *gate)
{
    return gate->findings.count || gate->any_change_fails;
}

/* A failure in the diag, from before or from here, becomes NO VERDICT. Rows that break a limit are marked in the diff.
 */
void gate_judge(struct gate *gate, struct diff *diff, struct diag *diag);
const char *verdict_name(enum verdict verdict);
void gate_free(struct gate *gate);

/* Like "rose by 80.0 MiB (169.80%)". */
void describe_change(struct buf *text, const struct change *change, enum column_unit unit);

#endif
