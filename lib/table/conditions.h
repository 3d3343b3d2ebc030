/* The conditions of --where. */
#ifndef TABLE_CONDITIONS_H
#define TABLE_CONDITIONS_H

#include "base/pattern.h"
#include "os/os.h"
#include "table/term.h"

struct condition {
    const char *text;
    struct term term;
    const struct relation *relation;
    struct str operand;
    fixed number; /* the operand, or FIXED_NONE */
    struct pattern *pattern;
    bool is_negated, ever_met;
};

/* All zeros is none. */
struct conditions {
    const struct heading *heading;
    VEC(struct condition) list;
    struct buf text;
};

/* What stands before a condition's sign. */
struct str condition_name(const char *text);
/* Marks the columns that they look at in `reading`. The heading must outlive them. */
bool conditions_make(struct conditions *conditions, const struct heading *heading, os_paths texts,
                     struct reading reading, struct arena *arena, struct diag *diag);
bool conditions_hold(struct conditions *conditions, const struct cell *cells);
/* A copy for another thread, and the way back for what that has seen. */
void conditions_fork(struct conditions *fork, const struct conditions *conditions);
void conditions_merge(struct conditions *conditions, const struct conditions *fork);
/* Warns of each that no row met. `has_all_option` says that --all would bring back the rows that move no data. */
void conditions_remark(const struct conditions *conditions, bool has_all_option, struct diag *diag);
void conditions_free(struct conditions *conditions);

#endif
