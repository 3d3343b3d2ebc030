#include "base/mem.h"

#include <stdlib.h>
#include <string.h>

#include "os/os.h"

struct arena_chunk {
    struct arena_chunk *previous;
};

static _Thread_local jmp_buf *current_bailout;
static void (*current_handler)(void);

jmp_buf *mem_set_bailout(jmp_buf *bailout)
{
    jmp_buf *outer = current_bailout;
    current_bailout = bailout;
    return outer;
}

void mem_set_handler(void (*handler)(void))
{
    current_handler = handler;
}

_Noreturn void mem_exhausted(void)
{
    if (current_bailout)
        longjmp(*current_bailout, 1);
    if (current_handler)
        current_handler();
    abort();
}

static void *checked(void *block, size_t bytes)
{
    if (!block)
        mem_exhausted();
    if (bytes >= 4 * MIB)
        os_prefer_large_pages(block, bytes);
    return block;
}

void *mem_zeroed(size_t count, size_t size)
{
    return checked(calloc(MAX(count, 1), MAX(size, 1)), count * size);
}

void *mem_resize(void *block, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        mem_exhausted();
    return checked(realloc(block, MAX(bytes, 1)), bytes);
}

void *mem_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    size_t grown = MAX(needed, *capacity * 2);
    items = mem_resize(items, grown, size);
    *capacity = grown;
    return items;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        mem_exhausted();
    size = (size + 7) & ~(size_t)7;
    if (size > arena->left || !arena->next) {
        size_t room = MAX(size, MIN(MAX(arena->total, 4 * KIB), 16 * MIB));
        struct arena_chunk *chunk = mem_resize(NULL, 1, sizeof *chunk + room);
        chunk->previous = arena->chunks;
        arena->chunks = chunk;
        arena->next = (char *)(chunk + 1);
        arena->left = room;
        arena->total += room;
    }
    void *block = arena->next;
    arena->next += size;
    arena->left -= size;
    return block;
}

void *arena_zeroed(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        mem_exhausted();
    return memset(arena_alloc(arena, bytes), 0, bytes);
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *block = arena_alloc(arena, size);
    return size ? memcpy(block, bytes, size) : block;
}

void arena_free(struct arena *arena)
{
    while (arena->chunks) {
        struct arena_chunk *previous = arena->chunks->previous;
        free(arena->chunks);
        arena->chunks = previous;
    }
    *arena = (struct arena){0};
}
