/* Finds each module's file of symbols, in folders and among the members of a trace's archive. */
#ifndef SOURCE_ETL_SYMBOLS_STORE_H
#define SOURCE_ETL_SYMBOLS_STORE_H

#include "base/diag.h"
#include "os/os.h"
#include "source/etl/symbols/pe.h"

struct symbol_module {
    struct module_identity identity;
    uint64_t unnamed_samples, unnamed_frames; /* counted by whoever asks */
    bool tried, mismatched;
    struct functions functions;
};

/* NULL, after a failure, if one of the paths is not there. */
struct symbol_store *symbol_store_open(os_paths paths, struct diag *diag);
/* From here on, the functions of a module have those that are inlined in them. */
void symbol_store_read_inlined(struct symbol_store *store);
void symbol_store_add_member(struct symbol_store *store, const char *name, struct file_part part);
/* Nothing is read yet. */
struct symbol_module *symbol_store_module(struct symbol_store *store, const struct module_identity *identity);
/* Empty if it is not known. */
struct str symbol_store_function(struct symbol_store *store, struct symbol_module *module, uint64_t offset);
/* The same two, for a source of stacks that knows nothing of traces. */
struct symbol_source *symbol_store_source(struct symbol_store *store);
/* Says which modules were left without names. */
void symbol_store_close(struct symbol_store *store);

/* Adds the PDB's path in a symbol store; nothing if the identity has no PDB. */
void buf_symbol_key(struct buf *key, const struct module_identity *identity);

#endif
