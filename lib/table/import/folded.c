/* Folded stacks, as flame graph tools have them: "outer;inner 12" on each line. */
#include "table/frames.h"
#include "table/import/any_table.h"
#include "table/import/numeral.h"
#include "table/read/read.h"

enum { LINE_LIMIT = 16 << 20 };

/* Takes the number at its end off a line. Folded stacks have a decimal point, and never group digits. */
static fixed take_weight(struct str *line)
{
    struct str text = str_trim(*line);
    size_t at = text.len;
    while (at && text.ptr[at - 1] != ' ' && text.ptr[at - 1] != '\t')
        at--;
    *line = str_trim(str_head(text, at));
    return line->len && !str_starts(str_skip(text, at), "0x") ? number_in_text(str_skip(text, at)) : FIXED_NONE;
}

static bool is_filler(struct str line)
{
    line = str_trim(line);
    return !line.len || str_starts(line, "# ") || (str_starts(line, "#") && take_weight(&line) == FIXED_NONE);
}

enum layout { NOT_FOLDED, FOLDED, FOLDED_TWICE };

/* Folded stacks are known by lines that all end in a space and a number, which the header of a table never does. */
static enum layout layout_of(struct input *input)
{
    struct buf text = {0};
    struct str start = input_peek(input, 256 * KIB);
    for (size_t i = 0; i < start.len; i++)
        if (start.ptr[i] > 0)
            buf_char(&text, start.ptr[i]);
    enum layout layout = NOT_FOLDED;
    for (struct str rest = buf_str(&text); rest.len && layout != FOLDED;) {
        struct str line = str_line(&rest);
        if (is_filler(line) || (layout && !rest.len && start.len >= 256 * KIB))
            continue;
        bool is_table = str_starts(str_trim(line), "{") || str_find(line, ",Stack,") != NOT_FOUND ||
                        str_starts(buf_str(&text), "# ninja log");
        if ((take_weight(&line) == FIXED_NONE || is_table) && !layout)
            break;
        layout = take_weight(&line) == FIXED_NONE ? FOLDED : FOLDED_TWICE;
    }
    buf_free(&text);
    return layout;
}

/* Spaces around a frame, and empty frames, mean nothing. */
static struct str tidied(struct str stack, struct buf *scratch)
{
    scratch->len = 0;
    while (stack.len) {
        struct str frame = str_trim(frame_cut(&stack));
        buf_puts(scratch, scratch->len && frame.len ? ";" : "");
        buf_add(scratch, frame);
    }
    return buf_str(scratch);
}

static bool refuse_two_counts(struct input *input, struct diag *diag)
{
    return diag_fail(diag,
                     "%s: each line ends in two counts, so this is two profiles in one; take the first with: sed -E "
                     "'s/ +[^ ]+$//' FILE, or the second with: sed -E 's/ +[^ ]+( +[^ ]+)$/\\1/' FILE",
                     input_name(input));
}

static bool put_line(struct str stack, struct buf *scratch, struct row_origin *origin, struct row_sink *filter,
                     struct diag *diag)
{
    origin->line++;
    /* Files that were joined with cat have one each. */
    str_take(&stack, UTF8_BOM);
    if (is_filler(stack)) {
        ledger_add(&diag->ledger, REASON_FILLER, 1);
        return true;
    }
    fixed weight = take_weight(&stack);
    if (weight == FIXED_NONE) {
        diag_damage(diag, REASON_BAD_STACK_LINE,
                    "%s: no count at the end, so the line is left out; write it like main;work 12",
                    origin_place(origin).text);
        return true;
    }
    bool is_gap = str_take(&stack, GAP_PREFIX);
    ledger_add(&diag->ledger, is_gap ? REASON_GAP_ROW : REASON_USED, 1);
    if (!is_gap)
        return filter->put(filter, (struct cell[]){cell_text(tidied(stack, scratch)), cell_typed(weight, UNIT_NUMBER)});
    diag_lack(diag, REASON_INPUT_GAP, 1, "%.*s", STR_ARG(str_head(stack, stack.len - 1)));
    return true;
}

static bool read_lines(struct input *input, const char *encoding, struct row_origin *origin, struct row_sink *filter,
                       struct diag *diag)
{
    struct text_source source;
    struct buf text = {0}, scratch = {0};
    if (layout_of(input) == FOLDED_TWICE)
        return refuse_two_counts(input, diag);
    *origin = (struct row_origin){.name = input_name(input)};
    bool sound = text_source_open(&source, input, encoding, diag);
    for (bool more = true; sound && more;) {
        size_t whole = 0, before = text.len;
        more = text_source_read(&source, &text);
        for (size_t i = text.len; !whole && i > before; i--)
            whole = text.ptr[i - 1] == '\n' ? i : 0;
        whole = more ? whole : text.len;
        for (struct str rest = str_head(buf_str(&text), whole); sound && rest.len;)
            sound = put_line(str_line(&rest), &scratch, origin, filter, diag);
        if (sound && !more && text.len && is_digit(text.ptr[text.len - 1]))
            diag_say(diag, DIAG_NOTE, LINE_IS_OPEN, origin_place(origin).text);
        buf_drop(&text, whole);
        sound = sound && (text.len <= LINE_LIMIT || diag_fail(diag, "%s: a line of over 16 MiB follows; check the file",
                                                              origin_place(origin).text));
    }
    text_source_close(&source);
    buf_free(&scratch);
    buf_free(&text);
    origin->name = "the stacks";
    return sound;
}

bool stacks_run(const char *const *paths, size_t count, struct table_options options, struct row_sink *filter,
                struct diag *diag)
{
    bool is_file = !options.supplier && os_kind_of(paths[0]) != OS_FOLDER;
    struct input *input = is_file && !diag->failed ? input_open(paths[0], diag) : NULL;
    if (!input || !input_next_member(input) || layout_of(input) == NOT_FOLDED) {
        options.opened = diag->failed ? NULL : input;
        input_close(diag->failed ? input : NULL);
        return table_run(paths, count, options, filter, diag);
    }
    const struct column columns[] = {column_of(COL_STACK), column_in(COL_COUNT, UNIT_NUMBER)};
    struct row_origin origin = {.name = paths[0]};
    struct heading heading;
    heading_init(&heading, columns, COUNT(columns), &origin);
    diag->gaps.may_follow = true;
    struct row_filter where;
    filter = row_filter_open(&where, options.rows, filter, diag);
    bool more = filter->begin(filter, &heading);
    for (size_t i = 0; !i || (more && i < count); i++) {
        input = i ? input_open(paths[i], diag) : input;
        for (bool first = !i; more && input && (first || input_next_member(input)); first = false)
            more = read_lines(input, options.encoding, &origin, filter, diag);
        input_close(input);
    }
    filter->end(filter);
    row_filter_close(&where);
    return !diag->failed;
}
