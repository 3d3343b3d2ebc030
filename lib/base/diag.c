#include "base/diag.h"

#include <stdarg.h>
#include <stdio.h>

bool diag_fail(struct diag *diag, const char *format, ...)
{
    if (diag->failed)
        return false;
    va_list args;
    va_start(args, format);
    vsnprintf(diag->error, sizeof diag->error, format, args);
    va_end(args);
    diag->failed = true;
    return false;
}

void diag_say(struct diag *diag, enum diag_level level, const char *format, ...)
{
    uint64_t seen = level == DIAG_DAMAGE ? ++diag->damages : level == DIAG_WARNING ? ++diag->warnings : 0;
    if (!diag->message || seen > DIAG_SHOWN)
        return;
    char text[sizeof diag->error];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    diag->message(diag->context, level, text);
}

void diag_progress(struct diag *diag, const char *stage, uint64_t done, uint64_t total)
{
    if (diag->progress)
        diag->progress(diag->context, stage, done, total);
}
