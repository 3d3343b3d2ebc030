/* What the fuzz targets share. */
#ifndef FUZZ_SUPPORT_H
#define FUZZ_SUPPORT_H

#include "source/etl/format/fields.h"
#include "table/write/writer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A path from which the bytes can be read, until the next call. */
const char *fuzz_file(struct str bytes);
/* Takes the first byte off the input, to choose what to do with the rest. */
unsigned fuzz_choice(struct str *input);

struct fuzz_run {
    struct diag diag;
    struct output out;
    struct table_writer writer;
};

/* Output goes nowhere, but must be valid UTF-8. */
struct row_sink *fuzz_begin(struct fuzz_run *run, unsigned format);
void fuzz_end(struct fuzz_run *run);
/* Decodes the payload, which must give valid JSON. */
void fuzz_decode(const struct etl_schema *schema, struct str payload);

#endif
