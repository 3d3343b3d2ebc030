/* The names that columns go by, ours and other programs', and what their cells mean. */
#ifndef TABLE_FOREIGN_TITLES_H
#define TABLE_FOREIGN_TITLES_H

#include "table/foreign/header.h"
#include "table/foreign/numeral.h"

/* How a column's cells are got from a field of the record. */
enum view {
    VIEW_AS_IS,
    VIEW_PROCESS_NAME, /* of "name.exe (1234)" */
    VIEW_PROCESS_PID,
    VIEW_BASE_NAME,
    VIEW_ENTITIES, /* wmic writes & as &amp; */
    VIEW_GUARDED,  /* our excel form puts ' before a formula */
};

struct table_column {
    struct column column; /* with our name for it, if we have one */
    struct str title;     /* as the file has it */
    size_t field;
    enum view view;
    const struct unit *unit; /* from the title */
    bool needs_unit;         /* WPA lets the user choose it, so it cannot be assumed */
    bool always_decimals;    /* "1,234" is a fraction here */
    bool wpa_lifetime;       /* WPA writes "before the trace" and "never" as numbers */
    size_t minus;            /* a column to subtract, or NOT_FOUND */
    bool is_date;            /* text to be shown in ISO form */
    bool quick;              /* plain digits can be taken at their face value */
    /* What its cells have shown: */
    bool saw_point, saw_comma, relied_on_mark;
    uint64_t numbers, texts;
    const struct unit *cell_unit;
};

typedef VEC(struct table_column) table_columns;

bool vocabulary_knows(struct str title);
/* COLUMN_UNKNOWN for a name that is not ours. */
enum column_type vocabulary_type(struct str name);
void vocabulary_apply(const struct records *records, const struct table_header *header, table_columns *columns,
                      struct arena *arena);
/* By our name, or else by the file's. NOT_FOUND if absent. */
size_t columns_find(const table_columns *columns, struct str name);

/* What a cell of a Type column names. */
enum operation { TRANSFER, OTHER_OPERATION, UNFAMILIAR };
enum operation operation_of_slowly(struct str *type);

/* Also gives a known type its usual spelling. An unfamiliar one is kept, since it may be a transfer. */
static inline enum operation operation_of(struct str *type)
{
    if (str_equal(*type, STR("Read")) || str_equal(*type, STR("Write")))
        return TRANSFER;
    if (str_equal(*type, STR("Create")) || str_equal(*type, STR("Close")) || str_equal(*type, STR("Cleanup")) ||
        str_equal(*type, STR("QueryInfo")))
        return OTHER_OPERATION;
    return operation_of_slowly(type);
}

#endif
