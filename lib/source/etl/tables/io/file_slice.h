/* Most file operations start and end within one slice of time, and need nothing from earlier slices. Those are joined
 * and made into rows on any thread. The rest, and what later slices need to know, is left as notes in time order. */
#ifndef SOURCE_ETL_TABLES_IO_FILE_SLICE_H
#define SOURCE_ETL_TABLES_IO_FILE_SLICE_H

#include "source/etl/format/merge.h"
#include "source/etl/tables/io/file_csv.h"
#include "table/row_batch.h"

struct file_note {
    enum note_kind {
        UNJOINED, /* the record is for the careful join */
        REUSED,   /* a joined operation has the IRP, so any earlier one with it has lost its end */
        OPENED,   /* by a joined operation, like the next */
        CLOSED,
    } kind;
    bool needed; /* an open that something unjoined may take its name from */
    const struct etl_record *record;
    uint64_t key; /* the IRP, or the file object */
    size_t mark;  /* in the rows */
};

/* What the threads read, and do not change. */
struct file_context {
    const struct table_maker *maker;
    struct map renamed; /* the keys and objects of files that are renamed at some time */
};

struct file_slice {
    struct table_maker maker; /* this thread's */
    struct row_batch rows;
    VEC(struct file_note) notes;
    /* Working space: */
    struct file_csv csv;
    struct map by_irp, by_object;
    VEC(struct link {
        uint32_t partner; /* + 1: the end of a start, and the reverse */
        bool may_reuse;
    }) links;
    VEC(struct joined {
        struct operation op;
        struct cell name;
        bool wanted;
    }) joined;
    VEC(uint32_t) vacant;
    struct named_path {
        uint32_t name;
        struct cell path;
    } paths[256];
    struct verdict {
        const struct etl_schema *layout;
        bool admitted;
    } verdicts[64];
};

struct slice_work file_slice_work(const struct file_context *context);

#endif
