/* Lifetimes, in tree order. */
#include <math.h>
#include <stdlib.h>

#include "filter/plot/plot.h"
#include "filter/tree/forest.h"
#include "table/foreign/numeral.h"

#define LABEL_WIDTH 250.0
#define THIN_HEIGHT 760.0
enum { LABELLED_ROWS = 250, ROOMY_ROWS = 50, LANE_LIMIT = 1500 };

struct bar {
    uint32_t node;
    size_t depth, program;
    double start, end; /* infinite if outside the recording */
};

struct chart {
    struct plot *plot;
    struct forest forest;
    struct cell *cells;
    VEC(struct bar) bars;
    double first, last;
    unsigned *colours; /* by program */
};

static double time_of(struct cell cell, double otherwise)
{
    fixed value;
    const struct unit *unit;
    return cell.kind != CELL_EMPTY && parse_amount(cell.text, &value, &unit) ? fixed_double(value) : otherwise;
}

static void read_bars(struct chart *chart, size_t start, size_t end)
{
    struct plot *plot = chart->plot;
    size_t colour_by = plot->keys.count ? plot->keys.items[0] : chart->forest.id_column, missing_above = 0;
    for (struct tree_walk walk = TREE_WALK_START; forest_step(&chart->forest, &walk);) {
        bool is_row = chart->forest.nodes.items[walk.node].is_row;
        missing_above = walk.depth ? missing_above : !is_row;
        if (walk.leaving || !is_row)
            continue;
        forest_cells(&chart->forest, walk.node, chart->cells);
        if (life_is_over_before(chart->cells[start].kind != CELL_EMPTY, chart->cells[end].kind != CELL_EMPTY,
                                cell_at(chart->cells, plot->heading.at[COL_EXIT_CODE]).kind != CELL_EMPTY))
            continue;
        struct series *program = series_named(
            &plot->series, chart->cells[colour_by].text.len ? chart->cells[colour_by].text : STR("(none)"));
        struct bar bar = {walk.node, walk.depth - missing_above, (size_t)(program - plot->series.all.items),
                          time_of(chart->cells[start], -HUGE_VAL), time_of(chart->cells[end], HUGE_VAL)};
        VEC_PUSH(chart->bars, bar);
        bool has_start = bar.start > -HUGE_VAL, has_end = bar.end < HUGE_VAL;
        program->weight += has_start || has_end;
        chart->first = fmin(chart->first, has_start ? bar.start : has_end ? bar.end : 0);
        chart->last = fmax(chart->last, has_end ? bar.end : has_start ? bar.start : 0);
    }
}

/* In a long list, what ran all along says little, unless it started something that did not. */
static void drop_bystanders(struct chart *chart)
{
    size_t kept = chart->bars.count, wanted_depth = 0;
    for (size_t i = chart->bars.count; i-- > 0;) {
        struct bar bar = chart->bars.items[i];
        if (bar.start > -HUGE_VAL || bar.end < HUGE_VAL || bar.depth < wanted_depth) {
            chart->bars.items[--kept] = bar;
            wanted_depth = bar.depth;
        }
    }
    if (kept == chart->bars.count || !kept)
        return;
    buf_printf(&chart->plot->subtitle, " %zu more, with no start or end, are left out.", kept);
    chart->bars.count -= kept;
    memmove(chart->bars.items, chart->bars.items + kept, chart->bars.count * sizeof *chart->bars.items);
}

static void choose_colours(struct chart *chart)
{
    struct series_set *set = &chart->plot->series;
    chart->colours = mem_zeroed(set->all.count, sizeof *chart->colours);
    series_rank(set);
    for (size_t rank = 0; rank < set->all.count; rank++)
        chart->colours[dict_find(&set->names, set->all.items[rank].name)] = (unsigned)MIN(rank, GREY);
    plot_fold_series(chart->plot);
}

/* Draws `count` bars as one, from the earliest start to the latest end. */
static void draw_lane(struct chart *chart, const struct axis *axis, const struct bar *bars, size_t count, double y,
                      double height)
{
    struct plot *plot = chart->plot;
    const struct forest *forest = &chart->forest;
    double start = bars->start, end = bars->end;
    for (size_t i = 1; i < count; i++) {
        start = fmin(start, bars[i].start);
        end = fmax(end, bars[i].end);
    }
    bool whole = start > -HUGE_VAL && end < HUGE_VAL;
    forest_cells(forest, bars->node, chart->cells);
    plot->text.len = 0;
    if (forest->image_column != NOT_FOUND)
        buf_add(&plot->text, chart->cells[forest->image_column].text);
    buf_printf(&plot->text, " %.*s", STR_ARG(chart->cells[forest->id_column].text));
    double indent = 10 * (double)MIN(bars->depth, 10);
    if (height >= 14)
        svg_text(plot->svg, MARGIN + indent, y + height / 2 + 4, "l", buf_str(&plot->text), LABEL_WIDTH - indent);
    if (count > 1)
        buf_printf(&plot->text, " and %zu more", count - 1);
    buf_puts(&plot->text, whole ? ": " : ": longer than is shown");
    if (whole)
        buf_amount(&plot->text, end - start, UNIT_MS);
    size_t command_line = plot->heading.at[COL_COMMAND_LINE];
    if (command_line != NOT_FOUND && count == 1 && chart->cells[command_line].text.len)
        buf_printf(&plot->text, "; %.*s", STR_ARG(chart->cells[command_line].text));
    double left = axis_place(axis, fmax(start, axis->low)), right = axis_place(axis, fmin(end, axis->high)),
           gap = height >= 4 ? height / 6 : 0;
    svg_rect(plot->svg, left, y + gap, fmax(right - left, 1.5), fmax(height - 2 * gap, 0.8), whole ? "" : "open",
             chart->colours[bars->program], buf_str(&plot->text));
}

static void draw_chart(struct chart *chart)
{
    struct plot *plot = chart->plot;
    size_t count = chart->bars.count, per_lane = count / LANE_LIMIT + 1, lanes = (count + per_lane - 1) / per_lane;
    double height = count <= ROOMY_ROWS ? 19 : count <= LABELLED_ROWS ? 14 : THIN_HEIGHT / (double)lanes;
    double top = HEADING_HEIGHT + plot_legend(plot, NULL) + 8, bottom = top + height * (double)MAX(lanes, 1);
    struct axis axis = axis_make(chart->first, chart->last, UNIT_MS,
                                 MARGIN + (count <= LABELLED_ROWS ? LABEL_WIDTH : 0), PAGE_WIDTH - MARGIN - 12);
    buf_puts(&plot->title, "Lifetimes");
    plot_begin(plot, bottom + 52);
    plot_legend(plot, plot->svg);
    axis_draw_x(plot->svg, &axis, top, bottom, "Time");
    for (size_t lane = 0; lane < lanes; lane++)
        draw_lane(chart, &axis, chart->bars.items + lane * per_lane, MIN(per_lane, count - lane * per_lane),
                  top + height * (double)lane, height);
}

static bool begin(struct plot *plot)
{
    const char *advice = "try: etl2csv -t processes TRACE | csvplot";
    struct chart *chart = plot->own;
    chart->plot = plot;
    plot->sink.used = NULL;
    return heading_require(&plot->heading, STR("Start"), advice, plot->diag) != NOT_FOUND &&
           heading_require(&plot->heading, STR("End"), advice, plot->diag) != NOT_FOUND &&
           forest_begin(&chart->forest, &plot->heading, (struct forest_ids){.may_be_flat = true}, plot->diag);
}

static void put_life(struct plot *plot, const struct cell *cells)
{
    forest_put(&((struct chart *)plot->own)->forest, cells);
}

static void draw(struct plot *plot)
{
    struct chart *chart = plot->own;
    forest_link(&chart->forest);
    chart->cells = arena_zeroed(&plot->arena, chart->forest.columns.count, sizeof *chart->cells);
    read_bars(chart, plot->heading.at[COL_START], plot->heading.at[COL_END]);
    buf_puts(&plot->subtitle,
             chart->bars.count ? "In tree order; a pale bar began or ended outside the recording." : "");
    if (chart->bars.count > ROOMY_ROWS)
        drop_bystanders(chart);
    choose_colours(chart);
    draw_chart(chart);
}

static void release(struct plot *plot)
{
    struct chart *chart = plot->own;
    forest_free(&chart->forest);
    free(chart->bars.items);
    free(chart->colours);
}

const struct painter gantt_painter = {
    "gantt", .own_size = sizeof(struct chart), .begin = begin, .put = put_life, .draw = draw, .release = release};
