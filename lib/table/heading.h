/* A table's columns, where each known one is, and what sort of table that makes it. */
#ifndef TABLE_HEADING_H
#define TABLE_HEADING_H

#include "base/diag.h"
#include "table/columns.h"

/* Where rows come from. Their producer keeps it up to date. */
struct row_origin {
    const char *name;
    uint64_t line;
    uint32_t part;         /* changes with each file, and with each header in files that were joined */
    bool counts_rows;      /* `line` is the number of a row, in a form that has no such lines */
    bool live;             /* more rows may be long in coming */
    bool has_our_names;    /* its header is one that we write */
    bool lists_operations; /* its program is known to list file or disk operations */
    /* Optional; see heading_settle_units. */
    bool (*settle_units)(void *reader);
    void *reader;
};

enum table_kind_id {
    TABLE_OF_EVENTS,           /* a trace's records, whose further columns are payload fields */
    TABLE_OF_GATE_SUMS,        /* from iosum --gate */
    TABLE_OF_GATE_OPERATIONS,  /* what iosum --gate hands to its group-by */
    TABLE_OF_IO_SUMS,          /* from iosum on I/O, with its usual sums */
    TABLE_OF_SUMS,             /* from iosum on any table */
    TABLE_OF_OPERATIONS,       /* on files or disks, of which only some move data */
    TABLE_OF_STARTS_AND_EXITS, /* of processes */
    TABLE_OF_SPANS,
    TABLE_OF_INTERRUPTS,
    TABLE_OF_OBJECTS, /* allocations or exceptions, by their type */
    TABLE_OF_COMPILES,
    TABLE_OF_COLLECTIONS,
    TABLE_OF_WAITS,
    TABLE_OF_STEPS,     /* of a build */
    TABLE_OF_SNAPSHOTS, /* a row is a process at one moment */
    TABLE_OF_PROCESSES,
    TABLE_OF_HISTORY, /* tstrend's series */
    TABLE_OF_CHANGES, /* tsdiff's output */
    TABLE_OF_OTHER,
};

/* What a table's rows are. Lists of columns end with COL_NONE. */
struct table_kind {
    enum table_kind_id id;
    enum column_id has[6], lacks[4]; /* the columns by which it is known, in any order */
    enum { FROM_ANYWHERE, FROM_US, FROM_NO_EXPORT, FROM_EXPORT } source; /* an export is one that lists operations */
    enum column_id keys[3];    /* by which iosum groups and sorts it, after its process */
    enum column_id amounts[3]; /* which iosum sums; if there are none, every column that adds up */
};

struct heading {
    const struct column *columns;
    size_t count;
    const struct row_origin *origin;
    size_t at[COL_LIMIT]; /* NOT_FOUND for a column that is absent */
    const struct table_kind *kind;
    bool is_live; /* someone may be waiting for each row */
};

typedef VEC(size_t) column_choice;

/* What a gate's summary has besides its keys and its sums. It need not have all of them. */
enum { GATE_COLUMN_COUNT = 7 };
extern const enum column_id gate_columns[GATE_COLUMN_COUNT];
bool is_gate_column(enum column_id id);
/* Some of those names are common words, so they have their units only in such a summary. */
struct column gate_summary_column(enum column_id id);

/* Points at the columns. `origin` is NULL for rows that come from no file. */
void heading_init(struct heading *heading, const struct column *columns, size_t count, const struct row_origin *origin);
/* For a sink's `begin`: has the reader look through the columns of UNIT_ANY and give each its unit, which takes a pass.
 */
static inline bool heading_settle_units(const struct heading *heading)
{
    return !heading->origin->settle_units || heading->origin->settle_units(heading->origin->reader);
}
/* The same, if any column needs it. A sink that passes on a copy of the columns must, as the reader cannot reach that.
 */
bool heading_settle_for_copy(const struct heading *heading);

/* The copy's columns live in the arena. */
void heading_copy(struct heading *copy, const struct heading *heading, struct arena *arena);
/* Corrects the kinds of columns that mean something else in this sort of table. */
void heading_refine(struct heading *heading, struct column *columns);

static inline bool heading_has(const struct heading *heading, enum column_id id)
{
    return heading->at[id] != NOT_FOUND;
}

static inline bool heading_is(const struct heading *heading, enum table_kind_id id)
{
    return heading->kind->id == id;
}

/* Whether iosum wrote it. Each column that is no measure is then a key. */
static inline bool heading_is_of_sums(const struct heading *heading)
{
    return heading_is(heading, TABLE_OF_GATE_SUMS) || heading_is(heading, TABLE_OF_IO_SUMS) ||
           heading_is(heading, TABLE_OF_SUMS);
}

static inline bool heading_is_of_gate(const struct heading *heading)
{
    return heading_is(heading, TABLE_OF_GATE_SUMS) || heading_is(heading, TABLE_OF_GATE_OPERATIONS);
}

/* These can hold for a table of any kind. */
bool heading_has_io(const struct heading *heading);        /* bytes or times of I/O */
bool heading_has_lives(const struct heading *heading);     /* a Start and an End */
bool heading_has_actions(const struct heading *heading);   /* a row is one thing that a thread did */
bool heading_has_buckets(const struct heading *heading);   /* sums by time */
bool heading_has_intervals(const struct heading *heading); /* readings over the Duration from Time */
bool heading_has_rates(const struct heading *heading);     /* readings that do not add up */

/* The place of the first of these columns that is there; COL_NONE ends the list. */
size_t heading_first(const struct heading *heading, const enum column_id *ids);
#define HEADING_FIRST(heading, ...) heading_first(heading, (const enum column_id[]){__VA_ARGS__, COL_NONE})

/* By our name, or else by the file's. NOT_FOUND if absent. */
size_t heading_find(const struct heading *heading, struct str name);
/* The same, but quick if the guess is right. */
size_t heading_find_near(const struct heading *heading, struct str name, size_t likely);
/* Like heading_find, but a missing column is a failure whose message ends with `advice`. */
size_t heading_require(const struct heading *heading, struct str name, const char *advice, struct diag *diag);

/* A text that lives until the end of the statement, for messages. */
struct message_part {
    char text[400];
};
/* Like "name:line". */
struct message_part origin_place(const struct row_origin *origin);
/* The names, between commas; cut short if they are many. */
struct message_part columns_listed(const struct column *columns, size_t count);

/* optional_columns.c */
/* Like "etl2csv gives it with -c +Function"; empty if that is not so for this table. */
struct message_part heading_how_to_add(const struct heading *heading, struct str name);

#endif
