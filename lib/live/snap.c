#include "live/snap.h"

#include "base/date.h"
#include "base/sort.h"
#include "live/cmdline.h"

enum { APP_POOL = 8, FIRST_COUNTER = 10 };

/* The counters are in the order of enum counter. */
const struct column snap_columns[] = {
    {"Time", COLUMN_TIME, "of the snapshot, from the first", false},
    {"Pid", COLUMN_ID, "process ID", false},
    {"ParentPid", COLUMN_ID, "the creator's", false},
    {"ImageName", COLUMN_TEXT, "as in the performance counters: without .exe", false},
    {"Start", COLUMN_TIME, "negative if before the first snapshot", false},
    {"Created", COLUMN_TEXT, "the same as a date, in UTC", true},
    {"Session", COLUMN_ID, "logon session", false},
    {"Owner", COLUMN_TEXT, "DOMAIN\\account", false},
    {"AppPool", COLUMN_TEXT, "of an IIS worker; --iis adds it", true},
    {"CpuTime", COLUMN_DURATION, "so far", false},
    {"UserTime", COLUMN_DURATION, "part of CpuTime", true},
    {"KernelTime", COLUMN_DURATION, "the rest of it", true},
    {"WorkingSet", COLUMN_BYTES, "in RAM", false},
    {"PeakWorkingSet", COLUMN_BYTES, "the most so far", false},
    {"PrivateWorkingSet", COLUMN_BYTES, "in RAM and not shared", true},
    {"PrivateBytes", COLUMN_BYTES, "committed and not shared", false},
    {"VirtualBytes", COLUMN_BYTES, "address space", false},
    {"PageFileBytes", COLUMN_BYTES, "page file use; swap on Linux", true},
    {"PagedPool", COLUMN_BYTES, "Windows only", true},
    {"NonPagedPool", COLUMN_BYTES, "Windows only", true},
    {"PageFaults", COLUMN_COUNT, "soft and hard", true},
    {"Handles", COLUMN_COUNT, "open files on Linux", false},
    {"Threads", COLUMN_COUNT, "now", false},
    {"BasePriority", COLUMN_KEY, "the nice value on Linux", true},
    {"ReadBytes", COLUMN_BYTES, "all I/O, not only disk", false},
    {"WriteBytes", COLUMN_BYTES, "the same", false},
    {"OtherBytes", COLUMN_BYTES, "Windows only", true},
    {"ReadOperations", COLUMN_COUNT, "calls", true},
    {"WriteOperations", COLUMN_COUNT, "calls", true},
    {"OtherOperations", COLUMN_COUNT, "Windows only", true},
    {"CommandLine", COLUMN_TEXT, "empty if access is denied", false},
};
const size_t snap_column_count = COUNT(snap_columns);
_Static_assert(COUNT(snap_columns) == FIRST_COUNTER + COUNTER_COUNT + 1, "a column per counter");

static int by_pid(const void *a, const void *b, void *context)
{
    (void)context;
    return COMPARE(((const struct process_info *)a)->pid, ((const struct process_info *)b)->pid);
}

bool snap_take(struct snap *snap)
{
    struct snapshot *snapshot = &snap->snapshot;
    snapshot_free(snapshot);
    snap->time = proc_now();
    snap->first_time = snap->first_time ? snap->first_time : snap->time;
    if (!proc_list(snapshot, false, snap->diag))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < snapshot->processes.count; i++) {
        struct process_info *process = &snapshot->processes.items[i];
        process->image = counter_name(process->pid, process->image);
        if ((!snap->include || pattern_matches(snap->include, process->image)) &&
            !(snap->exclude && pattern_matches(snap->exclude, process->image)))
            snapshot->processes.items[kept++] = *process;
    }
    snapshot->processes.count = kept;
    VEC_SORT(snapshot->processes, by_pid, NULL);
    identities_fill(&snap->identities, snapshot, proc_identify);
    return true;
}

struct str snap_app_pool(struct snap *snap, const struct process_info *process)
{
    return str_is_nocase(process->image, "w3wp") ? cmdline_app_pool(process->identity.command_line, &snap->pool)
                                                 : STR("");
}

bool snap_begin_rows(const struct snap *snap, struct row_sink *sink)
{
    struct column columns[COUNT(snap_columns)];
    memcpy(columns, snap_columns, sizeof columns);
    columns[APP_POOL].optional = !snap->iis;
    return sink->begin(sink, columns, COUNT(columns));
}

static struct cell time_cell(const struct snap *snap, int64_t filetime)
{
    return filetime == UNKNOWN ? NO_CELL
                               : cell_typed(((fixed)filetime - snap->first_time) * 100 * FIXED_NS, COLUMN_TIME);
}

static bool put_row(struct snap *snap, const struct process_info *process, struct row_sink *sink)
{
    const struct identity *identity = &process->identity;
    struct buf *text = &snap->text;
    text->len = 0;
    if (process->created != UNKNOWN && buf_filetime(text, (uint64_t)process->created))
        buf_char(text, 'Z');
    size_t date_len = text->len;
    buf_add(text, identity->domain);
    buf_puts(text, identity->domain.len ? "\\" : "");
    buf_add(text, identity->account);
    int64_t user = process->counters[USER_TIME], kernel = process->counters[KERNEL_TIME];
    struct cell cells[COUNT(snap_columns)] = {
        time_cell(snap, snap->time),
        cell_int(process->pid),
        cell_int(process->parent_pid),
        cell_text(process->image),
        time_cell(snap, process->created),
        cell_text(str_head(buf_str(text), date_len)),
        cell_int(process->session),
        cell_text(str_skip(buf_str(text), date_len)),
        cell_text(snap_app_pool(snap, process)),
        user == UNKNOWN || kernel == UNKNOWN ? NO_CELL : cell_typed(((fixed)user + kernel) * FIXED_NS, COLUMN_DURATION),
    };
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        cells[FIRST_COUNTER + i] = (i <= KERNEL_TIME ? cell_ns : cell_int)(process->counters[i]);
    cells[FIRST_COUNTER + COUNTER_COUNT] = cell_text(identity->command_line);
    return sink->put(sink, cells);
}

bool snap_put_rows(struct snap *snap, struct row_sink *sink)
{
    for (size_t i = 0; i < snap->snapshot.processes.count; i++)
        if (!put_row(snap, &snap->snapshot.processes.items[i], sink))
            return false;
    return true;
}

void snap_free(struct snap *snap)
{
    pattern_free(snap->include);
    pattern_free(snap->exclude);
    identities_free(&snap->identities);
    snapshot_free(&snap->snapshot);
    buf_free(&snap->text);
    buf_free(&snap->pool);
}
