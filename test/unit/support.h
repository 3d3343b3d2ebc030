/* What the unit tests share. */
#ifndef UNIT_SUPPORT_H
#define UNIT_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "table/write/writer.h"

#define TEST(name) static void name(void **state __attribute__((unused)))
#define RUN_TESTS(...) \
    int main(void) \
    { \
        const struct CMUnitTest tests[] = {__VA_ARGS__}; \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }
#define assert_str(text, expected) assert_string_equal(terminated(text), expected)

/* The same sequence on every run. */
uint64_t random_below(uint64_t limit);
/* Up to `most` pieces, each one of the `pieces`, which a NULL ends. */
void add_random_text(struct buf *text, const char *const *pieces, size_t most);
/* Both results live until the next call with the same `slot` (0 to 3), or of `terminated`. */
const char *file_of(size_t slot, struct str bytes);
const char *terminated(struct str text);

/* Collects a table in memory. */
struct capture {
    struct diag diag;
    struct output out;
    struct table_writer writer;
};

struct row_sink *capture_begin(struct capture *capture, const struct table_form *format);
/* Replaces the content of `text` with what was written. */
void capture_end(struct capture *capture, struct buf *text);

#endif
