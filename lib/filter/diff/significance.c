/* Whether two sets of runs differ by more than chance. */
#include "filter/diff/runs.h"

#include <math.h>

#include "base/sort.h"

/* Each pattern of ties has a distribution of its own to work out, so those have a lower limit. */
enum { EXACT_LIMIT = 50, EXACT_LIMIT_WITH_TIES = 20 };
#define MEANS_LEVEL 0.01

static int by_value(const void *a, const void *b, void *context)
{
    (void)context;
    return COMPARE(*(const fixed *)a, *(const fixed *)b);
}

bool ranks_can_tell(size_t old_runs, size_t new_runs)
{
    double splits = 1;
    for (size_t i = 1; i <= MIN(old_runs, new_runs) && splits < 1e6; i++)
        splits = splits * (double)(MAX(old_runs, new_runs) + i) / (double)i;
    return 2 / splits <= SIGNIFICANCE_LEVEL && MIN(old_runs, new_runs) > 1;
}

/* Counts the ways to choose `chosen` of the ranks, by their sum. Returns, for each distance of
 * that sum from its mean, the chance of one at least as far. Ranks are doubled, to keep those of ties whole. */
static const double *exact_tails(struct rank_test *test, struct str ranks, size_t chosen)
{
    size_t width = ranks.len * (ranks.len + 1) + 1, mean = chosen * (ranks.len + 1);
    double *ways = mem_zeroed((chosen + 1) * width, sizeof *ways),
           *tails = arena_zeroed(&test->arena, width + 1, sizeof *tails);
    ways[0] = 1;
    for (size_t i = 0; i < ranks.len; i++)
        for (size_t taken = MIN(i + 1, chosen), rank = (uint8_t)ranks.ptr[i]; taken; taken--)
            for (size_t sum = rank; sum <= MIN(taken * rank, width - 1); sum++)
                ways[taken * width + sum] += ways[(taken - 1) * width + sum - rank];
    for (size_t sum = 0; sum < width; sum++)
        tails[MAX(sum, mean) - MIN(sum, mean)] += ways[chosen * width + sum];
    for (size_t distance = width; distance-- > 0;)
        tails[distance] += tails[distance + 1];
    for (size_t distance = width; distance-- > 0;)
        tails[distance] /= tails[0];
    free(ways);
    return tails;
}

static double compare_means(const fixed *values, size_t old_runs, size_t new_runs)
{
    size_t count = old_runs + new_runs;
    double means[2] = {0, 0}, squares = 0;
    for (size_t i = 0; i < count; i++)
        means[i >= old_runs] += fixed_double(values[i] - values[0]) / (double)(i >= old_runs ? new_runs : old_runs);
    for (size_t i = 0; i < count; i++)
        squares += pow(fixed_double(values[i] - values[0]) - means[i >= old_runs], 2);
    double error = sqrt(squares / (double)(count - 2) * (1 / (double)old_runs + 1 / (double)new_runs));
    return error > 0 ? student_tail((means[1] - means[0]) / error, count - 2) : 0;
}

struct observation {
    fixed value;
    bool old;
};

struct evidence rank_test_run(struct rank_test *test, const fixed *values, size_t old_runs, size_t new_runs)
{
    size_t count = old_runs + new_runs, same = 1;
    while (same < count && values[same] == values[0])
        same++;
    if (same == count)
        return (struct evidence){1, 1, ALL_EQUAL};
    struct observation *sorted = mem_zeroed(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (struct observation){values[i], i < old_runs};
    sort_stable(sorted, count, sizeof *sorted, by_value, NULL);
    size_t rank_sum = 0, groups = 0, tied = 0;
    double tie_weight = 0;
    test->pattern.len = 0;
    for (size_t first = 0; first < count; first += tied, groups++) {
        for (tied = 1; first + tied < count && sorted[first + tied].value == sorted[first].value;)
            tied++;
        for (size_t i = first; i < first + tied; i++)
            rank_sum += sorted[i].old ? 2 * first + tied + 1 : 0;
        buf_repeat(&test->pattern, (char)(2 * first + tied + 1), tied);
        tie_weight += pow((double)tied, 3) - (double)tied;
    }
    free(sorted);

    size_t mean = old_runs * (count + 1), distance = MAX(rank_sum, mean) - MIN(rank_sum, mean);
    struct evidence evidence = {1, 1, groups == 2 && (tied == old_runs || tied == new_runs) ? TWO_VALUES : VARIED};
    if (count <= (groups == count || groups == 2 ? EXACT_LIMIT : EXACT_LIMIT_WITH_TIES)) {
        if (test->arena.total > 64 * MIB) { /* changes no result */
            dict_free(&test->patterns);
            arena_free(&test->arena);
            test->tails.count = 0;
        }
        struct str ranks = str_head(buf_str(&test->pattern), count);
        buf_char(&test->pattern, (char)old_runs);
        size_t known = dict_add(&test->patterns, buf_str(&test->pattern));
        if (known == test->tails.count)
            VEC_PUSH(test->tails,
                     exact_tails(test, str_head(test->patterns.keys.items[known], ranks.len), MIN(old_runs, new_runs)));
        evidence.p = test->tails.items[known][distance];
    } else {
        double n = (double)count,
               variance = (double)old_runs * (double)new_runs / 12 * (n + 1 - tie_weight / (n * (n - 1)));
        evidence.p = erfc(fmax((double)distance / 2 - 0.5, 0) / sqrt(2 * variance));
    }
    if (evidence.p <= SIGNIFICANCE_LEVEL && count > 2)
        evidence.mean_p = compare_means(values, old_runs, new_runs);
    return evidence;
}

void rank_test_free(struct rank_test *test)
{
    dict_free(&test->patterns);
    free(test->tails.items);
    arena_free(&test->arena);
    buf_free(&test->pattern);
}

static int by_size(const void *a, const void *b, void *context)
{
    (void)context;
    return COMPARE(*(const double *)a, *(const double *)b);
}

/* The largest p-value that Benjamini and Hochberg's rule accepts among the rows of one pattern. */
static double discovery_threshold(const struct evidence *rows, size_t count, unsigned pattern, size_t *tested)
{
    VEC(double) small = {0};
    *tested = 0;
    for (size_t i = 0; i < count; i++) {
        *tested += rows[i].pattern == pattern;
        if (rows[i].pattern == pattern && rows[i].p <= SIGNIFICANCE_LEVEL)
            VEC_PUSH(small, rows[i].p);
    }
    VEC_SORT(small, by_size, NULL);
    double threshold = -1;
    for (size_t i = 0; i < small.count; i++)
        if (small.items[i] <= SIGNIFICANCE_LEVEL * (double)(i + 1) / (double)*tested)
            threshold = small.items[i];
    free(small.items);
    return threshold;
}

void judge_family(const struct evidence *rows, size_t count, bool *found)
{
    size_t two_valued, varied;
    const double thresholds[] = {-1, discovery_threshold(rows, count, TWO_VALUES, &two_valued),
                                 discovery_threshold(rows, count, VARIED, &varied)};
    for (size_t i = 0; i < count; i++)
        found[i] = rows[i].p <= thresholds[rows[i].pattern] ||
                   (rows[i].pattern == VARIED && rows[i].mean_p * (double)varied <= MEANS_LEVEL);
}
