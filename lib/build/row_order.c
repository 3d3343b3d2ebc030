/* Only the order of a file table's rows tells which file a name stands for. A spreadsheet's sort destroys it, and this
 * finds that out. A recording lists operations as they end, so its Time goes back too, but never past such an end. */
#include "build/build.h"

/* Two threads' rows can change places as they are written, and people add a few rows by hand. */
enum { MOST_DISORDER_NS = 10 * 1000 * 1000, MOST_STEPS_BACK = 8 };

void row_order_begin(struct row_order *order, const struct heading *heading, struct reading reading)
{
    *order = (struct row_order){.time = heading->at[COL_TIME],
                                .duration = heading->at[COL_IO_DURATION],
                                .thread = heading->at[COL_TID],
                                .origin = heading->origin,
                                .part = heading->origin->part};
    /* Partial sums have no times of their own, and several recordings each start anew. */
    order->is_checked = order->time != NOT_FOUND && order->duration != NOT_FOUND &&
                        HEADING_FIRST(heading, COL_COMBINED, COL_INPUT, COL_SERVICE_DURATION) == NOT_FOUND;
    if (!order->is_checked)
        return;
    read_number(reading, order->time);
    read_number(reading, order->duration);
    read_column(reading, order->thread);
}

void row_order_see(struct row_order *order, const struct cell *cells, uint32_t name, bool changes_name)
{
    fixed start = number_at(cells, order->time), duration = number_at(cells, order->duration);
    if (start < 0 || duration < 0 || order->origin->part != order->part)
        return;
    fixed end = start + duration, id = number_at(cells, order->thread);
    struct latest_of_thread *thread = &order->threads[(uint64_t)id % COUNT(order->threads)];
    /* Each of the two numbers is rounded. */
    fixed latest_start = id != FIXED_NONE && thread->id == id ? thread->start : 0;
    order->steps_back += end + 1000 * FIXED_NS < latest_start;
    *thread = (struct latest_of_thread){id, MAX(start, latest_start)};

    while (order->names.count <= name)
        VEC_PUSH(order->names, 0);
    fixed *latest = &order->names.items[name];
    order->steps_back += end + MOST_DISORDER_NS * (fixed)FIXED_NS < *latest;
    *latest = MAX(*latest, start);
    order->rows++;
    order->has_name_change |= changes_name;
}

void row_order_remark(const struct row_order *order, const char *name, struct diag *diag)
{
    if (order->steps_back <= MAX(MOST_STEPS_BACK, order->rows / 1000) || !order->has_name_change)
        return;
    diag_lack(diag, REASON_ROW_ORDER, 1, "the rows are not in their order");
    diag_say(diag, DIAG_WARNING,
             "%s: rows go back in time, as if the table was sorted or holds several recordings, so files cannot be "
             "followed through renames and deletions; give the table as it was written",
             name);
}
