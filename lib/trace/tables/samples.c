/* The samples table: each CPU sample joined to the stack records that follow it. */
#include <stdlib.h>

#include "base/quoting.h"
#include "trace/tables/images.h"

enum { CPU = ACTION_COLUMN_COUNT, MODULE, OFFSET, ADDRESS, SAMPLE_COUNT, STACK };

static const struct column columns[] = {
    ACTION_COLUMNS,
    {"Cpu", COLUMN_KEY, "processor", false},
    {"Module", COLUMN_TEXT, "the image that was running", false},
    {"Offset", COLUMN_ID, "in that image", false},
    {"Address", COLUMN_TEXT, "the instruction pointer", false},
    {"Count", COLUMN_COUNT, "samples that this row stands for", false},
    {"Stack", COLUMN_TEXT, "module+offset frames, outermost first, between semicolons", false},
    COMMAND_LINE_COLUMN,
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
    struct model *model;
    image_list images;
    VEC(struct sample) ring;
    size_t arrived;
    struct map waiting; /* sample_key to its place in the ring + 1 */
};

static uint64_t sample_key(uint32_t tid, int64_t ticks)
{
    return (uint64_t)ticks ^ (uint64_t)tid << 40;
}

static struct str module_name(struct model *model, const struct image *image)
{
    return image ? path_base(names_path(&model->names, image->name).text) : STR("");
}

static bool put_sample(struct sample_walk *walk, const struct sample *sample)
{
    struct model *model = walk->model;
    if (!scope_has(model, sample->actor, sample->ticks, sample->ticks))
        return true;
    struct buf *stack = &model->text;
    stack->len = 0;
    for (size_t i = sample->frames.count; i-- > 0;) {
        const struct image *image = images_find(&walk->images, sample->actor, sample->frames.items[i], sample->ticks);
        buf_add(stack, module_name(model, image));
        buf_puts(stack, image ? "+" : "");
        buf_commit(stack,
                   put_hex(buf_reserve(stack, NUMBER_ROOM), sample->frames.items[i] - (image ? image->base : 0)));
        buf_puts(stack, i ? ";" : "");
    }
    const struct image *image = images_find(&walk->images, sample->actor, sample->address, sample->ticks);
    char address[NUMBER_ROOM];
    struct cell cells[COUNT(columns)] = {
        [CPU] = cell_uint(sample->cpu),
        cell_text(module_name(model, image)),
        image ? cell_uint(sample->address - image->base) : NO_CELL,
        hex_cell(address, sample->address),
        cell_uint(sample->count),
        cell_text(buf_str(stack)),
    };
    return model_put_action(model, cells, sample->actor, sample->ticks);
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
    sample->actor =
        model_thread(walk->model, (uint32_t)etl_get(record, SLOT_THREAD), record->ticks, (struct actor){0, 0, NULL});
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
    struct model *model = walk->model;
    if (record->role == ROLE_SAMPLE)
        return add_sample(walk, record);
    uint32_t tid = (uint32_t)etl_get(record, SLOT_THREAD);
    uint64_t number =
        map_get(&walk->waiting, sample_key(tid, etl_ticks(model->trace, record->source, etl_get(record, SLOT_TIME))));
    struct sample *sample = number ? &walk->ring.items[number - 1] : NULL;
    if (!sample || sample->actor.tid != tid)
        return true;
    if (sample->actor.pid == NO_ID)
        sample->actor = model_process(model, (uint32_t)etl_get(record, SLOT_PROCESS), tid, sample->ticks);
    /* A key's frames are logged when the key is given up. */
    const struct mark *definition = record->role == ROLE_STACK_KEY
                                        ? timeline_from(&model->stack_keys, etl_get(record, SLOT_KEY), record->ticks)
                                        : NULL;
    if (definition) {
        struct str stack = model->stacks.keys.items[definition->value];
        add_frames(sample, str_skip(stack, 1), stack.ptr[0] ? 8 : 4);
    } else if (record->role == ROLE_STACK) {
        add_frames(sample, etl_tail(record), etl_pointer_size(record));
    }
    return true;
}

static void write_samples(struct model *model)
{
    struct sample_walk walk = {.model = model};
    bool more = model_begin(model) && images_collect(model, &walk.images);
    images_sort(&walk.images);
    more = more && model_walk(model, (struct etl_filter){ROLES(SAMPLE, STACK_KEY), 0}, visit, &walk);
    for (size_t i = walk.arrived - walk.ring.count; i < walk.arrived; i++) {
        more = more && put_sample(&walk, &walk.ring.items[i % WAITING_LIMIT]);
        free(walk.ring.items[i % WAITING_LIMIT].frames.items);
    }
    free(walk.ring.items);
    free(walk.images.items);
    map_free(&walk.waiting);
}

const struct trace_table samples_table = {
    "samples",
    "one row per CPU sample, with its stack",
    columns,
    COUNT(columns),
    ACTOR_ROLES | ROLE(STACK_DEFINITION),
    ROLE(SAMPLE),
    "xperf -on PROC_THREAD+LOADER+PROFILE -stackwalk Profile, or wpr -start CPU",
    UINT64_C(0x2) << 32,
    write_samples,
};

struct folder {
    struct row_sink sink;
    struct dict stacks;
    VEC(uint64_t) counts;
    struct buf raw;
};

static bool begin_folding(struct row_sink *sink, const struct column *own, size_t count)
{
    (void)sink;
    (void)own;
    (void)count;
    return true;
}

static bool fold(struct row_sink *sink, const struct cell *cells)
{
    struct folder *folder = (struct folder *)sink;
    struct buf *raw = &folder->raw;
    raw->len = 0;
    buf_add(raw, cells[ACTION_IMAGE].kind == CELL_EMPTY ? STR("(unknown)") : cells[ACTION_IMAGE].text);
    buf_char(raw, ';');
    if (cells[STACK].kind != CELL_EMPTY) {
        buf_cell(raw, &cells[STACK]);
    } else if (cells[MODULE].kind != CELL_EMPTY) {
        buf_cell(raw, &cells[MODULE]);
        buf_char(raw, '+');
        buf_commit(raw, put_hex(buf_reserve(raw, NUMBER_ROOM), cells[OFFSET].natural));
    } else {
        buf_cell(raw, &cells[ADDRESS]);
    }
    size_t number = dict_add(&folder->stacks, buf_str(raw));
    if (number == folder->counts.count)
        VEC_PUSH(folder->counts, 0);
    folder->counts.items[number] += cells[SAMPLE_COUNT].natural;
    return true;
}

bool trace_query_folded(const struct trace_query *query, struct output *out, struct diag *diag)
{
    struct folder folder = {.sink = {.begin = begin_folding, .put = fold}};
    bool more = trace_query_run(query, &folder.sink, diag);
    for (size_t i = 0; more && i < folder.counts.count; i++) {
        buf_visible(&out->buf, folder.stacks.keys.items[i]);
        buf_char(&out->buf, ' ');
        buf_uint(&out->buf, folder.counts.items[i]);
        buf_char(&out->buf, '\n');
        more = output_drain(out);
    }
    dict_free(&folder.stacks);
    free(folder.counts.items);
    buf_free(&folder.raw);
    return more;
}
