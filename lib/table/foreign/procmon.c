#include "table/foreign/procmon.h"

#include <stdlib.h>

#include "base/date.h"
#include "table/common_tables.h"
#include "table/foreign/moment.h"
#include "table/foreign/numeral.h"
#include "table/tracker.h"

struct process {
    int64_t pid, parent_pid, exit_code, session;
    struct str image, user, command_line;
    bool announced; /* only its parent's Process Create has been seen */
};

struct procmon {
    struct row_sink sink, *out;
    struct diag *diag;
    const struct row_origin *origin;
    const struct cell *cells; /* of the row at hand */
    size_t clock, relative, name, pid, operation, path, result, detail, duration, tid, parent_pid, command_line, user,
        session;
    int64_t first_time, last_time, days, now_ns, period;
    VEC(struct process) processes; /* by life */
    struct tracker tracker;
    struct dict texts;
    bool wants_processes, has_operations;
    struct arena arena;
};

static size_t need(struct procmon *procmon, const struct heading *heading, const char *title)
{
    return heading_require(heading, str_of(title), "in Process Monitor, show that column and save as CSV again",
                           procmon->diag);
}

static bool find_columns(struct procmon *procmon, const struct heading *heading)
{
    procmon->origin = heading->origin;
    procmon->relative = heading_find(heading, STR("RelativeTime"));
    procmon->duration = heading->at[COL_DURATION];
    procmon->tid = heading->at[COL_TID];
    procmon->parent_pid = heading->at[COL_PARENT_PID];
    procmon->command_line = heading->at[COL_COMMAND_LINE];
    procmon->user = heading->at[COL_USER];
    procmon->session = heading->at[COL_SESSION];
    procmon->operation =
        heading_require(heading, STR("Operation"), "give a CSV file saved from Process Monitor", procmon->diag);
    procmon->clock = procmon->relative != NOT_FOUND ? procmon->relative : need(procmon, heading, "Time of Day");
    procmon->name = need(procmon, heading, "Process Name");
    procmon->pid = need(procmon, heading, "PID");
    procmon->path = need(procmon, heading, "Path");
    procmon->result = need(procmon, heading, "Result");
    procmon->detail = need(procmon, heading, "Detail");
    struct reading reading = sink_reads(&procmon->sink, heading, &procmon->arena);
    const size_t texts[] = {procmon->clock,  procmon->name,     procmon->operation,    procmon->path, procmon->result,
                            procmon->detail, procmon->duration, procmon->command_line, procmon->user};
    for (size_t i = 0; i < COUNT(texts); i++)
        read_text(reading, texts[i]);
    read_number(reading, procmon->pid);
    read_number(reading, procmon->tid);
    read_number(reading, procmon->parent_pid);
    read_number(reading, procmon->session);
    return !procmon->diag->failed;
}

static void complain(struct procmon *procmon, const char *what, struct str text)
{
    diag_say(procmon->diag, DIAG_DAMAGE, "%s: \"%.*s\" is not %s, so it counts as unknown; save the export again",
             origin_place(procmon->origin).text, STR_ARG(text), what);
}

/* The clock has no date, so a long step back is midnight. */
static void read_clock(struct procmon *procmon)
{
    struct str text = str_trim(text_at(procmon->cells, procmon->clock)), rest = text;
    int64_t time;
    procmon->now_ns = UNKNOWN;
    if (!clock_parse(&rest, &time) || rest.len) {
        complain(procmon, "a time", text);
        return;
    }
    if (procmon->first_time == UNKNOWN) {
        procmon->first_time = procmon->last_time = time;
        procmon->period = clock_lacks_hours(text) ? FILETIME_DAY / 24 : FILETIME_DAY;
        if (clock_lacks_hours(text))
            diag_say(procmon->diag, DIAG_WARNING,
                     "%s: these times are minutes and seconds, as a spreadsheet saves them, so they are rounded and "
                     "can be off by hours; give the file as Process Monitor saved it",
                     procmon->origin->name);
    }
    if ((procmon->relative == NOT_FOUND || procmon->period != FILETIME_DAY) && procmon->days < 10000)
        procmon->days += (time < procmon->last_time - procmon->period / 2) -
                         (procmon->days && time > procmon->last_time + procmon->period / 24 * 23);
    procmon->last_time = time;
    procmon->now_ns = (time + procmon->days * procmon->period - procmon->first_time) * 100;
}

static int64_t whole_cell(struct procmon *procmon, size_t column)
{
    fixed value = number_at(procmon->cells, column);
    return value == FIXED_NONE || fixed_abs(value) > (fixed)UINT32_MAX * FIXED_ONE ? UNKNOWN
                                                                                   : (int64_t)(value / FIXED_ONE);
}

/* What follows a key in Detail, up to `until`. Values can hold commas. */
static struct str detail_text(struct procmon *procmon, const char *key, const char *until)
{
    struct str detail = text_at(procmon->cells, procmon->detail);
    size_t at = str_find(detail, key);
    struct str value = at == NOT_FOUND ? STR("") : str_skip(detail, at + strlen(key));
    return str_head(value, str_find(value, until));
}

static int64_t detail_number(struct procmon *procmon, const char *key, bool required)
{
    struct str text = detail_text(procmon, key, ", ");
    struct numeral numeral;
    fixed value;
    if (numeral_parse(text, &numeral) && numeral_value(&numeral, true, FIXED_ONE, &value) && value % FIXED_ONE == 0 &&
        fixed_abs(value / FIXED_ONE) <= INT64_MAX)
        return (int64_t)(value / FIXED_ONE);
    if (required)
        complain(procmon, "a Detail with the number that this operation has", text_at(procmon->cells, procmon->detail));
    return UNKNOWN;
}

static struct str kept(struct procmon *procmon, struct str text)
{
    return dict_intern(&procmon->texts, is_missing(text) ? STR("") : text);
}

static uint32_t add_process(struct procmon *procmon, int64_t pid)
{
    VEC_PUSH(procmon->processes, (struct process){pid, UNKNOWN, UNKNOWN, UNKNOWN, STR(""), STR(""), STR(""), false});
    return tracker_begin(&procmon->tracker, life_id(pid), UNKNOWN);
}

/* The row's process. Handles are closed after Process Exit, so only a start or another name begins a new one. */
static uint32_t row_process(struct procmon *procmon, bool starts)
{
    int64_t pid = whole_cell(procmon, procmon->pid);
    uint32_t life = tracker_holder(&procmon->tracker, life_id(pid));
    struct str name = text_at(procmon->cells, procmon->name);
    if (life == NO_LIFE || (!procmon->processes.items[life].announced &&
                            (starts || !str_equal_nocase(procmon->processes.items[life].image, name))))
        life = add_process(procmon, pid);
    struct process *process = &procmon->processes.items[life];
    if (!process->image.len || process->announced) {
        process->announced = false;
        process->image = kept(procmon, name);
        process->user = kept(procmon, text_at(procmon->cells, procmon->user));
        process->session = whole_cell(procmon, procmon->session);
        if (text_at(procmon->cells, procmon->command_line).len)
            process->command_line = kept(procmon, text_at(procmon->cells, procmon->command_line));
        if (procmon->parent_pid != NOT_FOUND)
            process->parent_pid = whole_cell(procmon, procmon->parent_pid);
    }
    return life;
}

static void note_start(struct procmon *procmon, uint32_t life)
{
    struct process *process = &procmon->processes.items[life];
    procmon->tracker.lives.items[life].start = procmon->now_ns;
    process->parent_pid = detail_number(procmon, "Parent PID: ", true);
    /* The environment, which follows, can hold secrets. */
    struct str command_line = detail_text(procmon, "Command line: ", ", Current directory: ");
    if (!process->command_line.len)
        process->command_line = kept(procmon, str_head(command_line, str_find(command_line, ", Environment: ")));
}

/* The row is the parent's. Its child's Process Start may have been filtered out. */
static void note_creation(struct procmon *procmon, uint32_t parent)
{
    int64_t pid = detail_number(procmon, "PID: ", true);
    uint32_t life = tracker_holder(&procmon->tracker, life_id(pid));
    const struct life *known = life == NO_LIFE ? NULL : &procmon->tracker.lives.items[life];
    int64_t parent_pid = procmon->processes.items[parent].pid;
    if (pid == UNKNOWN || (known && procmon->processes.items[life].parent_pid == parent_pid && known->end == UNKNOWN &&
                           known->start != UNKNOWN))
        return;
    life = add_process(procmon, pid);
    procmon->tracker.lives.items[life].start = procmon->now_ns;
    tracker_adopt(&procmon->tracker, life, parent);
    struct process *child = &procmon->processes.items[life];
    child->announced = true;
    child->parent_pid = parent_pid;
    child->image = kept(procmon, path_base(text_at(procmon->cells, procmon->path)));
    child->command_line = kept(procmon, detail_text(procmon, "Command line: ", ", Current directory: "));
}

/* Follows one row, and returns its process. */
static uint32_t follow(struct procmon *procmon)
{
    read_clock(procmon);
    struct str operation = text_at(procmon->cells, procmon->operation);
    bool starts = str_is(operation, "Process Start");
    uint32_t life = row_process(procmon, starts);
    if (starts)
        note_start(procmon, life);
    if (str_is(operation, "Process Exit")) {
        int64_t status = detail_number(procmon, "Exit Status: ", true);
        procmon->tracker.lives.items[life].end = procmon->now_ns;
        procmon->processes.items[life].exit_code = status == UNKNOWN ? UNKNOWN : (uint32_t)status;
    }
    if (str_is(operation, "Process Create") && str_is(text_at(procmon->cells, procmon->result), "SUCCESS"))
        note_creation(procmon, life);
    return life;
}

static void write_processes(struct procmon *procmon)
{
    struct life *lives = procmon->tracker.lives.items;
    for (size_t i = 0; i < procmon->processes.count; i++)
        lives[i].parent_id = life_id(procmon->processes.items[i].parent_pid);
    free(tracker_link(&procmon->tracker));
    bool more = true;
    for (uint32_t i = 0; more && i < procmon->processes.count; i++) {
        const struct process *p = &procmon->processes.items[i];
        const struct life *life = &lives[i];
        struct cell cells[] = {
            cell_int(p->pid),
            cell_int(p->parent_pid),
            cell_text(p->image),
            cell_ns(life->start),
            cell_ns(life->end),
            cell_ns(life->start == UNKNOWN || life->end == UNKNOWN ? UNKNOWN : life->end - life->start),
            cell_int(p->exit_code),
            cell_int(p->session),
            cell_text(p->user),
            cell_int(life_instance(i)),
            cell_int(life_instance(life->parent)),
            cell_text(p->command_line)};
        more = procmon->out->put(procmon->out, cells);
    }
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
        {"Flush", "FlushBuffersFile IRP_MJ_FLUSH_BUFFERS"},
        {"Delete", "SetDispositionInformationFile SetDispositionInformationEx"},
        {"Rename", "SetRenameInformationFile SetRenameInformationEx"},
        {"FSControl", "FileSystemControl IRP_MJ_FILE_SYSTEM_CONTROL"},
        {"DirEnum", "QueryDirectory"},
        {"DirNotify", "NotifyChangeDirectory"},
    };
    if (str_starts(operation, "Reg"))
        return STR("");
    if (str_is(operation, "IRP_MJ_DIRECTORY_CONTROL"))
        return str_find(detail, "NotifyChange") == NOT_FOUND ? STR("DirEnum") : STR("DirNotify");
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
    static const struct {
        const char *name;
        uint32_t status;
    } statuses[] = {
        {"SUCCESS", 0},
        {"REPARSE", 0x104},
        {"NOTIFY ENUM DIR", 0x10C},
        {"BUFFER OVERFLOW", 0x80000005},
        {"NO MORE FILES", 0x80000006},
        {"INVALID PARAMETER", 0xC000000D},
        {"NO SUCH FILE", 0xC000000F},
        {"INVALID DEVICE REQUEST", 0xC0000010},
        {"END OF FILE", 0xC0000011},
        {"ACCESS DENIED", 0xC0000022},
        {"BUFFER TOO SMALL", 0xC0000023},
        {"NAME INVALID", 0xC0000033},
        {"NAME NOT FOUND", 0xC0000034},
        {"NAME COLLISION", 0xC0000035},
        {"PATH NOT FOUND", 0xC000003A},
        {"SHARING VIOLATION", 0xC0000043},
        {"DELETE PENDING", 0xC0000056},
        {"DISK FULL", 0xC000007F},
        {"IS DIRECTORY", 0xC00000BA},
        {"BAD NETWORK PATH", 0xC00000BE},
        {"CANCELLED", 0xC0000120},
        {"NOT REPARSE POINT", 0xC0000275},
        {"FAST IO DISALLOWED", 0xC01C0004},
    };
    for (size_t i = 0; i < COUNT(statuses); i++)
        if (str_is_nocase(result, statuses[i].name))
            return cell_status(statuses[i].status);
    return cell_text(result);
}

/* In seconds, and always with decimals. */
static struct cell duration_cell(struct procmon *procmon)
{
    struct str text = text_at(procmon->cells, procmon->duration);
    struct numeral numeral;
    fixed value = FIXED_NONE;
    if (!is_missing(text) &&
        !(numeral_parse(text, &numeral) && numeral_value(&numeral, false, unit_named(STR("s"))->worth, &value))) {
        complain(procmon, "a duration", text);
        return NO_CELL;
    }
    return cell_typed(value, UNIT_MS);
}

static bool put_operation(struct procmon *procmon, uint32_t life, struct str type)
{
    const struct process *process = &procmon->processes.items[life];
    struct str result = str_trim(text_at(procmon->cells, procmon->result));
    bool transfer = str_among(type, "Read Write"), succeeded = str_is_nocase(result, "SUCCESS");
    int64_t length = transfer ? detail_number(procmon, "Length: ", succeeded) : UNKNOWN,
            offset = transfer ? detail_number(procmon, "Offset: ", false) : UNKNOWN;
    struct cell cells[FILE_COLUMN_COUNT] = {
        cell_ns(procmon->now_ns),  cell_int(process->pid),        cell_int(whole_cell(procmon, procmon->tid)),
        cell_text(process->image), cell_int(life_instance(life)), cell_text(type)};
    cells[FILE_OP_OFFSET] = offset < 0 ? NO_CELL : cell_int(offset);
    cells[FILE_OP_SIZE] = transfer && result.len ? cell_int(succeeded ? length : 0) : NO_CELL;
    cells[FILE_OP_REQUESTED] = cell_int(length);
    cells[FILE_OP_DURATION] = duration_cell(procmon);
    cells[FILE_OP_STATUS] = status_of(result);
    cells[FILE_OP_PAGING] =
        cell_uint(transfer && str_find(text_at(procmon->cells, procmon->detail), "Paging I/O") != NOT_FOUND);
    cells[FILE_OP_NAME] = cell_text(text_at(procmon->cells, procmon->path));
    cells[FILE_OP_COMMAND_LINE] = cell_text(process->command_line);
    return procmon->out->put(procmon->out, cells);
}

static bool begin(struct row_sink *sink, const struct heading *heading)
{
    static const column_ref processes[] = {PROCESS_COLUMNS}, file[] = {FILE_COLUMNS};
    struct procmon *procmon = (struct procmon *)sink;
    return find_columns(procmon, heading) &&
           (procmon->wants_processes ? sink_begin_known(procmon->out, processes, COUNT(processes))
                                     : sink_begin_known(procmon->out, file, COUNT(file)));
}

static bool put(struct row_sink *sink, const struct cell *cells)
{
    struct procmon *procmon = (struct procmon *)sink;
    procmon->cells = cells;
    uint32_t life = follow(procmon);
    struct str type = procmon->wants_processes
                          ? STR("")
                          : type_of(text_at(cells, procmon->operation), text_at(cells, procmon->detail));
    procmon->has_operations |= type.len > 0;
    return !type.len || put_operation(procmon, life, type);
}

static void end(struct row_sink *sink)
{
    struct procmon *procmon = (struct procmon *)sink;
    if (!procmon->diag->failed && procmon->wants_processes)
        write_processes(procmon);
    else if (!procmon->diag->failed && !procmon->has_operations)
        diag_say(procmon->diag, DIAG_WARNING,
                 "%s: no file operations; in Process Monitor, turn on Show File System Activity",
                 procmon->origin->name);
    free(procmon->processes.items);
    tracker_free(&procmon->tracker);
    dict_free(&procmon->texts);
    arena_free(&procmon->arena);
    free(procmon);
}

struct row_sink *procmon_new(bool wants_processes, struct row_sink *out, struct diag *diag)
{
    struct procmon *procmon = NEW(struct procmon);
    *procmon = (struct procmon){.sink = {.begin = begin, .put = put, .end = end},
                                .out = out,
                                .diag = diag,
                                .first_time = UNKNOWN,
                                .wants_processes = wants_processes};
    return &procmon->sink;
}
