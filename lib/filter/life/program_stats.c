#include <stdlib.h>

#include "base/sort.h"
#include "filter/life/pairing.h"

static const struct column columns[] = {
    {"ImageName", COLUMN_TEXT, "", false}, {"Count", COLUMN_COUNT, "", false},  {"Total", COLUMN_DURATION, "", false},
    {"Mean", COLUMN_DURATION, "", false},  {"P50", COLUMN_DURATION, "", false}, {"P95", COLUMN_DURATION, "", false},
    {"Max", COLUMN_DURATION, "", false},   {"Share", COLUMN_RATIO, "", false},  {"Complete", COLUMN_COUNT, "", true},
};

struct program {
    size_t image;
    uint64_t count;
    fixed alive_ns;
    int64_t covered_to;
    struct spread spread;
};

void life_stats_add(struct life_stats *stats, struct str image, int64_t start, int64_t end, int64_t duration)
{
    struct life_span span = {dict_add(&stats->images, image), start, end};
    VEC_PUSH(stats->spans, span);
    if (duration != UNKNOWN)
        quantiles_add(&stats->durations, span.image, (fixed)duration * FIXED_NS);
    stats->first = MIN(stats->first, start != UNKNOWN ? start : end != UNKNOWN ? end : 0);
    stats->last = MAX(stats->last, MAX(start, end));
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

bool life_stats_write(struct life_stats *stats, struct row_sink *sink)
{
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
    bool more = sink->begin(sink, columns, COUNT(columns));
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
    return more;
}

void life_stats_free(struct life_stats *stats)
{
    dict_free(&stats->images);
    free(stats->spans.items);
    quantiles_free(&stats->durations);
}
