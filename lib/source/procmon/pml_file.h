/* The parts of a .pml file, version 9, with every offset checked. */
#ifndef SOURCE_PROCMON_PML_FILE_H
#define SOURCE_PROCMON_PML_FILE_H

#include "base/bytes.h"
#include "base/diag.h"
#include "base/map.h"
#include "base/number.h"

struct pml_module {
    uint64_t base;
    uint32_t size, timestamp, path;
    void *symbols; /* for the reader of stacks */
};

/* Texts are numbers for pml_string, and times are FILETIMEs. */
struct pml_process {
    uint32_t pid, parent_pid, session, user, name, command_line;
    uint64_t start, end;
    struct pml_module *modules; /* by base */
    size_t module_count;
};

struct pml_event {
    uint64_t offset, time, duration;
    uint32_t tid, class, status, extra_at;
    uint16_t operation;
    size_t process;
    struct str frames, detail; /* live until the next event */
};

struct pml_window {
    struct buf bytes;
    uint64_t from;
};

struct pml_file {
    const char *name;
    struct diag *diag;
    int fd;
    uint64_t size, index_at, event_count;
    size_t pointer_size;
    struct pml_window index, events, extras, strings, tables;
    uint64_t strings_at, string_count;
    VEC(struct pml_process) processes;
    struct map process_places; /* the file's number to a place in `processes` */
    struct arena arena;
};

static inline bool pml_has_signature(struct str start)
{
    return str_starts(start, "PML_");
}

/* Set the name, diag, fd and size, and zero the rest. Close the file whether or not this succeeds. */
bool pml_open(struct pml_file *file);
/* False, and reported, if that event is damaged. */
bool pml_event(struct pml_file *file, uint64_t number, struct pml_event *event);
/* What the operation returned; empty if nothing. */
struct str pml_extra(struct pml_file *file, const struct pml_event *event);
/* Adds a string as UTF-8; nothing if there is none. */
void pml_string(struct pml_file *file, uint32_t number, struct buf *text);
void pml_close(struct pml_file *file);

#endif
