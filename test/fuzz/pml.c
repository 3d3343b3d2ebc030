/* Process Monitor's log. The last byte chooses the table. */
#include "source/procmon/procmon.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    const char *path = fuzz_file((struct str){(const char *)data, size}), *under = "a.exe";
    unsigned choice = data[size - 1];
    struct procmon_request request = {choice % 4, .scope = WHOLE_SCOPE};
    struct fuzz_run run;
    struct row_sink *sink = fuzz_begin(&run, 0);
    request.scope.under = (os_paths){&under, choice >> 2 & 1, 1};
    run.writer.picks = request.table == PROCMON_PROCESSES ? NULL : "+Stack";
    procmon_convert(&path, 1, (struct table_options){0}, &request, sink, &run.diag);
    fuzz_end(&run);
    return 0;
}
