/* A descriptor is named by the kernel at each call, so it makes no difference how it was inherited, duplicated or
 * renamed, and the many calls that only close or look at files need not stop. */
#define _GNU_SOURCE
#include "source/live/file_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/ptrace.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/bytes.h"
#include "os/encoding.h"
#include "source/live/procfs.h"
#include "table/common_tables.h"

/* Arguments count from 1, so that 0 means none. */
struct side {
    const char *type;
    uint8_t fd, path, offset; /* with a path, the descriptor is its folder */
};

static const struct call {
    const char *names;
    struct side sides[2]; /* a copy has two files, and a rename two names */
    uint8_t length;
    bool vector, offsets_by_pointer, unseen;
} table[] = {
    {"read", {{"Read", .fd = 1}}, .length = 3},
    {"write", {{"Write", .fd = 1}}, .length = 3},
    {"pread64", {{"Read", 1, .offset = 4}}, .length = 3},
    {"pwrite64", {{"Write", 1, .offset = 4}}, .length = 3},
    {"readv", {{"Read", .fd = 1}}, 3, .vector = true},
    {"writev", {{"Write", .fd = 1}}, 3, .vector = true},
    {"preadv preadv2", {{"Read", 1, .offset = 4}}, 3, .vector = true},
    {"pwritev pwritev2", {{"Write", 1, .offset = 4}}, 3, .vector = true},
    {"sendfile sendfile64", {{"Read", 2, .offset = 3}, {"Write", .fd = 1}}, 4, .offsets_by_pointer = true},
    {"copy_file_range splice", {{"Read", 1, .offset = 2}, {"Write", 3, .offset = 4}}, 5, .offsets_by_pointer = true},
    {"mmap mmap2", {{"Map", 5, .offset = 6}}, .length = 2},
    {"open creat", .sides = {{"Create", .path = 1}}},
    {"openat openat2", .sides = {{"Create", 1, .path = 2}}},
    {"unlink", .sides = {{"Delete", .path = 1}}},
    {"unlinkat", .sides = {{"Delete", 1, .path = 2}}},
    {"rename", .sides = {{"Rename", .path = 1}, {.path = 2}}},
    {"renameat renameat2", .sides = {{"Rename", 1, .path = 2}, {.fd = 3, .path = 4}}},
    {"fsync fdatasync", .sides = {{"Flush", .fd = 1}}},
    {"io_uring_setup", .unseen = true},
    {"io_setup", .unseen = true},
};

enum { FOREIGN_CALL = 0x7FFF, RESTART_FIRST = 512, RESTART_LAST = 516, LONGEST_PATH = 4096 };

struct pending {
    const struct call *call; /* NULL if the task is in none */
    int64_t start, requested, offsets[2];
    uint64_t arguments[7];
    struct buf names[2];
};

struct file_calls {
    struct watch *watch;
    scmp_filter_ctx filter;
    struct map by_task; /* to a place */
    VEC(struct pending) pending;
    VEC(uint64_t) vacant;
    struct buf text;
};

static bool add_rules(scmp_filter_ctx filter, size_t index)
{
    for (struct str rest = str_of(table[index].names); rest.len;) {
        char name[32];
        struct str word = str_word(&rest);
        snprintf(name, sizeof name, "%.*s", STR_ARG(word));
        int number = seccomp_syscall_resolve_name(name);
        struct scmp_arg_cmp of_a_file = SCMP_A3(SCMP_CMP_MASKED_EQ, MAP_ANONYMOUS, 0);
        if (number != __NR_SCMP_ERROR && seccomp_rule_add_array(filter, SCMP_ACT_TRACE(index), number,
                                                                str_starts(str_of(name), "mmap"), &of_a_file) < 0)
            return false;
    }
    return true;
}

struct file_calls *file_calls_new(struct watch *watch)
{
    static const column_ref columns[] = {FILE_COLUMNS};
    struct file_calls *calls = NEW(struct file_calls);
    *calls = (struct file_calls){.watch = watch, .filter = seccomp_init(SCMP_ACT_ALLOW)};
    bool sound =
        calls->filter && seccomp_attr_set(calls->filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_TRACE(FOREIGN_CALL)) == 0;
    /* Without this, some kernels slow a filtered process down to guard against speculation. */
    seccomp_attr_set(calls->filter, SCMP_FLTATR_CTL_SSB, 1);
    if (sound && seccomp_arch_native() == SCMP_ARCH_X86_64)
        seccomp_arch_add(calls->filter, SCMP_ARCH_X86);
    for (size_t i = 0; sound && i < COUNT(table); i++)
        sound = add_rules(calls->filter, i);
    watch->diag->gaps.may_follow = true;
    if (!sound)
        diag_fail(watch->diag, "cannot make a system call filter; -t file needs Linux 5.3 or later, with seccomp");
    else if (sink_begin_known(watch->files, columns, COUNT(columns)))
        return calls;
    file_calls_free(calls);
    return NULL;
}

bool file_calls_trap(const struct file_calls *calls)
{
    errno = -seccomp_load(calls->filter);
    return !errno;
}

static size_t peek(int task, uint64_t address, void *into, size_t len)
{
    ssize_t got =
        process_vm_readv(task, &(struct iovec){into, len}, 1, &(struct iovec){(void *)(uintptr_t)address, len}, 1, 0);
    return (size_t)MAX(got, 0);
}

/* Adds the path of a descriptor or of AT_FDCWD; nothing for a pipe or a socket. */
static void add_link(struct file_calls *calls, int task, int fd, struct buf *name)
{
    char link[64], target[LONGEST_PATH];
    snprintf(link, sizeof link, fd == AT_FDCWD ? "/proc/%d/cwd" : "/proc/%d/fd/%d", task, fd);
    ssize_t len = readlink(link, target, sizeof target);
    if (len < 0 && errno != ENOENT)
        diag_lack(calls->watch->diag, REASON_UNSEEN_CALLS, 1, "the files of a process that forbids inspection");
    struct str path = {target, len > 0 && target[0] == '/' ? (size_t)len : 0};
    buf_utf8(name, str_head(path, path.len - (str_ends_nocase(path, " (deleted)") ? strlen(" (deleted)") : 0)));
}

static void add_path(struct file_calls *calls, int task, const struct pending *pending, const struct side *side,
                     struct buf *name)
{
    char bytes[LONGEST_PATH];
    uint64_t address = pending->arguments[side->path];
    /* The next page may not be there. */
    size_t len = peek(task, address, bytes, sizeof bytes - address % sizeof bytes);
    len += memchr(bytes, 0, len) ? 0 : peek(task, address + len, bytes + len, sizeof bytes - len);
    struct str path = {bytes, strnlen(bytes, len)};
    if (!str_starts(path, "/")) {
        add_link(calls, task, side->fd ? (int)pending->arguments[side->fd] : AT_FDCWD, name);
        buf_puts(name, str_ends_nocase(buf_str(name), "/") ? "" : "/");
        str_take(&path, "./");
    }
    buf_utf8(name, path);
}

static int64_t offset_of(struct file_calls *calls, int task, const struct pending *pending, const struct side *side)
{
    int64_t offset = (int64_t)pending->arguments[side->offset];
    if (side->offset && pending->call->offsets_by_pointer && offset)
        return peek(task, (uint64_t)offset, &offset, sizeof offset) == sizeof offset ? offset : UNKNOWN;
    if (side->offset && !pending->call->offsets_by_pointer && offset >= 0)
        return offset;
    char name[32];
    snprintf(name, sizeof name, "fdinfo/%d", (int)pending->arguments[side->fd]);
    struct str info = procfs_read(task, name, &calls->text);
    const char *flags = strstr(buf_cstr(&calls->text), "flags:");
    bool appends = flags && *side->type == 'W' && strtol(flags + strlen("flags:"), NULL, 8) & O_APPEND;
    return appends ? UNKNOWN : procfs_number(info, "pos:");
}

static int64_t requested_by(int task, const struct pending *pending, size_t width)
{
    uint64_t length = pending->arguments[pending->call->length], sum = 0;
    char vectors[16 * 1024];
    if (!pending->call->vector)
        return pending->call->length ? (int64_t)MIN(length, INT64_MAX) : UNKNOWN;
    size_t size = MIN(length, 1024) * 2 * width;
    if (peek(task, pending->arguments[2], vectors, size) != size)
        return UNKNOWN;
    for (size_t at = width; at < size; at += 2 * width)
        sum += MIN(load_uint(vectors + at, width), UINT32_MAX);
    return (int64_t)sum;
}

static bool enter(struct file_calls *calls, int task, struct pending *pending, const struct ptrace_syscall_info *info)
{
    const struct call *call = pending->call = &table[info->seccomp.ret_data];
    bool native = info->arch == seccomp_arch_native(), any = call->unseen;
    memcpy(pending->arguments + 1, info->seccomp.args, sizeof info->seccomp.args);
    for (size_t i = 0; i < COUNT(call->sides); i++) {
        const struct side *side = &call->sides[i];
        pending->names[i].len = 0;
        if (side->path)
            add_path(calls, task, pending, side, &pending->names[i]);
        else if (side->fd)
            add_link(calls, task, (int)pending->arguments[side->fd], &pending->names[i]);
        bool placed = pending->names[i].len && call->length && native && sink_uses(calls->watch->files, FILE_OP_OFFSET);
        pending->offsets[i] = placed ? offset_of(calls, task, pending, side) : UNKNOWN;
        any |= pending->names[i].len > 0;
    }
    pending->requested = any ? requested_by(task, pending, native ? 8 : 4) : UNKNOWN;
    pending->start = watch_now(calls->watch);
    ledger_add(&calls->watch->diag->ledger, REASON_NOT_A_FILE, !any);
    return any;
}

static void leave(struct file_calls *calls, int task, struct watched *process, struct pending *pending, int64_t result,
                  bool failed)
{
    struct watch *watch = calls->watch;
    const struct call *call = pending->call;
    int64_t duration = watch_now(watch) - pending->start;
    bool is_restarted = failed && -result >= RESTART_FIRST && -result <= RESTART_LAST;
    ledger_add(&watch->diag->ledger, is_restarted || call->unseen ? REASON_NOT_A_FILE : REASON_USED, 1);
    if (is_restarted)
        return;
    if (call->unseen && !failed)
        diag_lack(watch->diag, REASON_UNSEEN_CALLS, 1, "I/O through %s cannot be seen",
                  call->names[3] == 'u' ? "io_uring" : "Linux AIO");
    /* The name as its reads will have it, with links followed. */
    calls->text.len = 0;
    if (!failed && str_is(str_of(call->sides[0].type), "Create"))
        add_link(calls, task, (int)result, &calls->text);
    watch_announce(watch, process);
    for (size_t i = 0; i < COUNT(call->sides) && call->sides[i].type; i++) {
        struct str type = str_of(call->sides[i].type);
        struct cell cells[FILE_COLUMN_COUNT] = {cell_ns(pending->start),
                                                cell_int(process->pid),
                                                cell_int(task),
                                                cell_text(buf_str(&process->image)),
                                                cell_int(process->instance),
                                                cell_text(type),
                                                cell_text(buf_str(calls->text.len ? &calls->text : &pending->names[i])),
                                                cell_int(pending->offsets[i]),
                                                str_among(type, "Read Write") ? cell_int(failed ? 0 : result) : NO_CELL,
                                                cell_int(pending->requested),
                                                cell_ns(duration),
                                                failed ? cell_text(str_of(strerrorname_np((int)-result)))
                                                       : cell_status(0),
                                                cell_uint(0),
                                                cell_text(buf_str(&process->command_line)),
                                                call->sides[1].path ? cell_text(buf_str(&pending->names[1])) : NO_CELL};
        if (pending->names[i].len && watch->files && !watch->files->put(watch->files, cells))
            watch->files = NULL;
    }
}

bool file_calls_stop(struct file_calls *calls, int task, struct watched *process)
{
    struct ptrace_syscall_info info = {0};
    if (syscall(SYS_ptrace, PTRACE_GET_SYSCALL_INFO, (long)task, sizeof info, &info) <= 0 && errno != ESRCH)
        diag_lack(calls->watch->diag, REASON_UNSEEN_CALLS, 1, "this kernel does not show system calls");
    if (!process || !calls->watch->files || info.op == PTRACE_SYSCALL_INFO_NONE)
        return false;
    if (info.op == PTRACE_SYSCALL_INFO_SECCOMP && info.seccomp.ret_data >= COUNT(table)) {
        diag_lack(calls->watch->diag, REASON_UNSEEN_CALLS, 1, "the calls of a program for another kind of processor");
        return false;
    }
    uint64_t place = map_remove(&calls->by_task, (uint64_t)task);
    bool entered = place != MAP_ABSENT;
    if (!entered)
        place = calls->vacant.count ? calls->vacant.items[--calls->vacant.count] : calls->pending.count;
    if (place == calls->pending.count)
        VEC_PUSH(calls->pending, (struct pending){0});
    struct pending *pending = &calls->pending.items[place];
    if (info.op == PTRACE_SYSCALL_INFO_SECCOMP && enter(calls, task, pending, &info)) {
        map_put(&calls->by_task, (uint64_t)task, place);
        return true;
    }
    if (info.op == PTRACE_SYSCALL_INFO_EXIT && entered)
        leave(calls, task, process, pending, info.exit.rval, info.exit.is_error);
    VEC_PUSH(calls->vacant, place);
    return false;
}

void file_calls_free(struct file_calls *calls)
{
    if (!calls)
        return;
    for (size_t i = 0; i < 2 * calls->pending.count; i++)
        buf_free(&calls->pending.items[i / 2].names[i % 2]);
    seccomp_release(calls->filter);
    map_free(&calls->by_task);
    free(calls->pending.items);
    free(calls->vacant.items);
    buf_free(&calls->text);
    free(calls);
}
