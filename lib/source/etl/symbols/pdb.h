/* Function names from a program database. */
#ifndef SOURCE_ETL_SYMBOLS_PDB_H
#define SOURCE_ETL_SYMBOLS_PDB_H

#include "source/etl/symbols/functions.h"
#include "table/frames.h"

enum symbol_file { SYMBOLS_READ, SYMBOLS_OF_ANOTHER_BUILD, SYMBOLS_UNREADABLE };

/* Reads it only if its GUID and age are the identity's. */
enum symbol_file pdb_read(struct file_part file, const struct module_identity *identity, struct functions *functions);

#endif
