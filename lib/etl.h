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
typedef struct etl_table etl_table;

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
/* The top-level fields in order. Past the last, both texts are NULL. */
ETL_API size_t etl_event_field_count(const etl_event *event);
ETL_API const char *etl_event_field_name(const etl_event *event, size_t index);
ETL_API const char *etl_event_field_text(const etl_event *event, size_t index);

/* Opens one of etl2csv's tables, such as "file", on the files of one recording. Both lists end with NULL, and `options`
 * may be NULL. An option is one of etl2csv's, written like "under=msbuild.exe", "from=1.5s" or "columns=+Stack".
 * Failure is as for etl_open. One thread may use a table at a time. */
ETL_API etl_table *etl_table_open(const char *name, const char *const *paths, const char *const *options, char *error,
                                  size_t error_size);
ETL_API size_t etl_table_column_count(const etl_table *table);
/* NULL past the last column. */
ETL_API const char *etl_table_column_name(const etl_table *table, size_t column);
/* The place of a column, or SIZE_MAX, whose cells are empty. */
ETL_API size_t etl_table_column(const etl_table *table, const char *name);
/* Moves to the next row. Returns 0 at the end, or on failure. */
ETL_API int etl_table_next(etl_table *table);
ETL_API void etl_table_close(etl_table *table);

/* The cells of the current row. */
enum { ETL_CELL_EMPTY, ETL_CELL_INTEGER, ETL_CELL_TIME, ETL_CELL_TEXT };
ETL_API int etl_cell_type(const etl_table *table, size_t column);
/* An integer, or a time in nanoseconds; otherwise 0. An integer above INT64_MAX is text. */
ETL_API int64_t etl_cell_integer(const etl_table *table, size_t column);
/* Any cell as etl2csv writes it, without quotes. It lives until the next row. */
ETL_API const char *etl_cell_text(etl_table *table, size_t column);

/* Like etl_status and etl_message. They are final once etl_table_next has returned 0, and so are the gaps: what
 * the table lacks, like "(gap: 3 buffers lost)", with NULL past the last. Do not trust the sums of a table with one. */
ETL_API int etl_table_status(const etl_table *table);
ETL_API const char *etl_table_message(const etl_table *table);
ETL_API const char *etl_table_gap(const etl_table *table, size_t index);

#ifdef __cplusplus
}
#endif

#endif
