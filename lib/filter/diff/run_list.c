#include "filter/diff/run_list.h"

#include "os/input.h"

bool run_list_add(const char *path, struct arena *arena, os_paths *paths, struct diag *diag)
{
    size_t first = paths->count, kept = first;
    if (!input_expand(path, arena, paths, diag))
        return false;
    /* A .settings file is not a run. The report and the CI recipe use it to record how the summaries were made. */
    for (size_t i = first; i < paths->count; i++)
        if (paths->items[i] == path || !str_ends_nocase(str_of(paths->items[i]), ".settings"))
            paths->items[kept++] = paths->items[i];
    paths->count = kept;
    return kept > first || diag_fail(diag, "%s: the folder is empty; put one table per run in it", path);
}
