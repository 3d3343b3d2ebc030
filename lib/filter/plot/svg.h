/* The parts that every picture shares: frame, colours, text, axes and legend. */
#ifndef FILTER_PLOT_SVG_H
#define FILTER_PLOT_SVG_H

#include "table/sink.h"

#define PAGE_WIDTH 960.0
#define MARGIN 24.0
#define LABEL_WIDTH 250.0
#define HEADING_HEIGHT 64.0
#define CHARACTER_WIDTH 7.0 /* at most, on average, at the usual size */

/* Classes c0 to c6 are colours that colour-blind readers can tell apart, and c7 is grey, for the rest. */
enum { COLOURS = 7, GREY = COLOURS };

void svg_begin(struct buf *svg, double height, struct str title, struct str subtitle);
void svg_end(struct buf *svg);
/* `classes` may name l, m or r for the anchor. Text wider than `width` loses its middle. */
void svg_text(struct buf *svg, double x, double y, const char *classes, struct str text, double width);
/* `tooltip` may be empty. */
void svg_rect(struct buf *svg, double x, double y, double width, double height, const char *classes, unsigned colour,
              struct str tooltip);
void svg_dot(struct buf *svg, double x, double y, bool visible, unsigned colour, struct str tooltip);
void svg_line(struct buf *svg, double x1, double y1, double x2, double y2, const char *classes);
void svg_tooltip(struct buf *svg, struct str text);
double svg_text_width(struct str text);

struct legend_entry {
    struct str name;
    unsigned colour;
};

/* Draws below `top` if `svg` is not NULL, and returns the height that it takes. */
double svg_legend(struct buf *svg, double top, const struct legend_entry *entries, size_t count);

/* An amount with its unit, rounded for reading. */
void buf_amount(struct buf *text, double value, enum column_unit type);

struct axis {
    double low, high, step; /* in the data's unit */
    double from, to;        /* on the page */
    double unit;
    const char *unit_name;
};

/* Widens the range to round ticks, in the unit that suits it. */
struct axis axis_make(double low, double high, enum column_unit type, double from, double to);
double axis_place(const struct axis *axis, double value);
/* Ticks, grid lines across to the other axis's ends, and a title. */
void axis_draw_x(struct buf *svg, const struct axis *axis, double top, double bottom, const char *title);
void axis_draw_y(struct buf *svg, const struct axis *axis, double left, double right, const char *title);
/* 1, 2 or 5 times a power of ten, and at least `least`. */
double round_step(double least);

#endif
