/* Snapshots as rows or as Prometheus text: the work of procsnap. */
#ifndef SOURCE_LIVE_SNAP_H
#define SOURCE_LIVE_SNAP_H

#include "base/pattern.h"
#include "os/output.h"
#include "source/live/identities.h"
#include "source/live/wmi.h"
#include "table/sink.h"

/* Set the first four, and zero the rest. */
struct snap {
    struct diag *diag;
    struct pattern *include, *exclude; /* may be NULL */
    bool iis;
    struct identities identities;
    struct snapshot snapshot;
    int64_t first_time, time; /* FILETIMEs */
    struct buf text, pool;
    struct wmi *wmi;
    struct wmi_answers pools; /* of this snapshot, once asked */
    bool asked;
};

/* Replaces the snapshot with one of the present, in order of PID. */
bool snap_take(struct snap *snap);
bool snap_begin_rows(const struct snap *snap, struct row_sink *sink);
bool snap_put_rows(struct snap *snap, struct row_sink *sink);
void snap_write_prometheus(struct snap *snap, struct buf *out);
void snap_free(struct snap *snap);
/* Empty unless it is an IIS worker. The text lives until the next call. */
struct str snap_app_pool(struct snap *snap, const struct process_info *process);

extern const column_ref snap_columns[];
extern const size_t snap_column_count;

#endif
