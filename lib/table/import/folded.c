#include "table/import/folded.h"

#include "table/read/strict.h"
#include "table/read/text_source.h"

enum { LINE_LIMIT = 16 << 20 };

static bool split_line(struct str line, struct str *stack, fixed *weight)
{
    line = str_trim(line);
    size_t at = line.len;
    while (at && line.ptr[at - 1] != ' ' && line.ptr[at - 1] != '\t')
        at--;
    *stack = str_trim(str_head(line, at));
    struct cell cell;
    bool sound = stack->len && strict_number_slowly(str_skip(line, at), UNIT_NUMBER, &cell);
    *weight = sound ? cell_number(&cell) : FIXED_NONE;
    return sound;
}

/* No table has a header that ends in a space and a number. */
static bool starts_folded(struct input *input)
{
    struct buf text = {0};
    struct str start = input_peek(input, 256 * KIB), line, stack;
    for (size_t i = 0; i < start.len; i++)
        if (start.ptr[i] > 0)
            buf_char(&text, start.ptr[i]);
    struct str rest = str_trim(buf_str(&text));
    fixed weight;
    line = str_line(&rest);
    bool folded = split_line(line, &stack, &weight) && !str_starts(line, "{") && str_find(line, ",Stack,") == NOT_FOUND;
    buf_free(&text);
    return folded;
}

static bool put_line(struct str line, struct row_origin *origin, struct row_sink *filter, struct diag *diag)
{
    struct str stack;
    fixed weight;
    origin->line++;
    if (!split_line(line, &stack, &weight)) {
        if (str_trim(line).len)
            diag_damage(diag, REASON_BAD_STACK_LINE,
                        "%s: no count at the end, so the line is left out; write it like main;work 12",
                        origin_place(origin).text);
        else
            ledger_add(&diag->ledger, REASON_FILLER, 1);
        return true;
    }
    bool is_gap = str_take(&stack, GAP_PREFIX);
    ledger_add(&diag->ledger, is_gap ? REASON_GAP_ROW : REASON_USED, 1);
    if (!is_gap)
        return filter->put(filter, (struct cell[]){cell_text(stack), cell_typed(weight, UNIT_NUMBER)});
    diag_lack(diag, REASON_INPUT_GAP, 1, "%.*s", STR_ARG(str_head(stack, stack.len - 1)));
    return true;
}

static bool read_lines(struct input *input, const char *encoding, struct row_origin *origin, struct row_sink *filter,
                       struct diag *diag)
{
    struct text_source source;
    struct buf text = {0};
    *origin = (struct row_origin){.name = input_name(input)};
    bool sound = text_source_open(&source, input, encoding, diag);
    for (bool more = true; sound && more;) {
        size_t whole = 0, before = text.len;
        more = text_source_read(&source, &text);
        for (size_t i = text.len; !whole && i > before; i--)
            whole = text.ptr[i - 1] == '\n' ? i : 0;
        whole = more ? whole : text.len;
        for (struct str rest = str_head(buf_str(&text), whole); sound && rest.len;)
            sound = put_line(str_line(&rest), origin, filter, diag);
        buf_drop(&text, whole);
        sound = sound && (text.len <= LINE_LIMIT || diag_fail(diag, "%s: a line of over 16 MiB follows; check the file",
                                                              origin_place(origin).text));
    }
    text_source_close(&source);
    buf_free(&text);
    origin->name = "the stacks";
    return sound;
}

bool stacks_run(const char *const *paths, size_t count, struct table_options options, struct row_sink *filter,
                struct diag *diag)
{
    struct input *input = diag->failed || os_kind_of(paths[0]) == OS_FOLDER ? NULL : input_open(paths[0], diag);
    if (!input || !input_next_member(input) || !starts_folded(input)) {
        options.opened = diag->failed ? NULL : input;
        input_close(diag->failed ? input : NULL);
        return table_run(paths, count, options, filter, diag);
    }
    const struct column columns[] = {column_of(COL_STACK), column_in(COL_COUNT, UNIT_NUMBER)};
    struct row_origin origin = {.name = paths[0]};
    struct heading heading;
    heading_init(&heading, columns, COUNT(columns), &origin);
    diag->gaps.may_follow = true;
    bool more = filter->begin(filter, &heading);
    for (size_t i = 0; !i || (more && i < count); i++) {
        input = i ? input_open(paths[i], diag) : input;
        for (bool first = !i; more && input && (first || input_next_member(input)); first = false)
            more = read_lines(input, options.encoding, &origin, filter, diag);
        input_close(input);
    }
    filter->end(filter);
    return !diag->failed;
}
