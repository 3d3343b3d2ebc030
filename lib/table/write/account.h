/* The ledger as a table, for --account. */
#ifndef TABLE_WRITE_ACCOUNT_H
#define TABLE_WRITE_ACCOUNT_H

#include "os/output.h"

void account_write(const struct ledger *ledger, struct output *out);

#endif
