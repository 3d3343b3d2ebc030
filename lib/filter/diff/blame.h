/* The files that someone edited, as far as two summaries of I/O show them. */
#ifndef FILTER_DIFF_BLAME_H
#define FILTER_DIFF_BLAME_H

#include "filter/diff/diff.h"

/* A file that the new build read and did not write, and that is new to it or larger. */
struct changed_source {
    struct str path;
    bool is_new, is_of_system;
    fixed old, new; /* of the metric */
    size_t jobs;    /* that read it; 0 unless Job is a key */
};

typedef VEC(struct changed_source) changed_sources;

/* Those whose readers account for a rise of the metric, the likeliest edit first. The caller frees the list. */
changed_sources blame_find(const struct diff *diff, size_t metric);
/* Adds a colon and the edit in words, or nothing. */
void blame_describe(const struct diff *diff, size_t metric, struct buf *sentence);

#endif
