/* The tables in a folder of runs. */
#include "base/text.h"
#include "build/baseline.h"
#include "os/streams.h"

/* For a.csv.gz, as gzip -k leaves it, and for a second download like "a (1).csv": a.csv. Otherwise empty. */
static struct str original_of(struct str path, struct arena *arena)
{
    struct str plain = path_without_compression(path), name = path_base(path);
    if (plain.len < path.len)
        return str_copy(arena, plain);
    if (!str_glob(STR("* (?).*"), name))
        return STR("");
    size_t at = path.len - name.len + str_find(name, " (");
    return str_of(
        arena_printf(arena, "%.*s%.*s", STR_ARG(str_head(path, at)), STR_ARG(str_skip(path, at + strlen(" (1)")))));
}

/* Explorer, Finder and git's mergetool name copies so. But such a file can be a run too. */
static bool looks_like_copy(const char *path, struct arena *arena)
{
    struct str name = path_base(str_of(path)), original = original_of(str_of(path), arena);
    return str_glob(STR("* - copy*"), name) || str_glob(STR("* copy.*"), name) || str_glob(STR("*_backup_*"), name) ||
           (original.len && os_kind_of(original.ptr) == OS_FILE);
}

void run_folder_remark(const char *path, struct arena *arena, struct diag *diag)
{
    os_paths entries = {0};
    if (os_kind_of(path) == OS_FOLDER)
        os_list(path, arena, &entries);
    for (size_t i = 0; i < entries.count; i++) {
        if (os_kind_of(entries.items[i]) == OS_FOLDER)
            diag_say(diag, DIAG_NOTE, "%s: a subfolder is not read; name it too if its tables belong to these",
                     entries.items[i]);
        else if (looks_like_copy(entries.items[i], arena))
            diag_say(diag, DIAG_WARNING,
                     "%s: this looks like a copy, and counts as a table of its own; remove it if it is one",
                     entries.items[i]);
    }
    free(entries.items);
}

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
