/* Process Monitor's events as our tables, whether they come from its own log or from an export. */
#include "build/build.h"
#include "os/streams.h"
#include "source/procmon/procmon.h"
#include "table/common_tables.h"
#include "table/groups.h"
#include "table/import/numeral.h"

static const column_ref processes[] = {PROCESS_COLUMNS}, file[] = {FILE_COLUMNS, ON_REQUEST(COL_STACK)},
                        registry[] = {REGISTRY_COLUMNS, ON_REQUEST(COL_STACK)},
                        net[] = {NET_COLUMNS, ON_REQUEST(COL_STACK)};
static const struct {
    const column_ref *columns;
    size_t count;
    const char *events, *button;
} tables[] = {[PROCMON_PROCESSES] = {processes, COUNT(processes), NULL, NULL},
              [PROCMON_FILE] = {file, COUNT(file), "file operations", "File System"},
              [PROCMON_REGISTRY] = {registry, COUNT(registry), "registry operations", "Registry"},
              [PROCMON_NET] = {net, COUNT(net), "network events", "Network"}};

struct str procmon_registry_type(size_t number, struct str name)
{
    static const char *const types[][2] = {{"OpenKey", "Open"},
                                           {"CreateKey", "Create"},
                                           {"CloseKey", "Close"},
                                           {"QueryKey", "Query"},
                                           {"SetValue", "SetValue"},
                                           {"QueryValue", "QueryValue"},
                                           {"EnumValue", "EnumerateValueKey"},
                                           {"EnumKey", "EnumerateKey"},
                                           {"SetInfoKey", "SetInformation"},
                                           {"DeleteKey", "Delete"},
                                           {"DeleteValue", "DeleteValue"},
                                           {"FlushKey", "Flush"},
                                           {"LoadKey", "Load"},
                                           {"UnloadKey", "Unload"},
                                           {"RenameKey", "Rename"},
                                           {"QueryMultipleValueKey", "QueryMultipleValue"},
                                           {"SetKeySecurity", "SetSecurity"},
                                           {"QueryKeySecurity", "QuerySecurity"}};
    for (size_t i = 0; name.len && i < COUNT(types); i++)
        number = str_is(name, types[i][0]) ? i : number;
    return number < COUNT(types) ? str_of(types[number][1]) : STR("");
}

bool procmon_log_open(struct procmon_log *log, const struct procmon_request *request, struct row_sink *out,
                      struct diag *diag)
{
    *log = (struct procmon_log){
        .request = request, .out = out, .diag = diag, .width = tables[request->table].count, .spool = -1};
    if (scope_names_processes(&request->scope) && request->table != PROCMON_PROCESSES)
        log->spool = spool_open(diag);
    return !diag->failed && sink_begin_known(out, tables[request->table].columns, log->width);
}

bool procmon_log_wants_stacks(const struct procmon_log *log)
{
    return log->request->table != PROCMON_PROCESSES && sink_uses(log->out, log->width - 1);
}

static struct str kept(struct procmon_log *log, struct str text)
{
    return dict_intern(&log->texts, is_missing(text) ? STR("") : text);
}

void procmon_log_describe(struct procmon_log *log, uint32_t life, struct procmon_process process)
{
    struct procmon_process *known = &log->processes.items[life];
    process.image = kept(log, process.image);
    process.user = kept(log, process.user);
    process.command_line = is_missing(process.command_line) ? known->command_line : kept(log, process.command_line);
    process.parent_pid = process.parent_pid == UNKNOWN ? known->parent_pid : process.parent_pid;
    process.exit_code = known->exit_code;
    process.unknown_operations = known->unknown_operations;
    *known = process;
}

uint32_t procmon_log_add(struct procmon_log *log, struct procmon_process process)
{
    VEC_PUSH(log->processes, (struct procmon_process){.parent_pid = UNKNOWN, .exit_code = UNKNOWN});
    uint32_t life = tracker_begin(&log->tracker, life_id(process.pid), UNKNOWN);
    procmon_log_describe(log, life, process);
    return life;
}

void procmon_log_announce(struct procmon_log *log, uint32_t parent, struct procmon_process child, int64_t time)
{
    uint32_t life = tracker_holder(&log->tracker, life_id(child.pid));
    const struct life *known = life == NO_LIFE ? NULL : &log->tracker.lives.items[life];
    child.parent_pid = log->processes.items[parent].pid;
    child.session = UNKNOWN;
    child.announced = true;
    if (child.pid == UNKNOWN || (known && log->processes.items[life].parent_pid == child.parent_pid &&
                                 known->end == UNKNOWN && known->start != UNKNOWN))
        return;
    life = procmon_log_add(log, child);
    log->tracker.lives.items[life].start = time;
    tracker_adopt(&log->tracker, life, parent);
}

static void fill_file(const struct procmon_event *event, struct cell *cells)
{
    bool transfer = str_equal(event->type, STR("Read")) || str_equal(event->type, STR("Write"));
    bool succeeded = event->status.kind == CELL_STATUS && !event->status.natural;
    cells[FILE_OP_NAME] = cell_text(event->path);
    cells[FILE_OP_OFFSET] = event->offset < 0 ? NO_CELL : cell_int(event->offset);
    int64_t moved = succeeded ? event->length : 0;
    cells[FILE_OP_SIZE] = transfer && event->status.kind != CELL_EMPTY ? cell_int(moved) : NO_CELL;
    if (event->maps_no_data)
        cells[FILE_OP_SIZE] = cell_uint(0);
    cells[FILE_OP_REQUESTED] = cell_int(event->length);
    cells[FILE_OP_DURATION] = cell_ns(event->duration);
    cells[FILE_OP_STATUS] = event->status;
    cells[FILE_OP_PAGING] = cell_uint(event->paging);
    cells[FILE_OP_NEW_NAME] = cell_text(event->new_path);
}

/* A path ends with the value's name. */
static void fill_registry(const struct procmon_event *event, struct cell *cells)
{
    struct str key = event->path;
    bool of_value = str_among(event->type, "SetValue QueryValue DeleteValue");
    while (of_value && key.len && event->path.ptr[--key.len] != '\\')
        continue;
    *cells++ = cell_text(key);
    *cells++ = cell_text(str_skip(event->path, key.len + (key.len > 0)));
    *cells++ = cell_ns(event->duration);
    *cells = event->status;
}

static bool hold(struct procmon_log *log, uint32_t life, const struct cell *cells)
{
    size_t start = log->held.len;
    buf_uint_le(&log->held, (uint64_t)life << 32, 8);
    for (size_t i = 0; i < log->width; i++)
        key_add_cell(&log->held, &cells[i]);
    store_uint(log->held.ptr + start, log->held.len - start, 4);
    if (log->held.len < MIB)
        return true;
    bool written = spool_write(log->spool, buf_str(&log->held), log->diag);
    log->held.len = 0;
    return written;
}

static bool is_in_window(const struct procmon_log *log, const struct procmon_event *event)
{
    return !scope_has_window(&log->request->scope) || scope_overlaps(&log->request->scope, event->time, event->time);
}

void procmon_log_drop(struct procmon_log *log, const struct procmon_event *event, enum reason reason)
{
    if (reason != REASON_UNKNOWN_OPERATION)
        ledger_add(&log->ledger, reason, 1);
    else if (!is_in_window(log, event))
        ledger_add(&log->ledger, REASON_OTHER_TIME, 1);
    else
        log->processes.items[event->life].unknown_operations++;
}

bool procmon_log_put(struct procmon_log *log, const struct procmon_event *event)
{
    const struct procmon_process *process = &log->processes.items[event->life];
    enum procmon_class table = log->request->table;
    log->events++;
    if (!is_in_window(log, event)) {
        ledger_add(&log->ledger, REASON_OTHER_TIME, 1);
        return true;
    }
    ledger_add(&log->ledger, REASON_USED, 1);
    struct cell cells[COUNT(file)] = {cell_ns(event->time),
                                      cell_int(process->pid),
                                      cell_int(event->tid),
                                      cell_text(process->image),
                                      cell_int(life_instance(event->life)),
                                      cell_text(event->type)},
                *own = cells + ACTION_COLUMN_COUNT + 1;
    if (table == PROCMON_FILE) {
        fill_file(event, cells);
    } else if (table == PROCMON_REGISTRY) {
        fill_registry(event, own);
    } else {
        own[0] = cell_text(event->protocol);
        memcpy(own + 1, event->ends, sizeof event->ends);
        own[1 + COUNT(event->ends)] = cell_int(event->length);
    }
    cells[table == PROCMON_FILE ? FILE_OP_COMMAND_LINE : log->width - 2] = cell_text(process->command_line);
    cells[log->width - 1] = event->stack;
    return log->spool >= 0 ? hold(log, event->life, cells) : log->out->put(log->out, cells);
}

static struct recorded_process describe_process(const void *log, uint32_t life)
{
    const struct procmon_process *process = &((const struct procmon_log *)log)->processes.items[life];
    return (struct recorded_process){process->image, process->command_line, process->exit_code};
}

static void put_held(struct procmon_log *log, const bool *in_scope, const char *name)
{
    struct unseen_work unseen = {
        .scope = &log->request->scope, .tracker = &log->tracker, .describe = describe_process, .context = log};
    unseen_work_open(&unseen);
    struct buf *held = &log->held;
    bool more = spool_write(log->spool, buf_str(held), log->diag);
    int64_t got;
    held->len = 0;
    for (uint64_t at = 0; more && (got = os_read_at(log->spool, buf_reserve(held, MIB), MIB, at)) > 0;
         at += (uint64_t)got) {
        held->len += (size_t)got;
        struct str rest = buf_str(held);
        for (; more && rest.len >= 8 && load_u32(rest.ptr) <= rest.len; rest = str_skip(rest, load_u32(rest.ptr))) {
            struct cell cells[COUNT(file)];
            struct str row = str_skip(rest, 8);
            for (size_t i = 0; i < log->width; i++)
                cells[i] = key_next(&row, column_of(tables[log->request->table].columns[i]).unit);
            uint32_t life = load_u32(rest.ptr + 4);
            if (log->request->table == PROCMON_FILE)
                unseen_work_see(&unseen, life, fixed_ns(number_at(cells, ACTION_TIME)),
                                str_is(text_at(cells, FILE_OP_TYPE), "Write") && number_at(cells, FILE_OP_PAGING) <= 0);
            if (in_scope[life])
                more = log->out->put(log->out, cells);
            else
                ledger_drop(&log->ledger, REASON_OTHER_PROCESS, 1);
        }
        buf_drop(held, held->len - rest.len);
    }
    unseen_work_close(&unseen, name, log->diag);
}

static void put_processes(struct procmon_log *log, const bool *in_scope)
{
    bool more = true;
    for (uint32_t i = 0; more && i < log->processes.count; i++) {
        const struct procmon_process *p = &log->processes.items[i];
        const struct life *life = &log->tracker.lives.items[i];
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
        more = !in_scope[i] || !scope_overlaps(&log->request->scope, life->start, life->end) ||
               log->out->put(log->out, cells);
    }
}

static struct str image_of(const void *log, uint32_t life)
{
    return ((const struct procmon_log *)log)->processes.items[life].image;
}

/* Without the column Parent PID, an export does not say who started the processes that were already running. */
static void check_parents(struct procmon_log *log, const char *name)
{
    const struct scope under = {.under = log->request->scope.under};
    bool *is_under = mem_zeroed(log->processes.count, sizeof *is_under), has_old_member = false, has_orphan = false;
    scope_mark(&under, &log->tracker, image_of, log, is_under);
    for (size_t i = 0; i < log->processes.count; i++) {
        has_old_member |= is_under[i] && log->tracker.lives.items[i].start == UNKNOWN;
        has_orphan |= !is_under[i] && log->processes.items[i].parent_pid == UNKNOWN;
    }
    free(is_under);
    if (!has_old_member || !has_orphan)
        return;
    diag_say(log->diag, DIAG_WARNING,
             "%s: what --under names was already running, and the export does not say which others it had started; "
             "save it with the column Parent PID, or choose processes with --image",
             name);
    diag_lack(log->diag, REASON_UNKNOWN_PROCESS, 0, "the export has no Parent PID");
}

static void finish(struct procmon_log *log, const char *name)
{
    enum procmon_class table = log->request->table;
    bool *in_scope = mem_zeroed(log->processes.count, sizeof *in_scope);
    for (size_t i = 0; i < log->processes.count; i++)
        log->tracker.lives.items[i].parent_id = life_id(log->processes.items[i].parent_pid);
    free(tracker_link(&log->tracker));
    if (!scope_mark(&log->request->scope, &log->tracker, image_of, log, in_scope) &&
        scope_names_processes(&log->request->scope))
        diag_say(log->diag, DIAG_WARNING,
                 "%s: no process matches --pid, --image and --under; see which there are with: procmon2csv -t "
                 "processes LOG | csvtree",
                 name);
    if (log->request->scope.under.count)
        check_parents(log, name);
    for (size_t i = 0; i < log->processes.count; i++)
        ledger_add(&log->ledger, in_scope[i] ? REASON_UNKNOWN_OPERATION : REASON_OTHER_PROCESS,
                   log->processes.items[i].unknown_operations);
    if (table == PROCMON_PROCESSES)
        put_processes(log, in_scope);
    else if (!log->events)
        diag_say(log->diag, DIAG_WARNING, "%s: no %s; in Process Monitor, turn on Show %s Activity", name,
                 tables[table].events, tables[table].button);
    else if (log->spool >= 0)
        put_held(log, in_scope, name);
    free(in_scope);
}

void procmon_log_close(struct procmon_log *log, const char *name)
{
    if (!log->diag)
        return;
    if (!log->diag->failed)
        finish(log, name);
    diag_account_all(log->diag, &log->ledger, log->ledger.counts[REASON_USED]);
    os_close(log->spool);
    free(log->processes.items);
    tracker_free(&log->tracker);
    dict_free(&log->texts);
    buf_free(&log->held);
}
