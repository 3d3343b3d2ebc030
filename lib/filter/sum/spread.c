#include "filter/sum/spread.h"

#include "table/process/tracker.h"

enum { BUCKET_LIMIT = 10000000 };

bool open_ended_see(struct open_ended *open, const struct plan *plan, const struct cell *cells)
{
    const size_t *at = plan->heading->at;
    fixed start = number_at(cells, at[COL_START]), end = number_at(cells, at[COL_END]);
    open->first = start == FIXED_NONE ? open->first : MIN(open->first, start);
    open->last = MAX(MAX(open->last, number_at(cells, at[COL_RECORDING_LENGTH])), MAX(start, end));
    return (start == FIXED_NONE || end == FIXED_NONE) && number_at(cells, at[COL_DURATION]) == FIXED_NONE &&
           !life_is_over_before(start != FIXED_NONE, end != FIXED_NONE,
                                cell_at(cells, at[COL_EXIT_CODE]).kind != CELL_EMPTY);
}

bool spread_begin(struct spread_row *row, const struct plan *plan, const struct cell *cells)
{
    fixed start = number_at(cells, plan->spread_start), until = number_at(cells, plan->spread_until);
    if (start == FIXED_NONE || until == FIXED_NONE)
        return spread_between(row, plan, start, 0);
    return spread_between(row, plan, start, plan->spread_until == plan->heading->at[COL_END] ? until - start : until);
}

bool spread_between(struct spread_row *row, const struct plan *plan, fixed start, fixed length)
{
    fixed step = (fixed)plan->request->bucket_ns * FIXED_NS;
    *row = (struct spread_row){start, MAX(length, 0), step,
                               start == FIXED_NONE ? start : floor_divide(start, step) * step, 1};
    fixed buckets = row->length ? (start + row->length - 1 - row->first_bucket) / step + 1 : 1;
    row->buckets = (uint64_t)buckets;
    return buckets <= BUCKET_LIMIT ||
           diag_fail(plan->diag, "%s: the row covers more than %d buckets; give a larger --bucket",
                     origin_place(plan->heading->origin).text, BUCKET_LIMIT);
}

/* The part before a bucket, rounded to what the column can show. */
static fixed part_before(const struct spread_row *row, const struct term *sum, fixed value, uint64_t bucket)
{
    if (!bucket || bucket == row->buckets)
        return bucket ? value : 0;
    fixed passed = row->first_bucket + (fixed)bucket * row->step - row->start, product;
    fixed grain = sum->column.unit == UNIT_WHOLE || sum->column.unit == UNIT_BYTES ? FIXED_ONE : FIXED_ONE / 10000;
    fixed part = __builtin_mul_overflow(value, passed, &product)
                     ? (fixed)((double)value * ((double)passed / (double)row->length))
                     : product / row->length;
    return fixed_divide(part, grain) * grain;
}

fixed spread_part(const struct spread_row *row, const struct term *sum, fixed value, uint64_t bucket)
{
    if (value == FIXED_NONE || !sum->spreads)
        return !bucket || value == FIXED_NONE ? value : 0;
    return part_before(row, sum, value, bucket + 1) - part_before(row, sum, value, bucket);
}
