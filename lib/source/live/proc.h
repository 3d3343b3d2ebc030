/* Live processes: what each operating system must provide. */
#ifndef SOURCE_LIVE_PROC_H
#define SOURCE_LIVE_PROC_H

#include "base/diag.h"
#include "base/number.h"

/* Times are nanoseconds and sizes bytes. */
enum counter {
    USER_TIME,
    KERNEL_TIME,
    WORKING_SET,
    PEAK_WORKING_SET,
    PRIVATE_WORKING_SET,
    PRIVATE_BYTES,
    VIRTUAL_BYTES,
    PAGE_FILE_BYTES,
    PAGED_POOL,
    NONPAGED_POOL,
    PAGE_FAULTS,
    HANDLES,
    THREADS,
    BASE_PRIORITY,
    READ_BYTES,
    WRITE_BYTES,
    OTHER_BYTES,
    READ_OPERATIONS,
    WRITE_OPERATIONS,
    OTHER_OPERATIONS,
    COUNTER_COUNT
};

/* What takes more than the list to learn. */
struct identity {
    struct str account, domain, command_line;
    int64_t process_group;
};

/* Numbers that are not known are UNKNOWN. */
struct process_info {
    int64_t pid, parent_pid, session;
    int64_t created; /* a FILETIME; with the PID, it identifies the process */
    struct str image;
    bool ended; /* and waits for its parent to notice */
    int64_t counters[COUNTER_COUNT];
    struct identity identity;
};

/* All zeros is empty. */
struct snapshot {
    VEC(struct process_info) processes;
    struct arena arena;
};

/* Adds every process, without its identity. With `brief`, counters that cost extra are left out. */
bool proc_list(struct snapshot *snapshot, bool brief, struct diag *diag);

enum lookup { LOOKUP_FOUND, LOOKUP_DENIED, LOOKUP_FAILED };
/* It fails if the PID now belongs to a process with another creation time. */
typedef enum lookup identity_source(const struct process_info *process, struct identity *identity, struct arena *arena);
identity_source proc_identify;

/* The present as a FILETIME. */
int64_t proc_now(void);
/* From here on, Ctrl-C and requests to terminate end proc_sleep and not the program. */
void proc_catch_interrupts(void);
/* False if interrupted, now or before. */
bool proc_sleep(int64_t ns);

struct watch;

struct command_result {
    int status;
    int signal;       /* that ended it, or 0 */
    bool interrupted; /* the watcher got a signal to stop */
};

/* Runs a command and reports its whole tree, waiting up to `linger_ns` for what outlives it. */
bool proc_watch_command(struct watch *watch, const char *const *argv, bool output_to_stderr, int64_t linger_ns,
                        struct command_result *result);
/* Ends this program by the same signal, if it was one. */
void proc_pass_on(struct command_result result);
/* Reports every process of the machine as it starts and ends. False, at once, if the system will not tell. */
bool proc_watch_events(struct watch *watch, int64_t duration_ns);

/* For the file table. A process whose calls are trapped cannot go on without its tracer, so this goes on in a child,
 * and the program waits for that and ends as it does. False if this system has no file table. */
bool proc_tracer_detach(void);
/* Lets the waiting program end with this status, and stays for as long as a traced process does. */
void proc_tracer_linger(int status);

#endif
