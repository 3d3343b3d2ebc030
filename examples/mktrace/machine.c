#include "machine.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    FILE_CREATE_KEY = 32,
    FILE_DELETE_KEY = 35,
    FILE_RUNDOWN,
    FILE_OPEN = 64,
    FILE_CLEANUP,
    FILE_CLOSE,
    FILE_READ,
    FILE_WRITE,
    FILE_QUERY = 74,
    FILE_OP_END = 76
};
enum { DISK_READ = 10, DISK_WRITE, DISK_READ_INIT, DISK_WRITE_INIT, VOLUME_MAPPING = 35, PIECE = 16384 };
#define END_OF_FILE 0xC0000011u

uint64_t random_below(uint64_t *state, uint64_t limit)
{
    uint64_t mixed = *state += 0x9E3779B97F4A7C15u;
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93u;
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93u;
    return (mixed ^ mixed >> 32) % limit;
}

/* Half as long to half as long again, and now and then a stall. */
void machine_work(struct machine *machine, struct lane *lane, int64_t microseconds)
{
    double factor = 0.5 + (double)random_below(&machine->random, 1000) / 1000;
    factor *= microseconds < 1000 && !random_below(&machine->random, 100) ? 4 : 1;
    lane->now += 1 + (int64_t)((double)(microseconds * TICKS_PER_US) * factor * machine->pace);
}

struct etl_emit event_of(struct lane *lane, enum etl_class class, uint8_t opcode, uint8_t version, bool with_ids)
{
    return (struct etl_emit){
        class, opcode, version, lane->cpu, lane->task->pid, with_ids ? lane->task->tid : NO_ID, lane->now++};
}

void machine_log(struct machine *machine, struct etl_emit event, const struct etl_argument *arguments, size_t count)
{
    /* On a larger machine, each lane moves from processor to processor. */
    uint64_t cpu =
        event.cpu + (machine->cpus > CPUS ? CPUS * ((uint64_t)event.ticks / 2048 % (machine->cpus / CPUS)) : 0);
    etl_compose(&machine->record, machine->catalog, machine->pointer_mask > UINT32_MAX, event, arguments, count);
    etl_write_record(machine->writer, (uint16_t)cpu, buf_str(&machine->record));
}

static uint64_t address(const struct machine *machine, uint64_t pool, uint64_t index)
{
    return (0xFFFFA00080000000u + (pool << 28) + index * 0x40) & machine->pointer_mask;
}

void machine_log_task(struct machine *machine, struct lane *lane, const struct task *task, uint8_t opcode)
{
    for (int step = 0; step < 2; step++) {
        if (step == (opcode == OPCODE_END))
            LOG(machine, event_of(lane, CLASS_PROCESS, opcode, 4, true), N(task->key), N(task->pid), N(task->parent),
                N(1), N(opcode == OPCODE_END ? 0 : 259), N(0), N(0), N(18), T(task->image), T(task->command));
        else
            LOG(machine, event_of(lane, CLASS_THREAD, opcode, 3, true), N(task->pid), N(task->tid));
    }
    if (opcode == OPCODE_END) {
        VEC_PUSH(machine->freed_ids, (struct freed_id){task->pid, lane->now});
        VEC_PUSH(machine->freed_ids, (struct freed_id){task->tid, lane->now});
    }
}

static uint32_t take_id(struct machine *machine, int64_t now)
{
    size_t count = machine->freed_ids.count,
           pick = count > machine->spare_ids ? random_below(&machine->random, count) : count;
    if (pick == count || machine->freed_ids.items[pick].since >= now)
        return machine->next_id += 4 * (1 + (uint32_t)random_below(&machine->random, 3));
    uint32_t id = machine->freed_ids.items[pick].id;
    machine->freed_ids.items[pick] = machine->freed_ids.items[--machine->freed_ids.count];
    return id;
}

void machine_spawn(struct machine *machine, struct lane *lane, struct task *task, const struct task *parent,
                   uint8_t opcode)
{
    task->pid = take_id(machine, lane->now);
    task->tid = take_id(machine, lane->now);
    task->parent = parent->pid;
    task->key = address(machine, 0, machine->serial++);
    machine_log_task(machine, lane, task, opcode);
}

struct open_file {
    uint64_t key, object, irp;
};

static void end_operation(struct machine *machine, struct lane *lane, const struct open_file *file,
                          int64_t microseconds, uint64_t moved, uint32_t status)
{
    machine_work(machine, lane, microseconds);
    LOG(machine, event_of(lane, CLASS_FILE_IO, FILE_OP_END, 3, true), N(file->irp), N(moved), N(status));
}

/* The one disk serves requests in turn, so a request can wait for those of other CPUs. */
static void use_disk(struct machine *machine, struct lane *lane, const struct open_file *file, uint64_t offset,
                     uint64_t size, bool write)
{
    uint64_t irp = file->irp + 0x1000, place = (file->key * 2654435761u % 60000 * 4 + 2048) * MIB + offset;
    int64_t issued = lane->now;
    LOG(machine, event_of(lane, CLASS_DISK_IO, write ? DISK_WRITE_INIT : DISK_READ_INIT, 3, true), N(irp),
        N(lane->task->tid));
    lane->now = MAX(lane->now, MIN(machine->disk_free_at, lane->now + 300 * (int64_t)TICKS_PER_US));
    machine_work(machine, lane, 80 + (int64_t)size / 1500);
    machine->disk_free_at = lane->now;
    int64_t elapsed = lane->now - issued;
    LOG(machine, event_of(lane, CLASS_DISK_IO, write ? DISK_WRITE : DISK_READ, 3, false), N(0), N(0x60043),
        N((size + 4095) / 4096 * 4096), N(0), N(place), N(file->key), N(irp), N(elapsed), N(lane->task->tid));
}

static void transfer(struct machine *machine, struct lane *lane, const struct open_file *file, uint64_t size,
                     bool write, bool cached)
{
    for (uint64_t offset = 0, moved = 1; write ? offset < size : moved; offset += moved) {
        moved = MIN(size - offset, PIECE);
        LOG(machine, event_of(lane, CLASS_FILE_IO, write ? FILE_WRITE : FILE_READ, 3, true), N(offset), N(file->irp),
            N(file->object), N(file->key), N(lane->task->tid), N(write ? moved : PIECE), N(0x60900), N(0));
        if (!cached && moved && offset % (4 * (uint64_t)PIECE) == 0)
            use_disk(machine, lane, file, offset, MIN(size - offset, 4 * (uint64_t)PIECE), write);
        end_operation(machine, lane, file, 4 + (int64_t)moved / 2000, moved, moved ? 0 : END_OF_FILE);
        machine->file_bytes += moved;
    }
}

static void nt_path(char *out, size_t room, const char *path)
{
    snprintf(out, room, "\\Device\\HarddiskVolume%d%s", path[0] == 'C' ? 3 : 5, path + 2);
}

void machine_use_file(struct machine *machine, struct lane *lane, const char *path, uint64_t size, enum access access)
{
    char name[400];
    nt_path(name, sizeof name, path);
    size_t known = machine->cached.keys.count,
           number = access == READ_SHARED ? dict_add(&machine->cached, str_of(name)) : known;
    struct open_file file = {access == READ_SHARED
                                 ? address(machine, 1, number)
                                 : address(machine, 2, lane->cpu * 4096u + random_below(&machine->random, 4096)),
                             address(machine, 3, lane->cpu), address(machine, 4, lane->cpu)};
    uint32_t tid = lane->task->tid;
    LOG(machine, event_of(lane, CLASS_FILE_IO, FILE_OPEN, 3, true), N(file.irp), N(file.object), N(tid),
        N(access == WRITE_NEW ? 0x5000060 : 0x1000060), N(0x80), N(1), T(name));
    if (access != READ_SHARED)
        LOG(machine, event_of(lane, CLASS_FILE_IO, FILE_CREATE_KEY, 2, false), N(file.key), T(name));
    end_operation(machine, lane, &file, 20, 1, 0);
    LOG(machine, event_of(lane, CLASS_FILE_IO, FILE_QUERY, 3, true), N(file.irp), N(file.object), N(file.key), N(0),
        N(tid), N(5));
    end_operation(machine, lane, &file, 2, 24, 0);
    transfer(machine, lane, &file, size, access == WRITE_NEW, number < known);
    for (int opcode = FILE_CLEANUP; opcode <= FILE_CLOSE; opcode++) {
        LOG(machine, event_of(lane, CLASS_FILE_IO, (uint8_t)opcode, 3, true), N(file.irp), N(file.object), N(file.key),
            N(tid));
        end_operation(machine, lane, &file, 3, 0, 0);
    }
    if (access != READ_SHARED)
        LOG(machine, event_of(lane, CLASS_FILE_IO, FILE_DELETE_KEY, 2, false), N(file.key), T(name));
}

void machine_shut_down(struct machine *machine, struct lane *lane)
{
    for (size_t i = 0; i < machine->cached.keys.count; i++)
        LOG(machine, event_of(lane, CLASS_FILE_IO, FILE_RUNDOWN, 2, false), N(address(machine, 1, i)),
            T(machine->cached.keys.items[i].ptr));
    for (const char *const *drive = (const char *const[]){"C:\\", "D:\\", NULL}; *drive; drive++) {
        char name[64];
        nt_path(name, sizeof name, *drive);
        LOG(machine, event_of(lane, CLASS_SYS_CONFIG_EX, VOLUME_MAPPING, 0, true), T(name), T(*drive));
    }
    dict_free(&machine->cached);
    buf_free(&machine->record);
    etl_catalog_free(machine->catalog);
    free(machine->freed_ids.items);
}
