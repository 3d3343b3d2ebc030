/* --pid, --image, --under, --from and --to. */
#include <stdlib.h>

#include "base/text.h"
#include "trace/model/model.h"

static bool names_process(const os_paths *patterns, bool by_pid, uint32_t pid, struct str image)
{
    for (size_t i = 0; i < patterns->count; i++) {
        uint64_t number;
        struct str pattern = str_of(patterns->items[i]);
        if (by_pid && parse_uint(pattern, &number) ? number == pid : image.len && program_matches(pattern, image))
            return true;
    }
    return false;
}

static bool passes_filters(const struct trace_query *query, uint32_t pid, struct str image)
{
    return (!query->pids.count || names_process(&query->pids, true, pid, image)) &&
           (!query->images.count || names_process(&query->images, false, pid, image));
}

bool scope_has_bare_pid(const struct model *model, uint32_t pid)
{
    const struct trace_query *query = model->query;
    return pid != NO_ID && passes_filters(query, pid, STR("")) &&
           (!query->under.count || names_process(&query->under, true, pid, STR("")));
}

/* A parent outside the trace can be named by its PID too. */
static bool is_root(const os_paths *under, const struct process *process)
{
    return names_process(under, true, process->pid, process->image.text) ||
           (!process->parent && process->facts.parent_pid != UNKNOWN &&
            names_process(under, true, (uint32_t)process->facts.parent_pid, STR("")));
}

void scope_mark_processes(struct model *model)
{
    enum { UNSEEN, OUTSIDE, UNDER };
    const struct trace_query *query = model->query;
    size_t count = model->processes.all.count, chosen = 0;
    uint8_t *states = mem_zeroed(count + 1, 1); /* by instance */
    for (size_t i = 0; i < count; i++)
        states[i + 1] = !query->under.count || is_root(&query->under, &model->processes.all.items[i]) ? UNDER : UNSEEN;
    for (size_t i = 0; i < count; i++) {
        struct process *process = &model->processes.all.items[i];
        /* Marking the way up also stops the walk in a loop, which a damaged trace can have. */
        const struct process *top = process;
        for (; top && states[top->instance] == UNSEEN; top = top->parent)
            states[top->instance] = OUTSIDE;
        for (const struct process *step = process; top && step != top && states[top->instance] == UNDER;
             step = step->parent)
            states[step->instance] = UNDER;
        process->in_scope = states[i + 1] == UNDER && passes_filters(query, process->pid, process->image.text);
        chosen += process->in_scope;
    }
    free(states);
    if (!chosen && (count || query->images.count || query->under.count))
        diag_say(model->diag, DIAG_WARNING,
                 "%s: no process matches --pid, --image and --under; see which there are with: etl2csv -t processes "
                 "TRACE | csvtree",
                 model->trace->sources.items[0].name);
}

/* Compared as it is printed, so that a time copied from a table is inside its own bound. */
static int64_t printed_ns(const struct model *model, int64_t ticks)
{
    int64_t ns = etl_time_ns(model->trace, ticks);
    return ns == UNKNOWN || ns > INT64_MAX - 100 ? INT64_MAX - 100 : (int64_t)fixed_divide(ns, 100) * 100;
}

bool scope_overlaps(const struct model *model, int64_t start, int64_t end)
{
    const struct trace_query *query = model->query;
    return (query->from_ns == UNKNOWN || end == UNKNOWN || printed_ns(model, end) >= query->from_ns) &&
           (query->to_ns == UNKNOWN || start == UNKNOWN || printed_ns(model, start) < query->to_ns);
}
