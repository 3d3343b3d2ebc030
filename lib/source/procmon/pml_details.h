/* What each kind of event in a .pml file says. */
#ifndef SOURCE_PROCMON_PML_DETAILS_H
#define SOURCE_PROCMON_PML_DETAILS_H

#include "source/procmon/pml_file.h"
#include "source/procmon/procmon_log.h"

/* A string is announced by a word with its length and whether it is of bytes. Adds it as UTF-8. */
void pml_take_text(struct cursor *cur, uint64_t announced, struct buf *text);

/* Fills the event's own parts, whose texts go into `texts`. Its type stays empty if the table has no row for it.
 * False if the details are cut short. */
bool pml_read_details(struct pml_file *file, const struct pml_event *raw, enum procmon_class class,
                      struct procmon_event *event, struct buf texts[2]);

/* Why an event of the table's class has no Type, and so no row. */
enum reason pml_reason_without_type(enum procmon_class class, unsigned operation);

#endif
