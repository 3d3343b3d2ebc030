/* A diff as people want it: the verdict and totals, then what accounts for the change. */
#include <stdlib.h>

#include "filter/diff/gate.h"
#include "filter/diff/significance.h"
#include "table/key.h"

enum { USUAL_TOP = 10 };

struct account {
    const struct diff *diff;
    struct output *out;
    const struct table_form *format;
    size_t image_key, file_key, time_key; /* NOT_FOUND if absent */
    size_t *partner;                      /* by key: the same file's row on the other side, if it moved */
    size_t moves;
    struct cell *cells;
    struct buf text;
};

static void say(struct account *account, enum prose_kind kind)
{
    table_write_prose(account->out, account->format, kind, buf_str(&account->text));
    account->text.len = 0;
}

static void begin_table(struct account *account, struct table_writer *writer, const struct column *columns,
                        size_t count)
{
    table_writer_init(writer, account->out, account->format, NULL);
    writer->for_people = true;
    sink_begin(&writer->sink, columns, count);
}

static void write_verdict(struct account *account, const limit_list *limits)
{
    const struct diff *diff = account->diff;
    for (size_t i = 0; i < limits->count; i++) {
        buf_puts(&account->text, limits->items[i].exceeded ? "FAIL " : "PASS ");
        buf_add(&account->text, buf_str(&limits->items[i].verdict));
        say(account, limits->items[i].exceeded ? PROSE_FAIL : PROSE_PASS);
    }
    bool too_few = diff->tested && !enough_runs(diff->run_counts[OLD], diff->run_counts[NEW]);
    if (!limits->count && !too_few) {
        buf_puts(&account->text, diff_has_changes(diff) ? "The two differ. No limit was set."
                                 : diff->tested         ? "No change beyond noise."
                                                        : "No change.");
        say(account, PROSE_TEXT);
    }
    if (diff->tested || diff->runs.count > 2) {
        buf_printf(&account->text, "Medians of %zu old and %zu new runs%s.", diff->run_counts[OLD],
                   diff->run_counts[NEW],
                   too_few        ? ", which are too few to tell a change from noise"
                   : diff->tested ? "; P is the Mann-Whitney p-value"
                                  : ", not tested against noise");
        say(account, PROSE_TEXT);
    }
}

static void write_totals(struct account *account)
{
    const struct diff *diff = account->diff;
    struct column columns[1 + CHANGE_COLUMN_COUNT] = {column_of(COL_METRIC)};
    change_columns(diff, UNIT_NUMBER, columns + 1);
    table_write_prose(account->out, account->format, PROSE_HEADING, STR("Totals"));
    struct table_writer writer;
    begin_table(account, &writer, columns, COUNT(columns));
    for (size_t metric = 0; metric < diff->measures.metrics.count; metric++) {
        const struct column *own = &diff->measures.metrics.items[metric];
        struct cell cells[COUNT(columns)] = {cell_text(str_of(own->name))};
        change_cells(&diff->totals[metric], own->unit, cells + 1);
        /* The metrics differ in unit, so each amount carries its own. */
        struct buf amounts[3] = {{0}};
        for (size_t i = 0; i < COUNT(amounts); i++) {
            buf_cell_for_people(&amounts[i], &cells[1 + i], own->unit);
            buf_puts(&amounts[i], own->unit == UNIT_MS && amounts[i].len ? " ms" : "");
            cells[1 + i] = cell_text(buf_str(&amounts[i]));
        }
        if (amounts[0].len || amounts[1].len)
            writer.sink.put(&writer.sink, cells);
        for (size_t i = 0; i < COUNT(amounts); i++)
            buf_free(&amounts[i]);
    }
    table_writer_finish(&writer);
}

/* The side that alone has a key, or NOT_FOUND. */
static size_t only_side(const struct diff *diff, size_t key)
{
    bool old = diff->sides[OLD]->rows.items[key], new = diff->sides[NEW]->rows.items[key];
    return old == new ? NOT_FOUND : old ? OLD : NEW;
}

/* A row with its path reduced to the name, or its first amount, or both. */
static struct str likeness(struct account *account, size_t key, size_t side, bool by_name, bool by_amount)
{
    const struct diff *diff = account->diff;
    account->text.len = 0;
    diff_key_cells(diff, key, account->cells);
    struct cell *file = &account->cells[account->file_key];
    *file = by_name && file->kind != CELL_EMPTY ? cell_text(path_base(file->text)) : NO_CELL;
    for (size_t i = 0; i < diff->measures.keys.count; i++)
        key_add_cell(&account->text, &account->cells[i]);
    key_add_number(&account->text, by_amount ? diff->sides[side]->sums.items[key * diff->measures.metrics.count] : 0);
    return buf_str(&account->text);
}

/* Pairs each removed row with an added one that is like it. */
static void pair_moves(struct account *account, bool by_name, bool by_amount)
{
    const struct diff *diff = account->diff;
    size_t count = diff->rows.keys.count, *next = mem_zeroed(count, sizeof *next);
    struct dict kinds = {0};
    VEC(size_t) unpaired = {0}; /* by kind: the head of a list through `next` */
    for (size_t side = OLD; side <= NEW; side++) {
        for (size_t key = 0; key < count; key++) {
            if (only_side(diff, key) != side || account->partner[key] != NOT_FOUND)
                continue;
            size_t kind = dict_add(&kinds, likeness(account, key, side, by_name, by_amount));
            if (kind == unpaired.count)
                VEC_PUSH(unpaired, NOT_FOUND);
            size_t *head = &unpaired.items[kind];
            if (side == OLD) {
                next[key] = *head;
                *head = key;
            } else if (*head != NOT_FOUND) {
                account->partner[key] = *head;
                account->partner[*head] = key;
                account->moves++;
                *head = next[*head];
            }
        }
    }
    account->text.len = 0;
    dict_free(&kinds);
    free(unpaired.items);
    free(next);
}

/* A moved file is one row, at its new path. */
static struct change net_change(const struct account *account, size_t key, size_t metric)
{
    struct change change = diff_change(account->diff, key, metric);
    if (account->partner[key] == NOT_FOUND)
        return change;
    if (only_side(account->diff, key) == OLD)
        return (struct change){FIXED_NONE, FIXED_NONE, STATUS_SAME, 1};
    change.old = diff_change(account->diff, account->partner[key], metric).old;
    if (change.status != STATUS_NOISE)
        change.status = change.new == change.old ? STATUS_SAME : change.new > change.old ? STATUS_UP : STATUS_DOWN;
    return change;
}

struct cause {
    size_t item;
    struct change change;
    fixed weight; /* of its real changes */
};

typedef VEC(struct cause) cause_list;

static int by_falling_weight(const void *a, const void *b, void *context)
{
    (void)context;
    return COMPARE(fixed_abs(((const struct cause *)b)->weight), fixed_abs(((const struct cause *)a)->weight));
}

static size_t shown_of(const struct account *account, size_t count)
{
    const struct diff_request *request = account->diff->request;
    return MIN(count, request->top ? request->top : request->all ? count : USUAL_TOP);
}

/* Sums the rows by one key, or by the folder of that key. `names` gets each group's key. */
static cause_list group_causes(struct account *account, size_t metric, size_t by, bool folder, struct dict *names)
{
    cause_list groups = {0};
    for (size_t key = 0; key < account->diff->rows.keys.count; key++) {
        struct change change = net_change(account, key, metric);
        if (change_delta(&change) == FIXED_NONE)
            continue;
        diff_key_cells(account->diff, key, account->cells);
        struct cell name = account->cells[by];
        account->text.len = 0;
        name = folder && name.kind != CELL_EMPTY ? cell_text(path_dir(name.text)) : name;
        key_add_cell(&account->text, &name);
        size_t number = dict_add(names, buf_str(&account->text));
        if (number == groups.count)
            VEC_PUSH(groups, (struct cause){.item = number});
        groups.items[number].change.old += change.old;
        groups.items[number].change.new += change.new;
        groups.items[number].weight += change_is_real(&change) ? change_delta(&change) : 0;
    }
    account->text.len = 0;
    return groups;
}

static void write_groups(struct account *account, size_t metric, size_t by, bool folder)
{
    const struct column *own = &account->diff->measures.metrics.items[metric];
    struct dict names = {0};
    cause_list groups = group_causes(account, metric, by, folder, &names);
    VEC_SORT(groups, by_falling_weight, NULL);
    while (groups.count && !VEC_LAST(groups).weight)
        groups.count--;
    if (groups.count) {
        struct column columns[1 + CHANGE_COLUMN_COUNT];
        change_columns(account->diff, own->unit, columns);
        columns[4] = column_of(folder ? COL_DIR : COL_IMAGE_NAME);
        buf_printf(&account->text, "%s by %s", own->name, folder ? "directory" : "process");
        say(account, PROSE_HEADING);
        struct table_writer writer;
        begin_table(account, &writer, columns, 5);
        for (size_t i = 0; i < shown_of(account, groups.count); i++) {
            struct cell cells[CHANGE_COLUMN_COUNT];
            change_cells(&groups.items[i].change, own->unit, cells);
            cells[4] = key_next(
                &(struct str){names.keys.items[groups.items[i].item].ptr, names.keys.items[groups.items[i].item].len},
                UNIT_TEXT);
            writer.sink.put(&writer.sink, cells);
        }
        table_writer_finish(&writer);
    }
    free(groups.items);
    dict_free(&names);
}

static int by_name(const void *a, const void *b, void *context)
{
    const struct str *names = context;
    return key_compare(names[((const struct cause *)a)->item], names[((const struct cause *)b)->item]);
}

/* Buckets differ a little in any two runs, so a change counts once it has built up to a twentieth of its peak for good.
 */
static void write_onset(struct account *account, size_t metric)
{
    struct dict times = {0};
    cause_list buckets = group_causes(account, metric, account->time_key, false, &times);
    VEC_SORT(buckets, by_name, times.keys.items);
    fixed peak = 0, sum = 0;
    size_t first = NOT_FOUND, onset = NOT_FOUND, peak_at = 0;
    for (size_t i = 0; i < buckets.count; i++) {
        sum += buckets.items[i].weight;
        first = first == NOT_FOUND && buckets.items[i].weight ? i : first;
        peak_at = fixed_abs(sum) > peak ? i : peak_at;
        peak = MAX(peak, fixed_abs(sum));
    }
    sum = 0;
    for (size_t i = 0; peak && i <= peak_at; i++) {
        sum += buckets.items[i].weight;
        onset = fixed_abs(sum) * 20 < peak ? NOT_FOUND : onset == NOT_FOUND ? i : onset;
    }
    if (onset != NOT_FOUND) {
        struct str key = times.keys.items[buckets.items[first].item];
        struct cell time = key_next(&key, UNIT_MS);
        buf_printf(&account->text, "The difference in %s began at ",
                   account->diff->measures.metrics.items[metric].name);
        buf_cell(&account->text, &time);
        if (onset != first) {
            key = times.keys.items[buckets.items[onset].item];
            time = key_next(&key, UNIT_MS);
            buf_puts(&account->text, " ms, and grew past 5% of its peak at ");
            buf_cell(&account->text, &time);
        }
        buf_puts(&account->text, " ms.");
        table_write_prose(account->out, account->format, PROSE_HEADING, STR("When"));
        say(account, PROSE_TEXT);
    }
    free(buckets.items);
    dict_free(&times);
}

static void write_rows(struct account *account, size_t metric)
{
    const struct diff *diff = account->diff;
    const struct column *own = &diff->measures.metrics.items[metric];
    cause_list rows = {0};
    for (size_t key = 0; key < diff->rows.keys.count; key++) {
        struct change change = net_change(account, key, metric);
        if (change_is_real(&change) || (diff->request->all && change.new != FIXED_NONE))
            VEC_PUSH(rows, (struct cause){key, change, change_is_real(&change) ? change_size(&change) : 0});
    }
    VEC_SORT(rows, by_falling_weight, NULL);
    if (rows.count) {
        size_t shown = shown_of(account, rows.count);
        buf_printf(&account->text, "%s by %s", own->name, account->file_key == NOT_FOUND ? "row" : "file");
        if (shown < rows.count)
            buf_printf(&account->text, ", the top %zu of %zu", shown, rows.count);
        say(account, PROSE_HEADING);
        /* Numbers first, so that long paths do not push them off the screen. */
        struct column *columns = mem_zeroed(CHANGE_COLUMN_COUNT + diff->measures.keys.count, sizeof *columns);
        change_columns(diff, own->unit, columns);
        for (size_t i = 0; i < diff->measures.keys.count; i++)
            columns[CHANGE_COLUMN_COUNT + i] = diff->measures.keys.items[i];
        struct table_writer writer;
        begin_table(account, &writer, columns, CHANGE_COLUMN_COUNT + diff->measures.keys.count);
        for (size_t i = 0; i < shown; i++) {
            change_cells(&rows.items[i].change, own->unit, account->cells);
            diff_key_cells(diff, rows.items[i].item, account->cells + CHANGE_COLUMN_COUNT);
            writer.sink.put(&writer.sink, account->cells);
        }
        table_writer_finish(&writer);
        free(columns);
    }
    free(rows.items);
}

static bool has_real_rows(const struct account *account, size_t metric)
{
    for (size_t key = 0; key < account->diff->rows.keys.count; key++) {
        struct change change = net_change(account, key, metric);
        if (change_is_real(&change))
            return true;
    }
    return false;
}

static void explain_metric(struct account *account, size_t metric)
{
    bool adds_up = account->diff->measures.metrics.items[metric].kind != KIND_RATIO;
    if (adds_up && account->time_key != NOT_FOUND)
        write_onset(account, metric);
    if (adds_up && account->image_key != NOT_FOUND && account->diff->measures.keys.count > 1)
        write_groups(account, metric, account->image_key, false);
    if (adds_up && account->file_key != NOT_FOUND)
        write_groups(account, metric, account->file_key, true);
    if (account->diff->measures.keys.count)
        write_rows(account, metric);
}

bool diff_explain(const struct diff *diff, const limit_list *limits, struct output *out,
                  const struct table_form *format)
{
    struct account account = {
        diff,
        out,
        format,
        measures_key(&diff->measures, COL_IMAGE_NAME),
        measures_key(&diff->measures, COL_FILE_NAME),
        measures_key(&diff->measures, COL_TIME),
        .partner =
            memset(mem_zeroed(diff->rows.keys.count, sizeof(size_t)), 0xFF, diff->rows.keys.count * sizeof(size_t)),
        .cells = mem_zeroed(CHANGE_COLUMN_COUNT + diff->measures.keys.count, sizeof(struct cell)),
    };
    for (int round = 0; round < 3 && account.file_key != NOT_FOUND; round++)
        pair_moves(&account, round < 2, round != 1);
    write_verdict(&account, limits);
    write_totals(&account);

    /* Explain each metric that broke a limit; without one, the first that changed. */
    bool broken = gate_exceeded(limits), explained = false;
    for (size_t metric = 0; metric < diff->measures.metrics.count; metric++) {
        bool wanted = diff->request->all || (!broken && !explained && has_real_rows(&account, metric));
        for (size_t i = 0; i < limits->count; i++)
            wanted |= limits->items[i].exceeded && limits->items[i].metric == metric;
        if (wanted)
            explain_metric(&account, metric);
        explained |= wanted;
    }
    if (account.moves) {
        table_write_prose(out, format, PROSE_HEADING, STR("Moved"));
        buf_printf(&account.text, "%zu %s only in path from %s that went away, so only the difference counts above.",
                   account.moves, account.moves == 1 ? "new row differs" : "new rows differ",
                   account.moves == 1 ? "one" : "rows");
        say(&account, PROSE_TEXT);
    }
    free(account.partner);
    free(account.cells);
    buf_free(&account.text);
    return output_drain(out);
}
