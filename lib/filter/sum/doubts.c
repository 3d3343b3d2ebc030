#include "filter/sum/doubts.h"

#include <stdlib.h>

#include "table/key.h"

static size_t id_column(const struct heading *heading, bool of_parent)
{
    bool instances = heading_has(heading, COL_INSTANCE) && heading_has(heading, COL_PARENT_INSTANCE);
    return heading->at[instances   ? (of_parent ? COL_PARENT_INSTANCE : COL_INSTANCE)
                       : of_parent ? COL_PARENT_PID
                                   : COL_PID];
}

static void classify(struct doubts *doubts, const struct column *sum)
{
    const struct heading *heading = doubts->plan->heading;
    bool value = sum->id == COL_VALUE || sum->id == COL_SCALED;
    /* Shares of one total add up, and so can a payload's field of any name. */
    if ((value && heading->is.rates) ||
        (sum->id != COL_NONE && sum->id != COL_PERCENT && sum->kind != KIND_UNKNOWN && !column_adds_up(sum)))
        doubts->unaddable = sum;
    else if (!doubts->level && (sum->kind == KIND_LEVEL || heading->is.snapshots))
        doubts->level = sum;
    else if (sum->id == COL_DURATION && heading->is.processes)
        doubts->lifetime = sum;
    else if (sum->id == COL_DURATION && heading->is.spans && !plan_has_key(doubts->plan, heading->at[COL_NAME]))
        doubts->span = sum;
    else if (value && heading_has(heading, COL_NOTE) && heading_has(heading, COL_EVENT))
        doubts->counter = sum;
}

void doubts_start(struct doubts *doubts, const struct plan *plan, struct reading reading)
{
    const struct heading *heading = plan->heading;
    doubts->plan = plan;
    for (size_t i = 0; i + 1 < plan->sums.count; i++)
        if (plan->sums.items[i].source != NOT_FOUND && plan->sums.items[i].derivation != LOAD)
            classify(doubts, &plan->sums.items[i].column);
    /* Whoever asks for the spread of a column knows that its sum says little. */
    if (plan->request->stats || plan->request->load)
        doubts->unaddable = doubts->level = doubts->lifetime = NULL;
    doubts->watching = doubts->unaddable || doubts->level || doubts->lifetime || doubts->counter || doubts->span;
    read_column(reading, doubts->span ? heading->at[COL_DEPTH] : NOT_FOUND);
    if (doubts->level || doubts->counter)
        read_column(reading, heading->at[COL_TIME]);
    if (doubts->lifetime) {
        read_column(reading, id_column(heading, false));
        read_column(reading, id_column(heading, true));
    }
    if (doubts->counter) {
        read_column(reading, heading->at[COL_CORE]);
        read_column(reading, heading->at[COL_EVENT]);
        read_column(reading, heading->at[COL_NOTE]);
    }
}

/* A counter outside the cores has its unit as the start of its Note. */
static void see_reading(struct doubts *doubts, const struct cell *cells, size_t group)
{
    const size_t *at = doubts->plan->heading->at;
    struct str note = text_at(cells, at[COL_NOTE]);
    fixed core = number_at(cells, at[COL_CORE]);
    doubts->key.len = 0;
    buf_add(&doubts->key, BYTES_OF(group));
    key_add_number(&doubts->key, number_at(cells, at[COL_TIME]));
    key_add_number(&doubts->key, core);
    key_add_text(&doubts->key, text_at(cells, at[COL_EVENT]));
    key_add_text(&doubts->key, core == FIXED_NONE && at[COL_CORE] != NOT_FOUND ? str_cut(&note, ',') : STR(""));
    size_t known = doubts->readings.keys.count;
    bool seen = dict_add(&doubts->readings, buf_str(&doubts->key)) < known;
    key_add_text(&doubts->key, note);
    known = doubts->readings.keys.count;
    doubts->several_notes |= dict_add(&doubts->readings, buf_str(&doubts->key)) == known && seen;
}

static uint64_t id_at(const struct cell *cells, size_t column)
{
    fixed id = number_at(cells, column);
    return id < 0 ? 0 : (uint64_t)(id / FIXED_ONE) + 1;
}

void doubts_see(struct doubts *doubts, const struct cell *cells, size_t group)
{
    const struct heading *heading = doubts->plan->heading;
    fixed time = doubts->level  ? number_at(cells, heading->at[COL_TIME])
                 : doubts->span ? number_at(cells, heading->at[COL_DEPTH])
                                : 0;
    doubts->merged |= group < doubts->times.count;
    while (group >= doubts->times.count)
        VEC_PUSH(doubts->times, time);
    doubts->several_moments |= doubts->times.items[group] != time;
    if (doubts->lifetime && id_at(cells, id_column(heading, false))) {
        VEC_PUSH(doubts->lives, (struct doubted_life){id_at(cells, id_column(heading, true)), group});
        map_put(&doubts->life_by_id, id_at(cells, id_column(heading, false)), doubts->lives.count);
    }
    if (doubts->counter && !doubts->several_notes)
        see_reading(doubts, cells, group);
}

static bool has_nested_lives(const struct doubts *doubts)
{
    enum { GENERATIONS = 16 };
    for (size_t i = 0; doubts->merged && i < doubts->lives.count; i++) {
        size_t above = i + 1;
        for (int up = 0;
             up < GENERATIONS && (above = map_get(&doubts->life_by_id, doubts->lives.items[above - 1].parent)) &&
             above != i + 1;
             up++)
            if (doubts->lives.items[above - 1].group == doubts->lives.items[i].group)
                return true;
    }
    return false;
}

void doubts_tell(const struct doubts *doubts)
{
    struct diag *diag = doubts->plan->diag;
    const struct heading *heading = doubts->plan->heading;
    const char *name = heading->origin->name;
    if (doubts->unaddable && doubts->merged)
        diag_say(diag, DIAG_WARNING,
                 "%s: %s does not add up, so its sum over several rows means nothing; see its spread with --stats %s",
                 name, doubts->unaddable->name, doubts->unaddable->name);
    if (doubts->level && (doubts->several_moments || (doubts->merged && heading->is.lives)))
        diag_say(diag, DIAG_WARNING,
                 "%s: %s is summed over several moments, which means nothing; %ssee its spread with --stats %s", name,
                 doubts->level->name, heading->is.snapshots ? "add Time to --by, or " : "", doubts->level->name);
    if (has_nested_lives(doubts))
        diag_say(diag, DIAG_WARNING,
                 "%s: Duration is summed over processes and their descendants, which counts the same time again; "
                 "see Share in: proclife --stats",
                 name);
    if (doubts->span && doubts->several_moments)
        diag_say(diag, DIAG_WARNING,
                 "%s: Duration is summed over spans inside each other, which counts the same time again; add Name to "
                 "--by, or --where Depth=0",
                 name);
    if (doubts->several_notes)
        diag_say(diag, DIAG_WARNING,
                 "%s: an event was counted in several groups, so its sum counts it several times; add Note to --by",
                 name);
}

void doubts_free(struct doubts *doubts)
{
    free(doubts->times.items);
    free(doubts->lives.items);
    map_free(&doubts->life_by_id);
    dict_free(&doubts->readings);
    buf_free(&doubts->key);
}
