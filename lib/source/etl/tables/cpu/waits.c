/* The waits table. */
#include <inttypes.h>

#include "source/etl/join/waits.h"
#include "source/etl/tables/maker.h"

enum {
    STATE = LIFE_COLUMN_COUNT,
    REASON,
    READY_DURATION,
    READY_PID,
    READY_TID,
    READY_IMAGE,
    COMMAND_LINE,
    STACK,
    READY_STACK,
    CLIPPED
};

static const column_ref columns[] = {
    LIFE_COLUMNS,
    COL_STATE,
    COL_REASON,
    COL_READY_DURATION,
    COL_READY_PID,
    COL_READY_TID,
    COL_READY_IMAGE_NAME,
    ON_REQUEST(COL_COMMAND_LINE),
    ON_REQUEST(COL_STACK),
    ON_REQUEST(COL_READY_STACK),
    ON_REQUEST(COL_CLIPPED),
};

static bool put_wait(void *context, const struct wait *wait, const struct used_records *used)
{
    struct table_maker *maker = context;
    if (wait->kind == WAIT_NONE)
        ledger_add(&maker->ledger, REASON_CONTEXT, used->count);
    if (wait->kind == WAIT_BROKEN)
        maker_loses_switch(maker, wait->actor, wait->start, wait->end, used);
    if (wait->kind == WAIT_NONE || wait->kind == WAIT_BROKEN)
        return true;
    char state[NUMBER_ROOM], reason[NUMBER_ROOM];
    struct cell cells[COUNT(columns)];
    cells[STATE] = cell_of(CELL_PLAIN, state_name(wait->state, state));
    cells[REASON] = cell_of(CELL_PLAIN, reason_name(wait->reason, reason));
    cells[READY_DURATION] = wait->ready == UNKNOWN ? NO_CELL : cell_ns(maker_clipped_ns(maker, wait->ready, wait->end));
    cells[READY_PID] = id_cell(wait->waker.pid);
    cells[READY_TID] = id_cell(wait->waker.tid);
    cells[READY_IMAGE] = wait->waker.process ? wait->waker.process->image : NO_CELL;
    cells[STACK] = cells[READY_STACK] = NO_CELL;
    cells[CLIPPED] = wait->kind == WAIT_UNFINISHED ? maker_clipped_at_end(maker) : NO_CELL;
    if (maker->callers) {
        /* The text of a stack lives only until the next one's is made. */
        maker->text.len = 0;
        buf_add(&maker->text, callers_text(maker->callers, wait->waker_stack, wait->waker, wait->ready));
        cells[READY_STACK] = cell_text(buf_str(&maker->text));
        cells[STACK] = maker_stack_cell(maker, wait->stack, wait->actor, wait->end);
    }
    return maker_put_clipped(maker, cells, wait->actor, wait->start, wait->end, used);
}

static void write_waits(struct table_maker *maker)
{
    maker_claim(maker, CLASSIC(ROLE_SWITCH));
    if (!maker_begin(maker) || (maker_shows(maker, READY_STACK) && !maker_need_callers(maker)) ||
        !waits_join(&maker->view, maker_stacks(maker), put_wait, maker))
        return;
    uint64_t broken = maker_broken_switches(maker);
    if (broken)
        diag_say(maker->diag, DIAG_WARNING,
                 "%s: context switches are missing around %" PRIu64
                 " wait%s, left out of the table; use a trace that is not filtered and lost no events",
                 maker->name, broken, plural_s(broken));
}

const struct trace_table waits_table = {
    .name = "waits",
    .help = "one row per stretch of time that a thread was off the CPU",
    TABLE_COLUMNS(columns),
    .context = ROLES(ACTOR_ROLES),
    .rows_from = ROLES(SWITCH_ROLES),
    .advice = "xperf -on PROC_THREAD+LOADER+CSWITCH+DISPATCHER -stackwalk CSwitch+ReadyThread, or wpr -start CPU",
    .capture_mask = UINT64_C(0x104) << 32,
    .also_reads = ROLES(ROLE_SWITCH_BATCH, ROLE_READY),
    .subject = OF_ACTIVITY,
    .write = write_waits,
};
