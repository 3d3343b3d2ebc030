#include "table/operations.h"

#include "table/columns.h"

enum operation operation_of_slowly(struct str *type)
{
    struct str trimmed = str_trim(*type),
               rest = STR(
                   "Read Write Flush Create Cleanup Close SetInfo Delete Rename QueryInfo FSControl DirEnum DirNotify "
                   "FSCTL FlushBuffers QueryInformation SetInformation DirectoryEnumeration DirectoryNotification");
    while (rest.len) {
        struct str known = str_cut(&rest, ' ');
        if (names_match(trimmed, known)) {
            *type = known;
            return str_among(known, "Read Write") ? TRANSFER : OTHER_OPERATION;
        }
    }
    return UNFAMILIAR;
}
