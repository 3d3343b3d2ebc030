#include "filter/diff/gate.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "filter/diff/blame.h"
#include "table/import/numeral.h"
#include "table/operations.h"
#include "table/write/writer.h"

/* tsdiff(1) explains these. */
#define CLEAR_ERRORS 3.0
#define SAFETY_ERRORS 2.0
#define RULED_OUT 2.5

const char *verdict_name(enum verdict verdict)
{
    if (verdict == PASS)
        return "PASS";
    if (verdict == FAIL)
        return "FAIL";
    return "NO VERDICT";
}

void describe_change(struct buf *text, const struct change *change, enum column_unit unit)
{
    fixed delta = change_delta(change);
    if (delta == FIXED_NONE || !delta) {
        buf_puts(text, delta ? "is known on one side only" : "did not change");
        return;
    }
    struct cell size = cell_typed(fixed_abs(delta), unit);
    buf_puts(text, delta > 0 ? "rose by " : "fell by ");
    buf_amount_with_unit(text, &size, unit);
    if (fixed_percent(delta, change->old) != FIXED_NONE) {
        buf_puts(text, " (");
        buf_fixed(text, fixed_abs(fixed_percent(delta, change->old)), 2);
        buf_puts(text, "%)");
    }
}

/* `tests` is the number of rows that this limit judges. The more there are, the likelier it is that one passes it by
 * chance. */
static enum verdict weigh(const struct diff *diff, const struct limit *limit, const struct contrast *contrast,
                          size_t tests)
{
    const struct side_spread *old = &contrast->sides[OLD], *new = &contrast->sides[NEW];
    size_t far = limit->sign > 0, near = !far;
    bool exceeded = limit_is_exceeded(limit, old->median, new->median);
    bool surely = limit_is_exceeded(limit, old->inner[far], new->inner[near]);
    /* The median of two runs is their mean, which a single outlier can move by any amount. */
    if ((diff->runs.counts[OLD] == 2 || diff->runs.counts[NEW] == 2) &&
        surely != limit_is_exceeded(limit, old->inner[near], new->inner[far]))
        return NO_VERDICT;
    if (!diff->tested)
        return exceeded ? FAIL : PASS;
    double change = fixed_double(new->median - old->median) * limit->sign,
           bound = RULED_OUT * limit_allowance(limit, old->median);
    if (exceeded)
        return surely && change > (CLEAR_ERRORS + sqrt(2 * log((double)tests))) * contrast->chance_error ? FAIL
                                                                                                         : NO_VERDICT;
    return change + SAFETY_ERRORS * contrast->error <= bound &&
                   fixed_double(new->outer[far] - old->outer[near]) * limit->sign <= bound
               ? PASS
               : NO_VERDICT;
}

static enum verdict judge(struct diff *diff, const struct finding *finding, size_t key, const struct change *change)
{
    if (change_delta(change) == FIXED_NONE)
        return PASS;
    if (!runs_are_repeated(&diff->runs))
        return limit_is_exceeded(&finding->limit, change->old, change->new) ? FAIL : PASS;
    struct contrast contrast = diff_contrast(diff, key, finding->metric);
    enum verdict verdict = weigh(diff, &finding->limit, &contrast, key == ALL_KEYS ? 1 : diff->runs.keys.keys.count);
    if (verdict == FAIL)
        diff_mark_real(diff, key, finding->metric);
    return verdict;
}

#define TOO_FAR_APART ", and the runs are too far apart to tell; record more runs or steadier ones, or widen the limit"

static void judge_total(struct diff *diff, struct finding *finding)
{
    const struct column *metric = &diff->runs.measures.metrics.items[finding->metric];
    finding->verdict = judge(diff, finding, ALL_KEYS, &diff->totals[finding->metric]);
    buf_printf(&finding->sentence, "total %s ", metric->name);
    describe_change(&finding->sentence, &diff->totals[finding->metric], metric->unit);
    if (finding->verdict == FAIL)
        blame_describe(diff, finding->metric, &finding->sentence);
    buf_puts(&finding->sentence, finding->verdict == NO_VERDICT ? TOO_FAR_APART : "");
}

static void judge_rows(struct diff *diff, struct finding *finding)
{
    struct {
        size_t count, key;
        struct change largest;
    } found[NO_VERDICT + 1] = {{0}}, *worst;
    for (size_t key = 0; key < diff->runs.keys.keys.count; key++) {
        struct change change = diff_change(diff, key, finding->metric);
        worst = &found[judge(diff, finding, key, &change)];
        if (!worst->count++ || change_size(&change) > change_size(&worst->largest)) {
            worst->largest = change;
            worst->key = key;
        }
    }
    if (found[FAIL].count)
        finding->verdict = FAIL;
    else if (found[NO_VERDICT].count)
        finding->verdict = NO_VERDICT;
    else
        finding->verdict = PASS;
    worst = &found[finding->verdict];
    size_t over = finding->verdict == PASS ? 0 : worst->count;
    const char *are = over == 1 ? "is" : "are";
    buf_printf(&finding->sentence, "%zu row%s %s over the limit", over, plural_s(over),
               finding->verdict == NO_VERDICT ? "may be" : are);
    if (!over)
        return;
    buf_puts(&finding->sentence, over == 1 ? ": " : "; the largest: ");
    diff_describe_key(diff, worst->key, &finding->sentence);
    buf_char(&finding->sentence, ' ');
    describe_change(&finding->sentence, &worst->largest, diff->runs.measures.metrics.items[finding->metric].unit);
    buf_puts(&finding->sentence, finding->verdict == NO_VERDICT ? TOO_FAR_APART : "");
}

static bool moves_no_data(const struct diff *diff, size_t key, struct cell *cells)
{
    diff_key_cells(diff, key, cells);
    struct str type = text_at(cells, measures_key(&diff->runs.measures, COL_TYPE));
    return !may_move_data(type) || operation_of(&type) == MAPPING || str_is(type, "Miss");
}

/* A row whose value is unknown could hide a rise, or look like one. Returns whether any of the metric's values is
 * known. */
static bool weigh_unknowns(const struct diff *diff, struct finding *finding, struct diag *diag)
{
    const struct measures *measures = &diff->runs.measures;
    struct cell *cells = mem_zeroed(measures->keys.count, sizeof *cells);
    size_t rows = 0, known[2] = {0, 0}, width = measures->metrics.count, count = NOT_FOUND;
    double missing = 0, whole = 0;
    for (size_t i = 0; i < width; i++)
        count = measures->metrics.items[i].id == COL_COUNT ? i : count;
    for (size_t key = 0; key < diff->runs.keys.keys.count; key++) {
        bool lacks[2];
        for (size_t side = OLD; side <= NEW; side++) {
            bool has_value = diff->sides[side]->sums.items[key * width + finding->metric] != FIXED_NONE;
            known[side] += has_value;
            lacks[side] = !has_value && diff->sides[side]->rows.items[key];
        }
        double weight = count == NOT_FOUND ? 1
                                           : fixed_double(MAX(MAX(diff->sides[OLD]->sums.items[key * width + count],
                                                                  diff->sides[NEW]->sums.items[key * width + count]),
                                                              0));
        bool unknown = lacks[OLD] != lacks[NEW] && !moves_no_data(diff, key, cells);
        rows += unknown;
        missing += unknown ? weight : 0;
        whole += weight;
    }
    free(cells);
    if (!known[OLD] || !known[NEW] || !rows)
        return known[OLD] && known[NEW];
    const char *have = rows == 1 ? "row has" : "rows have";
    buf_printf(&finding->sentence, "; %zu %s an empty cell on one side, which the limit cannot see", rows, have);
    if (finding->verdict == PASS && !diag_tolerates(diag, missing, whole)) {
        finding->verdict = NO_VERDICT;
        buf_puts(&finding->sentence, "; fill or remove them");
    } else {
        diag_say(diag, DIAG_WARNING,
                 "%s: %zu %s an empty cell on one side, which the limit cannot see; look for an empty Delta",
                 finding->limit.text, rows, have);
    }
    return true;
}

static bool judge_limit(struct diff *diff, struct finding *finding, struct diag *diag)
{
    const struct limit *limit = &finding->limit;
    const struct measures *measures = &diff->runs.measures;
    finding->metric = measures_metric(measures, limit->metric_name);
    if (finding->metric == NOT_FOUND)
        return diag_fail(diag, "%s: no such metric; choose from %s", limit->text,
                         columns_listed(measures->metrics.items, measures->metrics.count).text);
    const struct column *metric = &measures->metrics.items[finding->metric];
    bool ratio = metric->kind == KIND_RATIO;
    if (limit->unit && limit->unit->measures != metric->unit && metric->unit != UNIT_NUMBER && !ratio)
        return diag_fail(diag, "%s: that is not a unit of %s; use another, or a percentage", limit->text, metric->name);
    buf_printf(&finding->sentence, "%s: ", limit->text);
    (limit->per_row ? judge_rows : judge_total)(diff, finding);
    return ((!diff->blind[finding->metric] || (ratio && limit->per_row)) && weigh_unknowns(diff, finding, diag)) ||
           diag_fail(diag, "%s: %s", limit->text,
                     ratio ? "this metric has no total; limit it with --fail-row"
                           : "a table has no value for this metric, so the limit cannot be judged; limit one that both "
                             "sides have");
}

static void check_tables(const struct gate *gate, const struct diff *diff, struct diag *diag)
{
    const struct runs *runs = &diff->runs;
    if (diff->too_few)
        diag_fail(diag, TOO_FEW_RUNS, runs->counts[OLD], runs->counts[NEW]);
    if (gate->findings.count && runs->empty)
        diag_fail(diag, "%s: a table has no rows, so no limit can be judged; check the capture and its --under",
                  runs->empty);
    if (runs->of_disk && runs->of_files)
        diag_fail(diag, "%s is disk I/O and %s is not, so they measure different things; make both from the same table",
                  runs->of_disk, runs->of_files);
}

/* A build that died early looks like an improvement. */
static void warn_of_halving(struct gate *gate, const struct diff *diff, struct diag *diag)
{
    const struct finding *halved = NULL;
    for (size_t i = gate->findings.count; i-- > 0;) {
        const struct finding *finding = &gate->findings.items[i];
        const struct change *total = &diff->totals[finding->metric];
        bool has_floor = false;
        for (size_t j = 0; j < gate->findings.count; j++)
            has_floor |= gate->findings.items[j].metric == finding->metric && gate->findings.items[j].limit.sign < 0;
        if (!has_floor && total->old > 0 && total->new != FIXED_NONE && total->new <= total->old / 2)
            halved = finding;
    }
    if (!halved)
        return;
    const struct column *metric = &diff->runs.measures.metrics.items[halved->metric];
    buf_printf(&gate->caution, "Total %s ", metric->name);
    describe_change(&gate->caution, &diff->totals[halved->metric], metric->unit);
    buf_printf(&gate->caution, ", so the build may have died early; to fail on that, add --fail '%s<50%%'",
               metric->name);
    diag_say(diag, DIAG_WARNING, "%s", buf_cstr(&gate->caution));
}

static void name_obstacle(struct gate *gate, const struct diag *diag)
{
    if (diag->gaps.count)
        buf_puts(&gate->obstacle, "a table is incomplete");
    else
        buf_puts(&gate->obstacle, diag->failed ? diag->error : "a table is damaged; mend it");
    for (size_t i = 0; i < diag->gaps.count; i++)
        buf_printf(&gate->obstacle, " %s", diag->gaps.causes[i]);
    buf_puts(&gate->obstacle, diag->gaps.count ? "; record or make it again" : "");
    gate->verdict = NO_VERDICT;
}

void gate_judge(struct gate *gate, struct diff *diff, struct diag *diag)
{
    bool incomplete = gate_is_set(gate) && (diag->gaps.count || diag->damages);
    if (!diag->failed && !incomplete && gate_is_set(gate))
        check_tables(gate, diff, diag);
    for (size_t i = 0; i < gate->findings.count && !diag->failed && !incomplete; i++)
        judge_limit(diff, &gate->findings.items[i], diag);
    if (diag->failed || incomplete) {
        name_obstacle(gate, diag);
        return;
    }
    gate->verdict = gate->any_change_fails && diff_has_changes(diff) ? FAIL : PASS;
    for (size_t i = 0; i < gate->findings.count; i++)
        if (gate->verdict != FAIL && gate->findings.items[i].verdict != PASS)
            gate->verdict = gate->findings.items[i].verdict;
    warn_of_halving(gate, diff, diag);
}

void gate_free(struct gate *gate)
{
    for (size_t i = 0; i < gate->findings.count; i++)
        buf_free(&gate->findings.items[i].sentence);
    free(gate->findings.items);
    buf_free(&gate->obstacle);
    buf_free(&gate->caution);
}
