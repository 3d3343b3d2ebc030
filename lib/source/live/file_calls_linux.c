/* A descriptor is named by the kernel at each call, so it makes no difference how it was inherited, duplicated or
 * renamed, and the many calls that only close or look at files need not stop. */
#define _GNU_SOURCE
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/bytes.h"
#include "os/streams.h"
#include "source/live/procfs.h"
#include "source/live/tracing.h"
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
    bool vector, offsets_by_pointer;
    const char *unseen;       /* the gap that its success makes */
    struct scmp_arg_cmp only; /* when it stops, if not always */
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
    /* Only the loader asks for MAP_DENYWRITE, for the parts of a library. */
    {"mmap", {{"Map", 5, .offset = 6}}, 2, .only = {3, SCMP_CMP_MASKED_EQ, MAP_ANONYMOUS | MAP_DENYWRITE, 0}},
    {"mmap2", {{"Map", 5, .offset = 6}}, 2, .only = {3, SCMP_CMP_MASKED_EQ, MAP_ANONYMOUS | MAP_DENYWRITE, 0}},
    {"mremap", .sides = {{.type = "Map"}}},
    {"open creat", .sides = {{"Create", .path = 1}}},
    {"openat openat2", .sides = {{"Create", 1, .path = 2}}},
    {"unlink", .sides = {{"Delete", .path = 1}}},
    {"unlinkat", .sides = {{"Delete", 1, .path = 2}}},
    {"rename", .sides = {{"Rename", .path = 1}, {.path = 2}}},
    {"renameat", .sides = {{"Rename", 1, .path = 2}, {.fd = 3, .path = 4}}},
    {"renameat2", .sides = {{"Rename", 1, .path = 2}, {.fd = 3, .path = 4}}},
    {"fsync fdatasync", .sides = {{"Flush", .fd = 1}}},
    {"link", .sides = {{"Link", .path = 1}, {.path = 2}}},
    {"linkat", .sides = {{"Link", 1, .path = 2}, {.fd = 3, .path = 4}}},
    {"symlink", .sides = {{"Link", .path = 2}}},
    {"symlinkat", .sides = {{"Link", 2, .path = 3}}},
    {"mkdir", .sides = {{"MakeDir", .path = 1}}},
    {"mkdirat", .sides = {{"MakeDir", 1, .path = 2}}},
    {"rmdir", .sides = {{"RemoveDir", .path = 1}}},
    {"truncate truncate64", .sides = {{"Truncate", .path = 1}}},
    {"ftruncate ftruncate64", .sides = {{"Truncate", .fd = 1}}},
    {"fallocate", .sides = {{"Allocate", .fd = 1}}},
    {"ioctl", .sides = {{"Clone", .fd = 3}, {.fd = 1}}, .only = {1, SCMP_CMP_MASKED_EQ, UINT32_MAX, FICLONE}},
    {"stat lstat stat64 lstat64 access readlink", .sides = {{"QueryInfo", .path = 1}}},
    {"newfstatat fstatat64 statx faccessat faccessat2 readlinkat", .sides = {{"QueryInfo", 1, .path = 2}}},
    {"io_setup", .unseen = "I/O through Linux AIO cannot be seen"},
    {"clone", .unseen = "a child that asked not to be traced",
     .only = {0, SCMP_CMP_MASKED_EQ, CLONE_UNTRACED, CLONE_UNTRACED}},
    {"clone3", .unseen = "a child that asked not to be traced"},
};

enum { FOREIGN_CALL = 0x7FFF, RESTART_FIRST = 512, RESTART_LAST = 516, LONGEST_PATH = 4096 };

/* Arguments of mmap. */
enum { PROTECTION = 3, FLAGS, DESCRIPTOR, MAP_OFFSET };

struct pending {
    const struct call *call; /* NULL if the task is in none */
    int64_t start, end, requested, mapped, file_length, offsets[2];
    bool has_failed, is_cut_off;
    uint64_t arguments[7];
    struct buf names[2];
};

struct file_calls {
    struct shared_watch *shared;
    int64_t origin_ns;
    bool wants_offsets, is_finished;
    uint64_t not_of_files; /* calls that are still to be entered in the ledger */
    struct map by_task;    /* to a place */
    VEC(struct pending) pending;
    VEC(uint64_t) vacant;
    struct map by_mapped_file; /* a process and a name, to a place in `overhangs` */
    VEC(struct overhang {
        int64_t from, until;
    }) overhangs; /* the part of a mapping for writing that lies past its file's end */
    struct buf text, links;
    struct buf log; /* the regular file that standard error goes to, if any */
};

static bool has_type(const struct call *call, const char *type)
{
    return str_is(str_of(call->sides[0].type), type);
}

static bool is_call(const struct pending *pending, const char *name)
{
    return strcmp(pending->call->names, name) == 0;
}

static bool add_rules(scmp_filter_ctx filter, size_t index)
{
    for (struct str rest = str_of(table[index].names); rest.len;) {
        char name[32];
        struct str word = str_word(&rest);
        snprintf(name, sizeof name, "%.*s", STR_ARG(word));
        int number = seccomp_syscall_resolve_name(name);
        const struct scmp_arg_cmp *only = &table[index].only;
        if (number != __NR_SCMP_ERROR &&
            seccomp_rule_add_array(filter, SCMP_ACT_TRACE(index), number, only->op != 0, only) < 0)
            return false;
    }
    return true;
}

void *file_filter_new(struct watch *watch)
{
    static const column_ref columns[] = {FILE_COLUMNS};
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    bool sound = filter && seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_TRACE(FOREIGN_CALL)) == 0;
    /* Without this, some kernels slow a filtered process down to guard against speculation. */
    seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1);
    if (sound && seccomp_arch_native() == SCMP_ARCH_X86_64)
        seccomp_arch_add(filter, SCMP_ARCH_X86);
    for (size_t i = 0; sound && i < COUNT(table); i++)
        sound = (has_type(&table[i], "QueryInfo") && !watch->with_lookups) || add_rules(filter, i);
    /* What goes through io_uring makes no calls. Told that there is none, a program falls back on those that can be
     * seen. */
    sound = sound && seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(io_uring_setup), 0) == 0;
    watch->diag->gaps.may_follow = true;
    if (!sound)
        diag_fail(watch->diag, "cannot make a system call filter; -t file needs Linux 5.3 or later, with seccomp");
    else if (sink_begin_known(watch->files, columns, COUNT(columns)))
        return filter;
    seccomp_release(filter);
    return NULL;
}

bool file_filter_load(void *filter)
{
    errno = -seccomp_load(filter);
    return !errno;
}

void file_filter_free(void *filter)
{
    seccomp_release(filter);
}

struct file_calls *file_calls_new(struct shared_watch *shared)
{
    const struct watch *watch = shared->watch;
    struct file_calls *calls = NEW(struct file_calls);
    *calls = (struct file_calls){.shared = shared,
                                 .origin_ns = watch ? watch->origin_ns : 0,
                                 .wants_offsets = watch && watch->files && sink_uses(watch->files, FILE_OP_OFFSET)};
    char log[PATH_MAX];
    if (realpath("/proc/self/fd/2", log) && os_kind_of(log) == OS_FILE)
        buf_utf8(&calls->log, str_of(log));
    return calls;
}

static void note_unseen(struct file_calls *calls, const char *what)
{
    struct watch *watch = shared_watch_enter(calls->shared);
    if (watch)
        diag_lack(watch->diag, REASON_UNSEEN_CALLS, 1, "%s", what);
    shared_watch_leave(calls->shared);
}

static size_t peek(struct file_calls *calls, int task, uint64_t address, void *into, size_t len)
{
    ssize_t got =
        process_vm_readv(task, &(struct iovec){into, len}, 1, &(struct iovec){(void *)(uintptr_t)address, len}, 1, 0);
    if (got >= 0 || errno == EFAULT || errno == ESRCH)
        return (size_t)MAX(got, 0);
    /* Older containers forbid that call. */
    char name[64];
    snprintf(name, sizeof name, "/proc/%d/mem", task);
    int fd = os_open(name);
    if (fd < 0 && errno != ENOENT && errno != ESRCH)
        note_unseen(calls, "the files of a process that forbids inspection");
    got = fd < 0 ? 0 : os_read_at(fd, into, len, address);
    os_close(fd);
    return (size_t)MAX(got, 0);
}

/* Adds the path that a link in /proc stands for; nothing for a pipe or a socket. */
static void add_target(struct file_calls *calls, const char *link, struct buf *name)
{
    char target[LONGEST_PATH];
    ssize_t len = readlink(link, target, sizeof target);
    if (len < 0 && errno != ENOENT)
        note_unseen(calls, "the files of a process that forbids inspection");
    struct str path = {target, len > 0 && target[0] == '/' ? (size_t)len : 0};
    buf_utf8(name, str_head(path, path.len - (str_ends_nocase(path, " (deleted)") ? strlen(" (deleted)") : 0)));
}

/* The same for a descriptor or AT_FDCWD. */
static void add_link(struct file_calls *calls, int task, int fd, struct buf *name)
{
    char link[64];
    snprintf(link, sizeof link, fd == AT_FDCWD ? "/proc/%d/cwd" : "/proc/%d/fd/%d", task, fd);
    add_target(calls, link, name);
}

/* Reads and writes have the kernel's name of a file, so a path that is renamed or deleted must be spelt the same way.
 */
static void resolve_folder(struct file_calls *calls, struct buf *name)
{
    char folder[PATH_MAX];
    while (name->len > 1 && name->ptr[name->len - 1] == '/')
        name->len--;
    calls->text.len = 0;
    buf_add(&calls->text, path_dir(buf_str(name)));
    if (str_starts(buf_str(name), "/proc/") || !realpath(buf_cstr(&calls->text), folder))
        return;
    calls->text.len = 0;
    buf_add(&calls->text, path_base(buf_str(name)));
    name->len = 0;
    buf_utf8(name, str_of(folder));
    buf_printf(name, "%s%s", name->len > 1 ? "/" : "", buf_cstr(&calls->text));
}

static void add_path(struct file_calls *calls, int task, const struct pending *pending, const struct side *side,
                     struct buf *name)
{
    char bytes[LONGEST_PATH];
    uint64_t address = pending->arguments[side->path];
    /* The next page may not be there. */
    size_t len = peek(calls, task, address, bytes, sizeof bytes - address % sizeof bytes);
    len += memchr(bytes, 0, len) ? 0 : peek(calls, task, address + len, bytes + len, sizeof bytes - len);
    struct str path = {bytes, strnlen(bytes, len)}, descriptor = path;
    uint64_t fd;
    /* With no path, stat is of an open file, and looks nothing up. */
    if (!path.len && has_type(pending->call, "QueryInfo"))
        return;
    if (has_type(pending->call, "Link") && str_take(&descriptor, "/proc/self/fd/") && parse_uint(descriptor, &fd)) {
        add_link(calls, task, (int)fd, name);
        return;
    }
    if (!str_starts(path, "/")) {
        add_link(calls, task, side->fd ? (int)pending->arguments[side->fd] : AT_FDCWD, name);
        buf_puts(name, str_ends_nocase(buf_str(name), "/") ? "" : "/");
        str_take(&path, "./");
    }
    buf_utf8(name, path);
    if (!has_type(pending->call, "Create") && !has_type(pending->call, "QueryInfo"))
        resolve_folder(calls, name);
}

static int64_t offset_of(struct file_calls *calls, int task, const struct pending *pending, const struct side *side)
{
    int64_t offset = (int64_t)pending->arguments[side->offset];
    if (side->offset && pending->call->offsets_by_pointer && offset)
        return peek(calls, task, (uint64_t)offset, &offset, sizeof offset) == sizeof offset ? offset : UNKNOWN;
    if (side->offset && !pending->call->offsets_by_pointer && offset >= 0)
        return offset;
    char name[32];
    snprintf(name, sizeof name, "fdinfo/%d", (int)pending->arguments[side->fd]);
    struct str info = procfs_read(task, name, &calls->text);
    const char *flags = strstr(buf_cstr(&calls->text), "flags:");
    bool appends = flags && *side->type == 'W' && strtol(flags + strlen("flags:"), NULL, 8) & O_APPEND;
    return appends ? UNKNOWN : procfs_number(info, "pos:");
}

static int64_t requested_by(struct file_calls *calls, int task, const struct pending *pending, size_t width)
{
    uint64_t length = pending->arguments[pending->call->length], sum = 0;
    char vectors[16 * 1024];
    if (!pending->call->vector)
        return pending->call->length ? (int64_t)MIN(length, INT64_MAX) : UNKNOWN;
    size_t size = MIN(length, 1024) * 2 * width;
    if (peek(calls, task, pending->arguments[2], vectors, size) != size)
        return UNKNOWN;
    for (size_t at = width; at < size; at += 2 * width)
        sum += MIN(load_uint(vectors + at, width), UINT32_MAX);
    return (int64_t)sum;
}

/* Makes the growth of a mapping of a file look like an mmap of the new part. False for any other mremap. */
static bool enter_remap(struct file_calls *calls, int task, struct pending *pending)
{
    const uint64_t address = pending->arguments[1], old_length = pending->arguments[2],
                   new_length = pending->arguments[3];
    if (new_length <= old_length || new_length > INT64_MAX / 2)
        return false;
    for (struct str rest = procfs_read(task, "maps", &calls->text); rest.len;) {
        struct str line = str_line(&rest), range = str_word(&line), rights = str_word(&line), offset = str_word(&line);
        char *dash;
        uint64_t start = strtoull(range.ptr, &dash, 16);
        if (rights.len < 4 || address < start || address >= strtoull(dash + 1, NULL, 16))
            continue;
        struct str path = str_skip(line, str_find(line, "/"));
        if (!path.len || str_ends_nocase(path, " (deleted)"))
            return false;
        buf_utf8(&pending->names[0], path);
        pending->arguments[PROTECTION] =
            (rights.ptr[1] == 'w' ? PROT_WRITE : 0u) | (rights.ptr[2] == 'x' ? PROT_EXEC : 0u);
        pending->arguments[FLAGS] = rights.ptr[3] == 's' ? MAP_SHARED : 0;
        pending->arguments[MAP_OFFSET] = strtoull(offset.ptr, NULL, 16) + address - start + old_length;
        pending->requested = (int64_t)(new_length - old_length);
        return true;
    }
    return false;
}

static bool enter(struct file_calls *calls, int task, struct pending *pending, const struct ptrace_syscall_info *info)
{
    const struct call *call = pending->call = &table[info->seccomp.ret_data];
    bool native = info->arch == seccomp_arch_native(), any = false;
    memcpy(pending->arguments + 1, info->seccomp.args, sizeof info->seccomp.args);
    if (call->unseen) {
        uint64_t flags = CLONE_UNTRACED;
        /* A filter cannot look at the flags of clone3, which are in memory. */
        if (str_is(str_of(call->names), "clone3"))
            peek(calls, task, pending->arguments[1], &flags, sizeof flags);
        any = flags & CLONE_UNTRACED;
    }
    for (size_t i = 0; i < COUNT(call->sides); i++) {
        const struct side *side = &call->sides[i];
        pending->names[i].len = 0;
        if (side->path)
            add_path(calls, task, pending, side, &pending->names[i]);
        else if (side->fd)
            add_link(calls, task, (int)pending->arguments[side->fd], &pending->names[i]);
        /* A build is the same whether its messages go to a file or into a pipe. */
        if (side->fd && str_equal(buf_str(&pending->names[i]), buf_str(&calls->log)))
            pending->names[i].len = 0;
        bool placed = pending->names[i].len && call->length && native && calls->wants_offsets;
        pending->offsets[i] = placed ? offset_of(calls, task, pending, side) : UNKNOWN;
        any |= pending->names[i].len > 0;
    }
    pending->requested = any ? requested_by(calls, task, pending, native ? 8 : 4) : UNKNOWN;
    if (is_call(pending, "mremap"))
        any = enter_remap(calls, task, pending);
    if (is_call(pending, "mmap2"))
        pending->arguments[MAP_OFFSET] *= 4096; /* it counts in pages */
    pending->start = os_clock_ns() - calls->origin_ns;
    pending->is_cut_off = false;
    calls->not_of_files += !any;
    return any;
}

static int64_t length_of_file(int task, const struct pending *pending, size_t descriptor)
{
    char link[64];
    struct stat facts;
    snprintf(link, sizeof link, "/proc/%d/fd/%d", task, (int)pending->arguments[descriptor]);
    bool has_descriptor = pending->call->sides[0].fd;
    char name[LONGEST_PATH];
    snprintf(name, sizeof name, "%.*s", STR_ARG(buf_str(&pending->names[0])));
    return stat(has_descriptor ? link : name, &facts) == 0 ? facts.st_size : UNKNOWN;
}

static int64_t mapped_offset(const struct pending *pending)
{
    return (int64_t)MIN(pending->arguments[MAP_OFFSET], INT64_MAX / 2);
}

/* The bytes of the file that a mapping of data covers. It is 0 for code, and for what the loader and the C library map
 * as a program starts. */
static int64_t mapped_length(int task, const struct pending *pending)
{
    struct str path = buf_str(&pending->names[0]);
    if (pending->arguments[PROTECTION] & PROT_EXEC || str_is(path, "/etc/ld.so.cache") ||
        str_find(path, "/lib/locale/") != NOT_FOUND || str_starts(path, "/usr/share/locale/") ||
        str_ends_nocase(path, "/gconv-modules.cache"))
        return 0;
    int64_t length = length_of_file(task, pending, DESCRIPTOR);
    return length == UNKNOWN ? UNKNOWN : MAX(MIN(pending->requested, length - mapped_offset(pending)), 0);
}

static bool maps_to_write(const struct pending *pending)
{
    return has_type(pending->call, "Map") && pending->arguments[PROTECTION] & PROT_WRITE &&
           pending->arguments[FLAGS] & MAP_SHARED;
}

static bool changes_length(const struct pending *pending)
{
    return has_type(pending->call, "Truncate") || has_type(pending->call, "Allocate");
}

static void put_row(struct watch *watch, struct cell *cells)
{
    if (cells[FILE_OP_NAME].kind != CELL_EMPTY && watch->files && !watch->files->put(watch->files, cells))
        watch->files = NULL;
}

static void fill_actor(struct watch *watch, struct watched *process, int task, int64_t time, struct cell *cells)
{
    watch_announce(watch, process);
    cells[ACTION_TIME] = cell_ns(time);
    cells[ACTION_PID] = cell_int(process->pid);
    cells[ACTION_TID] = cell_int(task);
    cells[ACTION_IMAGE] = cell_text(buf_str(&process->image));
    cells[ACTION_INSTANCE] = cell_int(process->instance);
    cells[FILE_OP_STATUS] = cell_status(0);
    cells[FILE_OP_PAGING] = cell_uint(0);
    cells[FILE_OP_COMMAND_LINE] = cell_text(buf_str(&process->command_line));
}

/* A file is named with its links followed. One that the command made gets a row, since its user needed its maker. */
static void put_links(struct file_calls *calls, struct watch *watch, const struct cell *of_call)
{
    struct cell cells[FILE_COLUMN_COUNT];
    memcpy(cells, of_call, sizeof cells);
    cells[FILE_OP_TYPE] = cell_text(STR("FollowLink"));
    cells[FILE_OP_DURATION] = NO_CELL;
    for (struct str rest = buf_str(&calls->links); rest.len;) {
        cells[FILE_OP_NAME] = cell_text(str_cut(&rest, '\0'));
        put_row(watch, cells);
    }
}

/* `asked` is the path that led to the file whose name is in `calls->text`. */
static void find_links(struct file_calls *calls, struct str asked)
{
    if (calls->shared->has_made_links && !str_equal(asked, buf_str(&calls->text)))
        links_followed(asked, calls->shared->began_ns, &calls->links);
}

/* The usual columns have no room for a second name or for a mapping's rights, so a row of its own tells of each. */
static void put_sequel(struct watch *watch, const struct pending *pending, struct cell *cells)
{
    const struct call *call = pending->call;
    cells[FILE_OP_DURATION] = cells[FILE_OP_NEW_NAME] = cells[FILE_OP_REQUESTED] = NO_CELL;
    if (maps_to_write(pending)) {
        cells[FILE_OP_TYPE] = cell_text(STR("MapWrite"));
        cells[FILE_OP_SIZE] = cell_int(pending->mapped);
        put_row(watch, cells);
    } else if (!call->sides[1].type && (pending->names[1].len || has_type(call, "Link"))) {
        cells[FILE_OP_TYPE] = cell_text(STR("NewName"));
        cells[FILE_OP_NAME] = cell_text(buf_str(&pending->names[pending->names[1].len > 0]));
        put_row(watch, cells);
    }
}

/* A program can map more than its file has, and then make the file longer. Only then can it write those bytes. */
static void follow_overhang(struct file_calls *calls, struct watch *watch, const struct pending *pending,
                            struct cell *cells)
{
    uint64_t key = hash_text(buf_str(&pending->names[0])) + cells[ACTION_INSTANCE].natural;
    if (maps_to_write(pending) && pending->mapped != UNKNOWN && pending->mapped < pending->requested) {
        int64_t offset = mapped_offset(pending);
        struct overhang *overhang = MAP_ENTRY(&calls->by_mapped_file, calls->overhangs, key);
        bool goes_on = overhang->from < overhang->until && overhang->until == offset;
        *overhang = (struct overhang){goes_on ? overhang->from : offset + pending->mapped,
                                      offset + MIN(pending->requested, INT64_MAX / 2)};
    } else if (changes_length(pending) && map_has(&calls->by_mapped_file, key)) {
        struct overhang *overhang = MAP_ENTRY(&calls->by_mapped_file, calls->overhangs, key);
        int64_t end = MIN(pending->file_length, overhang->until);
        if (end <= overhang->from)
            return;
        cells[FILE_OP_TYPE] = cell_text(STR("MapWrite"));
        cells[FILE_OP_SIZE] = cell_int(end - overhang->from);
        put_row(watch, cells);
        overhang->from = end;
    }
}

/* An exchange of two names is told as three renames, by way of a name that no file has. */
static void put_exchange(struct watch *watch, const struct pending *pending, struct cell *cells)
{
    struct buf aside = {0};
    buf_printf(&aside, "%.*s (exchanged)", STR_ARG(buf_str(&pending->names[0])));
    const struct str names[] = {buf_str(&aside), buf_str(&pending->names[0]), buf_str(&pending->names[1]),
                                buf_str(&aside)};
    for (size_t i = 0; i + 1 < COUNT(names); i++) {
        cells[FILE_OP_TYPE] = cell_text(STR("Rename"));
        cells[FILE_OP_NAME] = cell_text(names[i + 1]);
        cells[FILE_OP_NEW_NAME] = cell_text(names[i]);
        put_row(watch, cells);
        cells[FILE_OP_TYPE] = cell_text(STR("NewName"));
        cells[FILE_OP_NAME] = cells[FILE_OP_NEW_NAME];
        cells[FILE_OP_DURATION] = cells[FILE_OP_NEW_NAME] = NO_CELL;
        put_row(watch, cells);
    }
    buf_free(&aside);
}

static void put_rows(struct file_calls *calls, struct watch *watch, struct watched *process, int task,
                     const struct pending *pending, int64_t result)
{
    const struct call *call = pending->call;
    bool failed = pending->has_failed;
    struct cell cells[FILE_COLUMN_COUNT] = {[FILE_OP_DURATION] = cell_ns(pending->end - pending->start)};
    fill_actor(watch, process, task, pending->start, cells);
    cells[FILE_OP_REQUESTED] = cell_int(pending->requested);
    cells[FILE_OP_NEW_NAME] = call->sides[1].type ? NO_CELL : cell_text(buf_str(&pending->names[1]));
    if (failed)
        cells[FILE_OP_STATUS] = cell_text(str_of(strerrorname_np((int)-result)));
    if (pending->is_cut_off)
        cells[FILE_OP_STATUS] = cells[FILE_OP_DURATION] = NO_CELL;
    put_links(calls, watch, cells);
    if (!failed && is_call(pending, "renameat2") && pending->arguments[5] & RENAME_EXCHANGE) {
        put_exchange(watch, pending, cells);
        return;
    }
    for (size_t i = 0; i < COUNT(call->sides) && call->sides[i].type; i++) {
        struct str type = str_of(call->sides[i].type);
        if (str_is(str_of(call->names), "unlinkat") && pending->arguments[3] & AT_REMOVEDIR)
            type = STR("RemoveDir");
        cells[FILE_OP_TYPE] = cell_text(type);
        cells[FILE_OP_NAME] = cell_text(buf_str(calls->text.len ? &calls->text : &pending->names[i]));
        cells[FILE_OP_OFFSET] = cell_int(pending->offsets[i]);
        if (str_among(type, "Read Write"))
            cells[FILE_OP_SIZE] = cell_int(failed ? 0 : result);
        else if (str_is(type, "Map") && !failed)
            cells[FILE_OP_SIZE] = cell_int(maps_to_write(pending) ? 0 : pending->mapped);
        put_row(watch, cells);
    }
    if (failed)
        return;
    put_sequel(watch, pending, cells);
    if (maps_to_write(pending) || changes_length(pending))
        follow_overhang(calls, watch, pending, cells);
}

/* All that needs a system call is done before the watch is entered, so that other threads do not wait for it. */
static void leave(struct file_calls *calls, int task, struct pending *pending, int64_t result, bool failed)
{
    const struct call *call = pending->call;
    pending->end = os_clock_ns() - calls->origin_ns;
    pending->has_failed = failed;
    bool is_restarted = failed && -result >= RESTART_FIRST && -result <= RESTART_LAST;
    if (call->unseen && !failed)
        note_unseen(calls, call->unseen);
    if (is_restarted || call->unseen) {
        calls->not_of_files++;
        return;
    }
    /* The name as its reads will have it, with links followed. */
    calls->text.len = calls->links.len = 0;
    if (!failed && has_type(call, "Create")) {
        add_link(calls, task, (int)result, &calls->text);
        find_links(calls, buf_str(&pending->names[0]));
    }
    if (!failed && str_starts(str_of(call->names), "symlink"))
        calls->shared->has_made_links = true;
    if (!failed && has_type(call, "Map"))
        pending->mapped = mapped_length(task, pending);
    if (!failed && changes_length(pending))
        pending->file_length = calls->overhangs.count ? length_of_file(task, pending, 1) : UNKNOWN;

    struct watch *watch = shared_watch_enter(calls->shared);
    struct watched *process = shared_watch_process(calls->shared, task);
    calls->is_finished = !watch || !watch->files;
    if (process && !calls->is_finished) {
        ledger_add(&watch->diag->ledger, REASON_USED, 1);
        put_rows(calls, watch, process, task, pending, result);
    }
    shared_watch_leave(calls->shared);
}

void file_calls_cut_off(struct file_calls *calls, int task)
{
    uint64_t place = map_remove(&calls->by_task, (uint64_t)task);
    if (place == MAP_ABSENT)
        return;
    struct pending *pending = &calls->pending.items[place];
    pending->is_cut_off = true;
    if (has_type(pending->call, "Read") || has_type(pending->call, "Write"))
        leave(calls, task, pending, UNKNOWN, false);
    VEC_PUSH(calls->vacant, place);
}

/* The path that the process gave to exec, which the kernel leaves in its memory. */
static void add_exec_path(struct file_calls *calls, int pid, struct buf *name)
{
    struct pending as_call = {.call = &(struct call){.sides = {{"Create", .path = 1}}}};
    struct str pairs = procfs_read(pid, "auxv", &calls->text);
    for (const size_t width = sizeof(long); pairs.len >= 2 * width; pairs = str_skip(pairs, 2 * width))
        if (load_uint(pairs.ptr, width) == AT_EXECFN)
            as_call.arguments[1] = load_uint(pairs.ptr + width, width);
    if (as_call.arguments[1])
        add_path(calls, pid, &as_call, &as_call.call->sides[0], name);
}

void file_calls_exec(struct file_calls *calls, int pid)
{
    struct buf asked = {0};
    if (calls->shared->has_made_links)
        add_exec_path(calls, pid, &asked);
    char link[64];
    struct cell cells[FILE_COLUMN_COUNT] = {[FILE_OP_TYPE] = cell_text(STR("Exec"))};
    snprintf(link, sizeof link, "/proc/%d/exe", pid);
    calls->text.len = calls->links.len = 0;
    add_target(calls, link, &calls->text);
    find_links(calls, buf_str(&asked));
    buf_free(&asked);
    cells[FILE_OP_NAME] = cell_text(buf_str(&calls->text));
    struct watch *watch = shared_watch_enter(calls->shared);
    struct watched *process = shared_watch_process(calls->shared, pid);
    if (process) {
        fill_actor(watch, process, pid, watch_now(watch), cells);
        ledger_add(&watch->diag->ledger, REASON_USED, 1);
        put_links(calls, watch, cells);
        put_row(watch, cells);
    }
    shared_watch_leave(calls->shared);
}

void file_calls_account(struct file_calls *calls, struct watch *watch)
{
    ledger_add(&watch->diag->ledger, REASON_NOT_A_FILE, calls->not_of_files);
    calls->not_of_files = 0;
}

bool file_calls_stop(struct file_calls *calls, int task)
{
    struct ptrace_syscall_info info = {0};
    if (syscall(SYS_ptrace, PTRACE_GET_SYSCALL_INFO, (long)task, sizeof info, &info) <= 0 && errno != ESRCH)
        note_unseen(calls, "this kernel does not show system calls");
    if (calls->is_finished || info.op == PTRACE_SYSCALL_INFO_NONE)
        return false;
    if (info.op == PTRACE_SYSCALL_INFO_SECCOMP && info.seccomp.ret_data >= COUNT(table)) {
        note_unseen(calls, "the calls of a program for another kind of processor");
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
        leave(calls, task, pending, info.exit.rval, info.exit.is_error);
    VEC_PUSH(calls->vacant, place);
    return false;
}

void file_calls_free(struct file_calls *calls)
{
    if (!calls)
        return;
    for (size_t i = 0; i < 2 * calls->pending.count; i++)
        buf_free(&calls->pending.items[i / 2].names[i % 2]);
    map_free(&calls->by_task);
    map_free(&calls->by_mapped_file);
    free(calls->overhangs.items);
    free(calls->pending.items);
    free(calls->vacant.items);
    buf_free(&calls->text);
    buf_free(&calls->links);
    buf_free(&calls->log);
    free(calls);
}
