/* What Process Monitor saved, in either form, as a table: the work of procmon2csv. */
#ifndef SOURCE_PROCMON_PROCMON_H
#define SOURCE_PROCMON_PROCMON_H

#include "table/frames.h"
#include "table/import/any_table.h"
#include "table/process/process.h"
#include "table/sink.h"

/* procmon_log.c */
enum procmon_class { PROCMON_PROCESSES, PROCMON_FILE, PROCMON_REGISTRY, PROCMON_NET };

struct procmon_request {
    enum procmon_class table;
    struct scope scope;
    struct symbol_source *symbols; /* or NULL */
};

/* Numbers that are not known are UNKNOWN, here and below. */
struct procmon_process {
    int64_t pid, parent_pid, exit_code, session;
    struct str image, user, command_line;
    bool announced;              /* only its parent's Process Create has been seen */
    uint64_t created;            /* a FILETIME, or 0 */
    uint64_t unknown_operations; /* lost if the process is in the scope, and otherwise skipped */
};

struct procmon_event {
    uint32_t life;
    int64_t time, duration, tid, offset, length;
    struct str type, path, new_path, protocol;
    struct cell status, ends[4], stack; /* the local address and port, then the remote */
    bool paging;
    bool maps_no_data; /* a Map that is of code, or only takes a lock */
};

struct procmon_log {
    const struct procmon_request *request;
    struct row_sink *out;
    struct diag *diag;
    VEC(struct procmon_process) processes; /* by life */
    struct tracker tracker;
    struct dict texts;
    uint64_t events; /* of the table's class */
    size_t width;
    struct ledger ledger;
    /* --under needs every parent, and one can show itself late, so rows wait in a file. */
    int spool;
    struct buf held;
};

bool procmon_log_open(struct procmon_log *log, const struct procmon_request *request, struct row_sink *out,
                      struct diag *diag);
bool procmon_log_wants_stacks(const struct procmon_log *log);
/* The texts are copied. */
uint32_t procmon_log_add(struct procmon_log *log, struct procmon_process process);
/* Fills in what an announced process lacks. */
void procmon_log_describe(struct procmon_log *log, uint32_t life, struct procmon_process process);
/* From a parent's Process Create; its child's Process Start may have been filtered out. */
void procmon_log_announce(struct procmon_log *log, uint32_t parent, struct procmon_process child, int64_t time);
/* Takes an event of the table's class. */
bool procmon_log_put(struct procmon_log *log, const struct procmon_event *event);
/* Counts an event that has no row. */
void procmon_log_drop(struct procmon_log *log, const struct procmon_event *event, enum reason reason);
void procmon_log_close(struct procmon_log *log, const char *name);

/* Our name for a registry operation, by Process Monitor's number or its name; empty if there is none. */
struct str procmon_registry_type(size_t number, struct str name);

/* procmon.c */
bool procmon_convert(const char *const *paths, size_t count, struct table_options options,
                     const struct procmon_request *request, struct row_sink *out, struct diag *diag);
bool file_holds_procmon_log(const char *path);

#endif
