/* A verdict as a JUnit file. */
#ifndef FILTER_DIFF_JUNIT_H
#define FILTER_DIFF_JUNIT_H

#include "filter/diff/gate.h"

void junit_write(const struct gate *gate, struct buf *xml);

#endif
