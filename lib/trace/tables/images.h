/* The programs and libraries that each process had mapped, and when. */
#ifndef TRACE_TABLES_IMAGES_H
#define TRACE_TABLES_IMAGES_H

#include "trace/tables/run.h"

struct image {
    struct actor actor;
    uint64_t base, size;
    int64_t start, end; /* UNKNOWN if outside the recording */
    uint32_t name;
    uint64_t space; /* whose addresses these are */
    uint64_t reach; /* once sorted: the highest end so far in that space */
};

typedef VEC(struct image) image_list;

/* In order of first appearance. */
bool images_collect(struct run *run, image_list *images);
/* Sorts the list for images_find. */
void images_sort(image_list *images);
/* The image of the process, or else of the kernel, that holds the address; or NULL. */
const struct image *images_find(const image_list *images, struct actor actor, uint64_t address, int64_t ticks);

#endif
