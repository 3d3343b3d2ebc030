/* The code that each process had in memory, and when: images, and methods that the .NET runtime compiled. */
#ifndef SOURCE_ETL_MODEL_CODE_H
#define SOURCE_ETL_MODEL_CODE_H

#include "source/etl/model/ranges.h"
#include "source/etl/model/view.h"
#include "table/frames.h"

#define METHOD_ROLES ROLE_METHOD_BEGIN, ROLE_METHOD_END, ROLE_METHOD_ALIVE, ROLE_MANAGED_MODULE
enum { KERNEL_SPACE = 0 };

struct image {
    struct actor actor;
    uint32_t name, records;
    struct module_identity identity; /* but for its name */
};

struct method {
    struct str name, module; /* the module is empty if the trace does not name it */
};

/* All zeros is empty. */
struct code {
    struct ranges images, methods;
    VEC(struct image) image_facts;   /* beside images.all */
    VEC(struct method) method_facts; /* by tag */
    struct dict texts;
};

static inline uint64_t space_of(struct actor actor)
{
    if (!actor.pid)
        return KERNEL_SPACE;
    if (actor.process)
        return actor.process->instance;
    return UINT64_C(1) << 32 | actor.pid;
}

/* Takes a pass over the buffers that tell of code. File names go into the view's namer. */
bool code_collect(struct code *code, struct model_view *view, bool with_methods);
/* Adds Namespace.Name, from an event that ends with the two. */
void buf_method_name(struct buf *text, const struct etl_record *record);
void code_free(struct code *code);

#endif
