#include "threads.h"

#include <stdio.h>

enum {
    THREADS = 40,
    METHODS = 500,
    DEPTH = 10,
    DISTINCT_STACKS = 2000,
    CODE = 0x10000000,
    METHOD_SIZE = 0x100,
    FIRST_TID = 90000
};
enum {
    SWITCH = 36,
    READY = 50,
    SAMPLE = 46,
    STACK = 32,
    COLLECTION_START = 73,
    METHOD_LOAD = 143,
    WAITING = 5,
    WR_RESOURCE = 27
};

static void log_stack(struct machine *machine, struct lane *lane, uint32_t tid, int64_t of_ticks, uint64_t shape)
{
    size_t width = machine->pointer_mask > UINT32_MAX ? 8 : 4;
    char frames[DEPTH * 8];
    for (size_t i = 0; i < DEPTH; i++, shape /= 2)
        store_uint(frames + i * width, CODE + shape % METHODS * METHOD_SIZE + 16, width);
    LOG(machine, event_of(lane, CLASS_STACK_WALK, STACK, 2, false), N(of_ticks), N(lane->task->pid), N(tid),
        {.bytes = {frames, DEPTH * width}});
}

void threads_run(struct machine *machine, struct lane *lane, const struct task *server, uint64_t switches, bool named)
{
    uint32_t running[CPUS] = {0}, waiting[THREADS];
    struct lane own = {0, lane->now, server};
    LOG(machine, event_of(&own, CLASS_PERF_INFO, COLLECTION_START, 2, true), N(0), N(10000), N(10000));
    for (uint32_t i = 0; i < THREADS; i++)
        LOG(machine, event_of(&own, CLASS_THREAD, OPCODE_START, 3, true), N(server->pid),
            N(waiting[i] = FIRST_TID + 4 * i));
    for (unsigned i = 0; named && i < METHODS; i++) {
        char name[32];
        snprintf(name, sizeof name, "Step%u", i);
        LOG(machine, event_of(&own, CLASS_RUNTIME, METHOD_LOAD, 0, true), N(i), N(1), N(CODE + i * METHOD_SIZE),
            N(METHOD_SIZE), N(0), N(0), T("Server.Handler"), T(name));
    }
    for (uint64_t done = 0, idle = THREADS; done < switches; done++) {
        own.cpu = (uint16_t)random_below(&machine->random, CPUS);
        size_t pick = random_below(&machine->random, idle);
        uint32_t next = waiting[pick], last = running[own.cpu];
        machine_work(machine, &own, 12);
        if (last && done % 10 == 0) {
            uint64_t shape = random_below(&machine->random, DISTINCT_STACKS);
            LOG(machine, event_of(&own, CLASS_PERF_INFO, SAMPLE, 2, false),
                N(CODE + shape % METHODS * METHOD_SIZE + 16), N(last), N(1));
            log_stack(machine, &own, last, own.now - 1, shape);
        }
        /* It gives the lock up, wakes the next, and waits for its turn again. */
        if (done % 4 == 0)
            LOG(machine, event_of(&own, CLASS_THREAD, READY, 2, false), N(next));
        LOG(machine, event_of(&own, CLASS_THREAD, SWITCH, 2, false), N(next), N(last), N(8), N(8), N(0), N(0),
            N(WR_RESOURCE), N(0), N(WAITING));
        if (done % 100 == 0)
            log_stack(machine, &own, next, own.now - 1, 7);
        running[own.cpu] = next;
        waiting[pick] = last ? last : waiting[--idle];
    }
    lane->now = own.now;
}
