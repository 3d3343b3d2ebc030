/* How rows pass from whatever makes a table to whatever takes one: a filter or a writer. */
#ifndef TABLE_SINK_H
#define TABLE_SINK_H

#include "table/cell.h"
#include "table/heading.h"

struct combining {
    size_t width;
    VEC(size_t) keys, sums; /* no other column is looked at */
    size_t time;            /* a further key, which is rounded down to a multiple of `step`; or NOT_FOUND */
    fixed step;
    size_t refusal; /* rows with a refusal of fast I/O in this column are dropped; or NOT_FOUND */
};

/* Takes one table: `begin` once, then `put` with a cell per column. False means stop;
 * the sink has then recorded why. It copies what it needs of the heading. */
struct row_sink {
    bool (*begin)(struct row_sink *sink, const struct heading *heading);
    bool (*put)(struct row_sink *sink, const struct cell *cells);
    /* Of a filter: writes its result unless something failed, and frees it. The rows' origin must still be there.
     * A filter that is given another to write to ends that too. */
    void (*end)(struct row_sink *sink);

    /* The rest is optional, and only saves work or spares a guess. */

    /* Asked before `begin`: whether columns of UNIT_ANY should be looked through first, which takes a pass. */
    bool (*needs_units)(const struct row_sink *sink, const struct heading *heading);
    /* After `begin`: which columns it will look at, and in what unit a reader of text should take each. */
    const bool *used;
    const enum column_unit *units;
    /* After `begin`: a row need not be made if this says no to the text of its column `sieve`. */
    bool (*admits)(struct str text);
    size_t sieve;
    /* After `begin`: rows that differ only in their sums may be added up first, on any thread. `put_sum` takes those.
     */
    const struct combining *combining;
    bool (*put_sum)(struct row_sink *sink, const struct cell *cells, uint64_t rows);
    /* Together the same as `put`: a row's text can be made on any thread, and handed in later. */
    void (*format)(const struct row_sink *sink, struct buf *text, const struct cell *cells);
    bool (*put_formatted)(struct row_sink *sink, struct str rows);
    /* After `begin`: if not 0, `format` writes just this many first cells, as plain CSV. */
    size_t csv_columns;
};

static inline bool sink_uses(const struct row_sink *sink, size_t column)
{
    return !sink->used || sink->used[column];
}

static inline void sink_end(struct row_sink *sink)
{
    if (sink->end)
        sink->end(sink);
}

bool sink_always_needs_units(const struct row_sink *sink, const struct heading *heading);

/* For a producer: begins a table of these columns. */
bool sink_begin(struct row_sink *sink, const struct column *columns, size_t count);
bool sink_begin_known(struct row_sink *sink, const column_ref *refs, size_t count);

/* For a filter's `begin`: at first it reads no column. */
struct reading {
    bool *used;
    enum column_unit *units;
};

struct reading sink_reads(struct row_sink *sink, const struct heading *heading, struct arena *arena);

/* Each takes NOT_FOUND for a column that is absent. */
static inline void read_column(struct reading reading, size_t column)
{
    if (column != NOT_FOUND)
        reading.used[column] = true;
}

static inline void read_number(struct reading reading, size_t column)
{
    read_column(reading, column);
    if (column != NOT_FOUND && reading.units[column] == UNIT_ANY)
        reading.units[column] = UNIT_NUMBER;
}

static inline void read_text(struct reading reading, size_t column)
{
    read_column(reading, column);
    if (column != NOT_FOUND)
        reading.units[column] = UNIT_TEXT;
}

static inline struct cell cell_at(const struct cell *cells, size_t column)
{
    return column == NOT_FOUND ? NO_CELL : cells[column];
}

/* Empty for a number. */
static inline struct str text_at(const struct cell *cells, size_t column)
{
    return column != NOT_FOUND && cell_holds_text(&cells[column]) ? cells[column].text : STR("");
}

static inline fixed number_at(const struct cell *cells, size_t column)
{
    return column == NOT_FOUND ? FIXED_NONE : cell_number(&cells[column]);
}

#endif
