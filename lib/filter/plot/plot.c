#include "filter/plot/plot.h"

#include <stdlib.h>

bool plot_amount(const struct plot *plot, const struct cell *cells, double *value)
{
    fixed number = plot->y == NOT_FOUND ? FIXED_ONE : number_at(cells, plot->y);
    *value = number == FIXED_NONE ? 0 : fixed_double(number);
    return number != FIXED_NONE;
}

void plot_describe_keys(const struct plot *plot, struct buf *text)
{
    for (size_t i = 0; i < plot->keys.count; i++)
        buf_printf(text, "%s%s", i ? ", " : " by ", plot->heading.columns[plot->keys.items[i]].name);
}

void plot_begin(struct plot *plot, double height)
{
    const struct gaps *gaps = &plot->diag->gaps;
    if (gaps->count) {
        plot->subtitle.len = 0;
        buf_puts(&plot->subtitle, "Incomplete:");
        for (size_t i = 0; i < gaps->count; i++)
            buf_printf(&plot->subtitle, " %s", gaps->causes[i]);
    }
    svg_begin(plot->svg, height, plot->request->title ? str_of(plot->request->title) : buf_str(&plot->title),
              plot->subtitle.len || plot->rows ? buf_str(&plot->subtitle) : STR("The table has no rows."));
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

bool plot_shows_metric(struct plot *plot, const struct cell *cells)
{
    struct str metric = text_at(cells, plot->heading.at[COL_METRIC]);
    if (!plot->metric.len && metric.len)
        plot->metric = str_copy(&plot->arena, metric);
    return names_match(metric, plot->metric);
}

void plot_name_metric(struct plot *plot)
{
    if (plot->metric.len && plot->amount.kind != KIND_RATIO)
        plot->amount =
            (struct column){plot->metric.ptr, .unit = column_of(column_named(plot->metric)).unit, .kind = KIND_AMOUNT};
}
