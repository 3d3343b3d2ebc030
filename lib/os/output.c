#include "os/output.h"

#include <errno.h>

#include "os/os.h"

static bool fail(struct output *out, const char *action)
{
    out->broken = true;
    out->reader_gone = errno == EPIPE;
    if (!out->reader_gone)
        diag_fail(out->diag, "%s: cannot %s: %s; %s", out->name, action, strerror(errno),
                  errno == ENOSPC || errno == EFBIG ? "make room, or write elsewhere"
                                                    : "check the path and its permissions");
    return false;
}

static void create_draft(struct output *out, struct str target)
{
    struct buf draft = {0};
    buf_add(&draft, str_head(target, target.len - path_base(target).len));
    buf_printf(&draft, ".etwpipe-%llx.tmp", (unsigned long long)os_clock_ns() ^ (uintptr_t)out << 16);
    out->target = target.ptr;
    out->draft = str_copy(&out->arena, buf_str(&draft)).ptr;
    buf_free(&draft);
    os_remove_on_signal(out->draft, true);
    out->fd = os_create(out->draft, true);
}

bool output_open(struct output *out, const char *path, struct diag *diag)
{
    bool standard = !path || strcmp(path, "-") == 0;
    *out = (struct output){.diag = diag, .fd = OS_STDOUT, .name = standard ? "<stdout>" : path};
    if (standard) {
        os_widen_pipe(OS_STDOUT);
        return true;
    }
    struct str target = os_resolve(path, &out->arena);
    enum os_kind kind = os_kind_of(path);
    if (os_descriptor_named(target.ptr) >= 0)
        out->fd = os_descriptor_named(target.ptr); /* opening it anew would erase what it appends to */
    else if (kind == OS_FOLDER || kind == OS_DEVICE)
        out->fd = os_create(path, false); /* a device or a pipe cannot be replaced */
    else
        create_draft(out, target);
    return out->fd >= 0 || fail(out, "create");
}

static bool write_now(struct output *out, struct str text)
{
    if (out->before_write && out->diag->progress && os_is_terminal(out->fd))
        out->before_write(out->diag->context);
    if (!out->broken && text.len && !os_write(out->fd, text.ptr, text.len))
        fail(out, "write");
    return !out->broken;
}

bool output_flush(struct output *out)
{
    struct str text = buf_str(&out->buf);
    out->buf.len = 0;
    return write_now(out, text);
}

bool output_add(struct output *out, struct str text)
{
    if (text.len >= 64 * KIB)
        return output_flush(out) && write_now(out, text);
    buf_add(&out->buf, text);
    return output_drain(out);
}

static struct str first_line_of(const char *path, char *room, size_t size)
{
    int fd = os_open(path);
    int64_t got = fd < 0 ? 0 : os_read_at(fd, room, size, 0);
    os_close(fd);
    return str_line(&(struct str){room, (size_t)MAX(got, 0)});
}

bool output_keeps_header(struct output *out)
{
    char before[4096], after[sizeof before];
    return output_flush(out) &&
           str_equal(first_line_of(out->target, before, sizeof before), first_line_of(out->draft, after, sizeof after));
}

void output_close(struct output *out, bool keep)
{
    if (keep)
        output_flush(out);
    if (!os_close_written(out->fd) && keep)
        fail(out, "write");
    if (out->draft) {
        if (keep && !out->broken && !os_replace(out->draft, out->target))
            fail(out, "replace");
        if (!keep || out->broken)
            os_remove(out->draft);
        os_remove_on_signal(out->draft, false);
    }
    out->draft = NULL;
    out->fd = -1;
    buf_free(&out->buf);
    arena_free(&out->arena);
}
