#include "filter/sum/spread.h"

#include <stdlib.h>

#include "table/key.h"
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

static fixed grain_of(const struct term *sum)
{
    return sum->column.unit == UNIT_WHOLE || sum->column.unit == UNIT_BYTES ? FIXED_ONE : FIXED_ONE / 10000;
}

/* The part before a bucket, rounded to what the column can show. */
static fixed part_before(const struct spread_row *row, const struct term *sum, fixed value, uint64_t bucket)
{
    if (!bucket || bucket == row->buckets)
        return bucket ? value : 0;
    fixed passed = row->first_bucket + (fixed)bucket * row->step - row->start, product;
    fixed grain = grain_of(sum);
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

static bool spreads_evenly(const struct spread_row *row, const struct term *sum, fixed value)
{
    fixed whole, length;
    if (value == FIXED_NONE || !sum->spreads)
        return true;
    return !__builtin_mul_overflow(value, row->length, &whole) &&
           !__builtin_mul_overflow(row->length, grain_of(sum), &length) && value * row->step % length == 0;
}

bool even_stretches_add(struct even_stretches *even, const struct plan *plan, const struct spread_row *row,
                        struct str other_keys, const fixed *values)
{
    const size_t sums = plan->sums.count;
    for (size_t i = 0; i < sums; i++)
        if (!spreads_evenly(row, &plan->sums.items[i], values[i]))
            return false;
    even->changes.keys = &even->keys;
    even->changes.width = 2 * sums;
    for (int sign = 1; sign >= -1; sign -= 2) {
        key_add_small(&even->changes.pending, (uint32_t)dict_add(&even->others, other_keys));
        key_add_number(&even->changes.pending,
                       row->first_bucket + (fixed)(sign > 0 ? 1 : row->buckets - 1) * row->step);
        fixed *change = groups_row(&even->changes);
        for (size_t i = 0; i < sums; i++) {
            change[i] = values[i] == FIXED_NONE ? 0 : sign * spread_part(row, &plan->sums.items[i], values[i], 1);
            change[sums + i] = values[i] == FIXED_NONE ? 0 : sign;
        }
        groups_drain(&even->changes);
    }
    return true;
}

void even_stretches_sum(struct even_stretches *even, const struct plan *plan, struct groups *groups)
{
    groups_flush(&even->changes);
    const size_t sums = plan->sums.count, count = even->keys.keys.count;
    struct ranked *order = mem_zeroed(count, sizeof *order);
    fixed *level = mem_zeroed(2 * sums, sizeof *level), *rows = level + sums, bucket = 0;
    for (size_t i = 0; i < count; i++)
        order[i].item = i;
    keys_sort(even->keys.keys.items, order, count);
    for (size_t i = 0; i < count; i++) {
        struct str key = even->keys.keys.items[order[i].item];
        size_t other = (size_t)(key_next(&key, UNIT_WHOLE).number / FIXED_ONE);
        fixed until = key_next(&key, UNIT_MS).number;
        /* Every row has a Count, which is the last sum. */
        for (; rows[sums - 1] && bucket < until; bucket += (fixed)plan->request->bucket_ns * FIXED_NS) {
            key_add_number(&groups->pending, bucket);
            buf_add(&groups->pending, even->others.keys.items[other]);
            fixed *values = groups_row(groups);
            for (size_t sum = 0; sum < sums; sum++)
                values[sum] = rows[sum] ? level[sum] : FIXED_NONE;
            groups_drain(groups);
        }
        bucket = until;
        for (size_t sum = 0; sum < 2 * sums; sum++)
            level[sum] += even->changes.sums.items[order[i].item * 2 * sums + sum];
    }
    groups->overflowed |= even->changes.overflowed;
    free(order);
    free(level);
}

void even_stretches_free(struct even_stretches *even)
{
    dict_free(&even->others);
    dict_free(&even->keys);
    groups_free(&even->changes);
}
