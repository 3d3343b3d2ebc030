#include "table/foreign/procmon.h"

#include <stdlib.h>

#include "base/date.h"
#include "base/map.h"
#include "table/columns.h"

struct process {
    int64_t pid, parent_pid, parent, start, end, exit_code, session;
    struct str image, user, command_line;
    bool announced; /* only its parent's Process Create has been seen */
};

struct export
{
    struct table *table;
    size_t clock, relative, name, pid, operation, path, result, detail, duration, tid, parent_pid, command_line, user,
        session;
    int64_t first_time, last_time, days, now_ns;
    VEC(struct process) processes;
    struct map latest; /* PID to instance */
    struct dict texts;
};

static bool find_columns(struct export *export, struct table *table)
{
    const char *advice = "in Process Monitor, show that column and save as CSV again";
    *export = (struct export){
        .table = table,
        .first_time = UNKNOWN,
        .relative = table_find(table, "RelativeTime"),
        .duration = table_find(table, "Duration"),
        .tid = table_find(table, "Tid"),
        .parent_pid = table_find(table, "ParentPid"),
        .command_line = table_find(table, "CommandLine"),
        .user = table_find(table, "User"),
        .session = table_find(table, "Session"),
    };
    export->operation = table_require(table, STR("Operation"), "give a CSV file saved from Process Monitor");
    export->clock = export->relative != NOT_FOUND ? export->relative : table_require(table, STR("Time of Day"), advice);
    export->name = table_require(table, STR("Process Name"), advice);
    export->pid = table_require(table, STR("PID"), advice);
    export->path = table_require(table, STR("Path"), advice);
    export->result = table_require(table, STR("Result"), advice);
    export->detail = table_require(table, STR("Detail"), advice);
    return !table->diag->failed;
}

static void complain(struct export *export, const char *what, struct str text)
{
    diag_say(export->table->diag, DIAG_DAMAGE, "%s: \"%.*s\" is not %s, so it counts as unknown; save the export again",
             table_where(export->table), STR_ARG(text), what);
}

/* The clock has no date, so a long step back is midnight. */
static void read_clock(struct export *export)
{
    struct str text = str_trim(table_text(export->table, export->clock)), rest = text;
    int64_t time;
    export->now_ns = UNKNOWN;
    if (!clock_parse(&rest, &time) || rest.len) {
        complain(export, "a time", text);
        return;
    }
    if (export->first_time == UNKNOWN)
        export->first_time = export->last_time = time;
    if (export->relative == NOT_FOUND && export->days < 10000)
        export->days += (time < export->last_time - FILETIME_DAY / 2) -
                        (export->days && time > export->last_time + FILETIME_DAY / 24 * 23);
    export->last_time = time;
    export->now_ns = (time + export->days * FILETIME_DAY - export->first_time) * 100;
}

static int64_t whole_cell(struct export *export, size_t column)
{
    fixed value = table_number(export->table, column);
    return value == FIXED_NONE || fixed_abs(value) > (fixed)UINT32_MAX * FIXED_ONE ? UNKNOWN
                                                                                   : (int64_t)(value / FIXED_ONE);
}

/* What follows a key in Detail, up to `until`. Values can hold commas. */
static struct str detail_text(struct export *export, const char *key, const char *until)
{
    struct str detail = table_text(export->table, export->detail);
    size_t at = str_find(detail, key);
    struct str value = at == NOT_FOUND ? STR("") : str_skip(detail, at + strlen(key));
    return str_head(value, str_find(value, until));
}

static int64_t detail_number(struct export *export, const char *key, bool required)
{
    struct str text = detail_text(export, key, ", ");
    struct numeral numeral;
    fixed value;
    if (numeral_parse(text, &numeral) && numeral_value(&numeral, true, FIXED_ONE, &value) && value % FIXED_ONE == 0 &&
        fixed_abs(value / FIXED_ONE) <= INT64_MAX)
        return (int64_t)(value / FIXED_ONE);
    if (required)
        complain(export, "a Detail with the number that this operation has", table_text(export->table, export->detail));
    return UNKNOWN;
}

static struct str kept(struct export *export, struct str text)
{
    return dict_intern(&export->texts, is_missing(text) ? STR("") : text);
}

static struct process *add_process(struct export *export, int64_t pid)
{
    VEC_PUSH(export->processes, (struct process){pid, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, STR(""),
                                                 STR(""), STR(""), false});
    map_put(&export->latest, (uint64_t)pid, export->processes.count);
    return &VEC_LAST(export->processes);
}

static struct process *latest_holder(const struct export *export, int64_t pid)
{
    uint64_t instance = pid == UNKNOWN ? 0 : map_get(&export->latest, (uint64_t)pid);
    return instance ? &export->processes.items[instance - 1] : NULL;
}

static int64_t instance_of(const struct export *export, const struct process *process)
{
    return process ? process - export->processes.items + 1 : UNKNOWN;
}

/* The row's process. Handles are closed after Process Exit, so only a start or another name begins a new one. */
static struct process *row_process(struct export *export, bool starts)
{
    int64_t pid = whole_cell(export, export->pid);
    struct process *process = latest_holder(export, pid);
    struct str name = table_text(export->table, export->name);
    if (!process || (!process->announced && (starts || !str_equal_nocase(process->image, name))))
        process = add_process(export, pid);
    if (!process->image.len || process->announced) {
        process->announced = false;
        process->image = kept(export, table_text(export->table, export->name));
        process->user = kept(export, table_text(export->table, export->user));
        process->session = whole_cell(export, export->session);
        if (table_text(export->table, export->command_line).len)
            process->command_line = kept(export, table_text(export->table, export->command_line));
        if (export->parent_pid != NOT_FOUND)
            process->parent_pid = whole_cell(export, export->parent_pid);
    }
    return process;
}

static void note_start(struct export *export, struct process *process)
{
    process->start = export->now_ns;
    process->parent_pid = detail_number(export, "Parent PID: ", true);
    const struct process *parent = latest_holder(export, process->parent_pid);
    process->parent = parent != process ? instance_of(export, parent) : UNKNOWN;
    /* The environment, which follows, can hold secrets. */
    struct str command_line = detail_text(export, "Command line: ", ", Current directory: ");
    if (!process->command_line.len)
        process->command_line = kept(export, str_head(command_line, str_find(command_line, ", Environment: ")));
}

/* The row is the parent's. Its child's Process Start may have been filtered out. */
static void note_creation(struct export *export, int64_t parent)
{
    int64_t pid = detail_number(export, "PID: ", true);
    const struct process *known = latest_holder(export, pid);
    if (pid == UNKNOWN || (known && known->parent == parent && known->end == UNKNOWN && known->start != UNKNOWN))
        return;
    struct process *child = add_process(export, pid);
    child->announced = true;
    child->start = export->now_ns;
    child->parent = parent;
    child->parent_pid = export->processes.items[parent - 1].pid;
    child->image = kept(export, path_base(table_text(export->table, export->path)));
    child->command_line = kept(export, detail_text(export, "Command line: ", ", Current directory: "));
}

/* Follows one row, and returns the instance of its process. */
static int64_t follow(struct export *export)
{
    read_clock(export);
    struct str operation = table_text(export->table, export->operation);
    bool starts = str_is(operation, "Process Start"), exits = str_is(operation, "Process Exit"),
         creates = str_is(operation, "Process Create");
    struct process *process = row_process(export, starts);
    int64_t instance = instance_of(export, process);
    if (starts)
        note_start(export, process);
    if (exits) {
        int64_t status = detail_number(export, "Exit Status: ", true);
        process->end = export->now_ns;
        process->exit_code = status == UNKNOWN ? UNKNOWN : (uint32_t)status;
    }
    if (creates && str_is(table_text(export->table, export->result), "SUCCESS"))
        note_creation(export, instance);
    return instance;
}

static void free_export(struct export *export)
{
    free(export->processes.items);
    map_free(&export->latest);
    dict_free(&export->texts);
}

/* A parent that showed itself only later is the first holder of its PID, if that was there all along. */
static void find_late_parents(struct export *export)
{
    struct map first = {0};
    for (size_t i = export->processes.count; i-- > 0;)
        map_put(&first, (uint64_t) export->processes.items[i].pid, i + 1);
    for (size_t i = 0; i < export->processes.count; i++) {
        struct process *process = &export->processes.items[i];
        uint64_t holder = process->parent == UNKNOWN && process->parent_pid != UNKNOWN
                              ? map_get(&first, (uint64_t)process->parent_pid)
                              : 0;
        if (holder && holder != i + 1 && export->processes.items[holder - 1].start == UNKNOWN)
            process->parent = (int64_t)holder;
    }
    map_free(&first);
}

bool procmon_write_processes(struct table *table, struct row_sink *sink)
{
    static const struct column columns[] = {PROCESS_COLUMNS};
    struct export export;
    bool more = find_columns(&export, table) && sink->begin(sink, columns, COUNT(columns));
    while (more && table_next(table))
        follow(&export);
    find_late_parents(&export);
    for (size_t i = 0; more && i < export.processes.count; i++) {
        const struct process *p = &export.processes.items[i];
        struct cell cells[] = {
            cell_int(p->pid),       cell_int(p->parent_pid),
            cell_text(p->image),    cell_ns(p->start),
            cell_ns(p->end),        cell_ns(p->start == UNKNOWN || p->end == UNKNOWN ? UNKNOWN : p->end - p->start),
            cell_int(p->exit_code), cell_int(p->session),
            cell_text(p->user),     cell_uint(i + 1),
            cell_int(p->parent),    cell_text(p->command_line)};
        more = sink->put(sink, cells);
    }
    free_export(&export);
    return more;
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
static struct cell duration_cell(struct export *export)
{
    struct str text = table_text(export->table, export->duration);
    struct numeral numeral;
    fixed value = FIXED_NONE;
    if (!is_missing(text) &&
        !(numeral_parse(text, &numeral) && numeral_value(&numeral, false, unit_named(STR("s"))->worth, &value))) {
        complain(export, "a duration", text);
        return NO_CELL;
    }
    return cell_typed(value, COLUMN_DURATION);
}

static bool put_operation(struct export *export, struct row_sink *sink, int64_t instance, struct str type)
{
    const struct process *process = &export->processes.items[instance - 1];
    struct str result = str_trim(table_text(export->table, export->result));
    bool transfer = str_among(type, "Read Write"), succeeded = str_is_nocase(result, "SUCCESS");
    int64_t length = transfer ? detail_number(export, "Length: ", succeeded) : UNKNOWN,
            offset = transfer ? detail_number(export, "Offset: ", false) : UNKNOWN;
    struct cell cells[FILE_COLUMN_COUNT + 1] = {
        cell_ns(export->now_ns),   cell_int(process->pid), cell_int(whole_cell(export, export->tid)),
        cell_text(process->image), cell_int(instance),     cell_text(type)};
    cells[FILE_OP_OFFSET] = offset < 0 ? NO_CELL : cell_int(offset);
    cells[FILE_OP_SIZE] = transfer && result.len ? cell_int(succeeded ? length : 0) : NO_CELL;
    cells[FILE_OP_REQUESTED] = cell_int(length);
    cells[FILE_OP_DURATION] = duration_cell(export);
    cells[FILE_OP_STATUS] = status_of(result);
    cells[FILE_OP_PAGING] =
        cell_uint(transfer && str_find(table_text(export->table, export->detail), "Paging I/O") != NOT_FOUND);
    cells[FILE_OP_NAME] = cell_text(table_text(export->table, export->path));
    cells[FILE_COLUMN_COUNT] = cell_text(process->command_line);
    return sink->put(sink, cells);
}

bool procmon_write_file(struct table *table, struct row_sink *sink)
{
    static const struct column columns[] = {FILE_COLUMNS, COMMAND_LINE_COLUMN};
    struct export export;
    bool more = find_columns(&export, table) && sink->begin(sink, columns, COUNT(columns)), any = false;
    while (more && table_next(table)) {
        int64_t instance = follow(&export);
        struct str type = type_of(table_text(table, export.operation), table_text(table, export.detail));
        any |= type.len > 0;
        more = !type.len || put_operation(&export, sink, instance, type);
    }
    if (more && !any && !table->diag->failed)
        diag_say(table->diag, DIAG_WARNING,
                 "%s: no file operations; in Process Monitor, turn on Show File System Activity", table->records.name);
    free_export(&export);
    return more;
}
