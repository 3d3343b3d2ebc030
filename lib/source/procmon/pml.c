/* Process Monitor's own log. */
#include "source/procmon/private.h"

#include <inttypes.h>

enum { CLASS_PROCESS = 1, CLASS_REGISTRY = 2, CLASS_FILE = 3, CLASS_NET = 5 };
enum { PROCESS_CREATE = 1, PROCESS_EXIT = 2, PROCESS_START = 7, SYSTEM_PID = 4, STATUS_PENDING = 0x103 };

struct pml {
    struct pml_file file;
    struct procmon_log *log;
    uint64_t origin, last_time;
    uint32_t *lives; /* by the file's process: a life + 1 */
    const struct pml_process *system;
    struct buf texts[3], stack;
    struct map module_names; /* a string's number to one in `names` */
    struct dict names;
};

static int64_t ns_of(uint64_t units)
{
    int64_t ns;
    return __builtin_mul_overflow((int64_t)units, 100, &ns) || ns / 2 > INT64_MAX / 4 || ns / 2 < INT64_MIN / 4
               ? UNKNOWN
               : ns;
}

static struct str text_of(struct pml *pml, size_t slot, uint32_t number)
{
    pml->texts[slot].len = 0;
    pml_string(&pml->file, number, &pml->texts[slot]);
    return buf_str(&pml->texts[slot]);
}

static uint32_t life_of(struct pml *pml, size_t place)
{
    if (pml->lives[place])
        return pml->lives[place] - 1;
    const struct pml_process *own = &pml->file.processes.items[place];
    struct procmon_log *log = pml->log;
    struct procmon_process process = {own->pid,
                                      own->parent_pid,
                                      UNKNOWN,
                                      own->session == UINT32_MAX ? UNKNOWN : (int64_t)own->session,
                                      text_of(pml, 0, own->name),
                                      text_of(pml, 1, own->user),
                                      text_of(pml, 2, own->command_line),
                                      .announced = false};
    uint32_t life = tracker_holder(&log->tracker, life_id(own->pid));
    /* A log can go on in a further file, which lists the same process again. */
    if (life != NO_LIFE &&
        (log->processes.items[life].announced || (own->start && log->processes.items[life].created == own->start)))
        procmon_log_describe(log, life, process);
    else
        life = procmon_log_add(log, process);
    log->processes.items[life].created = own->start;
    pml->lives[place] = life + 1;
    return life;
}

static bool follow_process(struct pml *pml, const struct pml_event *raw, uint32_t life, int64_t time)
{
    struct procmon_log *log = pml->log;
    struct cursor cur = cursor_over(raw->detail);
    if (raw->operation == PROCESS_START) {
        log->tracker.lives.items[life].start = time;
    } else if (raw->operation == PROCESS_EXIT) {
        log->tracker.lives.items[life].end = time;
        log->processes.items[life].exit_code = (int64_t)cursor_uint(&cur, 4);
    } else if (raw->operation == PROCESS_CREATE && !raw->status) {
        int64_t pid = (int64_t)(cursor_uint(&cur, 8) >> 32);
        cursor_bytes(&cur, 0x24);
        uint64_t sizes = cursor_uint(&cur, 8);
        cursor_bytes(&cur, (sizes & 0xFF) + (sizes >> 8 & 0xFF));
        pml->texts[0].len = pml->texts[1].len = 0;
        pml_take_text(&cur, sizes >> 16, &pml->texts[0]);
        pml_take_text(&cur, sizes >> 32, &pml->texts[1]);
        if (!cur.failed)
            procmon_log_announce(log, life,
                                 (struct procmon_process){.pid = pid,
                                                          .image = path_base(buf_str(&pml->texts[0])),
                                                          .command_line = buf_str(&pml->texts[1])},
                                 time);
    }
    return !cur.failed;
}

static struct pml_module *module_at(const struct pml_process *process, uint64_t address)
{
    size_t low = 0;
    for (size_t high = process ? process->module_count : 0; low < high;) {
        size_t middle = (low + high) / 2;
        if (process->modules[middle].base <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address - process->modules[low - 1].base < process->modules[low - 1].size ? &process->modules[low - 1]
                                                                                            : NULL;
}

static void add_frame(struct pml *pml, const struct pml_process *process, uint64_t address)
{
    struct symbol_source *symbols = pml->log->request->symbols;
    struct pml_module *module = module_at(process, address);
    module = module ? module : module_at(pml->system, address);
    if (module && !map_has(&pml->module_names, module->path))
        map_put(&pml->module_names, module->path, dict_add(&pml->names, path_base(text_of(pml, 2, module->path))));
    struct str name = module ? pml->names.keys.items[map_get(&pml->module_names, module->path)] : STR("");
    if (!name.len) {
        frame_add(&pml->stack, name, name, address);
        return;
    }
    if (symbols && !module->symbols)
        module->symbols = symbols->module(
            symbols, &(struct module_identity){.name = name, .timestamp = module->timestamp, .size = module->size});
    frame_add(&pml->stack, name,
              symbols ? symbols->function_at(symbols, module->symbols, address - module->base) : STR(""),
              address - module->base);
}

static struct cell stack_of(struct pml *pml, const struct pml_event *raw)
{
    size_t width = pml->file.pointer_size;
    pml->stack.len = 0;
    for (size_t at = raw->frames.len; at; at -= width) {
        buf_puts(&pml->stack, pml->stack.len ? ";" : "");
        add_frame(pml, &pml->file.processes.items[raw->process], load_uint(raw->frames.ptr + at - width, width));
    }
    return cell_text(buf_str(&pml->stack));
}

static bool take_event(struct pml *pml, const struct pml_event *raw)
{
    enum procmon_class table = pml->log->request->table;
    pml->origin = pml->origin ? pml->origin : raw->time;
    pml->last_time = MAX(pml->last_time, raw->time);
    uint32_t life = life_of(pml, raw->process);
    bool pending = raw->status == STATUS_PENDING, sound = true;
    struct procmon_event event = {life,
                                  ns_of(raw->time - pml->origin),
                                  pending ? UNKNOWN : ns_of(raw->duration),
                                  raw->tid,
                                  UNKNOWN,
                                  UNKNOWN,
                                  .status = pending ? NO_CELL : cell_status(raw->status)};
    static const unsigned classes[] = {[PROCMON_PROCESSES] = CLASS_PROCESS,
                                       [PROCMON_FILE] = CLASS_FILE,
                                       [PROCMON_REGISTRY] = CLASS_REGISTRY,
                                       [PROCMON_NET] = CLASS_NET};
    enum reason without_row = REASON_OTHER_TABLE;
    if (raw->class == CLASS_PROCESS) {
        sound = follow_process(pml, raw, life, event.time);
        if (raw->operation == PROCESS_CREATE || raw->operation == PROCESS_EXIT || raw->operation == PROCESS_START)
            without_row = table == PROCMON_PROCESSES ? REASON_USED : REASON_GIVES_CONTEXT;
    } else if (raw->class == classes[table]) {
        sound = pml_read_details(&pml->file, raw, table, &event, pml->texts);
        without_row = pml_reason_without_type(table, raw->operation);
    }
    if (sound && !event.type.len)
        procmon_log_drop(pml->log, &event, without_row);
    if (!sound)
        diag_damage(pml->file.diag, REASON_BAD_EVENT,
                    "%s: offset %" PRIu64 ": this event is cut short, so it is left out; copy the log again",
                    pml->file.name, raw->offset);
    if (!sound || !event.type.len)
        return true;
    event.stack = procmon_log_wants_stacks(pml->log) ? stack_of(pml, raw) : NO_CELL;
    return procmon_log_put(pml->log, &event);
}

/* The log lists every process, also those that did nothing, and knows the times of those whose events were filtered
 * out. */
static void add_the_rest(struct pml *pml)
{
    size_t count = pml->file.processes.count;
    struct ranked *by_age = mem_zeroed(count, sizeof *by_age);
    for (size_t i = 0; i < count; i++)
        by_age[i] = (struct ranked){pml->file.processes.items[i].start, i};
    sort_ranked(by_age, count);
    for (size_t i = 0; i < count; i++) {
        const struct pml_process *process = &pml->file.processes.items[by_age[i].item];
        bool concurs =
            pml->origin && process->start <= pml->last_time && (!process->end || process->end >= pml->origin);
        if (!concurs && !pml->lives[by_age[i].item])
            continue;
        uint32_t place = life_of(pml, by_age[i].item);
        struct life *life = &pml->log->tracker.lives.items[place];
        /* Windows gives the Registry process an earlier start than System, its parent, so System is listed first by
         * hand. */
        life->listed[0] = process->pid <= SYSTEM_PID ? 1 : (uint32_t)i + 2;
        if (life->start == UNKNOWN && process->start > pml->origin)
            life->start = ns_of(process->start - pml->origin);
        if (life->end == UNKNOWN && process->end > pml->origin && process->end <= pml->last_time)
            life->end = ns_of(process->end - pml->origin);
    }
    free(by_age);
}

bool pml_read(struct input *input, struct procmon_log *log, uint64_t *origin)
{
    struct pml pml = {.file = {.name = input_name(input), .diag = log->diag}, .log = log, .origin = *origin};
    pml.file.fd = input_take_file(input, &pml.file.size);
    bool more = pml.file.fd >= 0 && pml_open(&pml.file);
    pml.lives = mem_zeroed(pml.file.processes.count, sizeof *pml.lives);
    for (size_t i = 0; i < pml.file.processes.count; i++)
        pml.system = pml.file.processes.items[i].pid == SYSTEM_PID ? &pml.file.processes.items[i] : pml.system;
    for (uint64_t number = 0; more && number < pml.file.event_count; number++) {
        struct pml_event event;
        more = !pml_event(&pml.file, number, &event) || take_event(&pml, &event);
        if (number % 65536 == 0)
            diag_progress(log->diag, "reading", number, pml.file.event_count);
    }
    if (more)
        add_the_rest(&pml);
    *origin = pml.origin;
    pml_close(&pml.file);
    free(pml.lives);
    for (size_t i = 0; i < COUNT(pml.texts); i++)
        buf_free(&pml.texts[i]);
    buf_free(&pml.stack);
    map_free(&pml.module_names);
    dict_free(&pml.names);
    return more;
}
