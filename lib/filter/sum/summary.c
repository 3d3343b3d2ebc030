#include "filter/sum/summary.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/sort.h"
#include "base/text.h"
#include "filter/sum/plan.h"
#include "table/groups.h"
#include "table/key.h"
#include "table/parallel_rows.h"
#include "table/quantiles.h"
#include "table/write/writer.h"

struct summary {
    struct table *table;
    const struct summary_request *request;
    struct plan plan;
    struct dict keys;
    struct groups groups;
    struct quantiles quantiles, all_quantiles;
    uint64_t unknown_sizes;
    bool saw_aggregates;
    struct buf text;
};

struct str path_levels(struct str path, uint64_t levels)
{
    struct str folder = path_dir(path);
    size_t at = 0;
    bool two_part_root = str_starts(path, "\\\\") || str_is_nocase(str_head(path, 8), "\\Device\\");
    while (at < folder.len && (folder.ptr[at] == '\\' || folder.ptr[at] == '/'))
        at++;
    for (uint64_t left = levels ? levels + two_part_root : UINT64_MAX; at < folder.len; at++)
        if ((folder.ptr[at] == '\\' || folder.ptr[at] == '/') && !--left)
            break;
    return str_head(folder, at);
}

static struct str extension(struct summary *summary, struct str path)
{
    struct str name = path_base(path);
    size_t dot = name.len;
    while (dot && name.ptr[dot - 1] != '.')
        dot--;
    summary->text.len = 0;
    buf_lower(&summary->text, dot ? str_skip(name, dot - 1) : STR(""));
    return buf_str(&summary->text);
}

static inline struct str term_text(struct summary *summary, const struct term *term)
{
    struct str text = table_text(summary->table, term->source);
    if (term->is_path && summary->plan.rules)
        text = rules_apply(summary->plan.rules, text);
    if (term->derivation == IO_TYPE)
        operation_of(&text);
    return term->derivation == FOLDER      ? path_levels(text, term->levels)
           : term->derivation == EXTENSION ? extension(summary, text)
                                           : text;
}

static bool meets(struct summary *summary, const struct condition *condition)
{
    struct str text = term_text(summary, &condition->term);
    bool matches = str_glob(condition->glob, text) ||
                   (condition->term.derivation == EXTENSION && str_glob(condition->glob, str_skip(text, 1)));
    if (!matches && condition->term.column.type != COLUMN_TEXT) {
        struct cell cell = table_cell(summary->table, condition->term.source);
        summary->text.len = 0;
        buf_cell(&summary->text, &cell);
        matches = str_glob(condition->glob, buf_str(&summary->text));
    }
    return matches != condition->negated;
}

static inline bool is_wanted(struct summary *summary, bool *transfer)
{
    const struct plan *plan = &summary->plan;
    struct str type = table_text(summary->table, plan->type_filter);
    enum operation operation = plan->type_filter == NOT_FOUND ? UNFAMILIAR : operation_of(&type);
    if (operation == OTHER_OPERATION)
        return false;
    *transfer = operation == TRANSFER;
    struct str source = table_text(summary->table, plan->source_filter);
    if (source.len >= STR("VolumeSnapshot").len && names_match(source, STR("VolumeSnapshot")))
        return false;
    for (size_t i = 0; i < plan->conditions.count; i++)
        if (!meets(summary, &plan->conditions.items[i]))
            return false;
    return true;
}

static inline void add_key(struct summary *summary, const struct term *term)
{
    struct buf *key = &summary->groups.pending;
    if (term->derivation == BUCKET) {
        fixed time = table_number(summary->table, term->source), step = (fixed)summary->request->bucket_ns * FIXED_NS;
        key_add_number(key, time == FIXED_NONE ? time : floor_divide(time, step) * step);
    } else if (term->column.type == COLUMN_TEXT || term->source == NOT_FOUND) {
        key_add_text(key, term_text(summary, term));
    } else {
        key_add_column(key, summary->table, term->source);
    }
}

static void add_stats(struct summary *summary, fixed count)
{
    groups_flush(&summary->groups);
    fixed value = table_number(summary->table, summary->plan.stats.source);
    quantiles_add(&summary->quantiles, summary->groups.last, value);
    if (summary->request->end_with_total)
        quantiles_add(&summary->all_quantiles, 0, value);
    summary->saw_aggregates |= count > FIXED_ONE;
}

static bool read_rows(struct summary *summary)
{
    struct table *table = summary->table;
    const struct plan *plan = &summary->plan;
    const size_t count_at = plan->sums.count - 1;
    for (bool transfer; table_next(table);) {
        if (!is_wanted(summary, &transfer))
            continue;
        for (size_t i = 0; i < plan->keys.count; i++)
            add_key(summary, &plan->keys.items[i]);
        fixed *values = groups_row(&summary->groups);
        for (size_t i = 0; i <= count_at; i++)
            values[i] = table_number(table, plan->sums.items[i].source);
        if (plan->sums.items[count_at].source == NOT_FOUND)
            values[count_at] = FIXED_ONE;
        summary->unknown_sizes += transfer && values[0] == FIXED_NONE;
        if (summary->request->stats)
            add_stats(summary, values[count_at]);
        groups_drain(&summary->groups);
    }
    groups_flush(&summary->groups);
    const char *name = table->records.name;
    if (summary->unknown_sizes && plan->sums.items[0].source != NOT_FOUND)
        diag_say(table->diag, DIAG_NOTE,
                 "%s: %" PRIu64 " reads and writes have no %s, so they add only to the other totals", name,
                 summary->unknown_sizes, plan->sums.items[0].column.name);
    if (summary->saw_aggregates)
        diag_say(table->diag, DIAG_WARNING,
                 "%s: rows with a Count above 1 are sums already, so --stats describes those sums; give it single "
                 "operations",
                 name);
    return !table->diag->failed;
}

static int by_falling_value(const void *a, const void *b, void *context)
{
    const fixed *values = context;
    return COMPARE(values[((const struct ranked *)b)->item], values[((const struct ranked *)a)->item]);
}

/* A row that stands for many has no keys but a label, in its first text column. */
static void fill_label(const struct plan *plan, struct cell *cells, const char *label)
{
    size_t best = NOT_FOUND;
    for (size_t i = 0; i < plan->keys.count; i++) {
        const struct term *term = &plan->keys.items[i];
        cells[term->place] = NO_CELL;
        best = MIN(best, term->place + (term->column.type == COLUMN_TEXT ? 0 : plan->columns.count));
    }
    if (best != NOT_FOUND)
        cells[best % plan->columns.count] = cell_text(str_of(label));
}

/* The total is no `group`. */
static void fill_numbers(const struct summary *summary, struct cell *cells, const fixed *sums, size_t group)
{
    const struct plan *plan = &summary->plan;
    for (size_t i = 0; i < plan->sums.count; i++)
        cells[plan->sums.items[i].place] = cell_typed(sums[i], plan->sums.items[i].column.type);
    if (!summary->request->stats)
        return;
    struct spread spread =
        group == NOT_FOUND ? quantiles_of(&summary->all_quantiles, 0) : quantiles_of(&summary->quantiles, group);
    const fixed stats[STATS_COLUMN_COUNT] = {spread.min, spread.mean, spread.p50, spread.p95, spread.p99, spread.max};
    for (size_t i = 0; i < STATS_COLUMN_COUNT; i++)
        cells[plan->stats_place + i] = i == 1 ? cell_fixed(stats[i], 4) : cell_typed(stats[i], plan->stats.column.type);
}

static void fill_group(const struct summary *summary, struct cell *cells, size_t group)
{
    struct str key = summary->keys.keys.items[group];
    for (const struct term *term = summary->plan.keys.items; key.len; term++)
        key_take(&key, term->column.type, &cells[term->place]);
    fill_numbers(summary, cells, summary->groups.sums.items + group * summary->groups.width, group);
}

static bool sort_by_column(const struct summary *summary, struct ranked *order, struct cell *cells)
{
    const struct plan *plan = &summary->plan;
    size_t place = summary->request->sort ? NOT_FOUND : plan->sums.items[0].place, count = summary->keys.keys.count;
    for (size_t i = 0; summary->request->sort && i < plan->columns.count; i++)
        if (names_match(str_of(summary->request->sort), str_of(plan->columns.items[i].name)))
            place = i;
    if (place == NOT_FOUND || plan->columns.items[place].type == COLUMN_TEXT)
        return diag_fail(summary->table->diag, "--sort: the result has no column of numbers named \"%s\"; try %s",
                         summary->request->sort, plan->sums.items[0].column.name);
    fixed *values = mem_zeroed(count, sizeof *values);
    for (size_t group = 0; group < count; group++) {
        fill_group(summary, cells, group);
        values[group] = cells[place].kind == CELL_FIXED ? cells[place].number : FIXED_NONE;
    }
    sort_stable(order, count, sizeof *order, by_falling_value, values);
    free(values);
    return true;
}

/* The sums of some groups. */
static bool add_up(struct summary *summary, const struct ranked *groups, size_t count, fixed *sums)
{
    size_t width = summary->groups.width;
    for (size_t j = 0; j < width; j++) {
        sums[j] = !count && summary->plan.sums.items[j].source != NOT_FOUND ? 0 : FIXED_NONE;
        for (size_t i = 0; i < count && !summary->groups.overflowed; i++)
            summary->groups.overflowed = !fixed_add(&sums[j], summary->groups.sums.items[groups[i].item * width + j]);
    }
    sums[width - 1] = count ? sums[width - 1] : 0;
    return !summary->groups.overflowed ||
           diag_fail(summary->table->diag,
                     "%s: a sum passes 10^22, the largest that is kept exactly; look for an absurd value",
                     summary->table->records.name);
}

static void fold_quantiles(struct summary *summary, const struct ranked *order, size_t shown)
{
    size_t count = summary->keys.keys.count, *into = mem_zeroed(count, sizeof *into);
    for (size_t i = 0; i < count; i++)
        into[order[i].item] = i < shown ? order[i].item : count;
    quantiles_seal(&summary->quantiles, into);
    free(into);
}

static size_t make_group_row(const void *context, void *scratch, const void *item, size_t left, struct cell *cells)
{
    (void)scratch;
    const struct summary *summary = context;
    const struct ranked *group = item;
    groups_prefetch(&summary->groups, group, left / sizeof *group);
    fill_group(summary, cells, group->item);
    return sizeof *group;
}

static bool write_rows(struct summary *summary, struct row_sink *sink)
{
    const struct summary_request *request = summary->request;
    size_t count = summary->keys.keys.count, shown = request->top ? MIN(request->top, count) : count;
    struct ranked *order = mem_zeroed(count, sizeof *order);
    struct cell *cells = mem_zeroed(summary->plan.columns.count, sizeof *cells);
    fixed *total = mem_zeroed(2 * summary->groups.width, sizeof *total), *rest = total + summary->groups.width;
    for (size_t i = 0; i < count; i++)
        order[i].item = i;
    bool more = add_up(summary, order, count, total);
    keys_sort(summary->keys.keys.items, order, count);
    quantiles_seal(&summary->quantiles, NULL);
    quantiles_seal(&summary->all_quantiles, NULL);
    more = more && (!(request->sort || request->top) || sort_by_column(summary, order, cells)) &&
           add_up(summary, order + shown, count - shown, rest) &&
           sink->begin(sink, summary->plan.columns.items, summary->plan.columns.count);
    struct row_recipe recipe = {.make = make_group_row, .context = summary, .width = summary->plan.columns.count};
    more = more && parallel_rows_put_all(sink, recipe, order, shown, sizeof *order);
    if (more && shown < count) {
        fold_quantiles(summary, order, shown);
        fill_label(&summary->plan, cells, "(other)");
        fill_numbers(summary, cells, rest, count);
        more = sink->put(sink, cells);
    }
    if (more && (summary->plan.keys.count ? request->end_with_total : !count)) {
        fill_label(&summary->plan, cells, "(total)");
        fill_numbers(summary, cells, total, NOT_FOUND);
        more = sink->put(sink, cells);
    }
    free(order);
    free(cells);
    free(total);
    return more;
}

bool summarize(struct table *table, const struct summary_request *request, struct row_sink *sink)
{
    struct summary summary = {.table = table, .request = request};
    bool done = plan_make(&summary.plan, table, request);
    summary.groups = (struct groups){.keys = &summary.keys, .width = summary.plan.sums.count};
    done = done && read_rows(&summary) && write_rows(&summary, sink);
    plan_free(&summary.plan);
    dict_free(&summary.keys);
    groups_free(&summary.groups);
    quantiles_free(&summary.quantiles);
    quantiles_free(&summary.all_quantiles);
    buf_free(&summary.text);
    return done;
}
