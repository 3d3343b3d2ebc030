/* libetl: reads Windows ETW traces (.etl) on any machine. The manual is libetl(3). */
#ifndef LIBETL_H
#define LIBETL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define ETL_API __attribute__((visibility("default")))
#else
#define ETL_API
#endif

typedef struct etl_reader etl_reader;
typedef struct etl_event etl_event;

ETL_API const char *etl_version(void);

/* Opens a trace, or an archive of the traces of one recording; "-" is standard input. On failure it
 * returns NULL, and writes why into `error` unless that is NULL. One thread may use a reader at a time. */
ETL_API etl_reader *etl_open(const char *path, char *error, size_t error_size);
/* The next event in time order; NULL at the end, or on failure. The event and all its strings,
 * which are UTF-8, live until the next call of etl_next or etl_close. */
ETL_API const etl_event *etl_next(etl_reader *reader);
ETL_API void etl_close(etl_reader *reader);

/* The worst that has happened so far. Check it after the last event. */
enum { ETL_OK, ETL_WARNING, ETL_DAMAGED, ETL_FAILED };
ETL_API int etl_status(const etl_reader *reader);
/* The first message of that status; empty for ETL_OK. */
ETL_API const char *etl_message(const etl_reader *reader);

/* Nanoseconds from the start of the recording; INT64_MIN if not known. */
ETL_API int64_t etl_event_time_ns(const etl_event *event);
ETL_API unsigned etl_event_cpu(const etl_event *event);
/* Of the process and thread that the event is about; -1 or empty if not known. */
ETL_API int64_t etl_event_pid(const etl_event *event);
ETL_API int64_t etl_event_tid(const etl_event *event);
ETL_API const char *etl_event_image_name(const etl_event *event);
ETL_API const char *etl_event_provider(const etl_event *event);
ETL_API const char *etl_event_name(const etl_event *event);
/* The payload as a JSON object; {"Payload":"hex"} if its schema is not known. */
ETL_API const char *etl_event_fields(const etl_event *event);
/* One top-level field as text, or NULL if the event has none of that name. */
ETL_API const char *etl_event_field(const etl_event *event, const char *name);

#ifdef __cplusplus
}
#endif

#endif
