/* Reads the tables of a diff. */
#include <stdlib.h>

#include "table/diff.h"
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
    return (own->type == COLUMN_TEXT && !table->columns.items[column].is_date && !str_among(str_of(own->name), "ProcessGuid ParentProcessGuid")) ||
           own->type == COLUMN_KEY || (own->type == COLUMN_TIME && strcmp(own->name, "Time") == 0 && !events);
}

static bool is_usual_metric(const struct table *table, size_t column)
{
    enum column_type type = table_column(table, column)->type;
    /* Beside a counter's Value, Duration is the time over which it counted. */
    if (table_has(table, "Value") && table_has(table, "Core") && (column == table_find(table, "Duration") || column == table_find(table, "Coverage")))
        return false;
    return type != COLUMN_TEXT && type != COLUMN_ID && type != COLUMN_KEY && type != COLUMN_TIME && type != COLUMN_UNKNOWN;
}

static bool has_name(const struct column *columns, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (names_match(str_of(columns[i].name), str_of(name)))
            return true;
    return false;
}

static bool choose_keys(struct diff *diff, struct table *table)
{
    for (struct str rest = str_of(diff->request->by); rest.len;) {
        size_t column = table_require(table, str_trim(str_cut(&rest, ',')), "--by takes those");
        if (column == NOT_FOUND)
            return false;
        if (!has_name(diff->keys.items, diff->keys.count, table_column(table, column)->name))
            VEC_PUSH(diff->keys, own_copy(diff, table_column(table, column), table_column(table, column)->type));
    }
    for (size_t i = 0; !diff->request->by && i < table->columns.count; i++)
        if (is_usual_key(table, i))
            VEC_PUSH(diff->keys, own_copy(diff, table_column(table, i), table_column(table, i)->type));
    return true;
}

static bool choose_metrics(struct diff *diff, struct table *table)
{
    for (struct str rest = str_of(diff->request->metrics); rest.len;) {
        size_t column = table_require(table, str_trim(str_cut(&rest, ',')), "--metric takes those");
        if (column == NOT_FOUND)
            return false;
        const struct column *own = table_column(table, column);
        if (own->type == COLUMN_TEXT)
            return diag_fail(diff->diag, "%s: column %s is text; give --metric a column of numbers", table->records.name, own->name);
        if (!has_name(diff->metrics.items, diff->metrics.count, own->name))
            VEC_PUSH(diff->metrics, own_copy(diff, own, is_usual_metric(table, column) ? own->type : own->type == COLUMN_TIME ? COLUMN_DURATION : COLUMN_NUMBER));
    }
    for (size_t i = 0; !diff->request->metrics && i < table->columns.count; i++)
        if (is_usual_metric(table, i) && !has_name(diff->keys.items, diff->keys.count, table_column(table, i)->name))
            VEC_PUSH(diff->metrics, own_copy(diff, table_column(table, i), table_column(table, i)->type));
    for (size_t i = diff->keys.count; !diff->request->by && i-- > 0;)
        if (has_name(diff->metrics.items, diff->metrics.count, diff->keys.items[i].name))
            memmove(diff->keys.items + i, diff->keys.items + i + 1, (--diff->keys.count - i) * sizeof *diff->keys.items);
    return true;
}

/* Finds the chosen columns in one table, which must not have keys of its own beyond them. */
static bool map_columns(struct diff *diff, struct table *table, size_t *sources)
{
    for (size_t i = 0; i < diff->keys.count + diff->metrics.count; i++) {
        bool key = i < diff->keys.count;
        const struct column *wanted = key ? &diff->keys.items[i] : &diff->metrics.items[i - diff->keys.count];
        sources[i] = table_require(table, str_of(wanted->name), key ? "make both tables the same way, or choose shared keys with --by"
                                                                    : "make both tables the same way, or choose shared metrics with --metric");
        if (sources[i] == NOT_FOUND)
            return false;
        table->columns.items[sources[i]].column.type = wanted->type;
    }
    for (size_t i = 0; i < table->columns.count; i++) {
        const char *name = table_column(table, i)->name;
        if (has_name(diff->keys.items, diff->keys.count, name) || has_name(diff->metrics.items, diff->metrics.count, name))
            continue;
        if (!diff->request->by && is_usual_key(table, i))
            return diag_fail(diff->diag, "%s: only this table has the key %s; make both the same way, or choose shared keys with --by", table->records.name, name);
        if (!diff->request->metrics && is_usual_metric(table, i))
            diag_say(diff->diag, DIAG_WARNING, "%s: only this table has %s, so that is not compared; make both the same way", table->records.name, name);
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
            diag_say(diff->diag, DIAG_NOTE, "%s: %s does not add up, so it is left empty where rows share a key; add keys with --by", name, diff->metrics.items[metric].name);
    }
}

/* The table is at its first row. */
static void read_run(struct diff *diff, struct table *table, struct groups *run)
{
    size_t key_count = diff->keys.count, *sources = arena_zeroed(&diff->arena, key_count + diff->metrics.count, sizeof *sources);
    if (!map_columns(diff, table, sources))
        return;
    run->width = diff->metrics.count;
    do {
        for (size_t i = 0; i < key_count; i++)
            key_add_column(&run->pending, table, sources[i]);
        fixed *values = groups_row(run);
        for (size_t i = 0; i < run->width; i++)
            values[i] = table_number(table, sources[key_count + i]);
        groups_drain(run);
    } while (table_next(table));
    groups_flush(run);
    forget_merged_ratios(diff, run, table->records.name);
    if (run->overflowed)
        diag_fail(diff->diag, "%s: a sum passes 10^22, the largest that is kept exactly; look for an absurd value", table->records.name);
}

/* The columns are chosen from the first table that has rows, or else from the last of all. */
static bool load_run(struct diff *diff, const char *path, size_t side, bool last)
{
    struct table *table = table_open(&path, 1, diff->request->reading, diff->diag);
    VEC_PUSH(diff->runs, (struct groups){.keys = &diff->rows});
    if (!table)
        return false;
    bool has_rows = table_settle_types(table) && table_next(table);
    if (!diff->metrics.count && (has_rows || (last && table->columns.count)) && choose_keys(diff, table) && choose_metrics(diff, table) &&
        has_rows && !diff->metrics.count)
        diag_fail(diff->diag, "%s: no column of numbers to compare; name one with --metric, or summarise it with iosum", table->records.name);
    if (has_rows && !diff->diag->failed)
        read_run(diff, table, &VEC_LAST(diff->runs));
    diff->row_counts[side] = diff->run_counts[side]++ ? MIN(diff->row_counts[side], table->rows) : table->rows;
    table_close(table);
    return !diff->diag->failed;
}

bool diff_load(struct diff *diff, const struct diff_request *request, struct diag *diag)
{
    *diff = (struct diff){.request = request, .diag = diag};
    for (size_t side = OLD; side <= NEW && !diag->failed; side++) {
        os_paths paths = {0};
        diff->tested |= os_kind_of(request->sides[side]) == OS_FOLDER && !request->medians_only;
        if (input_expand(request->sides[side], &diff->arena, &paths, diag) && !paths.count)
            diag_fail(diag, "%s: the folder is empty; put one table per run in it", request->sides[side]);
        for (size_t i = 0; i < paths.count && !diag->failed; i++)
            load_run(diff, paths.items[i], side, side == NEW && i + 1 == paths.count);
        free(paths.items);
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
