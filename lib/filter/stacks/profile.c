/* The distinct stacks of a table, each with its weight. */
#include "base/text.h"
#include "filter/stacks/stacks.h"
#include "table/frames.h"

bool profile_begin(struct profile *profile, const struct heading *heading, struct reading reading, struct diag *diag)
{
    static const enum column_id texts[] = {COL_STACK,   COL_IMAGE_NAME, COL_MODULE,
                                           COL_ADDRESS, COL_FUNCTION,   COL_SYMBOL};
    memcpy(profile->at, heading->at, sizeof heading->at);
    profile->weights.keys = &profile->stacks;
    profile->weights.width = 1;
    if (heading->count && !heading_has(heading, COL_STACK) && !heading_has(heading, COL_SYMBOL))
        return diag_fail(
            diag,
            "%s: no column Stack; try etl2csv -t samples, or add -c +Stack to another table. Folded stacks "
            "must be as the profiler wrote them, and not from a spreadsheet",
            heading->origin->name);
    profile->weight_at = profile->weight_name && heading->count
                             ? heading_require(heading, str_of(profile->weight_name),
                                               "a weight is one of those; samples get theirs with -c +Duration", diag)
                             : heading->at[COL_COUNT];
    profile->weight = column_of(COL_COUNT);
    if (profile->weight_at != NOT_FOUND && !diag->failed) {
        const struct column *column = &heading->columns[profile->weight_at];
        profile->weight = column->id ? column_in(column->id, column->unit)
                                     : (struct column){.name = profile->weight_name, .unit = UNIT_NUMBER};
        if (column->unit == UNIT_TEXT || (column->id && !column_adds_up(column)))
            return diag_fail(diag, "%s: %s does not add up; weigh by an amount such as Duration or Size",
                             heading->origin->name, column->name);
    }
    for (size_t i = 0; i < COUNT(texts); i++)
        read_text(reading, heading->at[texts[i]]);
    read_number(reading, heading->at[COL_PID]);
    read_number(reading, heading_has(heading, COL_MODULE) ? heading->at[COL_OFFSET] : NOT_FOUND);
    read_number(reading, profile->weight_at);
    return !diag->failed;
}

static struct str module_of(struct str frame)
{
    size_t end = MIN(str_find(frame, "!"), str_find(frame, "+0x"));
    return end == NOT_FOUND && str_starts(frame, "0x") ? STR("(unknown)") : str_head(frame, end);
}

/* Like module+0x1A2B, or a bare address. */
static bool is_unnamed(struct str frame)
{
    uint64_t offset;
    struct str module = module_of(frame);
    struct str rest = str_starts(frame, "0x") ? frame : str_skip(frame, module.len + 1);
    return str_find(frame, "!") == NOT_FOUND && str_starts(rest, "0x") && parse_uint(rest, &offset);
}

/* Neighbours that fold to the same module become one frame. */
static void add_folded(const struct profile *profile, struct buf *key, struct str stack)
{
    for (struct str last = STR(""); stack.len;) {
        struct str frame = frame_cut(&stack);
        bool folds = profile->by_module || is_unnamed(frame);
        frame = folds ? module_of(frame) : frame;
        if (!folds || !str_equal(frame, last)) {
            buf_char(key, ';');
            buf_add(key, frame);
        }
        last = folds ? frame : STR("");
    }
}

/* A sample with no stack is its one frame. */
static bool add_only_frame(const struct profile *profile, const struct cell *cells, struct buf *key)
{
    const size_t *at = profile->at;
    struct str module = text_at(cells, at[COL_MODULE]),
               function = text_at(cells, at[at[COL_FUNCTION] == NOT_FOUND ? COL_SYMBOL : COL_FUNCTION]),
               address = at[COL_MODULE] == NOT_FOUND ? STR("") : text_at(cells, at[COL_ADDRESS]);
    fixed offset = module.len && !profile->folds_unnamed ? number_at(cells, at[COL_OFFSET]) : FIXED_NONE;
    buf_char(key, ';');
    if (!profile->by_module && (function.len || offset != FIXED_NONE))
        frame_add(key, module, function, (uint64_t)(offset / FIXED_ONE));
    else if (module.len)
        buf_add(key, module);
    else if (address.len)
        buf_add(key, profile->by_module || profile->folds_unnamed ? STR("(unknown)") : address);
    else
        buf_puts(key, "(no stack)");
    return module.len || address.len || function.len;
}

bool profile_add_frames(const struct profile *profile, const struct cell *cells, struct buf *frames)
{
    struct str stack = text_at(cells, profile->at[COL_STACK]);
    if (!stack.len)
        return add_only_frame(profile, cells, frames);
    if (profile->by_module || profile->folds_unnamed) {
        add_folded(profile, frames, stack);
    } else {
        buf_char(frames, ';');
        buf_add(frames, stack);
    }
    return true;
}

bool profile_is_idle(const struct profile *profile, const struct cell *cells)
{
    const size_t *at = profile->at;
    struct str process = text_at(cells, at[COL_IMAGE_NAME]);
    struct str stack = text_at(cells, at[COL_STACK]);
    bool is_of_idle;
    if (at[COL_PID] != NOT_FOUND)
        is_of_idle = !number_at(cells, at[COL_PID]);
    else
        is_of_idle = process.len ? str_is(process, "Idle") : str_take(&stack, "Idle;");
    return is_of_idle && !str_starts(stack, DPC_FRAME ";") && !str_starts(stack, INTERRUPT_FRAME ";");
}

void profile_note_unnamed(const struct profile *profile, struct diag *diag)
{
    struct dict modules = {0};
    VEC(fixed) weights = {0};
    for (size_t i = 0; i < profile->weights.sums.count; i++) {
        struct str stack = profile->stacks.keys.items[i];
        size_t start = stack.len;
        while (start && stack.ptr[start - 1] != ';')
            start--;
        struct str leaf = str_skip(stack, start);
        if (!is_unnamed(leaf) || str_starts(leaf, "0x"))
            continue;
        size_t module = dict_add(&modules, module_of(leaf));
        if (module == weights.count)
            VEC_PUSH(weights, 0);
        weights.items[module] += profile->weights.sums.items[i];
    }
    struct buf list = {0};
    for (size_t i = 0; i < weights.count; i++)
        if (weights.items[i] > profile->magnitude / 10)
            buf_printf(&list, "%s%.*s", list.len ? ", " : "", STR_ARG(str_head(modules.keys.items[i], 60)));
    if (list.len)
        diag_say(diag, DIAG_NOTE,
                 "no function names for %s; give their PDB files to etl2csv --symbols, or try --unnamed module",
                 buf_cstr(&list));
    buf_free(&list);
    dict_free(&modules);
    free(weights.items);
}

bool profile_put(struct profile *profile, const struct cell *cells, struct diag *diag)
{
    const size_t *at = profile->at;
    struct str process = text_at(cells, at[COL_IMAGE_NAME]);
    fixed weight = profile->weight_at == NOT_FOUND ? FIXED_ONE : number_at(cells, profile->weight_at);
    if (weight == FIXED_NONE || (!profile->keeps_idle && profile_is_idle(profile, cells))) {
        ledger_drop(&diag->ledger, weight == FIXED_NONE ? REASON_NO_VALUE : REASON_IDLE, 1);
        return true;
    }
    struct buf *key = &profile->weights.pending;
    profile->rows++;
    if (at[COL_IMAGE_NAME] != NOT_FOUND)
        frame_add(key, STR(""), process.len ? process : STR("(unknown)"), 0);
    profile->stackless += !profile_add_frames(profile, cells, key);
    *groups_row(&profile->weights) = weight;
    groups_drain(&profile->weights);
    return fixed_add(&profile->magnitude, fixed_abs(weight)) ||
           diag_fail(diag, "the sum of %s is too large to be exact; check the input", profile->weight.name);
}

void profile_end(struct profile *profile)
{
    groups_flush(&profile->weights);
}

struct filler {
    struct row_sink sink;
    struct profile *profile;
    struct diag *diag;
    struct arena arena;
};

static bool begin(struct row_sink *sink, const struct heading *heading)
{
    struct filler *filler = (struct filler *)sink;
    return profile_begin(filler->profile, heading, sink_reads(sink, heading, &filler->arena), filler->diag);
}

static bool put(struct row_sink *sink, const struct cell *cells)
{
    return profile_put(((struct filler *)sink)->profile, cells, ((struct filler *)sink)->diag);
}

static void end(struct row_sink *sink)
{
    struct filler *filler = (struct filler *)sink;
    profile_end(filler->profile);
    if (filler->profile->rows && filler->profile->stackless == filler->profile->rows)
        diag_say(filler->diag, DIAG_WARNING,
                 "no row has a stack; record with one, such as xperf -stackwalk FileRead+CSwitch");
    arena_free(&filler->arena);
    free(filler);
}

struct row_sink *profile_filler(struct profile *profile, struct diag *diag)
{
    struct filler *filler = NEW(struct filler);
    *filler = (struct filler){{.begin = begin, .put = put, .end = end}, .profile = profile, .diag = diag};
    return &filler->sink;
}

void profile_write(const struct profile *profile, struct output *out)
{
    for (size_t i = 0; !out->diag->failed && i < profile->weights.sums.count && output_drain(out); i++) {
        struct str stack = profile->stacks.keys.items[i];
        str_take(&stack, ";");
        buf_visible(&out->buf, stack);
        buf_char(&out->buf, ' ');
        buf_fixed(&out->buf, profile->weights.sums.items[i], DECIMALS_AS_NEEDED);
        buf_char(&out->buf, '\n');
    }
    for (size_t i = 0; !out->diag->failed && i < out->diag->gaps.count; i++)
        buf_printf(&out->buf, "%s 0\n", out->diag->gaps.causes[i]);
}

void profile_free(struct profile *profile)
{
    dict_free(&profile->stacks);
    groups_free(&profile->weights);
}
