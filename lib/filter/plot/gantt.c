/* Lifetimes, in tree order. */
#include <math.h>

#include "base/sort.h"
#include "filter/plot/plot.h"
#include "filter/tree/tree.h"
#include "table/process/process.h"

enum { THIN_HEIGHT = 760, LABELLED_ROWS = 250, ROOMY_ROWS = 50, LANE_LIMIT = 1500 };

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
    unsigned *colours;   /* by program */
    struct map critical; /* nodes */
    struct buf job;
};

static double time_of(struct cell cell, double otherwise)
{
    return forest_number(cell) == FIXED_NONE ? otherwise : fixed_double(forest_number(cell));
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
                                cell_at(chart->cells, plot->heading.at[COL_EXIT_CODE]).kind != CELL_EMPTY)) {
            plot_skips(plot, REASON_OVER_BEFORE);
            continue;
        }
        struct bar bar = {walk.node, walk.depth - missing_above, 0, time_of(chart->cells[start], -HUGE_VAL),
                          time_of(chart->cells[end], HUGE_VAL)};
        if (!plot_shows_time(plot, bar.start, bar.end))
            continue;
        struct series *program = series_named(
            &plot->series, chart->cells[colour_by].text.len ? chart->cells[colour_by].text : STR("(none)"));
        bar.program = (size_t)(program - plot->series.all.items);
        if (heading_is(&plot->heading, TABLE_OF_SPANS))
            bar.depth = (size_t)fmin(fmax(time_of(cell_at(chart->cells, plot->heading.at[COL_DEPTH]), 0), 0), 10);
        VEC_PUSH(chart->bars, bar);
        bool has_start = bar.start > -HUGE_VAL, has_end = bar.end < HUGE_VAL;
        if (has_start || has_end) {
            program->weight++;
            chart->first = fmin(chart->first, has_start ? bar.start : bar.end);
            chart->last = fmax(chart->last, has_end ? bar.end : bar.start);
        }
    }
}

/* Drops the processes that ran through the whole recording, unless one of their descendants is kept. */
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

/* Replaces the plot's text, and the chart's cells. True if the name has a job. */
static bool name_bar(struct chart *chart, const struct bar *bar)
{
    const struct forest *forest = &chart->forest;
    const size_t *at = forest->heading.at;
    struct buf *text = &chart->plot->text;
    forest_cells(forest, bar->node, chart->cells);
    struct str job = at[COL_JOB] == NOT_FOUND ? job_of(text_at(chart->cells, at[COL_COMMAND_LINE]), &chart->job)
                                              : text_at(chart->cells, at[COL_JOB]);
    text->len = 0;
    buf_add(text,
            text_at(chart->cells, heading_is(&forest->heading, TABLE_OF_SPANS) ? at[COL_NAME] : forest->image_column));
    buf_char(text, ' ');
    buf_add(text, job.len ? path_base(job) : chart->cells[forest->id_column].text);
    return job.len;
}

static bool is_critical(const struct chart *chart, const struct bar *bar)
{
    return map_has(&chart->critical, bar->node);
}

/* Thin lanes leave room for few labels: critical bars first, then those with a job, then the longest. */
static void label_some(struct chart *chart, double top, double bottom)
{
    enum { LINE = 13 };
    size_t count = chart->bars.count;
    struct ranked *order = mem_zeroed(count, sizeof *order);
    bool taken[THIN_HEIGHT + 2 * LINE] = {0};
    for (size_t i = 0; i < count; i++) {
        const struct bar *bar = &chart->bars.items[i];
        double length =
            __builtin_isfinite(bar->end - bar->start) ? fmin(fmax(bar->end - bar->start, 0) * 1e4, 1e18) : 0;
        uint64_t rank = 2 * (uint64_t)is_critical(chart, bar) + name_bar(chart, bar);
        order[i] = (struct ranked){~(rank << 61 | (uint64_t)length), i};
    }
    sort_ranked(order, count);
    for (size_t i = 0; i < count; i++) {
        const struct bar *bar = &chart->bars.items[order[i].item];
        size_t y = (size_t)((bottom - top) * (double)order[i].item / (double)count);
        if (taken[y] || taken[y + LINE - 1])
            continue;
        memset(taken + y, true, LINE);
        name_bar(chart, bar);
        svg_text(chart->plot->svg, MARGIN + LABEL_WIDTH - 8, top + (double)y + 5,
                 is_critical(chart, bar) ? "r bold" : "r soft", buf_str(&chart->plot->text), LABEL_WIDTH - 8);
    }
    free(order);
}

/* Draws `count` bars as one, from the earliest start to the latest end. */
static void draw_lane(struct chart *chart, const struct axis *axis, const struct bar *bars, size_t count, double y,
                      double height)
{
    struct plot *plot = chart->plot;
    double start = bars->start, end = bars->end;
    bool critical = is_critical(chart, bars);
    for (size_t i = 1; i < count; i++) {
        start = fmin(start, bars[i].start);
        end = fmax(end, bars[i].end);
        critical |= is_critical(chart, &bars[i]);
    }
    bool whole = start > -HUGE_VAL && end < HUGE_VAL;
    name_bar(chart, bars);
    double indent = 10 * (double)MIN(bars->depth, 10);
    if (height >= 14)
        svg_text(plot->svg, MARGIN + indent, y + height / 2 + 4, "l", buf_str(&plot->text), LABEL_WIDTH - indent);
    if (count > 1)
        buf_printf(&plot->text, " and %zu more", count - 1);
    buf_puts(&plot->text, whole ? ": " : ": longer than is shown");
    if (whole)
        buf_amount(&plot->text, end - start, UNIT_MS);
    double left = axis_place(axis, fmax(start, axis->low)), right = axis_place(axis, fmin(end, axis->high)),
           gap = height >= 4 ? height / 6 : 0;
    const char *style = whole ? "" : "open";
    if (critical)
        style = height < 4 ? "critical fine" : "critical";
    svg_rect(plot->svg, left, y + gap, fmax(right - left, 1.5), fmax(height - 2 * gap, 0.8), style,
             chart->colours[bars->program], buf_str(&plot->text));
}

static void draw_chart(struct chart *chart)
{
    struct plot *plot = chart->plot;
    size_t count = chart->bars.count, per_lane = count / LANE_LIMIT + 1, lanes = (count + per_lane - 1) / per_lane;
    double height;
    if (count <= ROOMY_ROWS)
        height = 19;
    else if (count <= LABELLED_ROWS)
        height = 14;
    else
        height = THIN_HEIGHT / (double)lanes;
    double top = HEADING_HEIGHT + plot_legend(plot, NULL) + 8, bottom = top + height * (double)MAX(lanes, 1);
    struct axis axis = plot_time_axis(plot, chart->first, chart->last, MARGIN + LABEL_WIDTH);
    buf_puts(&plot->title, heading_is(&plot->heading, TABLE_OF_SPANS) ? "Spans" : "Lifetimes");
    plot_begin(plot, bottom + 52);
    plot_legend(plot, plot->svg);
    axis_draw_x(plot->svg, &axis, top, bottom, "Time");
    for (size_t lane = 0; lane < lanes; lane++)
        draw_lane(chart, &axis, chart->bars.items + lane * per_lane, MIN(per_lane, count - lane * per_lane),
                  top + height * (double)lane, height);
    if (count > LABELLED_ROWS)
        label_some(chart, top, bottom);
}

static bool begin(struct plot *plot)
{
    const char *advice = "try: etl2csv -t processes TRACE | csvplot";
    struct chart *chart = plot->own;
    *chart = (struct chart){.plot = plot, .first = HUGE_VAL, .last = -HUGE_VAL};
    plot->sink.needs.used = NULL;
    /* Steps of a build's own log have no process. */
    bool by_job = !heading_has(&plot->heading, COL_PID) && heading_has(&plot->heading, COL_JOB);
    return heading_require(&plot->heading, STR("Start"), advice, plot->diag) != NOT_FOUND &&
           heading_require(&plot->heading, STR("End"), advice, plot->diag) != NOT_FOUND &&
           forest_begin(&chart->forest, &plot->heading, (struct forest_ids){by_job ? "Job" : NULL, .may_be_flat = true},
                        plot->diag);
}

static void put_life(struct plot *plot, const struct cell *cells)
{
    forest_put(&((struct chart *)plot->own)->forest, cells);
}

/* A table of steps says which are critical. For processes that is inferred from their times. */
static void find_critical(struct chart *chart)
{
    const struct heading *heading = &chart->plot->heading;
    size_t mark = HEADING_FIRST(heading, COL_CRITICAL, COL_SLACK);
    for (uint32_t node = 0; mark != NOT_FOUND && node < chart->forest.row_count; node++) {
        forest_cells(&chart->forest, node, chart->cells);
        if (forest_number(chart->cells[mark]) == (heading_has(heading, COL_CRITICAL) ? FIXED_ONE : 0))
            map_put(&chart->critical, node, 1);
    }
    critical_path path = {0};
    if (mark == NOT_FOUND && heading_is(heading, TABLE_OF_PROCESSES))
        critical_find(&chart->forest, &path);
    for (size_t i = 0; path.count > 1 && i < path.count; i++)
        map_put(&chart->critical, path.items[i].node, 1);
    free(path.items);
}

static void draw(struct plot *plot)
{
    struct chart *chart = plot->own;
    forest_link(&chart->forest);
    chart->cells = arena_zeroed(&plot->arena, chart->forest.columns.count, sizeof *chart->cells);
    read_bars(chart, plot->heading.at[COL_START], plot->heading.at[COL_END]);
    if (chart->bars.count)
        buf_puts(&plot->subtitle, heading_has(&plot->heading, COL_SLACK)
                                      ? "One bar for each step."
                                      : "In tree order; a pale bar began or ended outside the recording.");
    find_critical(chart);
    buf_puts(&plot->subtitle, chart->critical.count ? " The critical path is outlined." : "");
    if (chart->bars.count > ROOMY_ROWS)
        drop_bystanders(chart);
    chart->colours = plot_colour_series(plot);
    draw_chart(chart);
}

static void release(struct plot *plot)
{
    struct chart *chart = plot->own;
    forest_free(&chart->forest);
    free(chart->bars.items);
    map_free(&chart->critical);
    buf_free(&chart->job);
}

const struct painter gantt_painter = {
    "gantt", .own_size = sizeof(struct chart), .begin = begin, .put = put_life, .draw = draw, .release = release};
