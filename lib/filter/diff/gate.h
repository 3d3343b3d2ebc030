/* Limits on a diff, and the verdict. */
#ifndef FILTER_DIFF_GATE_H
#define FILTER_DIFF_GATE_H

#include "filter/diff/diff.h"

struct limit {
    const char *text; /* like "Size>10%,5MiB" */
    bool per_row;
    /* Set by gate_parse: */
    struct str metric_name;
    fixed percent, amount; /* FIXED_NONE if not given */
    const struct unit *unit;
    /* Set by gate_judge: */
    size_t metric;
    bool exceeded;
    struct buf verdict; /* a sentence */
};

typedef VEC(struct limit) limit_list;

bool gate_parse(struct limit *limit, struct diag *diag);
/* Fails if a limit cannot be judged: a gate that cannot see never passes. */
bool gate_judge(const struct diff *diff, limit_list *limits);
bool gate_exceeded(const limit_list *limits);
void gate_write_junit(const limit_list *limits, struct output *out);
void gate_free(limit_list *limits);

/* Like "rose by 80.0 MiB (169.80%)". */
void describe_change(struct buf *text, const struct change *change, enum column_unit type);
/* The whole account, in a form that people read. */
bool diff_explain(const struct diff *diff, const limit_list *limits, struct output *out,
                  const struct table_form *format);

#endif
