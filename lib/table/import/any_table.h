/* Files into one stream of rows: our own strictly, and other programs' through their adapters. */
#ifndef TABLE_IMPORT_ANY_TABLE_H
#define TABLE_IMPORT_ANY_TABLE_H

#include "table/columns.h"
#include "table/row_filter.h"
#include "table/sink.h"

/* What a user or a tool can say about the tables to be read. */
enum date_order { DATES_UNSETTLED, DATES_MONTH_FIRST, DATES_DAY_FIRST };

/* Hands out tables that need not be in files, by the names that stand for their paths. */
struct table_supplier {
    /* Begins the sink, puts the rows and ends it. */
    void (*send)(const struct table_supplier *supplier, const char *name, struct row_sink *sink, struct diag *diag);
    void *context;
};

struct table_options {
    const struct table_supplier *supplier; /* if set, table_run takes its table from there */
    const char *encoding;                  /* NULL unless the user named one */
    char decimal_mark;                     /* 0 to decide from each column */
    enum date_order date_order;
    bool times_only_order; /* dates may stay ambiguous if they sort the same either way */
    bool accept_procmon;
    bool is_one_run; /* so an archive of several tables is refused, and not added up */
    struct row_request rows;
    struct input *opened;               /* the first path, already at its member; the table closes it */
    const enum column_id *live_columns; /* see json_rows_convert */
    /* For advice on input of the wrong kind: the end of a pipeline that would work, and whether it wants processes. */
    const char *consumer;
    bool wants_processes;
};

/* any_table.c */
/* Several files with the same columns are one table. The paths must outlive it. NULL on failure. */
struct table *table_open(const char *const *paths, size_t count, struct table_options options, struct diag *diag);
const struct heading *table_heading(const struct table *table);
/* Gives each column of UNIT_ANY the unit that most of its cells have. It reads ahead to do so. */
bool table_settle_units(struct table *table);
/* Before table_send. */
bool table_has_rows(struct table *table);
/* Begins the sink and puts every row. A malformed one is reported as damage. */
bool table_send(struct table *table, struct row_sink *sink);
void table_close(struct table *table);

/* All of that, and then the end of a filter. */
bool table_run(const char *const *paths, size_t count, struct table_options options, struct row_sink *filter,
               struct diag *diag);

/* folded.c */
/* Like table_run, but folded stacks are read too, as a table of Stack and Count. */
bool stacks_run(const char *const *paths, size_t count, struct table_options options, struct row_sink *filter,
                struct diag *diag);

#endif
