/* The names of users and of their domains in paths, other than the name of a home. */
#include "base/text.h"
#include "build/build.h"

/* Like CORP or corp.example.com. */
static bool is_domain(struct str name)
{
    bool is_in_capitals = name.len > 1 && is_letter(*name.ptr);
    for (size_t i = 0; i < name.len; i++)
        is_in_capitals &= name.ptr[i] < 'a' && name.ptr[i] > ' ';
    struct str last_label = name;
    while (str_find(last_label, ".") != NOT_FOUND)
        str_cut(&last_label, '.');
    return is_in_capitals ||
           (last_label.len < name.len && str_among(last_label, "com org net edu gov local lan corp internal"));
}

static struct str without_domain(struct str below_home)
{
    struct str rest = below_home;
    str_take(&rest, "local/");
    struct str folder = str_cut(&rest, '/');
    return is_domain(folder) && str_find(rest, "/") != NOT_FOUND ? rest : below_home;
}

size_t leading_name_length(struct str text)
{
    size_t len = 0;
    while (len < text.len && !is_path_separator(text.ptr[len]) && text.ptr[len] != '"')
        len++;
    return len;
}

void buf_without_accounts(struct buf *text, struct str paths)
{
    static const char *const prefixes[] = {"pytest-of-", "_bazel_"};
    for (bool is_at_top = false; paths.len;) {
        struct str name = str_head(paths, leading_name_length(paths)), shown = name;
        for (size_t i = 0; i < COUNT(prefixes); i++)
            shown = str_starts(name, prefixes[i]) ? str_of(prefixes[i]) : shown;
        buf_add(text, shown);
        buf_puts(text, shown.len < name.len ? "<user>" : "");
        buf_add(text, str_head(str_skip(paths, name.len), 1));
        paths = str_skip(paths, name.len + 1);
        /* Only at the top, since projects also have folders called home. */
        if (is_at_top && str_is(name, "home"))
            paths = without_domain(paths);
        is_at_top = !name.len || str_ends_nocase(name, " ");
    }
}
