/* What a DLL or an EXE says of itself: the names that it exports, and which PDB is its own. */
#ifndef SOURCE_ETL_SYMBOLS_PE_H
#define SOURCE_ETL_SYMBOLS_PE_H

#include "source/etl/symbols/pdb.h"

/* Reads it only if it is the identity's: by the GUID and age of its PDB where both have one, and otherwise by time
 * stamp and size. Fills in a PDB that the identity lacks, whose name goes into `arena`. */
enum symbol_file pe_read(struct file_part file, struct module_identity *identity, struct functions *functions,
                         struct arena *arena);

#endif
