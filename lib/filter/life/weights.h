/* Weighted time: each moment is shared among the processes then alive with no live child. */
#ifndef FILTER_LIFE_WEIGHTS_H
#define FILTER_LIFE_WEIGHTS_H

#include "base/number.h"
#include "table/process/tracker.h"

/* The lives have their parents, and all their times. Fills a weight per life, in milliseconds. */
void weigh_lives(const struct tracker *tracker, fixed *weights);

#endif
