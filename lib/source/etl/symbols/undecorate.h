/* The names that Microsoft's compilers give to the linker, as people write them. */
#ifndef SOURCE_ETL_SYMBOLS_UNDECORATE_H
#define SOURCE_ETL_SYMBOLS_UNDECORATE_H

#include "base/str.h"

/* Adds the function's name, without its type. A name that cannot be read is added as it is. */
void undecorate(struct buf *out, struct str name, bool is_x86);

#endif
