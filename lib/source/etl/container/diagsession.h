/* The traces in a .diagsession of an older Visual Studio, which is an OLE compound file. */
#ifndef SOURCE_ETL_CONTAINER_DIAGSESSION_H
#define SOURCE_ETL_CONTAINER_DIAGSESSION_H

#include "base/diag.h"

/* Takes over a temporary file that holds a trace. */
typedef void trace_taker(void *context, const char *name, int fd, uint64_t size);

/* Unpacks each stream whose first bytes `is_trace` takes. */
void diagsession_unpack(int fd, uint64_t size, const char *name, bool (*is_trace)(struct str start), trace_taker *take,
                        void *context, struct diag *diag);

#endif
