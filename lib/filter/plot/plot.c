/* Chooses the kind of picture and its columns. */
#include "filter/plot/plot.h"

#include <stdlib.h>

const char *const plot_kind_names[] = {"line", "bar", "gantt", "scatter", "treemap"};

static enum plot_kind kind_that_fits(const struct table *table, const struct plot_request *request)
{
    size_t x = request->x ? table_find(table, request->x) : NOT_FOUND;
    if (x != NOT_FOUND)
        return table_column(table, x)->type == COLUMN_TEXT   ? PLOT_BAR
               : str_is_nocase(str_of(request->y), "Offset") ? PLOT_SCATTER
                                                             : PLOT_LINE;
    if (table_has(table, "Delta") || !table->columns.count)
        return PLOT_BAR;
    if (table_has(table, "Start") && table_has(table, "End") && table_has(table, "Pid") && !request->y)
        return PLOT_GANTT;
    if (table_has(table, "Time") && table_has(table, "Offset") && table_has(table, "ServiceDuration") && !request->y)
        return PLOT_SCATTER;
    return table_has(table, "Time")                              ? PLOT_LINE
           : table_has(table, "Dir") && table_has(table, "Size") ? PLOT_TREEMAP
                                                                 : PLOT_BAR;
}

static size_t first_present(const struct table *table, const char *names)
{
    size_t column = NOT_FOUND;
    for (struct str rest = str_of(names); rest.len && column == NOT_FOUND;)
        column = columns_find(&table->columns, str_word(&rest));
    return column;
}

static bool choose_x(struct plot *plot, enum plot_kind kind)
{
    struct table *table = plot->table;
    const char *usual = kind == PLOT_TREEMAP ? "FileName Dir KeyName" : "Time Start";
    plot->x = plot->request->x                         ? NOT_FOUND
              : kind == PLOT_BAR || kind == PLOT_GANTT ? NOT_FOUND
                                                       : first_present(table, usual);
    if (plot->request->x || (plot->x == NOT_FOUND && kind != PLOT_BAR && kind != PLOT_GANTT))
        plot->x = table_require(
            table, plot->request->x ? str_of(plot->request->x) : str_word(&(struct str){usual, strlen(usual)}),
            "name another with -x");
    if (plot->x != NOT_FOUND && (kind == PLOT_LINE || kind == PLOT_SCATTER) &&
        table_column(table, plot->x)->type == COLUMN_TEXT)
        return diag_fail(table->diag, "-x: %s is text; try: csvplot bar", table_column(table, plot->x)->name);
    return !table->diag->failed;
}

static bool choose_y(struct plot *plot, enum plot_kind kind)
{
    struct table *table = plot->table;
    bool diff = table_has(table, "Delta") && table_has(table, "Metric");
    /* In a diff, -y can also name the metric. */
    if (plot->request->y && !(diff && !table_has(table, plot->request->y)))
        plot->y = table_require(table, str_of(plot->request->y), "-y takes those");
    else if (kind == PLOT_SCATTER && table_has(table, "Offset"))
        plot->y = table_find(table, "Offset");
    else
        plot->y = first_present(table, "Delta Size Scaled Value WorkingSet Total");
    for (size_t i = 0;
         plot->y == NOT_FOUND && !table_has(table, "Tid") && !table_has(table, "Event") && i < table->columns.count;
         i++)
        plot->y = column_is_amount(table_column(table, i)) ? i : NOT_FOUND;
    plot->y = plot->y == NOT_FOUND ? table_find(table, "Count") : plot->y;
    plot->amount =
        plot->y == NOT_FOUND ? (struct column){"Count", COLUMN_COUNT, "", false} : *table_column(table, plot->y);
    if (strcmp(plot->amount.name, "Offset") == 0)
        plot->amount.type = COLUMN_BYTES;
    if (strcmp(plot->amount.name, "Total") == 0 && table_has(table, "Share"))
        plot->amount.type = COLUMN_DURATION;
    if (strcmp(plot->amount.name, "Value") == 0 && table_has(table, "Unit"))
        plot->amount.type = COLUMN_RATIO;
    if (plot->amount.type == COLUMN_TEXT)
        return diag_fail(table->diag, "%s: column %s is text; name a column of numbers with -y", table->records.name,
                         plot->amount.name);
    return !table->diag->failed;
}

static bool choose_keys(struct plot *plot, enum plot_kind kind)
{
    struct table *table = plot->table;
    for (struct str rest = str_of(plot->request->by); rest.len && !table->diag->failed;)
        VEC_PUSH(plot->keys, table_require(table, str_trim(str_cut(&rest, ',')), "--by takes those"));
    if (plot->request->by)
        return !table->diag->failed;
    bool events = table_has(table, "Tid") || table_has(table, "Offset") || table_has(table, "ExitCode");
    size_t one = kind == PLOT_BAR && plot->x != NOT_FOUND ? plot->x
                 : events && kind != PLOT_BAR
                     ? first_present(table, kind == PLOT_SCATTER ? "Type ImageName" : "Provider ImageName Type")
                 : events ? first_present(table, "FileName ImageName")
                          : NOT_FOUND;
    if (one != NOT_FOUND)
        VEC_PUSH(plot->keys, one);
    else
        series_usual_keys(table, &plot->keys);
    size_t kept = 0;
    for (size_t i = 0; i < plot->keys.count; i++) {
        struct str name = str_of(table_column(table, plot->keys.items[i])->name);
        bool crowds = kind == PLOT_LINE && str_is(name, "FileName") && table_has(table, "ImageName");
        if (!crowds && !(str_is(name, "Metric") && table_has(table, "Delta")) &&
            (plot->keys.items[i] != plot->x || kind == PLOT_BAR))
            plot->keys.items[kept++] = plot->keys.items[i];
    }
    plot->keys.count = kept;
    return true;
}

bool plot_amount(struct plot *plot, double *value)
{
    fixed number = plot->y == NOT_FOUND ? FIXED_ONE : table_number(plot->table, plot->y);
    *value = number == FIXED_NONE ? 0 : fixed_double(number);
    return number != FIXED_NONE;
}

void plot_describe_keys(const struct plot *plot, struct buf *text)
{
    for (size_t i = 0; i < plot->keys.count; i++)
        buf_printf(text, "%s%s", i ? ", " : " by ", table_column(plot->table, plot->keys.items[i])->name);
}

void plot_begin(struct plot *plot, double height)
{
    svg_begin(plot->svg, height, plot->request->title ? str_of(plot->request->title) : buf_str(&plot->title),
              plot->subtitle.len || plot->table->rows ? buf_str(&plot->subtitle) : STR("The table has no rows."));
}

void plot_fold_series(struct plot *plot)
{
    struct series_set *set = &plot->series;
    series_rank(set);
    for (size_t i = GREY + 1; i < set->all.count; i++) {
        for (size_t j = 0; j < set->all.items[i].points.count; j++)
            series_add(&set->all.items[GREY], set->all.items[i].points.items[j]);
        free(set->all.items[i].points.items);
        set->all.items[GREY].name = STR("(other)");
    }
    set->all.count = MIN(set->all.count, GREY + 1);
}

double plot_legend(const struct plot *plot, struct buf *svg)
{
    struct str names[GREY + 1];
    size_t count = plot->keys.count ? MIN(plot->series.all.count, COUNT(names)) : 0;
    for (size_t i = 0; i < count; i++)
        names[i] = plot->series.all.items[i].name;
    return svg_legend(svg, HEADING_HEIGHT, names, count);
}

bool plot_draw(struct table *table, const struct plot_request *request, struct buf *svg)
{
    static void (*const painters[])(struct plot *) = {plot_line, plot_bar, plot_gantt, plot_scatter, plot_treemap};
    struct plot plot = {.table = table, .request = request, .svg = svg};
    if (!table_settle_types(table))
        return false;
    enum plot_kind kind = request->kind == PLOT_WHATEVER_FITS ? kind_that_fits(table, request) : request->kind;
    if (choose_x(&plot, kind) && choose_y(&plot, kind) && choose_keys(&plot, kind)) {
        painters[kind](&plot);
        svg_end(svg);
    }
    free(plot.keys.items);
    series_free(&plot.series);
    buf_free(&plot.title);
    buf_free(&plot.subtitle);
    buf_free(&plot.text);
    return !table->diag->failed;
}
