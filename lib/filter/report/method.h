/* How runs are summed. Summaries that were saved decide that, so that both sides are made alike. */
#ifndef FILTER_REPORT_METHOD_H
#define FILTER_REPORT_METHOD_H

#include "filter/report/runs.h"

/* Each is empty or NULL if it is not set. */
struct method {
    const char *under;  /* the scope that the tables were made with */
    const char *table;  /* file or disk */
    const char *own;    /* gate, yes or no */
    bool is_own_chosen; /* by the user or the baseline */
};

/* Fills in what the user left out, and refuses what differs from the baseline's. `baseline` may be NULL. */
bool method_settle(struct workspace *work, struct method *method, const char *baseline, const run_list *old,
                   struct diag *diag);
/* Writes the settings beside the new summaries. */
bool method_save(struct workspace *work, const struct method *method, const run_list *new, struct diag *diag);

#endif
