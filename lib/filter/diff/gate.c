#include "filter/diff/gate.h"

#include <stdlib.h>

#include "base/quoting.h"
#include "filter/diff/significance.h"
#include "table/foreign/numeral.h"

bool gate_parse(struct limit *limit, struct diag *diag)
{
    struct str bounds = str_of(limit->text);
    limit->metric_name = str_trim(str_cut(&bounds, '>'));
    limit->percent = limit->amount = FIXED_NONE;
    bool sound = limit->metric_name.len && bounds.len;
    while (sound && bounds.len) {
        fixed value;
        const struct unit *unit;
        sound = parse_amount(str_cut(&bounds, ','), &value, &unit) && value >= 0;
        bool relative = sound && unit && unit->measures == UNIT_NUMBER;
        fixed *bound = relative ? &limit->percent : &limit->amount;
        sound = sound && *bound == FIXED_NONE;
        if (sound) {
            *bound = value;
            limit->unit = relative ? limit->unit : unit;
        }
    }
    return sound ||
           diag_fail(diag,
                     "\"%s\" is not a limit; write it, in quotes, like 'Size>10%%', 'Size>5MiB' or 'Size>10%%,5MiB'",
                     limit->text);
}

static bool exceeds(const struct limit *limit, const struct change *change)
{
    fixed delta = change_delta(change);
    if (!change_is_real(change) || delta <= 0 || (limit->amount != FIXED_NONE && delta <= limit->amount))
        return false;
    if (limit->percent == FIXED_NONE)
        return true;
    __int128 rise, allowed;
    if (__builtin_mul_overflow(delta, (fixed)100 * FIXED_ONE, &rise) ||
        __builtin_mul_overflow(fixed_abs(change->old), limit->percent, &allowed))
        return fixed_double(delta) * 100 > fixed_double(fixed_abs(change->old)) * fixed_double(limit->percent);
    return rise > allowed;
}

void describe_change(struct buf *text, const struct change *change, enum column_unit type)
{
    fixed delta = change_delta(change);
    if (delta == FIXED_NONE || !delta) {
        buf_puts(text, delta ? "is known on one side only" : "did not change");
        return;
    }
    struct cell size = cell_typed(fixed_abs(delta), type);
    buf_puts(text, delta > 0 ? "rose by " : "fell by ");
    buf_cell_for_people(text, &size, type);
    buf_puts(text, type == UNIT_MS ? " ms" : "");
    if (fixed_percent(delta, change->old) != FIXED_NONE) {
        buf_puts(text, " (");
        buf_fixed(text, fixed_abs(fixed_percent(delta, change->old)), 2);
        buf_puts(text, "%)");
    }
    buf_puts(text, change->status == STATUS_NOISE ? ", which is within the noise of the runs" : "");
}

static void describe_key(struct buf *text, const struct diff *diff, size_t key)
{
    struct cell *cells = mem_zeroed(diff->measures.keys.count, sizeof *cells);
    diff_key_cells(diff, key, cells);
    for (size_t i = 0; i < diff->measures.keys.count; i++) {
        buf_cell(text, &cells[i]);
        buf_puts(text, cells[i].kind == CELL_EMPTY ? "" : " ");
    }
    free(cells);
}

static bool judge_rows(const struct diff *diff, struct limit *limit)
{
    size_t over = 0, worst = 0, known[2] = {0, 0};
    struct change largest = {0};
    for (size_t key = 0; key < diff->rows.keys.count; key++) {
        struct change change = diff_change(diff, key, limit->metric);
        for (size_t side = OLD; side <= NEW; side++)
            known[side] +=
                diff->sides[side]->sums.items[key * diff->measures.metrics.count + limit->metric] != FIXED_NONE;
        if (exceeds(limit, &change) && (!over++ || change_size(&change) > change_size(&largest))) {
            largest = change;
            worst = key;
        }
    }
    limit->exceeded = over;
    buf_printf(&limit->verdict, "%zu %s over the limit", over, over == 1 ? "row is" : "rows are");
    if (over) {
        buf_puts(&limit->verdict, over == 1 ? ": " : "; the largest: ");
        describe_key(&limit->verdict, diff, worst);
        describe_change(&limit->verdict, &largest, diff->measures.metrics.items[limit->metric].unit);
    }
    return known[OLD] && known[NEW];
}

/* A row that is there without its value could hide a rise, or feign one. */
static void mention_unknowns(const struct diff *diff, struct limit *limit)
{
    size_t count = 0;
    for (size_t key = 0; key < diff->rows.keys.count; key++) {
        struct change change = diff_change(diff, key, limit->metric);
        count += (change.old == FIXED_NONE) != (change.new == FIXED_NONE);
    }
    if (!count)
        return;
    const char *rows = count == 1 ? "row has" : "rows have";
    buf_printf(&limit->verdict, "; %zu %s a value on one side only", count, rows);
    diag_say(diff->diag, DIAG_WARNING,
             "%s: %zu %s a value on one side and an empty cell on the other, which the limit cannot see; look for an "
             "empty Delta, and give --strict to fail on this",
             limit->text, count, rows);
}

static bool judge_limit(const struct diff *diff, struct limit *limit)
{
    struct buf names = {0};
    limit->metric = NOT_FOUND;
    for (size_t i = 0; i < diff->measures.metrics.count; i++) {
        buf_printf(&names, "%s%.60s", i ? ", " : "", diff->measures.metrics.items[i].name);
        limit->metric =
            names_match(limit->metric_name, str_of(diff->measures.metrics.items[i].name)) ? i : limit->metric;
    }
    if (limit->metric == NOT_FOUND)
        diag_fail(diff->diag, "%s: no such metric; choose from %s", limit->text, buf_cstr(&names));
    buf_free(&names);
    if (limit->metric == NOT_FOUND)
        return false;
    const struct column *metric = &diff->measures.metrics.items[limit->metric];
    if (limit->unit && limit->unit->measures != metric->unit && metric->unit != UNIT_NUMBER &&
        metric->kind != KIND_RATIO)
        return diag_fail(diff->diag, "%s: that is not a unit of %s; use another, or a percentage", limit->text,
                         metric->name);
    bool ratio = metric->kind == KIND_RATIO, visible = !diff->blind[limit->metric] || (ratio && limit->per_row);
    buf_printf(&limit->verdict, "%s: ", limit->text);
    if (limit->per_row) {
        visible &= judge_rows(diff, limit);
    } else {
        limit->exceeded = exceeds(limit, &diff->totals[limit->metric]);
        buf_printf(&limit->verdict, "total %s ", metric->name);
        describe_change(&limit->verdict, &diff->totals[limit->metric], metric->unit);
    }
    if (visible)
        mention_unknowns(diff, limit);
    return visible || diag_fail(diff->diag, "%s: %s; %s", limit->text,
                                ratio ? "this metric has no total"
                                      : "a table has no value for this metric, so the limit cannot be judged",
                                ratio ? "limit it with --fail-row" : "limit one that both sides have");
}

bool gate_judge(const struct diff *diff, limit_list *limits)
{
    const char *const *sides = diff->request->sides;
    if (diff->tested && !enough_runs(diff->run_counts[OLD], diff->run_counts[NEW])) {
        struct buf message = {0};
        buf_printf(&message,
                   "%zu old and %zu new runs are too few to tell a change from noise; record at least 4 a side, or "
                   "give --no-test",
                   diff->run_counts[OLD], diff->run_counts[NEW]);
        if (limits->count || diff->request->any_change_fails)
            diag_fail(diff->diag, "%s", buf_cstr(&message));
        else
            diag_say(diff->diag, DIAG_WARNING, "%s", buf_cstr(&message));
        buf_free(&message);
    }
    for (size_t side = OLD; side <= NEW && limits->count; side++)
        if (!diff->row_counts[side])
            diag_fail(diff->diag,
                      "%s: a table has no rows, so no limit can be judged; check the capture and its --under",
                      strcmp(sides[side], "-") == 0 ? "<stdin>" : sides[side]);
    for (size_t i = 0; i < limits->count && !diff->diag->failed; i++)
        judge_limit(diff, &limits->items[i]);
    return !diff->diag->failed;
}

bool gate_exceeded(const limit_list *limits)
{
    for (size_t i = 0; i < limits->count; i++)
        if (limits->items[i].exceeded)
            return true;
    return false;
}

void gate_write_junit(const limit_list *limits, struct output *out)
{
    struct buf *xml = &out->buf;
    size_t failures = 0;
    for (size_t i = 0; i < limits->count; i++)
        failures += limits->items[i].exceeded;
    buf_printf(xml,
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"tsdiff\" tests=\"%zu\" "
               "failures=\"%zu\" errors=\"0\">\n",
               limits->count, failures);
    for (const struct limit *limit = limits->items; limit && limit < limits->items + limits->count; limit++) {
        buf_printf(xml, "<testcase classname=\"tsdiff.%s\" name=\"", limit->per_row ? "row" : "total");
        buf_xml(xml, str_of(limit->text));
        buf_puts(xml, limit->exceeded ? "\"><failure message=\"" : "\"><system-out>");
        buf_xml(xml, buf_str(&limit->verdict));
        buf_puts(xml, limit->exceeded ? "\"/></testcase>\n" : "</system-out></testcase>\n");
    }
    buf_puts(xml, "</testsuite>\n</testsuites>\n");
}

void gate_free(limit_list *limits)
{
    for (size_t i = 0; i < limits->count; i++)
        buf_free(&limits->items[i].verdict);
    free(limits->items);
}
