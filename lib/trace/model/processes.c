#include "trace/model/processes.h"

#include <stdlib.h>

#include "base/quoting.h"
#include "base/sort.h"
#include "trace/etl/reader.h"
#include "trace/schema/value.h"

static int64_t number_fact(const struct etl_values *values, const char *name)
{
    return (int64_t)etl_values_uint(values, name, (uint64_t)UNKNOWN);
}

static struct str text_fact(struct processes *processes, const struct etl_values *values, const char *name)
{
    return dict_intern(&processes->texts, etl_values_text(values, name, &processes->text));
}

bool processes_take(struct processes *processes, const struct etl_record *record)
{
    struct etl_values values;
    if (!etl_values_read(record, &values))
        return false;
    bool ended = record->role == ROLE_PROCESS_END || record->role == ROLE_PROCESS_DEFUNCT;
    int64_t session = number_fact(&values, "SessionId");
    struct process_facts facts = {
        .key = etl_values_uint(&values, etl_is_classic(record) ? "UniqueProcessKey" : "CreateTime", 0),
        .parent_pid = number_fact(&values, "ParentId"),
        .session = session == NO_ID ? UNKNOWN : session,
        .exit_code = ended ? number_fact(&values, "ExitStatus") : UNKNOWN,
        .peak_commit = number_fact(&values, "CommitPeak"),
    };
    facts.path = text_fact(processes, &values, "ImageName");
    facts.command_line = text_fact(processes, &values, "CommandLine");
    facts.user = text_fact(processes, &values, "UserSid");
    VEC_PUSH(processes->events, (struct process_event){facts, record->ticks, (uint32_t)etl_get(record, SLOT_PROCESS),
                                                       record->role, etl_is_classic(record)});
    return true;
}

static void merge_facts(struct process_facts *known, const struct process_facts *more)
{
    known->parent_pid = known->parent_pid == UNKNOWN ? more->parent_pid : known->parent_pid;
    known->session = known->session == UNKNOWN ? more->session : known->session;
    known->exit_code = more->exit_code == UNKNOWN ? known->exit_code : more->exit_code;
    known->peak_commit = MAX(known->peak_commit, more->peak_commit);
    known->path = known->path.len ? known->path : more->path;
    known->command_line = known->command_line.len ? known->command_line : more->command_line;
    known->user = known->user.len ? known->user : more->user;
}

static void apply_event(struct processes *processes, struct map *latest, const struct process_event *event,
                        size_t place)
{
    uint64_t instance = map_get(latest, event->pid);
    struct process *process = instance ? &processes->all.items[instance - 1] : NULL;
    bool starts = event->role == ROLE_PROCESS_START, ends = event->role == ROLE_PROCESS_END;
    if (!process || process->facts.key != event->facts.key ||
        (starts && (process->start != UNKNOWN || process->end != UNKNOWN))) {
        uint32_t next = (uint32_t)processes->all.count + 1;
        VEC_PUSH(processes->all,
                 (struct process){
                     .pid = event->pid, .instance = next, .facts = event->facts, .start = UNKNOWN, .end = UNKNOWN});
        map_put(latest, event->pid, next);
        process = &VEC_LAST(processes->all);
    }
    merge_facts(&process->facts, &event->facts);
    size_t *listed = &process->listed[event->role != ROLE_PROCESS_DCSTART];
    if (starts)
        process->start = event->ticks;
    else if (ends)
        process->end = event->ticks;
    else if (!*listed)
        *listed = place;
    timeline_add(&processes->by_pid, event->pid, event->ticks,
                 starts ? MARK_BEGIN
                 : ends ? MARK_END
                        : MARK_ALIVE,
                 process->instance - 1);
}

/* A rundown lists processes oldest first, so one listed after the child only has its parent's old PID. */
static bool could_be_parent(const struct process *holder, const struct process *child)
{
    return holder != child && holder->start <= child->start &&
           !(child->listed[0] && holder->listed[0] > child->listed[0]) &&
           !(child->listed[1] && holder->listed[1] > child->listed[1]);
}

static struct process *find_parent(struct processes *processes, const struct ranked *by_pid,
                                   const struct process *child)
{
    enum { TRIES = 1024 }; /* keeps a crafted trace from taking quadratic time */
    /* Instances are numbered in time order, so later ones with a start are too young. */
    size_t low = 0;
    uint64_t pid = (uint64_t)child->facts.parent_pid;
    for (size_t high = processes->all.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (by_pid[middle].key < pid || (by_pid[middle].key == pid && by_pid[middle].item < child->instance))
            low = middle + 1;
        else
            high = middle;
    }
    size_t end = low;
    while (end < processes->all.count && end < low + TRIES / 64 && by_pid[end].key == pid)
        end++;
    for (size_t i = end; i-- > 0 && i + TRIES > low && by_pid[i].key == pid;)
        if (could_be_parent(&processes->all.items[by_pid[i].item], child))
            return &processes->all.items[by_pid[i].item];
    return NULL;
}

static int by_ticks(const void *a, const void *b, void *context)
{
    (void)context;
    return COMPARE(((const struct process_event *)a)->ticks, ((const struct process_event *)b)->ticks);
}

void processes_seal(struct processes *processes)
{
    bool classic = false;
    for (size_t i = 0; i < processes->events.count; i++)
        classic |= processes->events.items[i].classic;
    VEC_SORT(processes->events, by_ticks, NULL);
    struct map latest = {0};
    for (size_t i = 0; i < processes->events.count; i++)
        if (processes->events.items[i].classic == classic)
            apply_event(processes, &latest, &processes->events.items[i], i + 1);
    map_free(&latest);
    timeline_seal(&processes->by_pid);

    struct ranked *by_pid = mem_zeroed(processes->all.count, sizeof *by_pid);
    for (size_t i = 0; i < processes->all.count; i++)
        by_pid[i] = (struct ranked){processes->all.items[i].pid, i};
    sort_ranked(by_pid, processes->all.count);
    for (size_t i = 0; i < processes->all.count; i++) {
        struct process *process = &processes->all.items[i];
        struct str image = path_base(process->facts.path);
        process->image = cell_of(csv_needs_quotes(image) ? CELL_TEXT : CELL_PLAIN, image);
        process->parent = find_parent(processes, by_pid, process);
    }
    free(by_pid);
}

void processes_free(struct processes *processes)
{
    free(processes->events.items);
    free(processes->all.items);
    timeline_free(&processes->by_pid);
    dict_free(&processes->texts);
    buf_free(&processes->text);
}
