/* Dates and times as people and their programs write them. */
#ifndef TABLE_IMPORT_MOMENT_H
#define TABLE_IMPORT_MOMENT_H

#include "base/number.h"

/* "17:39:54.5", "7:37:18 PM", the same in other languages, or "39:54.5", in units of 100 ns.
 * Takes it off the front of `text`. */
bool clock_parse(struct str *text, int64_t *time);

/* A date and time, as FILETIMEs under both readings of "1/8/2026". Where only one
 * reading is possible the other is UNKNOWN; where the order is beyond warning they are equal. */
struct moment {
    int64_t month_first, day_first;
    bool utc;
};

bool moment_parse(struct str text, struct moment *moment);

/* A length of time as .NET writes it: "1.02:03:04.5", or in JSON {"Ticks":5,...}. In the same units. */
bool timespan_parse(struct str text, int64_t *time);
/* Whether a clock is like "39:54.5", which is all that a spreadsheet keeps of a time of day. */
bool clock_lacks_hours(struct str text);

#endif
