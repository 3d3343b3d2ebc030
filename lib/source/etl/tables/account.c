#include "source/etl/tables/account.h"

#include <inttypes.h>

void account_before_rows(struct run *run)
{
    struct diag *diag = run->diag;
    struct etl_losses losses = etl_losses_of(run->trace);
    diag->gaps = run->recording->gaps_of_scan;
    diag->ledger = run->recording->ledger_of_scan;
    if (run->table->subject == OF_THE_FILE) {
        diag->gaps.count = 0;
        diag->gaps.tolerance = 100;
    } else {
        diag_account(diag, REASON_SHORT_RECORD, run->trace->census.too_short, 0);
        diag->gaps.may_follow = true;
    }
    if (losses.buffers)
        diag_lack(diag, REASON_LOST_BUFFERS, losses.buffers, "%" PRIu64 " buffer%s lost", losses.buffers,
                  plural_s(losses.buffers));
    if (losses.unclosed)
        diag_lack(diag, REASON_UNFINISHED_TRACE, 1, "the trace was never closed");
    if (losses.overwritten)
        diag_lack(diag, REASON_UNFINISHED_TRACE, 1, "the oldest events are overwritten");
}

static enum reason reason_for_unclaimed(const struct run *run, enum etl_role role)
{
    if (role == ROLE_NONE)
        return REASON_OTHER_TABLE;
    if (run->table->rows_from && roles_have(run->claimed.classic | run->claimed.manifest, role))
        return REASON_OTHER_PROVIDER;
    uint64_t context = run->table->context | run->table->also_reads | (run->callers ? CALLER_ROLES : 0);
    return roles_have(context, role) ? REASON_CONTEXT : REASON_OTHER_TABLE;
}

static void account_for_unclaimed(struct run *run)
{
    for (size_t of_manifest = 0; of_manifest < 2; of_manifest++) {
        for (enum etl_role role = 0; role < ROLE_COUNT; role++) {
            if (roles_have(of_manifest ? run->claimed.manifest : run->claimed.classic, role))
                continue;
            uint64_t count = run->trace->census.by_role[of_manifest][role];
            ledger_add(&run->ledger, reason_for_unclaimed(run, role), count);
        }
    }
}

static void account_for_lost_events(struct run *run)
{
    struct etl_losses losses = etl_losses_of(run->trace);
    /* Any of them could be a row. A table of few rows would then never be whole, so it takes them as a share of all. */
    uint64_t whole = run->table->subject == OF_LIVES ? run->trace->record_count : run->rows;
    if (losses.events >= losses.flagged_buffers ||
        diag_tolerates(run->diag, (double)losses.flagged_buffers, (double)whole))
        diag_account(run->diag, REASON_LOST_EVENTS, MAX(losses.events, losses.flagged_buffers), whole);
    else
        diag_lack(run->diag, REASON_LOST_EVENTS, losses.flagged_buffers, "at least %" PRIu64 " event%s lost",
                  losses.flagged_buffers, plural_s(losses.flagged_buffers));
}

void account_after_rows(struct run *run)
{
    uint64_t unplaced = run->ledger.counts[REASON_UNKNOWN_PROCESS];
    account_for_unclaimed(run);
    account_for_lost_events(run);
    /* A record of compact switches makes many rows. */
    uint64_t whole = MAX(run->ledger.counts[REASON_USED], run->rows);
    diag_account_all(run->diag, &run->ledger, whole);
    if (!diag_tolerates(run->diag, (double)unplaced, (double)whole))
        diag_say(run->diag, DIAG_WARNING,
                 "%s: %" PRIu64 " records are by processes of which the trace has no events, so --under cannot place "
                 "them; record with PROC_THREAD and more buffers",
                 run->name, unplaced);
}
