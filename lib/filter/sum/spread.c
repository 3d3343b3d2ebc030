#include "filter/sum/spread.h"

enum { BUCKET_LIMIT = 10000000 };

bool spread_begin(struct spread_row *row, const struct plan *plan, const struct cell *cells)
{
    fixed start = number_at(cells, plan->spread_start), until = number_at(cells, plan->spread_until),
          step = (fixed)plan->request->bucket_ns * FIXED_NS;
    fixed length = start == FIXED_NONE || until == FIXED_NONE         ? 0
                   : plan->spread_until == plan->heading->at[COL_END] ? until - start
                                                                      : until;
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
