#include "filter/sum/rules.h"

#include <stdlib.h>

#include "base/map.h"
#include "base/pattern.h"
#include "base/text.h"
#include "table/read/text_source.h"

#define REMEMBERED_BYTES (32 * MIB)

struct rule {
    struct pattern *pattern; /* NULL: put the text in lower case */
    struct str replacement;
    bool stops; /* a match ends the work of this rule's file */
    size_t file;
    const char *where;
};

struct rules {
    struct diag *diag;
    VEC(struct rule) list;
    size_t files;
    bool keeps_linux_case;
    struct dict seen; /* paths repeat, and matching is slow */
    VEC(struct str) results;
    struct buf texts[2];
    struct arena arena;
};

static const char stable_rules[] = {
#include "stable.rules.inc"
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

static bool add_rule(struct rules *rules, struct str line, const char *where)
{
    bool tabbed = memchr(line.ptr, '\t', line.len);
    struct str pattern = tabbed ? str_trim(str_cut(&line, '\t')) : str_word(&line), replacement = str_trim(line);
    if (!pattern.len || (!tabbed && (!replacement.len || memchr(replacement.ptr, ' ', replacement.len))))
        return diag_fail(rules->diag, "%s: not a pattern and its replacement; put a tab between the two", where);
    struct rule rule = {.stops = str_is(pattern, "!stop"), .file = rules->files, .where = where};
    rule.pattern = pattern_new(rule.stops ? replacement : pattern, PATTERN_ANY_CASE, where, rules->diag);
    rule.replacement = read_replacement(rules, replacement);
    if (rule.pattern)
        VEC_PUSH(rules->list, rule);
    return rule.pattern != NULL;
}

static bool add_text(struct rules *rules, struct str text, const char *name)
{
    rules->files++;
    for (size_t number = 1; text.len && !rules->diag->failed; number++) {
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

bool rules_add_stable(struct rules *rules, bool keeps_linux_case)
{
    rules->keeps_linux_case = keeps_linux_case;
    VEC_PUSH(rules->list, (struct rule){.file = NOT_FOUND - 1});
    return add_text(rules, BYTES_OF(stable_rules), "stable.rules");
}

static struct str rewrite(struct rules *rules, struct str text)
{
    size_t stopped = NOT_FOUND, turn = 0;
    for (size_t i = 0; i < rules->list.count; i++) {
        const struct rule *rule = &rules->list.items[i];
        if (rule->file == stopped || (!rule->pattern && rules->keeps_linux_case && str_starts(text, "/")))
            continue;
        if (rule->stops) {
            stopped = pattern_matches(rule->pattern, text) ? rule->file : stopped;
            continue;
        }
        struct buf *result = &rules->texts[turn++ % 2];
        result->len = 0;
        if (!rule->pattern)
            buf_lower(result, text);
        else if (!pattern_replace(rule->pattern, text, rule->replacement, result, rule->where, rules->diag))
            break;
        text = buf_str(result);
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
    free(rules->results.items);
    dict_free(&rules->seen);
    buf_free(&rules->texts[0]);
    buf_free(&rules->texts[1]);
    arena_free(&rules->arena);
    free(rules);
}
