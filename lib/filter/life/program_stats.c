#include "filter/life/program_stats.h"

#include <stdlib.h>

#include "base/sort.h"
#include "table/common_tables.h"
#include "table/quantiles.h"
#include "table/tracker.h"

struct life_stats {
    struct row_sink sink, *out;
    struct diag *diag;
    struct dict images;
    VEC(struct life_span {
        size_t image;
        int64_t start, end; /* UNKNOWN if outside the recording */
    }) spans;
    struct quantiles durations;
    int64_t first, last; /* the recording */
};

struct program {
    size_t image;
    uint64_t count;
    fixed alive_ns;
    int64_t covered_to;
    struct spread spread;
};

static bool begin(struct row_sink *sink, const struct heading *heading)
{
    (void)sink;
    (void)heading;
    return true;
}

static bool put(struct row_sink *sink, const struct cell *cells)
{
    struct life_stats *stats = (struct life_stats *)sink;
    int64_t start = fixed_ns(number_at(cells, PROCESS_START)), end = fixed_ns(number_at(cells, PROCESS_END)),
            duration = fixed_ns(number_at(cells, PROCESS_DURATION));
    struct life_span span = {dict_add(&stats->images, text_at(cells, PROCESS_IMAGE)), start, end};
    span.end = life_is_over_before(start != UNKNOWN, end != UNKNOWN, cells[PROCESS_EXIT_CODE].kind != CELL_EMPTY)
                   ? UNKNOWN + 1
                   : end;
    VEC_PUSH(stats->spans, span);
    if (duration != UNKNOWN)
        quantiles_add(&stats->durations, span.image, (fixed)duration * FIXED_NS);
    stats->first = MIN(stats->first, start != UNKNOWN ? start : end != UNKNOWN ? end : 0);
    stats->last = MAX(stats->last, MAX(start, end));
    return true;
}

static int by_start(const void *a, const void *b, void *context)
{
    (void)context;
    return COMPARE(((const struct life_span *)a)->start, ((const struct life_span *)b)->start);
}

static int by_falling_total(const void *left, const void *right, void *context)
{
    const struct program *a = left, *b = right;
    const struct str *names = context;
    return a->spread.total != b->spread.total ? COMPARE(b->spread.total, a->spread.total)
                                              : str_compare(names[a->image], names[b->image]);
}

static void write_programs(struct life_stats *stats, struct row_sink *sink)
{
    const struct column columns[] = {
        column_of(COL_IMAGE_NAME),    column_of(COL_COUNT),        column_in(COL_TOTAL, UNIT_MS),
        column_in(COL_MEAN, UNIT_MS), column_in(COL_P50, UNIT_MS), column_in(COL_P95, UNIT_MS),
        column_in(COL_MAX, UNIT_MS),  column_of(COL_SHARE),        column_in(ON_REQUEST(COL_COMPLETE), UNIT_WHOLE)};
    size_t count = stats->images.keys.count;
    struct program *programs = mem_zeroed(count, sizeof *programs);
    quantiles_seal(&stats->durations, NULL);
    for (size_t i = 0; i < count; i++)
        programs[i] =
            (struct program){.image = i, .covered_to = stats->first, .spread = quantiles_of(&stats->durations, i)};
    VEC_SORT(stats->spans, by_start, NULL);
    for (size_t i = 0; i < stats->spans.count; i++) {
        const struct life_span *span = &stats->spans.items[i];
        struct program *program = &programs[span->image];
        int64_t start = MAX(span->start, program->covered_to),
                end = MAX(span->end == UNKNOWN ? stats->last : span->end, start);
        program->count++;
        program->alive_ns += (fixed)end - start;
        program->covered_to = end;
    }
    sort_stable(programs, count, sizeof *programs, by_falling_total, stats->images.keys.items);
    bool more = sink_begin(sink, columns, COUNT(columns));
    for (const struct program *program = programs; more && program < programs + count; program++) {
        const struct spread *spread = &program->spread;
        more = sink->put(
            sink, (struct cell[]){cell_text(stats->images.keys.items[program->image]), cell_uint(program->count),
                                  cell_fixed(spread->total, 4), cell_fixed(spread->mean, 4), cell_fixed(spread->p50, 4),
                                  cell_fixed(spread->p95, 4), cell_fixed(spread->max, 4),
                                  cell_fixed(fixed_percent(program->alive_ns, (fixed)stats->last - stats->first), 2),
                                  cell_uint(spread->count)});
    }
    free(programs);
}

static void end(struct row_sink *sink)
{
    struct life_stats *stats = (struct life_stats *)sink;
    if (!stats->diag->failed)
        write_programs(stats, stats->out);
    sink_end(stats->out);
    dict_free(&stats->images);
    free(stats->spans.items);
    quantiles_free(&stats->durations);
    free(stats);
}

struct row_sink *program_stats_new(struct row_sink *out, struct diag *diag)
{
    struct life_stats *stats = NEW(struct life_stats);
    *stats = (struct life_stats){.sink = {.begin = begin, .put = put, .end = end}, .out = out, .diag = diag};
    return &stats->sink;
}
