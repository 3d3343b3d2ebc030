/* Which files are the project's own: those under the folders that hold its sources and its outputs. */
#include "base/text.h"
#include "build/build.h"

static bool lies_under(struct str path, struct str folder)
{
    return folder.len && path.len > folder.len && str_equal(str_head(path, folder.len), folder) &&
           (path.ptr[folder.len] == '/' || path.ptr[folder.len] == '\\');
}

static struct str folder_of_both(struct str a, struct str b)
{
    size_t shared = 0;
    while (shared < MIN(a.len, b.len) && a.ptr[shared] == b.ptr[shared])
        shared++;
    struct str folder = str_head(a, shared);
    if ((shared == a.len || lies_under(a, folder)) && (shared == b.len || lies_under(b, folder)))
        return folder;
    return path_dir(folder);
}

static void widen(struct common_folder *common, struct str path)
{
    if (!path.len || is_toolchain_file(path) || str_find(path, TEMPORARY_NAME) != NOT_FOUND)
        return;
    common->path = common->is_known ? folder_of_both(common->path, path_dir(path)) : path_dir(path);
    common->is_known = true;
}

void project_add_source(struct project *project, struct str path)
{
    project->has_root |= str_starts(path, ROOT_NAME) && !is_toolchain_file(path);
    widen(&project->sources, path);
}

void project_add_output(struct project *project, struct str path)
{
    widen(&project->outputs, path);
}

/* Whether a folder holds much besides any one project. */
static bool is_shared(struct str folder)
{
    return folder.len < 2 || str_glob(STR("?:"), folder) || str_ends_nocase(folder, "<user>") ||
           str_among(folder, "/tmp /var /var/tmp /home /root /opt /usr /usr/local /usr/src /mnt /srv") ||
           str_glob(STR("?:\\users"), folder) || str_is(path_dir(folder), "/home") ||
           str_glob(STR("?:\\users"), path_dir(folder));
}

void project_add_near(struct common_folder *common, struct str path)
{
    struct common_folder wider = *common;
    widen(&wider, path);
    if (!is_shared(wider.path))
        *common = wider;
}

void project_settle(struct project *project)
{
    struct str *sources = &project->sources.path, *outputs = &project->outputs.path;
    struct str both = folder_of_both(*sources, *outputs);
    if (!is_shared(both))
        *sources = both;
    /* Headers often lie beside the folder of sources. */
    if (str_among(path_base(*sources), "src source sources lib") && !is_shared(path_dir(*sources)))
        *sources = path_dir(*sources);
    if (project->has_root)
        *sources = STR(ROOT_NAME);
    if (is_shared(*sources))
        *sources = STR("");
    if (is_shared(*outputs))
        *outputs = STR("");
}

bool project_has(const struct project *project, struct str path)
{
    bool is_inside = lies_under(path, project->sources.path) || lies_under(path, project->outputs.path) ||
                     lies_under(path, STR(ROOT_NAME));
    return (is_inside || !project->sources.path.len) && !is_toolchain_file(path);
}

struct str project_relative(const struct project *project, struct str path)
{
    const struct str folders[] = {project->sources.path, STR(ROOT_NAME)};
    for (size_t i = 0; i < COUNT(folders); i++)
        if (lies_under(path, folders[i]))
            return str_skip(path, folders[i].len + 1);
    return path;
}
