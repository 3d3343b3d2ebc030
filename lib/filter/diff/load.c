/* Reads the tables of a diff. */
#include <stdlib.h>

#include "filter/diff/diff.h"
#include "table/key.h"

static struct column own_copy(struct diff *diff, const struct column *column, enum column_type type)
{
    return (struct column){str_copy(&diff->arena, str_of(column->name)).ptr, type, "", false};
}

/* Time is a key in a series, but in a table of single events it differs on every run. */
static bool is_usual_key(const struct table *table, size_t column)
{
    const struct column *own = table_column(table, column);
    bool events = table_has(table, "Tid") || table_has(table, "Offset");
    return (own->type == COLUMN_TEXT && !table->columns.items[column].is_date &&
            !str_among(str_of(own->name), "ProcessGuid ParentProcessGuid")) ||
           own->type == COLUMN_KEY || (own->type == COLUMN_TIME && strcmp(own->name, "Time") == 0 && !events);
}

static bool is_usual_metric(const struct table *table, size_t column)
{
    enum column_type type = table_column(table, column)->type;
    /* Beside a counter's Value, Duration is the time over which it counted. */
    if (table_has(table, "Value") && table_has(table, "Core") &&
        (column == table_find(table, "Duration") || column == table_find(table, "Coverage")))
        return false;
    return type != COLUMN_TEXT && type != COLUMN_ID && type != COLUMN_KEY && type != COLUMN_TIME &&
           type != COLUMN_UNKNOWN;
}

static bool has_name(const struct column *columns, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (names_match(str_of(columns[i].name), str_of(name)))
            return true;
    return false;
}

/* `other` is a table of the other side. */
static bool is_shared(const struct diff *diff, const struct table *table, size_t column, const struct table *other)
{
    const char *name = table_column(table, column)->name;
    bool shared = !other->columns.count || table_has(other, name);
    if (!shared)
        diag_say(diff->diag, DIAG_WARNING,
                 "%s: only this side has %s, so that column is not compared; make both the same way",
                 table->records.name, name);
    return shared;
}

static bool choose_keys(struct diff *diff, struct table *table, const struct table *other)
{
    for (struct str rest = str_of(diff->request->by); rest.len;) {
        size_t column = table_require(table, str_trim(str_cut(&rest, ',')), "--by takes those");
        if (column == NOT_FOUND)
            return false;
        if (!has_name(diff->keys.items, diff->keys.count, table_column(table, column)->name))
            VEC_PUSH(diff->keys, own_copy(diff, table_column(table, column), table_column(table, column)->type));
    }
    for (size_t i = 0; !diff->request->by && i < table->columns.count; i++)
        if (is_usual_key(table, i) && is_shared(diff, table, i, other))
            VEC_PUSH(diff->keys, own_copy(diff, table_column(table, i), table_column(table, i)->type));
    return true;
}

static bool choose_metrics(struct diff *diff, struct table *table, const struct table *other)
{
    for (struct str rest = str_of(diff->request->metrics); rest.len;) {
        size_t column = table_require(table, str_trim(str_cut(&rest, ',')), "--metric takes those");
        if (column == NOT_FOUND)
            return false;
        const struct column *own = table_column(table, column);
        if (own->type == COLUMN_TEXT)
            return diag_fail(diff->diag, "%s: column %s is text; give --metric a column of numbers",
                             table->records.name, own->name);
        if (!has_name(diff->metrics.items, diff->metrics.count, own->name))
            VEC_PUSH(diff->metrics, own_copy(diff, own,
                                             is_usual_metric(table, column) ? own->type
                                             : own->type == COLUMN_TIME     ? COLUMN_DURATION
                                                                            : COLUMN_NUMBER));
    }
    for (size_t i = 0; !diff->request->metrics && i < table->columns.count; i++)
        if (is_usual_metric(table, i) && !has_name(diff->keys.items, diff->keys.count, table_column(table, i)->name) &&
            is_shared(diff, table, i, other))
            VEC_PUSH(diff->metrics, own_copy(diff, table_column(table, i), table_column(table, i)->type));
    for (size_t i = diff->keys.count; !diff->request->by && i-- > 0;)
        if (has_name(diff->metrics.items, diff->metrics.count, diff->keys.items[i].name))
            memmove(diff->keys.items + i, diff->keys.items + i + 1,
                    (--diff->keys.count - i) * sizeof *diff->keys.items);
    return true;
}

/* Finds the chosen columns in one table. */
static bool map_columns(struct diff *diff, struct table *table, size_t *sources)
{
    for (size_t i = 0; i < diff->keys.count + diff->metrics.count; i++) {
        bool key = i < diff->keys.count;
        const struct column *wanted = key ? &diff->keys.items[i] : &diff->metrics.items[i - diff->keys.count];
        sources[i] = table_require(table, str_of(wanted->name),
                                   key ? "make both tables the same way, or choose shared keys with --by"
                                       : "make both tables the same way, or choose shared metrics with --metric");
        if (sources[i] == NOT_FOUND)
            return false;
        table->columns.items[sources[i]].column.type = wanted->type;
    }
    return true;
}

/* A ratio of rows that were merged is not known: percentiles and percentages do not add up. */
static void forget_merged_ratios(const struct diff *diff, struct groups *run, const char *name)
{
    for (size_t metric = 0; metric < diff->metrics.count; metric++) {
        bool merged = false;
        for (size_t key = 0; diff->metrics.items[metric].type == COLUMN_RATIO && key < run->rows.count; key++) {
            merged |= run->rows.items[key] > 1;
            if (run->rows.items[key] > 1)
                run->sums.items[key * run->width + metric] = FIXED_NONE;
        }
        if (merged)
            diag_say(diff->diag, DIAG_NOTE,
                     "%s: %s does not add up, so it is left empty where rows share a key; add keys with --by", name,
                     diff->metrics.items[metric].name);
    }
}

/* The table is at its first row. */
static void read_run(struct diff *diff, struct table *table, struct groups *run)
{
    size_t key_count = diff->keys.count,
           *sources = arena_zeroed(&diff->arena, key_count + diff->metrics.count, sizeof *sources);
    if (!map_columns(diff, table, sources))
        return;
    size_t type_column = table_find(table, "Type");
    run->width = diff->metrics.count;
    do {
        for (size_t i = 0; i < key_count; i++) {
            struct str type = sources[i] == type_column ? table_text(table, type_column) : STR("");
            if (type.len && operation_of(&type) != UNFAMILIAR)
                key_add_text(&run->pending, type);
            else
                key_add_column(&run->pending, table, sources[i]);
        }
        fixed *values = groups_row(run);
        for (size_t i = 0; i < run->width; i++)
            values[i] = table_number(table, sources[key_count + i]);
        groups_drain(run);
    } while (table_next(table));
    groups_flush(run);
    forget_merged_ratios(diff, run, table->records.name);
    if (run->overflowed)
        diag_fail(diff->diag, "%s: a sum passes 10^22, the largest that is kept exactly; look for an absurd value",
                  table->records.name);
}

/* Leaves the table at its first row, if it has one. */
static struct table *open_run(struct diff *diff, const char *const *path)
{
    struct table *table = diff->diag->failed ? NULL : table_open(path, 1, diff->request->reading, diff->diag);
    if (table && table_settle_types(table))
        table_next(table);
    return table;
}

/* Only a table with rows shows which of its unfamiliar columns are numbers. */
static void choose_columns(struct diff *diff, struct table *table, const struct table *other)
{
    if (!table->columns.count || !choose_keys(diff, table, other) || !choose_metrics(diff, table, other))
        return;
    if (!diff->metrics.count && table->rows)
        diag_fail(diff->diag, "%s: no column of numbers to compare; name one with --metric, or summarise it with iosum",
                  table->records.name);
    for (size_t i = 0; other->rows && i < other->columns.count; i++)
        if ((!diff->request->by && is_usual_key(other, i)) || (!diff->request->metrics && is_usual_metric(other, i)))
            is_shared(diff, other, i, table);
}

static void load_run(struct diff *diff, struct table *table, size_t side)
{
    VEC_PUSH(diff->runs, (struct groups){.keys = &diff->rows});
    if (!diff->diag->failed && table->rows && diff->metrics.count)
        read_run(diff, table, &VEC_LAST(diff->runs));
    else if (!diff->diag->failed && table->rows)
        diag_fail(diff->diag, "%s: the first table of each side is empty, so the columns are not known; remove those",
                  table->records.name);
    uint64_t rows = table ? table->rows : 0;
    diff->row_counts[side] = diff->run_counts[side]++ ? MIN(diff->row_counts[side], rows) : rows;
    table_close(table);
}

bool diff_load(struct diff *diff, const struct diff_request *request, struct diag *diag)
{
    *diff = (struct diff){.request = request, .diag = diag};
    os_paths paths[2] = {{0}};
    struct table *firsts[2];
    for (size_t side = OLD; side <= NEW; side++) {
        diff->tested |= os_kind_of(request->sides[side]) == OS_FOLDER && !request->medians_only;
        if (input_expand(request->sides[side], &diff->arena, &paths[side], diag) && !paths[side].count)
            diag_fail(diag, "%s: the folder is empty; put one table per run in it", request->sides[side]);
        firsts[side] = open_run(diff, paths[side].items);
    }
    if (firsts[OLD] && firsts[NEW] && !diag->failed) {
        size_t model = firsts[OLD]->rows || (firsts[OLD]->columns.count && !firsts[NEW]->rows) ? OLD : NEW;
        choose_columns(diff, firsts[model], firsts[!model]);
    }
    for (size_t side = OLD; side <= NEW; side++) {
        for (size_t i = 0; i < paths[side].count; i++)
            load_run(diff, i ? open_run(diff, &paths[side].items[i]) : firsts[side], side);
        free(paths[side].items);
    }
    for (size_t i = 0; i < diff->runs.count && !diag->failed; i++) {
        diff->runs.items[i].width = diff->metrics.count;
        groups_cover_keys(&diff->runs.items[i]);
    }
    return !diag->failed && diff_judge(diff);
}

void diff_free(struct diff *diff)
{
    for (size_t i = 0; i < diff->runs.count; i++)
        groups_free(&diff->runs.items[i]);
    groups_free(&diff->medians[OLD]);
    groups_free(&diff->medians[NEW]);
    free(diff->runs.items);
    free(diff->keys.items);
    free(diff->metrics.items);
    dict_free(&diff->rows);
    arena_free(&diff->arena);
}
