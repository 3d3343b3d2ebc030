/* Carries rows from the thread that makes a table to one that steps through it. */
#ifndef SOURCE_ETL_ROW_CHANNEL_H
#define SOURCE_ETL_ROW_CHANNEL_H

#include "os/os.h"
#include "table/sink.h"

enum { CHANNEL_BLOCKS = 4 };

struct row_channel {
    struct row_sink sink;
    const char *picks;
    struct diag *diag; /* the maker's */
    struct os_monitor *monitor;
    /* Set before `begun`: */
    struct heading heading;
    column_choice shown;
    struct cell *cells; /* the taker's row, by place among those shown */
    struct arena arena;
    /* Under the monitor: */
    bool begun, ended, abandoned;
    size_t filled, taken;
    struct buf blocks[CHANNEL_BLOCKS];
    size_t whole; /* the maker's: how much of the block that it fills is whole rows */
    /* The taker's: */
    const char *next, *end;
};

void row_channel_open(struct row_channel *channel, const char *picks, struct diag *diag);
/* The maker calls this last, whatever happened. */
void row_channel_end(struct row_channel *channel);
/* For the taker: waits for the columns, and then for each row. False if the maker has ended. */
bool row_channel_await_columns(struct row_channel *channel);
bool row_channel_next(struct row_channel *channel);
/* Makes the maker stop soon. */
void row_channel_abandon(struct row_channel *channel);
void row_channel_free(struct row_channel *channel);

#endif
