/* Which files each process has read, so that it counts once as a reader of each. */
#include "build/build.h"
#include "os/streams.h"

/* A process is quiet if it read nothing while so many others began to. */
enum { ARRIVALS_BETWEEN_SWEEPS = 256 };

static void store(struct readers *readers, struct reader *reader, struct diag *diag)
{
    if (!readers->store)
        readers->store = spool_open(diag);
    uint32_t *files = mem_zeroed(reader->positions.count, sizeof *files);
    for (size_t i = 0; reader->stored_count < reader->positions.count; i++)
        if (reader->positions.slots[i].inverted)
            files[reader->stored_count++] = (uint32_t)reader->positions.slots[i].key;
    struct str bytes = {(const char *)files, reader->stored_count * sizeof *files};
    if (!diag->failed)
        spool_write(readers->store, bytes, diag);
    reader->stored_at = readers->store_size;
    readers->store_size += bytes.len;
    free(files);
    map_free(&reader->positions);
    reader->positions = (struct map){0};
}

static void fetch(const struct readers *readers, struct reader *reader, struct diag *diag)
{
    size_t size = reader->stored_count * sizeof(uint32_t);
    uint32_t *files = mem_zeroed(reader->stored_count, sizeof *files);
    if (os_read_at(readers->store, files, size, reader->stored_at) != (int64_t)size)
        diag_fail(diag, "a temporary file cannot be read back; check the disk that TMPDIR is on");
    for (size_t i = 0; i < reader->stored_count; i++)
        map_put(&reader->positions, files[i], 0);
    free(files);
    reader->stored_count = 0;
}

static void sweep(struct readers *readers, struct diag *diag)
{
    size_t kept = 0;
    for (size_t i = 0; i < readers->in_memory.count; i++) {
        struct reader *reader = &readers->all.items[readers->in_memory.items[i]];
        if (reader->is_active)
            readers->in_memory.items[kept++] = readers->in_memory.items[i];
        else
            store(readers, reader, diag);
        reader->is_active = false;
    }
    readers->in_memory.count = kept;
    readers->arrivals = 0;
}

struct map *readers_files(struct readers *readers, uint32_t process, struct diag *diag)
{
    while (readers->all.count <= process)
        VEC_PUSH(readers->all, (struct reader){0});
    struct reader *reader = &readers->all.items[process];
    /* One that comes back stays in memory, so that no input can make it go back and forth. */
    if (reader->stored_count)
        fetch(readers, reader, diag);
    if (!reader->is_listed) {
        if (++readers->arrivals == ARRIVALS_BETWEEN_SWEEPS)
            sweep(readers, diag);
        VEC_PUSH(readers->in_memory, process);
    }
    reader->is_listed = reader->is_active = true;
    return &reader->positions;
}

void readers_free(struct readers *readers)
{
    for (size_t i = 0; i < readers->all.count; i++)
        map_free(&readers->all.items[i].positions);
    free(readers->all.items);
    free(readers->in_memory.items);
    os_close(readers->store);
}
