/* The samples table: each CPU sample joined to the stack records that follow it. */
#include <stdlib.h>

#include "trace/tables/images.h"

enum { CPU = ACTION_COLUMN_COUNT, MODULE, OFFSET, ADDRESS, SAMPLE_COUNT, STACK };

static const column_ref columns[] = {
    ACTION_COLUMNS, COL_CPU, COL_MODULE, COL_OFFSET, COL_ADDRESS, COL_COUNT, COL_STACK, ON_REQUEST(COL_COMMAND_LINE),
};

/* A stack can be logged well after its sample, so this many samples wait for theirs. */
enum { WAITING_LIMIT = 1 << 16, FRAME_LIMIT = 1024 };

struct sample {
    struct actor actor;
    int64_t ticks;
    uint64_t address;
    uint16_t cpu, count;
    VEC(uint64_t) frames; /* innermost first */
};

struct sample_walk {
    struct run *run;
    image_list images;
    VEC(struct sample) ring;
    size_t arrived;
    struct map waiting; /* sample_key to its place in the ring + 1 */
};

static uint64_t sample_key(uint32_t tid, int64_t ticks)
{
    return (uint64_t)ticks ^ (uint64_t)tid << 40;
}

static struct str module_name(struct run *run, const struct image *image)
{
    return image ? path_base(namer_path(&run->lens.namer, image->name).text) : STR("");
}

static bool put_sample(struct sample_walk *walk, const struct sample *sample)
{
    struct run *run = walk->run;
    if (!run_has(run, sample->actor, sample->ticks, sample->ticks))
        return true;
    struct buf *stack = &run->text;
    stack->len = 0;
    for (size_t i = sample->frames.count; i-- > 0;) {
        const struct image *image = images_find(&walk->images, sample->actor, sample->frames.items[i], sample->ticks);
        buf_add(stack, module_name(run, image));
        buf_puts(stack, image ? "+" : "");
        buf_commit(stack,
                   put_hex(buf_reserve(stack, NUMBER_ROOM), sample->frames.items[i] - (image ? image->base : 0)));
        buf_puts(stack, i ? ";" : "");
    }
    const struct image *image = images_find(&walk->images, sample->actor, sample->address, sample->ticks);
    char address[NUMBER_ROOM];
    struct cell cells[COUNT(columns)] = {
        [CPU] = cell_uint(sample->cpu),
        cell_text(module_name(run, image)),
        image ? cell_uint(sample->address - image->base) : NO_CELL,
        hex_cell(address, sample->address),
        cell_uint(sample->count),
        cell_text(buf_str(stack)),
    };
    return run_put_action(run, cells, sample->actor, sample->ticks);
}

static bool add_sample(struct sample_walk *walk, const struct etl_record *record)
{
    size_t place = walk->arrived++ % WAITING_LIMIT;
    bool fresh = place == walk->ring.count;
    if (fresh)
        VEC_PUSH(walk->ring, (struct sample){0});
    struct sample *sample = &walk->ring.items[place];
    if (!fresh) {
        map_remove(&walk->waiting, sample_key(sample->actor.tid, sample->ticks));
        if (!put_sample(walk, sample))
            return false;
    }
    sample->actor = lens_thread(&walk->run->lens, (uint32_t)etl_get(record, SLOT_THREAD), record->ticks,
                                (struct actor){0, 0, NULL});
    sample->ticks = record->ticks;
    sample->address = etl_get(record, SLOT_ADDRESS);
    sample->cpu = record->cpu;
    sample->count = (uint16_t)etl_get(record, SLOT_SIZE);
    sample->frames.count = 0;
    map_put(&walk->waiting, sample_key(sample->actor.tid, sample->ticks), place + 1);
    return true;
}

static void add_frames(struct sample *sample, struct str frames, size_t width)
{
    size_t count = MIN(frames.len / width, FRAME_LIMIT - sample->frames.count), at = sample->frames.count;
    if (!count)
        return;
    VEC_RESERVE(sample->frames, sample->frames.count + count);
    uint64_t *all = sample->frames.items;
    /* The kernel's part is the inner one, whichever is logged first. */
    if (load_uint(frames.ptr, width) >> (8 * width - 1))
        for (at = 0; at < sample->frames.count && all[at] >> (8 * width - 1);)
            at++;
    memmove(all + at + count, all + at, (sample->frames.count - at) * sizeof *all);
    for (size_t i = 0; i < count; i++)
        all[at + i] = load_uint(frames.ptr + i * width, width);
    sample->frames.count += count;
}

static bool visit(void *context, const struct etl_record *record)
{
    struct sample_walk *walk = context;
    struct run *run = walk->run;
    if (record->role == ROLE_SAMPLE)
        return add_sample(walk, record);
    uint32_t tid = (uint32_t)etl_get(record, SLOT_THREAD);
    uint64_t number =
        map_get(&walk->waiting, sample_key(tid, etl_ticks(run->trace, record->source, etl_get(record, SLOT_TIME))));
    struct sample *sample = number ? &walk->ring.items[number - 1] : NULL;
    if (!sample || sample->actor.tid != tid)
        return true;
    if (sample->actor.pid == NO_ID)
        sample->actor = lens_process(&run->lens, (uint32_t)etl_get(record, SLOT_PROCESS), tid, sample->ticks);
    /* A key's frames are logged when the key is given up. */
    const struct mark *definition =
        record->role == ROLE_STACK_KEY
            ? timeline_from(&run->model->stack_keys, etl_get(record, SLOT_KEY), record->ticks)
            : NULL;
    if (definition) {
        struct str stack = run->model->stacks.keys.items[definition->value];
        add_frames(sample, str_skip(stack, 1), stack.ptr[0] ? 8 : 4);
    } else if (record->role == ROLE_STACK) {
        add_frames(sample, etl_tail(record), etl_pointer_size(record));
    }
    return true;
}

static void write_samples(struct run *run)
{
    struct sample_walk walk = {.run = run};
    bool more = run_begin(run) && images_collect(run, &walk.images);
    images_sort(&walk.images);
    more = more &&
           model_walk(run->model, (struct etl_filter){ROLE(SAMPLE) | ROLE(STACK) | ROLE(STACK_KEY), 0}, visit, &walk);
    for (size_t i = walk.arrived - walk.ring.count; i < walk.arrived; i++) {
        more = more && put_sample(&walk, &walk.ring.items[i % WAITING_LIMIT]);
        free(walk.ring.items[i % WAITING_LIMIT].frames.items);
    }
    free(walk.ring.items);
    free(walk.images.items);
    map_free(&walk.waiting);
}

const struct trace_table samples_table = {
    .name = "samples",
    .help = "one row per CPU sample, with its stack",
    TABLE_COLUMNS(columns),
    .context = ACTOR_ROLES | ROLE(STACK_DEFINITION),
    .rows_from = ROLE(SAMPLE),
    .advice = "xperf -on PROC_THREAD+LOADER+PROFILE -stackwalk Profile, or wpr -start CPU",
    .capture_mask = UINT64_C(0x2) << 32,
    .activity = ACTIVITY,
    .write = write_samples,
};
