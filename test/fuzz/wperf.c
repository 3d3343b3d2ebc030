#include "table/foreign/wperf.h"

#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file((struct str){(const char *)data, size});
    for (enum wperf_table table = 0; table < WPERF_WHATEVER_FITS; table++) {
        struct fuzz_run run;
        wperf_convert(&path, 1, NULL, table, fuzz_begin(&run, FORMAT_CSV), &run.diag);
        fuzz_end(&run);
    }
    return 0;
}
