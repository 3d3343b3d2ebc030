/* A file operation, and its row. */
#ifndef SOURCE_ETL_TABLES_IO_FILE_ROWS_H
#define SOURCE_ETL_TABLES_IO_FILE_ROWS_H

#include "source/etl/join/open_files.h"

struct operation {
    const struct etl_schema *layout;
    int64_t start;
    uint64_t offset;
    struct actor actor;
    uint32_t requested;
    bool paging;
};

/* A path event tells of the operation that it is named for. */
static inline struct str operation_type(const struct etl_schema *layout)
{
    return str_head(layout->name, layout->name.len - (PATH_EVENT_ROLES >> layout->role & 1 ? strlen("Path") : 0));
}

/* In place: a copy of fields that were just stored one by one stalls the processor. */
static inline void operation_start(struct operation *op, struct table_maker *maker, const struct etl_record *record)
{
    enum { IRP_PAGING = 0x2 };
    uint64_t offset = etl_get(record, SLOT_OFFSET), size = etl_get(record, SLOT_SIZE),
             flags = etl_get(record, SLOT_FLAGS), thread = etl_get(record, SLOT_THREAD);
    op->layout = record->layout;
    op->start = record->ticks;
    op->offset = offset;
    op->requested = (uint32_t)size;
    op->paging = flags & IRP_PAGING;
    op->actor = view_thread(&maker->view, (uint32_t)thread, record->ticks, logger_of(record));
}

static inline bool operation_is_transfer(const struct operation *op)
{
    return op->layout->role == ROLE_FILE_READ || op->layout->role == ROLE_FILE_WRITE;
}

static inline uint64_t transferred(const struct etl_record *end, uint32_t status)
{
    const uint32_t failure = 0xC0000000u;
    return status >= failure ? 0 : etl_get(end, SLOT_EXTRA);
}

/* Of one in scope. `cells` has the names and the stack. `end` is NULL if its end is not in the trace. */
static inline bool operation_put(struct table_maker *maker, const struct operation *op, const struct etl_record *end,
                                 struct cell *cells)
{
    const uint32_t status = end ? (uint32_t)etl_get(end, SLOT_STATUS) : 0;
    bool transfer = operation_is_transfer(op);
    cells[FILE_OP_TYPE] = cell_of(CELL_PLAIN, operation_type(op->layout));
    cells[FILE_OP_OFFSET] = transfer && op->offset <= INT64_MAX ? cell_uint(op->offset) : NO_CELL;
    cells[FILE_OP_SIZE] = transfer && end ? cell_uint(transferred(end, status)) : NO_CELL;
    cells[FILE_OP_REQUESTED] = transfer ? cell_uint(op->requested) : NO_CELL;
    cells[FILE_OP_DURATION] = end ? span_cell(maker, op->start, end->ticks) : NO_CELL;
    cells[FILE_OP_STATUS] = end ? cell_status(status) : NO_CELL;
    cells[FILE_OP_PAGING] = cell_uint(op->paging);
    return maker_put_chosen_action(maker, cells, op->actor, op->start);
}

#endif
