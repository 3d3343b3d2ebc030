#include "os/archive_library.h"

#include <dlfcn.h>

bool archive_library_load(struct archive_library *library)
{
    void *handle = dlopen("libarchive.so.13", RTLD_LAZY);
    bool whole = handle;
#define LOAD(name) whole = whole && (library->name = dlsym(handle, "archive_" #name));
    ARCHIVE_FUNCTIONS(LOAD)
    return whole;
}
