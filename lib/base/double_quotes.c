#include "base/double_quotes.h"

char *double_quotes_portable(char *out, struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        out[0] = text.ptr[i];
        out[1] = '"';
        out += 1 + (text.ptr[i] == '"');
    }
    return out;
}

#ifdef __x86_64__
#include <immintrin.h>

/* For each set of quotes among eight bytes, the byte that goes to each place. */
static uint8_t shuffles[256][16];

__attribute__((constructor)) static void fill_shuffles(void)
{
    for (unsigned quotes = 0; quotes < 256; quotes++) {
        uint8_t *place = shuffles[quotes];
        for (uint8_t byte = 0; byte < 8; byte++) {
            place[0] = place[1] = byte;
            place += 1 + (quotes >> byte & 1);
        }
    }
}

__attribute__((target("ssse3,popcnt"))) static char *double_quotes_ssse3(char *out, struct str text)
{
    for (; text.len >= 8; text = (struct str){text.ptr + 8, text.len - 8}) {
        __m128i bytes = _mm_loadl_epi64((const __m128i_u *)text.ptr);
        unsigned quotes = (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')));
        _mm_storeu_si128((__m128i_u *)out,
                         _mm_shuffle_epi8(bytes, _mm_loadu_si128((const __m128i_u *)shuffles[quotes])));
        out += 8 + __builtin_popcount(quotes);
    }
    return double_quotes_portable(out, text);
}
#endif

char *double_quotes(char *out, struct str text)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("ssse3") && __builtin_cpu_supports("popcnt"))
        return double_quotes_ssse3(out, text);
#endif
    return double_quotes_portable(out, text);
}
