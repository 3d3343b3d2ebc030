#include "filter/stacks/folded.h"

#include <stdlib.h>

#include "base/map.h"
#include "base/quoting.h"

struct folder {
    struct row_sink sink;
    struct output *out;
    size_t at[COL_LIMIT];
    struct dict stacks;
    VEC(uint64_t) counts;
    struct buf raw;
};

static bool begin(struct row_sink *sink, const struct heading *heading)
{
    memcpy(((struct folder *)sink)->at, heading->at, sizeof heading->at);
    return true;
}

static bool put(struct row_sink *sink, const struct cell *cells)
{
    struct folder *folder = (struct folder *)sink;
    const size_t *at = folder->at;
    struct buf *raw = &folder->raw;
    raw->len = 0;
    buf_add(raw, text_at(cells, at[COL_IMAGE_NAME]).len ? text_at(cells, at[COL_IMAGE_NAME]) : STR("(unknown)"));
    buf_char(raw, ';');
    if (text_at(cells, at[COL_STACK]).len) {
        buf_cell(raw, &cells[at[COL_STACK]]);
    } else if (text_at(cells, at[COL_MODULE]).len) {
        buf_cell(raw, &cells[at[COL_MODULE]]);
        buf_char(raw, '+');
        buf_commit(raw, put_hex(buf_reserve(raw, NUMBER_ROOM), cells[at[COL_OFFSET]].natural));
    } else {
        buf_cell(raw, &cells[at[COL_ADDRESS]]);
    }
    size_t number = dict_add(&folder->stacks, buf_str(raw));
    if (number == folder->counts.count)
        VEC_PUSH(folder->counts, 0);
    folder->counts.items[number] += cells[at[COL_COUNT]].natural;
    return true;
}

static void end(struct row_sink *sink)
{
    struct folder *folder = (struct folder *)sink;
    struct output *out = folder->out;
    for (size_t i = 0; !out->diag->failed && i < folder->counts.count && output_drain(out); i++) {
        buf_visible(&out->buf, folder->stacks.keys.items[i]);
        buf_char(&out->buf, ' ');
        buf_uint(&out->buf, folder->counts.items[i]);
        buf_char(&out->buf, '\n');
    }
    for (size_t i = 0; i < out->diag->gaps.count; i++)
        buf_printf(&out->buf, "%s 0\n", out->diag->gaps.causes[i]);
    dict_free(&folder->stacks);
    free(folder->counts.items);
    buf_free(&folder->raw);
    free(folder);
}

struct row_sink *folded_new(struct output *out)
{
    struct folder *folder = NEW(struct folder);
    *folder = (struct folder){.sink = {.begin = begin, .put = put, .end = end}, .out = out};
    return &folder->sink;
}
