#include "base/diag.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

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

void diag_gap(struct diag *diag, const char *format, ...)
{
    struct gaps *gaps = &diag->gaps;
    char cause[sizeof gaps->causes[0] - sizeof GAP_PREFIX ")"], text[sizeof gaps->causes[0]];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    snprintf(text, sizeof text, GAP_PREFIX "%.*s)", (int)utf8_valid_length(str_of(cause)), cause);
    for (size_t i = 0; i < gaps->count; i++)
        if (strcmp(gaps->causes[i], text) == 0)
            return;
    if (gaps->count < COUNT(gaps->causes) && gaps->tolerance < 100)
        memcpy(gaps->causes[gaps->count++], text, sizeof text);
}

bool diag_tolerates(const struct diag *diag, double missing, double whole)
{
    return diag->gaps.tolerance >= 100 ||
           missing * 100 <= whole * (diag->gaps.has_tolerance ? diag->gaps.tolerance : 1);
}
