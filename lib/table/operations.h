/* What a cell of a Type column names. */
#ifndef TABLE_OPERATIONS_H
#define TABLE_OPERATIONS_H

#include "base/diag.h"
#include "table/cell.h"

enum operation { TRANSFER, MAPPING, OTHER_OPERATION, UNFAMILIAR };

enum operation operation_of_slowly(struct str *type);

/* Also gives a known type its usual spelling. An unfamiliar one is kept, since it may be a transfer. */
static inline enum operation operation_of(struct str *type)
{
    if (str_equal(*type, STR("Read")) || str_equal(*type, STR("Write")))
        return TRANSFER;
    if (str_equal(*type, STR("Create")) || str_equal(*type, STR("Close")) || str_equal(*type, STR("Cleanup")) ||
        str_equal(*type, STR("QueryInfo")) || str_equal(*type, STR("SetInfo")) || str_equal(*type, STR("DirEnum")) ||
        str_equal(*type, STR("FSControl")))
        return OTHER_OPERATION;
    return operation_of_slowly(type);
}

/* Says that some of the transfers have no Size, which is a gap if they are many. */
void transfers_mark_unknown(uint64_t unknown, uint64_t transfers, const char *name, struct diag *diag);

/* An NTSTATUS from this on is an error; those below are success, information or warnings. */
#define STATUS_FIRST_ERROR 0xC0000000u
#define STATUS_FAST_IO_REFUSED 0xC01C0004u

/* Windows then makes the same request the slow way. */
static inline bool is_refused_fast_io(const struct cell *status)
{
    if (status->kind == CELL_STATUS)
        return status->natural == STATUS_FAST_IO_REFUSED;
    return cell_holds_text(status) && str_is(status->text, "0xC01C0004");
}

/* Whether a Status tells of a failure. One that is empty does not, nor a warning of Windows. */
bool status_is_failure(const struct cell *status);

static inline bool may_move_data(struct str type)
{
    return operation_of(&type) != OTHER_OPERATION;
}

#endif
