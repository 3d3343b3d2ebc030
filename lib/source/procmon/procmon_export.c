/* The rows of a CSV file that Process Monitor saved. */
#include "base/date.h"
#include "source/procmon/private.h"
#include "table/common_tables.h"
#include "table/import/numeral.h"
#include "table/operations.h"

enum { MOST_DISORDER_NS = 100 * 1000 * 1000 };

struct export_rows {
    struct row_sink sink, *out;
    const struct procmon_request *request;
    struct diag *diag;
    struct procmon_log log;
    const struct row_origin *origin;
    const struct cell *cells; /* of the row at hand */
    size_t clock, relative, name, pid, operation, path, result, detail, duration, tid, parent_pid, command_line, user,
        session;
    int64_t first_time, last_time, days, now_ns, latest_ns, period;
    struct arena arena;
};

static size_t need(struct export_rows *rows, const struct heading *heading, const char *title)
{
    return heading_require(heading, str_of(title), "in Process Monitor, show that column and save as CSV again",
                           rows->diag);
}

static bool find_columns(struct export_rows *rows, const struct heading *heading)
{
    rows->origin = heading->origin;
    rows->relative = heading_find(heading, STR("RelativeTime"));
    rows->duration = heading->at[COL_DURATION];
    rows->tid = heading->at[COL_TID];
    rows->parent_pid = heading->at[COL_PARENT_PID];
    rows->command_line = heading->at[COL_COMMAND_LINE];
    rows->user = heading->at[COL_USER];
    rows->session = heading->at[COL_SESSION];
    rows->operation =
        heading_require(heading, STR("Operation"), "give a CSV file saved from Process Monitor", rows->diag);
    rows->clock = rows->relative != NOT_FOUND ? rows->relative : need(rows, heading, "Time of Day");
    rows->name = need(rows, heading, "Process Name");
    rows->pid = need(rows, heading, "PID");
    rows->path = need(rows, heading, "Path");
    rows->result = need(rows, heading, "Result");
    rows->detail = need(rows, heading, "Detail");
    struct reading reading = sink_reads(&rows->sink, heading, &rows->arena);
    const size_t texts[] = {rows->clock,  rows->name,     rows->operation,    rows->path, rows->result,
                            rows->detail, rows->duration, rows->command_line, rows->user};
    for (size_t i = 0; i < COUNT(texts); i++)
        read_text(reading, texts[i]);
    read_number(reading, rows->pid);
    read_number(reading, rows->tid);
    read_number(reading, rows->parent_pid);
    read_number(reading, rows->session);
    return !rows->diag->failed;
}

static void complain(struct export_rows *rows, const char *what, struct str text)
{
    diag_damage(rows->diag, REASON_BAD_CELL, "%s: \"%.*s\" is not %s, so it counts as unknown; save the export again",
                origin_place(rows->origin).text, STR_ARG(text), what);
}

/* Process Monitor writes seven decimals, so a time with few has been rounded. */
static void remark_on_decimals(struct export_rows *rows, struct str time)
{
    size_t mark = MIN(str_find(time, "."), str_find(time, ",")), decimals = 0;
    while (mark != NOT_FOUND && mark + decimals + 1 < time.len && is_digit(time.ptr[mark + decimals + 1]))
        decimals++;
    const char *result = "as in a spreadsheet, so lifetimes are rounded; give the file as Process Monitor saved it";
    if (!decimals)
        diag_say(rows->diag, DIAG_WARNING, "%s: these times have lost their decimals, %s", rows->origin->name, result);
    else if (decimals <= 3)
        diag_say(rows->diag, DIAG_NOTE, "%s: these times have only %zu decimal%s, %s", rows->origin->name, decimals,
                 plural_s(decimals), result);
}

/* The clock has no date, so a long step back is midnight. */
static void read_clock(struct export_rows *rows)
{
    struct str text = str_trim(text_at(rows->cells, rows->clock)), rest = text;
    int64_t time;
    rows->now_ns = UNKNOWN;
    if (!clock_parse(&rest, &time) || rest.len) {
        complain(rows, "a time", text);
        return;
    }
    if (rows->first_time == UNKNOWN) {
        rows->first_time = rows->last_time = time;
        rows->period = clock_lacks_hours(text) ? FILETIME_DAY / 24 : FILETIME_DAY;
        if (clock_lacks_hours(text))
            diag_say(rows->diag, DIAG_WARNING,
                     "%s: these times are minutes and seconds, as a spreadsheet saves them, so they are rounded and "
                     "can be off by hours; give the file as Process Monitor saved it",
                     rows->origin->name);
        else
            remark_on_decimals(rows, text);
    }
    if ((rows->relative == NOT_FOUND || rows->period != FILETIME_DAY) && rows->days < 10000)
        rows->days += (time < rows->last_time - rows->period / 2) -
                      (rows->days && time > rows->last_time + rows->period / 24 * 23);
    rows->last_time = time;
    rows->now_ns = (time + rows->days * rows->period - rows->first_time) * 100;
    rows->latest_ns = MAX(rows->latest_ns, rows->now_ns);
    /* Only the order of the rows tells which process holds a PID, and which file a name stands for. */
    if (rows->latest_ns - rows->now_ns > MOST_DISORDER_NS)
        diag_fail(rows->diag,
                  "%s: %.*s is earlier than a row above it, as if the rows were sorted or the clock was set back; "
                  "sort them by time, or give the log as .pml",
                  origin_place(rows->origin).text, STR_ARG(text));
}

static int64_t whole_cell(struct export_rows *rows, size_t column)
{
    fixed value = number_at(rows->cells, column);
    return value == FIXED_NONE || fixed_abs(value) > (fixed)UINT32_MAX * FIXED_ONE ? UNKNOWN
                                                                                   : (int64_t)(value / FIXED_ONE);
}

/* What follows a key in Detail, up to `until`. Values can hold commas. */
static struct str detail_text(struct export_rows *rows, const char *key, const char *until)
{
    struct str detail = text_at(rows->cells, rows->detail);
    size_t at = str_find(detail, key);
    struct str value = at == NOT_FOUND ? STR("") : str_skip(detail, at + strlen(key));
    return str_head(value, str_find(value, until));
}

static int64_t detail_number(struct export_rows *rows, const char *key, bool required)
{
    struct str text = detail_text(rows, key, ", ");
    struct numeral numeral;
    fixed value;
    if (numeral_parse(text, &numeral) && numeral_value(&numeral, true, FIXED_ONE, &value) && value % FIXED_ONE == 0 &&
        fixed_abs(value / FIXED_ONE) <= INT64_MAX)
        return (int64_t)(value / FIXED_ONE);
    if (required)
        complain(rows, "a Detail with the number that this operation has", text_at(rows->cells, rows->detail));
    return UNKNOWN;
}

static bool takes_deletion_back(struct str operation, struct str detail)
{
    return str_starts(operation, "SetDisposition") &&
           (str_starts(detail, "Delete: False") || str_find(detail, "DO_NOT_DELETE") != NOT_FOUND);
}

/* Empty for what is not a file operation, or moves no data like FASTIO_ACQUIRE. */
static struct str type_of(struct str operation, struct str detail)
{
    static const struct {
        const char *type, *operations;
    } types[] = {
        {"Read", "ReadFile IRP_MJ_READ FASTIO_READ FASTIO_MDL_READ"},
        {"Write", "WriteFile IRP_MJ_WRITE FASTIO_WRITE FASTIO_PREPARE_MDL_WRITE"},
        {"Create", "CreateFile IRP_MJ_CREATE CreatePipe CreateMailSlot"},
        {"Cleanup", "CloseFile IRP_MJ_CLEANUP"},
        {"Close", "IRP_MJ_CLOSE"},
        {"Map", "CreateFileMapping FASTIO_ACQUIRE_FOR_SECTION_SYNCHRONIZATION"},
        {"QueryInfo", "FASTIO_NETWORK_QUERY_OPEN"},
        {"Flush", "FlushBuffersFile IRP_MJ_FLUSH_BUFFERS"},
        {"Delete", "SetDispositionInformationFile SetDispositionInformationEx"},
        {"Rename", "SetRenameInformationFile SetRenameInformationEx SetRenameInformationExBypassAccessCheck"},
        {"FSControl", "FileSystemControl IRP_MJ_FILE_SYSTEM_CONTROL"},
        {"DirEnum", "QueryDirectory"},
        {"DirNotify", "NotifyChangeDirectory"},
    };
    if (str_is(operation, "IRP_MJ_DIRECTORY_CONTROL"))
        return str_find(detail, "NotifyChange") == NOT_FOUND ? STR("DirEnum") : STR("DirNotify");
    if (takes_deletion_back(operation, detail))
        return STR("SetInfo");
    for (size_t i = 0; i < COUNT(types); i++)
        if (str_among(operation, types[i].operations))
            return str_of(types[i].type);
    if (str_starts(operation, "Query") || str_starts(operation, "IRP_MJ_QUERY") ||
        str_starts(operation, "FASTIO_QUERY"))
        return STR("QueryInfo");
    return str_starts(operation, "Set") || str_starts(operation, "IRP_MJ_SET") ? STR("SetInfo") : STR("");
}

/* A result that has no number here keeps its name. */
static struct cell status_of(struct str result)
{
    const struct status_names *known = status_find((struct cell[]){cell_text(result)});
    if (known)
        return cell_status(known->number);
    uint64_t number;
    return parse_uint(result, &number) && number <= UINT32_MAX ? cell_status((uint32_t)number) : cell_text(result);
}

/* In seconds, and always with decimals. */
static int64_t duration_of(struct export_rows *rows)
{
    struct str text = text_at(rows->cells, rows->duration);
    struct numeral numeral;
    fixed value = FIXED_NONE;
    if (!is_missing(text) &&
        !(numeral_parse(text, &numeral) && numeral_value(&numeral, false, unit_named(STR("s"))->worth, &value))) {
        complain(rows, "a duration", text);
        return UNKNOWN;
    }
    return fixed_ns(value);
}

/* Finds the row's process. A process still closes handles after its Process Exit, so a PID gets a new holder only with
 * a start or another name. */
static uint32_t row_process(struct export_rows *rows, bool starts)
{
    struct procmon_log *log = &rows->log;
    struct procmon_process seen = {whole_cell(rows, rows->pid),
                                   whole_cell(rows, rows->parent_pid),
                                   UNKNOWN,
                                   whole_cell(rows, rows->session),
                                   text_at(rows->cells, rows->name),
                                   text_at(rows->cells, rows->user),
                                   text_at(rows->cells, rows->command_line),
                                   .announced = false};
    uint32_t life = tracker_holder(&log->tracker, life_id(seen.pid));
    const struct procmon_process *known = life == NO_LIFE ? NULL : &log->processes.items[life];
    if (!known || (!known->announced && (starts || !str_equal_nocase(known->image, seen.image))))
        return procmon_log_add(log, seen);
    if (known->announced)
        procmon_log_describe(log, life, seen);
    return life;
}

/* The environment, which follows, can hold secrets. */
static struct str command_line_of(struct export_rows *rows)
{
    struct str text = detail_text(rows, "Command line: ", ", Current directory: ");
    return str_head(text, str_find(text, ", Environment: "));
}

static uint32_t follow_process(struct export_rows *rows, struct str operation)
{
    struct procmon_log *log = &rows->log;
    bool starts = str_is(operation, "Process Start");
    uint32_t life = row_process(rows, starts);
    if (starts) {
        struct procmon_process process = log->processes.items[life];
        process.parent_pid = detail_number(rows, "Parent PID: ", true);
        process.command_line = process.command_line.len ? process.command_line : command_line_of(rows);
        procmon_log_describe(log, life, process);
        log->tracker.lives.items[life].start = rows->now_ns;
    } else if (str_is(operation, "Process Exit")) {
        int64_t status = detail_number(rows, "Exit Status: ", true);
        log->tracker.lives.items[life].end = rows->now_ns;
        log->processes.items[life].exit_code = status == UNKNOWN ? UNKNOWN : (uint32_t)status;
    } else if (str_is(operation, "Process Create") && str_is(text_at(rows->cells, rows->result), "SUCCESS")) {
        procmon_log_announce(log, life,
                             (struct procmon_process){.pid = detail_number(rows, "PID: ", true),
                                                      .image = path_base(text_at(rows->cells, rows->path)),
                                                      .command_line = command_line_of(rows)},
                             rows->now_ns);
    }
    return life;
}

static void read_file_event(struct export_rows *rows, struct str operation, struct procmon_event *event)
{
    struct str detail = text_at(rows->cells, rows->detail);
    event->type = type_of(operation, detail);
    if (takes_deletion_back(operation, detail))
        event->length = UNDELETION_SIZE;
    if (str_is(event->type, "Rename"))
        event->new_path = detail_text(rows, "FileName: ", "\n");
    event->maps_no_data = str_is(event->type, "Map") && (str_find(detail, "SyncTypeOther") != NOT_FOUND ||
                                                         str_find(detail, "PAGE_EXECUTE") != NOT_FOUND);
    if (!str_among(event->type, "Read Write"))
        return;
    event->length = detail_number(rows, "Length: ", event->status.kind == CELL_STATUS && !event->status.natural);
    event->offset = detail_number(rows, "Offset: ", false);
    event->paging = str_find(detail, "Paging I/O") != NOT_FOUND;
}

/* Like "host:49163 -> example.org:https". Where a host or port has a name, that is all that an export has. */
static void read_net_event(struct export_rows *rows, struct str operation, struct procmon_event *event)
{
    event->protocol = str_cut(&operation, ' ');
    if (str_is(operation, "Receive"))
        event->type = STR("Recv");
    else if (str_among(operation, "Send Connect Accept Disconnect Reconnect Retransmit"))
        event->type = operation;
    else
        event->type = STR("");
    event->length = detail_number(rows, "Length: ", false);
    size_t arrow = MIN(str_find(event->path, " -> "), event->path.len);
    const struct str ends[] = {str_head(event->path, arrow), str_skip(event->path, arrow + strlen(" -> "))};
    for (size_t i = 0; i < COUNT(ends); i++) {
        struct str host = ends[i];
        while (host.len && ends[i].ptr[--host.len] != ':')
            continue;
        struct str port = str_skip(ends[i], host.len + 1);
        uint64_t number;
        event->ends[2 * i] = cell_text(host);
        event->ends[2 * i + 1] = parse_uint(port, &number) ? cell_uint(number) : cell_text(port);
    }
}

/* Why an operation of the table's class has no Type, and so no row. */
static enum reason reason_without_type(struct str operation)
{
    if (str_ends_nocase(operation, "TCPCopy"))
        return REASON_REPEATED;
    bool is_housekeeping =
        str_starts(operation, "FASTIO_") || str_starts(operation, "IRP_MJ_") ||
        str_among(
            operation,
            "LockFile UnlockFileSingle UnlockFileAll UnlockFileByKey LockUnlockFile DeviceIoControl "
            "InternalDeviceIoControl VolumeMount VolumeDismount Shutdown Power SystemControl DeviceChange PlugAndPlay");
    return is_housekeeping ? REASON_HOUSEKEEPING : REASON_UNKNOWN_OPERATION;
}

/* Takes the Reg off a registry operation. */
static enum procmon_class class_of(struct str *operation)
{
    if (str_take(operation, "Reg"))
        return PROCMON_REGISTRY;
    if (str_starts(*operation, "TCP ") || str_starts(*operation, "UDP "))
        return PROCMON_NET;
    bool of_process = str_starts(*operation, "Process ") || str_starts(*operation, "Thread ") ||
                      str_is(*operation, "Load Image") || str_ends_nocase(*operation, " Profiling") ||
                      str_is(*operation, "System Statistics");
    return of_process ? PROCMON_PROCESSES : PROCMON_FILE;
}

static enum reason fate_of_process_event(struct str operation, enum procmon_class table)
{
    if (!str_take(&operation, "Process ") || !str_among(operation, "Start Exit Create"))
        return REASON_OTHER_TABLE;
    return table == PROCMON_PROCESSES ? REASON_USED : REASON_GIVES_CONTEXT;
}

static bool put(struct row_sink *sink, const struct cell *cells)
{
    struct export_rows *rows = (struct export_rows *)sink;
    struct str operation = str_trim(text_at(cells, rows->operation));
    rows->cells = cells;
    read_clock(rows);
    uint32_t life = follow_process(rows, operation);
    enum procmon_class class = class_of(&operation);
    /* The log counts the row from here on, in place of the reader. */
    rows->diag->ledger.counts[REASON_USED]--;
    if (class != rows->request->table || class == PROCMON_PROCESSES) {
        ledger_add(&rows->log.ledger,
                   class == PROCMON_PROCESSES ? fate_of_process_event(operation, rows->request->table)
                                              : REASON_OTHER_TABLE,
                   1);
        return true;
    }
    struct procmon_event event = {life,
                                  rows->now_ns,
                                  UNKNOWN,
                                  whole_cell(rows, rows->tid),
                                  UNKNOWN,
                                  UNKNOWN,
                                  .path = text_at(cells, rows->path),
                                  .status = status_of(str_trim(text_at(cells, rows->result)))};
    if (class == PROCMON_REGISTRY)
        event.type = procmon_registry_type(NOT_FOUND, operation);
    else
        (class == PROCMON_NET ? read_net_event : read_file_event)(rows, operation, &event);
    if (!event.type.len) {
        procmon_log_drop(&rows->log, &event, reason_without_type(operation));
        return true;
    }
    event.duration = duration_of(rows);
    return procmon_log_put(&rows->log, &event);
}

static bool begin(struct row_sink *sink, const struct heading *heading)
{
    struct export_rows *rows = (struct export_rows *)sink;
    if (!find_columns(rows, heading) || !procmon_log_open(&rows->log, rows->request, rows->out, rows->diag))
        return false;
    if (procmon_log_wants_stacks(&rows->log))
        diag_say(rows->diag, DIAG_WARNING, "%s: an export has no stacks; save the log as .pml", heading->origin->name);
    return true;
}

static void end(struct row_sink *sink)
{
    struct export_rows *rows = (struct export_rows *)sink;
    procmon_log_close(&rows->log, rows->origin ? rows->origin->name : "");
    arena_free(&rows->arena);
    free(rows);
}

struct row_sink *procmon_export_new(const struct procmon_request *request, struct row_sink *out, struct diag *diag)
{
    struct export_rows *rows = NEW(struct export_rows);
    *rows = (struct export_rows){{.begin = begin, .put = put, .end = end}, out, request, diag, .first_time = UNKNOWN};
    return &rows->sink;
}
