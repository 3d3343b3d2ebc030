#include "source/etl/join/cut_records.h"

#include <stdlib.h>

void cut_keep_used(struct cut_records *cut, const struct used_records *used)
{
    for (size_t i = 0; i < COUNT(used->own); i++)
        cut_keep(cut, used->own[i]);
    for (size_t i = 0; i < COUNT(used->context); i++)
        cut_keep(cut, used->context[i]);
    map_put(&cut->file_keys, used->file_key, true);
}

void cut_see_row(struct cut_records *cut, const struct used_records *used, enum reason scope)
{
    /* What --under cannot place is kept, so that the cut has the same gap. */
    bool is_wanted = !cut->only_completes && (scope == REASON_USED || scope == REASON_UNKNOWN_PROCESS);
    bool covers_window = used->of_any_process && !cut->only_completes && scope != REASON_OTHER_TIME;
    bool is_needed = is_wanted || covers_window || used->is_always_needed || cut_has(cut, used->follows);
    for (size_t i = 0; i < COUNT(used->own); i++)
        is_needed |= cut_has(cut, used->own[i]);
    if (is_needed)
        cut_keep_used(cut, used);
    else if (used->may_be_needed)
        VEC_PUSH(cut->maybe, (struct record_pair){used->own[0], used->own[COUNT(used->own) - 1]});
    for (size_t i = 0; is_wanted && cut->has_stacks && i < COUNT(used->stacks); i++)
        map_put(&cut->stacks, stack_key(used->stacks[i]), true);
}

void cut_finish_rows(struct cut_records *cut)
{
    for (size_t i = 0; i < cut->maybe.count; i++)
        if (cut_has(cut, cut->maybe.items[i].start))
            cut_keep(cut, cut->maybe.items[i].end);
}

void cut_records_free(struct cut_records *cut)
{
    free(cut->kept);
    map_free(&cut->file_keys);
    map_free(&cut->stacks);
    free(cut->maybe.items);
}
