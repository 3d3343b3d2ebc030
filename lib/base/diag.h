/* How the library tells its caller what went wrong. It never prints. */
#ifndef BASE_DIAG_H
#define BASE_DIAG_H

#include "base/str.h"

enum diag_level {
    DIAG_NOTE,    /* worth knowing; the result is whole */
    DIAG_WARNING, /* the input is intact, but holds less than was asked of it */
    DIAG_DAMAGE,  /* part of the input could not be used */
};

struct diag {
    bool failed;
    char error[1024]; /* the first failure: where, what, what to do */
    uint64_t warnings, damages;
    /* Both optional. After DIAG_SHOWN messages of a level, the rest are only counted. */
    void (*message)(void *context, enum diag_level level, const char *text);
    void (*progress)(void *context, const char *stage, uint64_t done, uint64_t total);
    void *context;
};

enum { DIAG_SHOWN = 20 };

/* Always returns false, so that a caller can `return diag_fail(...)`. */
bool diag_fail(struct diag *diag, const char *format, ...) PRINTF_LIKE(2);
void diag_say(struct diag *diag, enum diag_level level, const char *format, ...) PRINTF_LIKE(3);
void diag_progress(struct diag *diag, const char *stage, uint64_t done, uint64_t total);

#endif
