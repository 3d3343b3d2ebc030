#include "source/wperf/wperf.h"

#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file((struct str){(const char *)data, size});
    const char *const tables[] = {"counters", "metrics", "samples", "lines"};
    for (size_t i = 0; i < COUNT(tables); i++) {
        struct fuzz_run run;
        wperf_convert(&path, 1, NULL, wperf_table_named(tables[i]), fuzz_begin(&run, 0), &run.diag);
        fuzz_end(&run);
    }
    return 0;
}
