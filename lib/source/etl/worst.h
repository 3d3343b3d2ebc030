/* The status that the public interface reports, with its first message. */
#ifndef SOURCE_ETL_WORST_H
#define SOURCE_ETL_WORST_H

#include <stdio.h>

#include "base/diag.h"
#include "etl.h"

struct worst {
    int status;
    char message[sizeof((struct diag *)0)->error];
};

/* A diag's `message`, with a struct worst as its context. */
static inline void keep_worst(void *context, enum diag_level level, const char *text)
{
    struct worst *worst = context;
    int status;
    if (level == DIAG_DAMAGE)
        status = ETL_DAMAGED;
    else if (level == DIAG_WARNING)
        status = ETL_WARNING;
    else
        status = ETL_OK;
    if (status > worst->status) {
        worst->status = status;
        snprintf(worst->message, sizeof worst->message, "%s", text);
    }
}

#endif
