/* The fates of the records that a table does not walk itself, and what the recording says that it lacks. */
#ifndef SOURCE_ETL_TABLES_ACCOUNT_H
#define SOURCE_ETL_TABLES_ACCOUNT_H

#include "source/etl/tables/maker.h"

/* Before the rows, since a writer must know whether to keep room for a gap; and after them. */
void account_before_rows(struct table_maker *maker);
void account_after_rows(struct table_maker *maker);

#endif
