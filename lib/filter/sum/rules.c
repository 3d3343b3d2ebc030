/* The rules that rewrite paths. */
#include "base/map.h"
#include "base/pattern.h"
#include "base/text.h"
#include "filter/sum/private.h"
#include "table/read/read.h"

#define REMEMBERED_BYTES (32 * MIB)

struct rule {
    /* A stop ends the work of its file. */
    enum { RULE_REPLACE, RULE_STOP, RULE_NAME_FOLDERS, RULE_HIDE_ACCOUNTS, RULE_LOWER_CASE } action;
    struct pattern *pattern;
    struct str replacement;
    size_t file;
    const char *where;
};

struct rules {
    struct diag *diag;
    VEC(struct rule) list;
    size_t files;
    VEC(struct str) roots;
    bool keeps_linux_case;
    struct dict seen; /* paths repeat, and matching is slow */
    VEC(struct str) results;
    struct buf texts[2];
    struct arena arena;
};

static const char stable_rules[] = {
#include "stable.rules.inc"
};

static const char home_rules[] = {
#include "homes.rules.inc"
};

struct rules *rules_new(struct diag *diag)
{
    struct rules *rules = NEW(struct rules);
    rules->diag = diag;
    return rules;
}

/* In a replacement, two backslashes stand for one, as they do in the pattern. A single backslash stands for itself. */
static struct str read_replacement(struct rules *rules, struct str text)
{
    struct buf *plain = &rules->texts[0];
    plain->len = 0;
    for (size_t at; (at = str_find(text, "\\\\")) != NOT_FOUND; text = str_skip(text, at + 2))
        buf_add(plain, str_head(text, at + 1));
    buf_add(plain, text);
    return str_copy(&rules->arena, buf_str(plain));
}

/* As a spreadsheet saves a cell that has a comma. But a rule for command lines can mean its quotes. */
static bool is_in_quotes(struct str text)
{
    return text.len > 1 && text.ptr[0] == '"' && text.ptr[text.len - 1] == '"';
}

static bool add_rule(struct rules *rules, struct str line, const char *where)
{
    bool tabbed = memchr(line.ptr, '\t', line.len);
    struct str pattern = str_trim(tabbed ? str_cut(&line, '\t') : str_word(&line)), replacement = str_trim(line);
    if (!pattern.len || (!tabbed && (!replacement.len || memchr(replacement.ptr, ' ', replacement.len))))
        return diag_fail(rules->diag, "%s: not a pattern and its replacement; put a tab between the two", where);
    if (memchr(replacement.ptr, '\t', replacement.len))
        diag_say(rules->diag, DIAG_WARNING,
                 "%s: the replacement has a tab in it, and takes in what follows; put a comment on a line of its own",
                 where);
    if (is_in_quotes(pattern) || (is_in_quotes(replacement) && str_find(replacement, ",") != NOT_FOUND))
        diag_say(rules->diag, DIAG_WARNING,
                 "%s: the quotes are part of the rule; remove them if a spreadsheet added them", where);
    bool stops = str_is(pattern, "!stop");
    struct rule rule = {.action = stops ? RULE_STOP : RULE_REPLACE, .file = rules->files, .where = where};
    rule.pattern = pattern_new(stops ? replacement : pattern, PATTERN_ANY_CASE, where, rules->diag);
    rule.replacement = read_replacement(rules, replacement);
    if (rule.pattern)
        VEC_PUSH(rules->list, rule);
    return rule.pattern != NULL;
}

static bool add_text(struct rules *rules, struct str text, const char *name)
{
    rules->files++;
    for (size_t number = 1; text.len && !rules->diag->failed; number++) {
        /* Files that were joined have one each. */
        str_take(&text, UTF8_BOM);
        struct str line = str_line(&text);
        rules->texts[0].len = 0;
        buf_printf(&rules->texts[0], "%s:%zu", name, number);
        if (str_trim(line).len && !str_starts(str_trim(line), "#"))
            add_rule(rules, line, str_copy(&rules->arena, buf_str(&rules->texts[0])).ptr);
    }
    return !rules->diag->failed;
}

bool rules_add_file(struct rules *rules, const char *path)
{
    struct buf text = {0};
    bool added = text_read_file(path, NULL, MIB, &text, rules->diag) && add_text(rules, buf_str(&text), path);
    buf_free(&text);
    return added;
}

void rules_add_folders(struct rules *rules, os_paths roots, bool blurs_homes)
{
    for (size_t i = 0; i < roots.count; i++) {
        /* The kernel names a file with all links followed. A folder of another machine stays as it is given. */
        struct str root = os_whole_path(roots.items[i], &rules->arena);
        while (root.len && is_path_separator(root.ptr[root.len - 1]))
            root.len--;
        if (root.len)
            VEC_PUSH(rules->roots, root);
    }
    if (rules->roots.count)
        VEC_PUSH(rules->list, (struct rule){.action = RULE_NAME_FOLDERS});
    if (!blurs_homes)
        return;
    VEC_PUSH(rules->list, (struct rule){.action = RULE_HIDE_ACCOUNTS});
    add_text(rules, BYTES_OF(home_rules), "homes.rules");
}

/* Windows ignores case, and takes either kind of slash. */
static bool lies_under(struct str path, struct str root)
{
    if (path.len < root.len || (path.len > root.len && !is_path_separator(path.ptr[root.len])))
        return false;
    if (str_starts(path, "/"))
        return str_equal(str_head(path, root.len), root);
    for (size_t start = 0, end = 0; end <= root.len; end++) {
        if (end < root.len && !(is_path_separator(root.ptr[end]) && is_path_separator(path.ptr[end])))
            continue;
        if (!text_equal_nocase(str_skip(str_head(path, end), start), str_skip(str_head(root, end), start)))
            return false;
        start = end + 1;
    }
    return true;
}

static void name_folders(const struct rules *rules, struct str path, struct buf *result)
{
    size_t longest = 0;
    for (size_t i = 0; i < rules->roots.count; i++)
        if (lies_under(path, rules->roots.items[i]))
            longest = MAX(longest, rules->roots.items[i].len);
    if (longest) {
        buf_puts(result, ROOT_NAME);
        path = str_skip(path, longest);
    }
    buf_add(result, path);
}

bool rules_add_stable(struct rules *rules, bool keeps_linux_case)
{
    rules->keeps_linux_case = keeps_linux_case;
    VEC_PUSH(rules->list, (struct rule){.action = RULE_LOWER_CASE});
    return add_text(rules, BYTES_OF(stable_rules), "stable.rules");
}

static struct str rewrite(struct rules *rules, struct str text)
{
    size_t stopped = NOT_FOUND, turn = 0;
    bool is_utf8 = utf8_valid_length(text) == text.len;
    for (size_t i = 0; i < rules->list.count; i++) {
        const struct rule *rule = &rules->list.items[i];
        bool is_of_linux = str_starts(text, "/") || str_starts(text, ROOT_NAME "/");
        if (rule->file == stopped || (rule->action == RULE_LOWER_CASE && rules->keeps_linux_case && is_of_linux))
            continue;
        if (rule->pattern && is_utf8 && !pattern_may_match(rule->pattern, text))
            continue;
        if (rule->action == RULE_STOP) {
            stopped = pattern_matches(rule->pattern, text) ? rule->file : stopped;
            continue;
        }
        struct buf *result = &rules->texts[turn++ % 2];
        result->len = 0;
        if (rule->action == RULE_LOWER_CASE)
            buf_lower(result, text);
        else if (rule->action == RULE_NAME_FOLDERS)
            name_folders(rules, text, result);
        else if (rule->action == RULE_HIDE_ACCOUNTS)
            buf_without_accounts(result, text);
        else if (!pattern_replace(rule->pattern, text, rule->replacement, result, rule->where, rules->diag))
            break;
        text = buf_str(result);
        is_utf8 = utf8_valid_length(text) == text.len;
    }
    return text;
}

struct str rules_apply(struct rules *rules, struct str text)
{
    if (!text.len)
        return text;
    if (rules->seen.arena.total > REMEMBERED_BYTES) {
        dict_free(&rules->seen);
        rules->results.count = 0;
    }
    size_t number = dict_add(&rules->seen, text);
    if (number == rules->results.count)
        VEC_PUSH(rules->results, str_copy(&rules->seen.arena, rewrite(rules, text)));
    return rules->results.items[number];
}

void rules_free(struct rules *rules)
{
    if (!rules)
        return;
    for (size_t i = 0; i < rules->list.count; i++)
        pattern_free(rules->list.items[i].pattern);
    free(rules->list.items);
    free(rules->roots.items);
    free(rules->results.items);
    dict_free(&rules->seen);
    buf_free(&rules->texts[0]);
    buf_free(&rules->texts[1]);
    arena_free(&rules->arena);
    free(rules);
}
