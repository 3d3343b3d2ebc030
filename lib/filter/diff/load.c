/* Reads the tables of a diff. */
#include <stdlib.h>

#include "filter/diff/diff.h"
#include "filter/diff/run_sums.h"
#include "os/input.h"

static struct table *open_run(struct diff *diff, const char *const *path)
{
    struct table *table = diff->diag->failed ? NULL : table_open(path, 1, diff->request->reading, diff->diag);
    if (table)
        table_settle_units(table);
    return table;
}

static void load_run(struct diff *diff, struct table *table, size_t side)
{
    VEC_PUSH(diff->runs, (struct groups){.keys = &diff->rows, .width = diff->measures.metrics.count});
    uint64_t rows = diff->diag->failed ? 0 : run_sums_read(table, &diff->measures, &VEC_LAST(diff->runs), diff->diag);
    diff->row_counts[side] = diff->run_counts[side]++ ? MIN(diff->row_counts[side], rows) : rows;
    table_close(table);
}

bool diff_load(struct diff *diff, const struct diff_request *request, struct diag *diag)
{
    *diff = (struct diff){.request = request, .diag = diag};
    os_paths paths[2] = {{0}};
    struct table *firsts[2];
    for (size_t side = OLD; side <= NEW; side++) {
        diff->tested |= os_kind_of(request->sides[side]) == OS_FOLDER && !request->medians_only;
        if (input_expand(request->sides[side], &diff->arena, &paths[side], diag) && !paths[side].count)
            diag_fail(diag, "%s: the folder is empty; put one table per run in it", request->sides[side]);
        firsts[side] = open_run(diff, paths[side].items);
    }
    if (firsts[OLD] && firsts[NEW] && !diag->failed) {
        size_t model =
            table_has_rows(firsts[OLD]) || (table_heading(firsts[OLD])->count && !table_has_rows(firsts[NEW])) ? OLD
                                                                                                               : NEW;
        if (table_heading(firsts[model])->count)
            measures_choose(&diff->measures, request->by, request->metrics, table_heading(firsts[model]),
                            table_heading(firsts[!model]), table_has_rows(firsts[!model]), diag);
    }
    for (size_t side = OLD; side <= NEW; side++) {
        for (size_t i = 0; i < paths[side].count; i++)
            load_run(diff, i ? open_run(diff, &paths[side].items[i]) : firsts[side], side);
        free(paths[side].items);
    }
    for (size_t i = 0; i < diff->runs.count && !diag->failed; i++) {
        diff->runs.items[i].width = diff->measures.metrics.count;
        groups_cover_keys(&diff->runs.items[i]);
    }
    return !diag->failed && diff_judge(diff);
}

void diff_free(struct diff *diff)
{
    for (size_t i = 0; i < diff->runs.count; i++)
        groups_free(&diff->runs.items[i]);
    groups_free(&diff->medians[OLD]);
    groups_free(&diff->medians[NEW]);
    free(diff->runs.items);
    measures_free(&diff->measures);
    dict_free(&diff->rows);
    arena_free(&diff->arena);
}
