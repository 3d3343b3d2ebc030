#include "table/read/split.h"

size_t split_portable(const char *text, char separator, uint32_t *starts, size_t limit)
{
    size_t count = 0;
    for (uint32_t at = 0;; at++) {
        char c = text[at];
        starts[count + 1] = at + 1;
        if (c == '"' || c == '\r' || c == '\n' || count > limit)
            return count + 1;
        count += c == separator;
    }
}

#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR_CODE __attribute__((target("avx2,bmi,popcnt")))

VECTOR_CODE static inline __m256i equal_to(__m256i bytes, char c)
{
    return _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(c));
}

VECTOR_CODE static size_t split_avx2(const char *text, char separator, uint32_t *starts, size_t limit)
{
    size_t count = 0;
    for (uint32_t base = 0;; base += 64) {
        uint64_t separators = 0, stops = 0;
        for (unsigned half = 0; half < 64; half += 32) {
            __m256i bytes = _mm256_loadu_si256((const __m256i_u *)(text + base + half));
            separators |= (uint64_t)(uint32_t)_mm256_movemask_epi8(equal_to(bytes, separator)) << half;
            stops |= (uint64_t)(uint32_t)_mm256_movemask_epi8(equal_to(bytes, '"') | equal_to(bytes, '\r') |
                                                              equal_to(bytes, '\n'))
                     << half;
        }
        uint64_t marks = (separators | stops) & (stops ^ (stops - 1));
        uint32_t *out = starts + count + 1;
        count += (size_t)__builtin_popcountll(marks);
        /* Eight at a time, wanted or not: a branch per field would often be mispredicted. */
        do {
#pragma GCC unroll 8
            for (int i = 0; i < 8; i++) {
                *out++ = base + 1 + (uint32_t)_tzcnt_u64(marks);
                marks &= marks - 1;
            }
        } while (marks);
        if (stops || count > limit)
            return count;
    }
}

split_line *split_best(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") ? split_avx2 : split_portable;
}
#else
split_line *split_best(void)
{
    return split_portable;
}
#endif
