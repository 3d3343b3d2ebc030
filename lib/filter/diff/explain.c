/* A diff as people want it: the verdict and totals, then what accounts for the change. */
#include "filter/diff/diff.h"
#include "table/groups.h"

enum { USUAL_TOP = 10 };

struct explanation {
    const struct diff *diff;
    struct output *out;
    const struct table_form *form;
    size_t image_key, file_key, time_key; /* NOT_FOUND if absent */
    size_t *partner;                      /* by key: the same file's row on the other side, if it moved */
    size_t moves;
    struct cell *cells;
    struct buf text;
};

static void say(struct explanation *explanation, enum prose_kind kind)
{
    table_write_prose(explanation->out, explanation->form, kind, buf_str(&explanation->text));
    explanation->text.len = 0;
}

static void begin_table(struct explanation *explanation, struct table_writer *writer, const struct column *columns,
                        size_t count)
{
    table_writer_init(writer, explanation->out, explanation->form, NULL);
    writer->for_people = writer->omits_gaps = true;
    sink_begin(&writer->sink, columns, count);
}

void diff_explain_opening(const struct diff *diff, const struct gate *gate, struct output *out,
                          const struct table_form *form)
{
    const struct gaps *gaps = &out->diag->gaps;
    verdict_explain(gate, out, form);
    for (size_t i = 0; !gate_is_set(gate) && i < gaps->count; i++)
        table_write_prose(out, form, PROSE_FAIL, str_of(gaps->causes[i]));
    if (!gate_is_set(gate) && diff->mismatch.len)
        table_write_prose(out, form, PROSE_FAIL, buf_str(&diff->mismatch));
    if (!gate_is_set(gate) && !diff->too_few) {
        if (diff_has_changes(diff))
            table_write_prose(out, form, PROSE_TEXT, STR("The two differ. No limit was set."));
        else
            table_write_prose(out, form, PROSE_TEXT, str_of(diff->tested ? "No change beyond noise." : "No change."));
    }
    if (diff->tested || runs_are_repeated(&diff->runs)) {
        struct buf text = {0};
        buf_printf(&text, "Medians of %zu old and %zu new runs", diff->runs.counts[OLD], diff->runs.counts[NEW]);
        if (diff->too_few)
            buf_puts(&text, ", which are too few to tell a change from noise.");
        else if (diff->tested)
            buf_puts(&text, "; P is the chance of so clear a change from noise alone.");
        else
            buf_puts(&text, ", not tested against noise.");
        table_write_prose(out, form, PROSE_TEXT, buf_str(&text));
        buf_free(&text);
    }
}

static void put_total(const struct explanation *explanation, struct table_writer *writer, const struct column *metric,
                      const struct change *total)
{
    struct cell cells[1 + CHANGE_COLUMN_COUNT] = {cell_text(str_of(metric->name))};
    change_cells(total, metric->unit, cells + 1);
    /* The metrics differ in unit, so each amount carries its own. */
    struct buf amounts[3] = {{0}};
    for (size_t i = 0; i < COUNT(amounts); i++) {
        if (explanation->form->rounds_times && metric->unit == UNIT_MS && cell_number(&cells[1 + i]) != FIXED_NONE)
            buf_duration(&amounts[i], cell_number(&cells[1 + i]));
        else
            buf_amount_with_unit(&amounts[i], &cells[1 + i], metric->unit);
        cells[1 + i] = cell_text(buf_str(&amounts[i]));
    }
    if (amounts[0].len || amounts[1].len)
        writer->sink.put(&writer->sink, cells);
    for (size_t i = 0; i < COUNT(amounts); i++)
        buf_free(&amounts[i]);
}

static void write_totals(struct explanation *explanation)
{
    const struct diff *diff = explanation->diff;
    const struct measures *measures = &diff->runs.measures;
    struct column columns[1 + CHANGE_COLUMN_COUNT] = {column_of(COL_METRIC)};
    change_columns(diff, UNIT_NUMBER, columns + 1);
    table_write_prose(explanation->out, explanation->form, PROSE_HEADING,
                      diff->work.skipped.count ? STR("Totals, without the skipped jobs") : STR("Totals"));
    struct table_writer writer;
    begin_table(explanation, &writer, columns, COUNT(columns));
    for (size_t metric = 0; metric < measures->metrics.count; metric++)
        put_total(explanation, &writer, &measures->metrics.items[metric], &diff->totals[metric]);
    /* These differ on every run, so without a limit they are only shown. */
    static const enum column_id unlimited[] = {COL_CPU_TIME, COL_PEAK_MEMORY};
    for (size_t i = 0; i < COUNT(unlimited) && !diff->request->metrics && !diff->tested; i++) {
        const struct column metric = gate_summary_column(unlimited[i]);
        struct change total = {.old = builds_total(&diff->builds, job_cost_of(metric.id), OLD),
                               .new = builds_total(&diff->builds, job_cost_of(metric.id), NEW)};
        total.status = change_direction(total.old, total.new);
        if (measures_metric_of(measures, metric.id) == NOT_FOUND && change_delta(&total) != FIXED_NONE)
            put_total(explanation, &writer, &metric, &total);
    }
    table_writer_finish(&writer);
}

/* The side that alone has a key, or NOT_FOUND. */
static size_t only_side(const struct diff *diff, size_t key)
{
    bool old = diff->sides[OLD]->rows.items[key], new = diff->sides[NEW]->rows.items[key];
    if (old == new)
        return NOT_FOUND;
    return old ? OLD : NEW;
}

/* A row with its path reduced to the name, and its first amount. */
static struct str likeness(struct explanation *explanation, size_t key, size_t side)
{
    const struct diff *diff = explanation->diff;
    explanation->text.len = 0;
    runs_key_cells(&diff->runs, key, explanation->cells);
    explanation->cells[explanation->file_key] =
        cell_text(path_base(text_at(explanation->cells, explanation->file_key)));
    for (size_t i = 0; i < diff->runs.measures.keys.count; i++)
        key_add_cell(&explanation->text, &explanation->cells[i]);
    key_add_number(&explanation->text, diff->sides[side]->sums.items[key * diff->runs.measures.metrics.count]);
    return buf_str(&explanation->text);
}

/* Pairs each removed row with an added one that is like it. */
static void pair_moves(struct explanation *explanation)
{
    const struct diff *diff = explanation->diff;
    size_t count = diff->runs.keys.keys.count, *next = mem_zeroed(count, sizeof *next);
    struct dict kinds = {0};
    VEC(size_t) unpaired = {0}; /* by kind: the head of a list through `next` */
    for (size_t side = OLD; side <= NEW; side++) {
        for (size_t key = 0; key < count; key++) {
            /* A failed open has no Size, and is no file. */
            if (only_side(diff, key) != side ||
                diff->sides[side]->sums.items[key * diff->runs.measures.metrics.count] == FIXED_NONE)
                continue;
            size_t kind = dict_add(&kinds, likeness(explanation, key, side));
            if (kind == unpaired.count)
                VEC_PUSH(unpaired, NOT_FOUND);
            size_t *head = &unpaired.items[kind];
            if (side == OLD) {
                next[key] = *head;
                *head = key;
            } else if (*head != NOT_FOUND) {
                explanation->partner[key] = *head;
                explanation->partner[*head] = key;
                explanation->moves++;
                *head = next[*head];
            }
        }
    }
    explanation->text.len = 0;
    dict_free(&kinds);
    free(unpaired.items);
    free(next);
}

/* A file that only moved accounts for nothing. */
static bool accounts_for_change(const struct explanation *explanation, size_t key, const struct change *change)
{
    return change_is_real(change) && explanation->partner[key] == NOT_FOUND;
}

struct contribution {
    size_t item;
    struct change change;
    fixed weight; /* of its real changes */
};

typedef VEC(struct contribution) contribution_list;

static int by_falling_weight(const void *a, const void *b, void *context)
{
    (void)context;
    return COMPARE(fixed_abs(((const struct contribution *)b)->weight),
                   fixed_abs(((const struct contribution *)a)->weight));
}

static size_t shown_of(const struct explanation *explanation, size_t count)
{
    const struct diff_request *request = explanation->diff->request;
    if (request->top)
        return MIN(count, request->top);
    return request->all ? count : MIN(count, USUAL_TOP);
}

/* Sums the rows by one key, or by the folder of that key. `names` gets each group's key. */
static contribution_list group_contributions(struct explanation *explanation, size_t metric, size_t by, bool folder,
                                             struct dict *names)
{
    contribution_list groups = {0};
    for (size_t key = 0; key < explanation->diff->runs.keys.keys.count; key++) {
        struct change change = diff_change(explanation->diff, key, metric);
        if (change_delta(&change) == FIXED_NONE)
            continue;
        runs_key_cells(&explanation->diff->runs, key, explanation->cells);
        struct cell name = explanation->cells[by];
        explanation->text.len = 0;
        name = folder && name.kind != CELL_EMPTY ? cell_text(path_dir(name.text)) : name;
        key_add_cell(&explanation->text, &name);
        size_t number = dict_add(names, buf_str(&explanation->text));
        if (number == groups.count)
            VEC_PUSH(groups, (struct contribution){.item = number});
        groups.items[number].change.old += change.old;
        groups.items[number].change.new += change.new;
        groups.items[number].weight += accounts_for_change(explanation, key, &change) ? change_delta(&change) : 0;
    }
    explanation->text.len = 0;
    return groups;
}

static void write_groups(struct explanation *explanation, size_t metric, size_t by, bool folder)
{
    const struct column *own = &explanation->diff->runs.measures.metrics.items[metric];
    struct dict names = {0};
    contribution_list groups = group_contributions(explanation, metric, by, folder, &names);
    VEC_SORT(groups, by_falling_weight, NULL);
    while (groups.count && !VEC_LAST(groups).weight)
        groups.count--;
    if (groups.count) {
        struct column columns[1 + CHANGE_COLUMN_COUNT];
        change_columns(explanation->diff, own->unit, columns);
        columns[4] = column_of(folder ? COL_DIR : COL_IMAGE_NAME);
        buf_printf(&explanation->text, "%s by %s", own->name, folder ? "directory" : "process");
        say(explanation, PROSE_HEADING);
        struct table_writer writer;
        begin_table(explanation, &writer, columns, 5);
        for (size_t i = 0; i < shown_of(explanation, groups.count); i++) {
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
    return key_compare(names[((const struct contribution *)a)->item], names[((const struct contribution *)b)->item]);
}

/* Buckets differ a little in any two runs, so a change counts once it has built up to a twentieth of its peak for good.
 */
static void write_onset(struct explanation *explanation, size_t metric)
{
    struct dict times = {0};
    contribution_list buckets = group_contributions(explanation, metric, explanation->time_key, false, &times);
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
        if (fixed_abs(sum) * 20 < peak)
            onset = NOT_FOUND;
        else if (onset == NOT_FOUND)
            onset = i;
    }
    if (onset != NOT_FOUND) {
        struct str key = times.keys.items[buckets.items[first].item];
        struct cell time = key_next(&key, UNIT_MS);
        buf_printf(&explanation->text, "The difference in %s began at ",
                   explanation->diff->runs.measures.metrics.items[metric].name);
        buf_cell(&explanation->text, &time);
        if (onset != first) {
            key = times.keys.items[buckets.items[onset].item];
            time = key_next(&key, UNIT_MS);
            buf_puts(&explanation->text, " ms, and grew past 5% of its peak at ");
            buf_cell(&explanation->text, &time);
        }
        buf_puts(&explanation->text, " ms.");
        table_write_prose(explanation->out, explanation->form, PROSE_HEADING, STR("When"));
        say(explanation, PROSE_TEXT);
    }
    free(buckets.items);
    dict_free(&times);
}

static void write_rows(struct explanation *explanation, size_t metric)
{
    const struct diff *diff = explanation->diff;
    const struct column *own = &diff->runs.measures.metrics.items[metric];
    contribution_list rows = {0};
    for (size_t key = 0; key < diff->runs.keys.keys.count; key++) {
        struct change change = diff_change(explanation->diff, key, metric);
        if (accounts_for_change(explanation, key, &change) || (diff->request->all && change.new != FIXED_NONE))
            VEC_PUSH(rows, (struct contribution){
                               key, change, accounts_for_change(explanation, key, &change) ? change_size(&change) : 0});
    }
    VEC_SORT(rows, by_falling_weight, NULL);
    if (rows.count) {
        size_t shown = shown_of(explanation, rows.count);
        buf_printf(&explanation->text, "%s by %s", own->name, explanation->file_key == NOT_FOUND ? "row" : "file");
        if (shown < rows.count)
            buf_printf(&explanation->text, ", the top %zu of %zu", shown, rows.count);
        say(explanation, PROSE_HEADING);
        /* Numbers first, so that long paths do not push them off the screen. */
        struct column *columns = mem_zeroed(CHANGE_COLUMN_COUNT + diff->runs.measures.keys.count, sizeof *columns);
        change_columns(diff, own->unit, columns);
        for (size_t i = 0; i < diff->runs.measures.keys.count; i++)
            columns[CHANGE_COLUMN_COUNT + i] = diff->runs.measures.keys.items[i];
        struct table_writer writer;
        begin_table(explanation, &writer, columns, CHANGE_COLUMN_COUNT + diff->runs.measures.keys.count);
        for (size_t i = 0; i < shown; i++) {
            change_cells(&rows.items[i].change, own->unit, explanation->cells);
            runs_key_cells(&diff->runs, rows.items[i].item, explanation->cells + CHANGE_COLUMN_COUNT);
            writer.sink.put(&writer.sink, explanation->cells);
        }
        table_writer_finish(&writer);
        free(columns);
    }
    free(rows.items);
}

static bool has_real_rows(const struct explanation *explanation, size_t metric)
{
    for (size_t key = 0; key < explanation->diff->runs.keys.keys.count; key++) {
        struct change change = diff_change(explanation->diff, key, metric);
        if (accounts_for_change(explanation, key, &change))
            return true;
    }
    return false;
}

/* Old and New are the files' lengths. */
static void write_edits(struct explanation *explanation, const edit_list *edits)
{
    const struct builds *builds = &explanation->diff->builds;
    const struct column columns[] = {column_in(COL_OLD, UNIT_WHOLE), column_in(COL_NEW, UNIT_WHOLE),
                                     column_in(COL_DELTA, UNIT_WHOLE), column_of(COL_FILE_NAME)};
    size_t top = explanation->diff->request->top;
    table_write_prose(explanation->out, explanation->form, PROSE_HEADING,
                      STR("Files that changed, by length in bytes"));
    struct table_writer writer;
    begin_table(explanation, &writer, columns, COUNT(columns));
    for (size_t i = 0; i < edits->count && (!top || i < top); i++) {
        const fixed *length = builds->files.items[edits->items[i]].length;
        writer.sink.put(&writer.sink,
                        (struct cell[]){cell_typed(length[OLD], UNIT_WHOLE), cell_typed(length[NEW], UNIT_WHOLE),
                                        cell_typed(length[NEW] - length[OLD], UNIT_WHOLE),
                                        cell_text(builds_file_name(builds, edits->items[i]))});
    }
    table_writer_finish(&writer);
}

/* Those behind the verdict, or without a limit those behind a change in Size. */
static void write_edits_of_gate(struct explanation *explanation, const struct gate *gate)
{
    for (size_t i = 0; i < gate->findings.count; i++) {
        const struct finding *finding = &gate->findings.items[i];
        if (finding->verdict == gate->verdict && finding->cause.edits.count) {
            write_edits(explanation, &finding->cause.edits);
            return;
        }
    }
    const struct diff *diff = explanation->diff;
    const fixed *sizes = diff->work.sizes;
    fixed change = sizes[NEW] + same_work_carry(&diff->work, &diff->builds, COST_SIZE).skipped - sizes[OLD];
    if (gate->findings.count || fixed_abs(change) <= sizes[OLD] / 100 || diff->request->reading.rows.where.count)
        return;
    struct cause cause = {0};
    cause_find(&cause, &diff->builds, COL_SIZE, change > 0 ? 1 : -1);
    if (cause.edits.count)
        write_edits(explanation, &cause.edits);
    cause_free(&cause);
}

static void explain_metric(struct explanation *explanation, size_t metric)
{
    const struct column *column = &explanation->diff->runs.measures.metrics.items[metric];
    bool adds_up = column->kind != KIND_RATIO && column->kind != KIND_PEAK;
    if (adds_up && explanation->time_key != NOT_FOUND)
        write_onset(explanation, metric);
    if (adds_up && explanation->image_key != NOT_FOUND && explanation->diff->runs.measures.keys.count > 1)
        write_groups(explanation, metric, explanation->image_key, false);
    if (adds_up && explanation->file_key != NOT_FOUND)
        write_groups(explanation, metric, explanation->file_key, true);
    if (explanation->diff->runs.measures.keys.count)
        write_rows(explanation, metric);
}

static void write_moves(struct explanation *explanation)
{
    const struct diff *diff = explanation->diff;
    const struct column columns[] = {diff->runs.measures.metrics.items[0], column_in(COL_OLD, UNIT_TEXT),
                                     column_in(COL_NEW, UNIT_TEXT)};
    size_t left = shown_of(explanation, explanation->moves);
    table_write_prose(explanation->out, explanation->form, PROSE_HEADING, STR("Moved"));
    buf_printf(&explanation->text, "%zu %s only in path from %s that went away.", explanation->moves,
               explanation->moves == 1 ? "new row differs" : "new rows differ",
               explanation->moves == 1 ? "one" : "rows");
    say(explanation, PROSE_TEXT);
    struct table_writer writer;
    begin_table(explanation, &writer, columns, COUNT(columns));
    for (size_t key = 0; left && key < diff->runs.keys.keys.count; key++) {
        if (explanation->partner[key] == NOT_FOUND || only_side(diff, key) != NEW)
            continue;
        struct cell cells[COUNT(columns)] = {cell_typed(diff_change(diff, key, 0).new, columns[0].unit)};
        for (size_t side = OLD; side <= NEW; side++) {
            runs_key_cells(&diff->runs, side == OLD ? explanation->partner[key] : key, explanation->cells);
            cells[1 + side] = explanation->cells[explanation->file_key];
        }
        writer.sink.put(&writer.sink, cells);
        left--;
    }
    table_writer_finish(&writer);
}

void diff_explain_changes(const struct diff *diff, const struct gate *gate, struct output *out,
                          const struct table_form *form)
{
    struct explanation explanation = {
        diff,
        out,
        form,
        measures_key(&diff->runs.measures, COL_IMAGE_NAME),
        measures_key(&diff->runs.measures, COL_FILE_NAME),
        measures_key(&diff->runs.measures, COL_TIME),
        .partner = memset(mem_zeroed(diff->runs.keys.keys.count, sizeof(size_t)), 0xFF,
                          diff->runs.keys.keys.count * sizeof(size_t)),
        .cells = mem_zeroed(CHANGE_COLUMN_COUNT + diff->runs.measures.keys.count, sizeof(struct cell)),
    };
    if (explanation.file_key != NOT_FOUND)
        pair_moves(&explanation);
    write_totals(&explanation);
    write_edits_of_gate(&explanation, gate);

    /* Explain each metric that broke a limit; without one, the first that changed. */
    bool broken = gate->verdict != PASS && gate->findings.count && !gate->obstacle.len, explained = false;
    for (size_t metric = 0; metric < diff->runs.measures.metrics.count; metric++) {
        bool wanted = diff->request->all || (!broken && !explained && has_real_rows(&explanation, metric));
        for (size_t i = 0; broken && i < gate->findings.count; i++)
            wanted |= gate->findings.items[i].verdict != PASS && gate->findings.items[i].metric == metric;
        if (wanted)
            explain_metric(&explanation, metric);
        explained |= wanted;
    }
    if (explanation.moves)
        write_moves(&explanation);
    free(explanation.partner);
    free(explanation.cells);
    buf_free(&explanation.text);
}

void diff_explain(const struct diff *diff, const struct gate *gate, struct output *out, const struct table_form *form)
{
    diff_explain_opening(diff, gate, out, form);
    /* What a table lacks would be listed as work that went away. */
    if (!gate->obstacle.len)
        diff_explain_changes(diff, gate, out, form);
}
