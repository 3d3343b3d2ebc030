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

static void create_draft(struct output *out)
{
    struct str target = os_resolve(out->name, &out->arena);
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
    if (standard)
        os_widen_pipe(OS_STDOUT);
    else if (os_kind_of(path) >= OS_FOLDER)
        out->fd = os_create(path, false); /* a device or a pipe cannot be replaced */
    else
        create_draft(out);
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
