#include "table/groups.h"

#include <stdlib.h>

void groups_cover_keys(struct groups *groups)
{
    size_t keys = groups->keys->keys.count;
    VEC_RESERVE(groups->sums, keys * groups->width);
    VEC_RESERVE(groups->rows, keys);
    while (groups->sums.count < keys * groups->width)
        groups->sums.items[groups->sums.count++] = FIXED_NONE;
    while (groups->rows.count < keys)
        groups->rows.items[groups->rows.count++] = 0;
}

void groups_flush(struct groups *groups)
{
    if (!groups->waiting)
        return;
    struct str keys[DICT_BATCH];
    size_t numbers[DICT_BATCH], count = groups->waiting, width = groups->width;
    const char *pending = buf_str(&groups->pending).ptr;
    keys[0] = (struct str){pending, groups->ends[0]};
    for (size_t i = 1; i < count; i++)
        keys[i] = (struct str){pending + groups->ends[i - 1], groups->ends[i] - groups->ends[i - 1]};
    dict_add_batch(groups->keys, keys, numbers, count);
    groups_cover_keys(groups);
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(groups->sums.items + numbers[i] * width);
    for (size_t i = 0; i < count; i++) {
        groups->last = numbers[i];
        groups->rows.items[numbers[i]] = groups->rows.items[numbers[i]] ? 2 : 1;
        for (size_t j = 0; j < width && !groups->overflowed; j++)
            groups->overflowed = !fixed_add(&groups->sums.items[numbers[i] * width + j], groups->values[i * width + j]);
    }
    groups->waiting = groups->pending.len = 0;
}

void groups_free(struct groups *groups)
{
    free(groups->sums.items);
    free(groups->rows.items);
    free(groups->values);
    buf_free(&groups->pending);
}
