#include "trace/tables/images.h"

#include <stdlib.h>

#include "base/sort.h"

enum { KERNEL_SPACE = 0, SYSTEM_PID = 4 };

struct image_walk {
    struct run *run;
    image_list *images;
    struct dict places; /* a space and a base */
    VEC(size_t) latest; /* by place */
};

static uint64_t space_of(struct actor actor)
{
    return !actor.pid ? KERNEL_SPACE : actor.process ? actor.process->instance : UINT64_C(1) << 32 | actor.pid;
}

static bool visit_record(void *context, const struct etl_record *record)
{
    struct image_walk *walk = context;
    uint32_t pid = etl_has(record, SLOT_PROCESS) ? (uint32_t)etl_get(record, SLOT_PROCESS) : record->pid;
    bool loads = record->role == ROLE_IMAGE_BEGIN;
    struct image seen = {
        .actor = lens_process(&walk->run->lens, pid, loads && pid == record->pid ? record->tid : NO_ID, record->ticks),
        .base = etl_get(record, SLOT_ADDRESS),
        .size = etl_get(record, SLOT_SIZE),
        .start = loads ? record->ticks : UNKNOWN,
        .end = UNKNOWN,
        .name = namer_add(&walk->run->lens.namer, etl_tail_text(record)),
    };
    /* A driver that loads during the recording is reported in the System process. */
    seen.space = pid == SYSTEM_PID && seen.base >> (record->wide ? 63 : 31) ? KERNEL_SPACE : space_of(seen.actor);
    uint64_t place[] = {seen.space, seen.base};
    size_t number = dict_add(&walk->places, BYTES_OF(place));
    if (number == walk->latest.count)
        VEC_PUSH(walk->latest, NOT_FOUND);
    size_t *latest = &walk->latest.items[number];
    if (*latest == NOT_FOUND || loads || walk->images->items[*latest].end != UNKNOWN) {
        *latest = walk->images->count;
        VEC_PUSH(*walk->images, seen);
    }
    if (record->role == ROLE_IMAGE_END)
        walk->images->items[*latest].end = record->ticks;
    return true;
}

bool images_collect(struct run *run, image_list *images)
{
    struct image_walk walk = {.run = run, .images = images};
    bool whole = model_walk(run->model, model_one_source(run->model, IMAGE_ROLES, IMAGE_ROLES), visit_record, &walk);
    dict_free(&walk.places);
    free(walk.latest.items);
    return whole;
}

static int by_place(const void *left, const void *right, void *context)
{
    (void)context;
    const struct image *a = left, *b = right;
    return a->space != b->space ? COMPARE(a->space, b->space) : COMPARE(a->base, b->base);
}

void images_sort(image_list *images)
{
    VEC_SORT(*images, by_place, NULL);
    for (size_t i = 0; i < images->count; i++) {
        struct image *image = &images->items[i];
        image->reach = MAX(image->base + MIN(image->size, ~image->base),
                           i && image[-1].space == image->space ? image[-1].reach : 0);
    }
}

static const struct image *find_in_space(const image_list *images, uint64_t space, uint64_t address, int64_t ticks)
{
    enum { TRIES = 4096 }; /* keeps a crafted trace from taking quadratic time */
    const struct image wanted = {.space = space, .base = address};
    size_t low = 0;
    for (size_t high = images->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (by_place(&images->items[middle], &wanted, NULL) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t i = low;
         i-- > 0 && i + TRIES > low && images->items[i].space == space && images->items[i].reach > address;) {
        const struct image *image = &images->items[i];
        if (address - image->base < image->size && image->start <= ticks &&
            (image->end == UNKNOWN || ticks <= image->end))
            return image;
    }
    return NULL;
}

const struct image *images_find(const image_list *images, struct actor actor, uint64_t address, int64_t ticks)
{
    const struct image *image = find_in_space(images, space_of(actor), address, ticks);
    return image ? image : find_in_space(images, KERNEL_SPACE, address, ticks);
}

static const column_ref columns[] = {
    LIFE_COLUMNS, COL_FILE_NAME, COL_BASE, COL_SIZE, ON_REQUEST(COL_COMMAND_LINE),
};

static void write_images(struct run *run)
{
    image_list images = {0};
    bool more = run_begin(run) && images_collect(run, &images);
    for (size_t i = 0; more && i < images.count; i++) {
        const struct image *image = &images.items[i];
        char base[NUMBER_ROOM];
        struct cell cells[COUNT(columns)] = {[LIFE_COLUMN_COUNT] = namer_path(&run->lens.namer, image->name),
                                             hex_cell(base, image->base),
                                             cell_uint(image->size)};
        more = run_put_life(run, cells, image->actor, image->start, image->end);
    }
    free(images.items);
}

const struct trace_table images_table = {
    .name = "images",
    .help = "one row per program or library that a process had loaded",
    TABLE_COLUMNS(columns),
    .context = ACTOR_ROLES | ROLE(VOLUME),
    .rows_from = IMAGE_ROLES,
    .advice = "xperf -on PROC_THREAD+LOADER, or the WPR keyword Loader",
    .capture_mask = 0x4,
    .write = write_images,
};
