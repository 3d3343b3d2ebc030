#include "trace/tables/gaps.h"

#include <inttypes.h>

static bool can_misplace(const struct run *run)
{
    return run->table->activity == IO_ACTIVITY && run->query->scope.under.count && !run->query->scope.pids.count;
}

static void mark_damage(struct diag *diag)
{
    if (diag->damages)
        diag_gap(diag, "the trace is damaged");
}

void gaps_foresee(struct run *run)
{
    struct etl_losses losses = etl_losses_of(run->trace);
    mark_damage(run->diag);
    if (losses.buffers)
        diag_gap(run->diag, "%" PRIu64 " buffers lost", losses.buffers);
    if (losses.unclosed)
        diag_gap(run->diag, "the trace was never closed");
    if (losses.overwritten)
        diag_gap(run->diag, "the oldest events are overwritten");
    run->diag->gaps.may_follow = losses.events || losses.flagged_buffers || can_misplace(run);
}

void gaps_find(struct run *run)
{
    struct etl_losses losses = etl_losses_of(run->trace);
    mark_damage(run->diag);
    if (!diag_tolerates(run->diag, (double)MAX(losses.events, losses.flagged_buffers), (double)run->rows))
        diag_gap(run->diag, "%s%" PRIu64 " events lost", losses.events ? "" : "at least ",
                 MAX(losses.events, losses.flagged_buffers));
    if (can_misplace(run) && !diag_tolerates(run->diag, (double)run->unplaced, (double)run->rows)) {
        diag_gap(run->diag, "%" PRIu64 " operations of unknown processes", run->unplaced);
        diag_say(run->diag, DIAG_WARNING,
                 "%s: %" PRIu64
                 " operations are by processes of which the trace has no events, so --under cannot place "
                 "them; record with PROC_THREAD and more buffers",
                 run->name, run->unplaced);
    }
}
