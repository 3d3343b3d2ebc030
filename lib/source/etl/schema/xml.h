/* An XML document as a flat list of elements, through expat. */
#ifndef SOURCE_ETL_SCHEMA_XML_H
#define SOURCE_ETL_SCHEMA_XML_H

#include "base/str.h"

struct xml_element {
    struct str name;         /* without any namespace prefix */
    const char **attributes; /* name, value, ..., NULL */
    size_t end;              /* the index after its last descendant */
};

/* Elements are in document order. All zeros is empty. */
struct xml_document {
    VEC(struct xml_element) elements;
    struct arena arena;
};

/* Refuses entities and deep nesting. On failure, `problem` gets the line and the reason. */
bool xml_parse(struct xml_document *document, struct str text, bool force_utf8, struct buf *problem);
/* Empty if absent. */
struct str xml_attribute(const struct xml_element *element, const char *name);
void xml_free(struct xml_document *document);

#endif
