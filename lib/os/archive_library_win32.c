#include "os/archive_library.h"

bool archive_library_load(struct archive_library *library)
{
#define LINKED(name) library->name = archive_##name;
    ARCHIVE_FUNCTIONS(LINKED)
    return true;
}
