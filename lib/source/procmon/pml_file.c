#include "source/procmon/pml_file.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/sort.h"
#include "base/text.h"
#include "os/os.h"

enum {
    HEADER_SIZE = 0x3A8,
    KNOWN_VERSION = 9,
    EVENT_HEAD_SIZE = 0x34,
    INDEX_ENTRY_SIZE = 5,
    PART_LIMIT = 16 * 1024 * 1024
};

/* A cursor that has failed if the bytes are not all in the file. They live until the window's next use. */
static struct cursor bytes_at(const struct pml_file *file, struct pml_window *window, uint64_t offset, uint64_t len)
{
    if (offset > file->size || len > file->size - offset || len > PART_LIMIT)
        return (struct cursor){.failed = true};
    if (offset < window->from || offset + len > window->from + window->bytes.len) {
        /* Reading ahead pays only while the reads go forward. */
        size_t wanted = MAX(len, offset - window->from < 2 * window->bytes.len ? 256 * KIB : 4 * KIB);
        window->bytes.len = 0;
        int64_t got = os_read_at(file->fd, buf_reserve(&window->bytes, wanted), wanted, offset);
        *window = (struct pml_window){{window->bytes.ptr, (size_t)MAX(got, 0), window->bytes.capacity}, offset};
    }
    struct cursor cur = cursor_over(str_head(str_skip(buf_str(&window->bytes), offset - window->from), len));
    cur.failed = cur.left < len;
    return cur;
}

static uint64_t number_at_offset(const struct pml_file *file, struct pml_window *window, uint64_t offset, size_t width)
{
    struct cursor cur = bytes_at(file, window, offset, width);
    return cursor_uint(&cur, width);
}

void pml_string(struct pml_file *file, uint32_t number, struct buf *text)
{
    if (number >= file->string_count)
        return;
    uint64_t at =
        file->strings_at + number_at_offset(file, &file->tables, file->strings_at + 4 + 4 * (uint64_t)number, 4);
    struct cursor cur =
        bytes_at(file, &file->strings, at + 4, MIN(number_at_offset(file, &file->strings, at, 4), 64 * KIB));
    buf_utf16(text, cursor_text(&cur, 2), false);
}

static int by_base(const void *a, const void *b, void *context)
{
    (void)context;
    return COMPARE(((const struct pml_module *)a)->base, ((const struct pml_module *)b)->base);
}

/* `*budget` is what is left of the file: processes that overlap could otherwise take any amount of memory. */
static bool read_process(struct pml_file *file, uint64_t at, uint64_t *budget)
{
    size_t head = 0x64 + file->pointer_size, module_size = 0x30 + 2 * file->pointer_size;
    struct cursor cur = bytes_at(file, &file->tables, at, head);
    if (cur.failed)
        return false;
    const uint8_t *p = cur.next;
    struct pml_process process = {load_u32(p + 4),       load_u32(p + 8),    load_u32(p + 0x18),
                                  load_u32(p + 0x3C),    load_u32(p + 0x40), load_u32(p + 0x48),
                                  load_u64(p + 0x20),    load_u64(p + 0x28), NULL,
                                  load_u32(p + head - 4)};
    uint32_t number = load_u32(p);
    cur = bytes_at(file, &file->tables, at + head, process.module_count * module_size);
    if (cur.failed || __builtin_sub_overflow(*budget, head + cur.left, budget))
        return false;
    process.modules = arena_zeroed(&file->arena, process.module_count, sizeof *process.modules);
    for (size_t i = 0; i < process.module_count; i++) {
        p = cur.next + i * module_size + 2 * file->pointer_size;
        process.modules[i] = (struct pml_module){load_uint(p - file->pointer_size, file->pointer_size), load_u32(p),
                                                 load_u32(p + 20), load_u32(p + 4), NULL};
    }
    sort_stable(process.modules, process.module_count, sizeof *process.modules, by_base, NULL);
    VEC_PUSH(file->processes, process);
    map_put(&file->process_places, number, file->processes.count - 1);
    return true;
}

bool pml_open(struct pml_file *file)
{
    struct cursor header = bytes_at(file, &file->events, 0, HEADER_SIZE);
    if (header.failed)
        return diag_fail(file->diag, "%s: offset 0: the header is cut short; copy the log again", file->name);
    const uint8_t *h = header.next;
    if (load_u32(h + 4) != KNOWN_VERSION)
        return diag_fail(file->diag,
                         "%s: offset 4: this log is of version %" PRIu32
                         ", and only %d is known; in Process Monitor, save it as CSV",
                         file->name, load_u32(h + 4), KNOWN_VERSION);
    file->pointer_size = load_u32(h + 8) ? 8 : 4;
    file->event_count = load_u32(h + 0x234);
    file->index_at = load_u64(h + 0x248);
    file->strings_at = load_u64(h + 0x258);
    uint64_t processes_at = load_u64(h + 0x250), budget = file->size;
    if (!file->index_at || !file->strings_at || !processes_at)
        return diag_fail(
            file->diag,
            "%s: this log was never closed, so it lacks its processes and names; stop Process Monitor with /Terminate, "
            "or save the log, before you copy it",
            file->name);
    bool sound = MAX(file->index_at, MAX(file->strings_at, processes_at)) < file->size &&
                 file->event_count * INDEX_ENTRY_SIZE <= file->size - file->index_at;
    uint64_t count = number_at_offset(file, &file->tables, processes_at, 4);
    file->string_count = number_at_offset(file, &file->tables, file->strings_at, 4);
    sound = sound && file->string_count &&
            !bytes_at(file, &file->strings,
                      file->strings_at +
                          number_at_offset(file, &file->tables, file->strings_at + 4 * file->string_count, 4),
                      4)
                 .failed;
    for (uint64_t i = 0; sound && i < count; i++)
        sound = read_process(
            file, processes_at + number_at_offset(file, &file->index, processes_at + 4 + 4 * (count + i), 4), &budget);
    /* The index of events is followed at once by the processes. */
    uint64_t indexed = processes_at > file->index_at ? (processes_at - file->index_at) / INDEX_ENTRY_SIZE : 0;
    if (sound && indexed > file->event_count)
        diag_damage(file->diag, REASON_BAD_BUFFER,
                    "%s: the header counts %" PRIu64 " events, but the index has room for %" PRIu64
                    "; copy the log again",
                    file->name, file->event_count, indexed);
    return sound || diag_fail(file->diag,
                              "%s: offset %" PRIu64
                              ": the tables of events, processes and names are cut short or damaged, and nothing "
                              "can be read without them; copy the log again",
                              file->name, MIN(processes_at, file->size));
}

bool pml_event(struct pml_file *file, uint64_t number, struct pml_event *event)
{
    uint64_t at = number_at_offset(file, &file->index, file->index_at + INDEX_ENTRY_SIZE * number, 4);
    struct cursor cur = bytes_at(file, &file->events, at, EVENT_HEAD_SIZE);
    if (!cur.failed) {
        const uint8_t *e = cur.next;
        *event = (struct pml_event){at,
                                    load_u64(e + 0x1C),
                                    load_u64(e + 0x14),
                                    load_u32(e + 4),
                                    load_u32(e + 8),
                                    load_u32(e + 0x24),
                                    load_u32(e + 0x30),
                                    load_u16(e + 0xC),
                                    .process = map_get(&file->process_places, load_u32(e))};
        size_t frames = load_u16(e + 0x28) * file->pointer_size, detail = load_u32(e + 0x2C);
        cur = bytes_at(file, &file->events, at + EVENT_HEAD_SIZE, frames + detail);
        event->frames = cursor_bytes(&cur, frames);
        event->detail = cursor_bytes(&cur, detail);
    }
    if (!cur.failed && at >= HEADER_SIZE && event->process != NOT_FOUND)
        return true;
    diag_damage(file->diag, REASON_BAD_EVENT,
                "%s: offset %" PRIu64 ": event %" PRIu64 " is damaged, so it is left out; copy the log again",
                file->name, at, number + 1);
    return false;
}

struct str pml_extra(struct pml_file *file, const struct pml_event *event)
{
    uint64_t at = event->offset + event->extra_at;
    struct cursor cur =
        bytes_at(file, &file->extras, at + 2, event->extra_at ? number_at_offset(file, &file->extras, at, 2) : 0);
    return cursor_bytes(&cur, cur.left);
}

void pml_close(struct pml_file *file)
{
    struct pml_window *windows[] = {&file->index, &file->events, &file->extras, &file->strings, &file->tables};
    for (size_t i = 0; i < COUNT(windows); i++)
        buf_free(&windows[i]->bytes);
    free(file->processes.items);
    map_free(&file->process_places);
    arena_free(&file->arena);
    os_close(file->fd);
}
