#include "os/archive.h"

#include <stdlib.h>

#include "os/archive_library.h"
#include "os/os.h"

/* Real traces and tables pack 5 to 100 times; the allowance is for a small trace in huge, empty buffers. */
#define EXPANSION_RATIO 1000
#define EXPANSION_ALLOWANCE (256 * MIB)

struct unpack {
    struct archive_library library;
    struct archive *archive;
    struct diag *diag;
    struct buf name;
    int fd;
    uint64_t size, offset, expanded;
    bool broken, member_ended;
    struct str unread;
    char block[64 * 1024];
};

bool unpack_recognises(struct str magic)
{
    static const char *const magics[] = {"PK\x03\x04",         "PK\x05\x06",      "MSCF",
                                         "7z\xBC\xAF\x27\x1C", "\x1F\x8B\x08",    "\xFD\x37zXZ",
                                         "\x28\xB5\x2F\xFD",   "\x50\x2A\x4D\x18"};
    for (size_t i = 0; i < COUNT(magics); i++)
        if (str_starts(magic, magics[i]))
            return true;
    return magic.len > 4 && str_starts(magic, "BZh") && is_digit(magic.ptr[3]) &&
           (magic.ptr[4] == '1' || magic.ptr[4] == 0x17);
}

static la_ssize_t read_block(struct archive *archive, void *context, const void **block)
{
    (void)archive;
    struct unpack *unpack = context;
    int64_t got = os_read_at(unpack->fd, unpack->block, sizeof unpack->block, unpack->offset);
    unpack->offset += (uint64_t)MAX(got, 0);
    *block = unpack->block;
    return got;
}

static la_int64_t seek_to(struct archive *archive, void *context, la_int64_t offset, int whence)
{
    (void)archive;
    struct unpack *unpack = context;
    uint64_t target = (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? unpack->offset : unpack->size) + (uint64_t)offset;
    if (target > INT64_MAX)
        return ARCHIVE_FATAL;
    unpack->offset = target;
    return (la_int64_t)target;
}

static const char *reason(const struct unpack *unpack)
{
    const char *text = unpack->library.error_string(unpack->archive);
    return text ? text : "bad data";
}

/* With nothing unpacked there is nothing usable; otherwise what came out so far is kept. */
static void report_break(struct unpack *unpack)
{
    if (unpack->expanded)
        diag_say(unpack->diag, DIAG_DAMAGE, "%s: the archive is damaged (%s), so its end is missing; copy it again",
                 unpack->name.ptr, reason(unpack));
    else
        diag_fail(unpack->diag, "%s: cannot unpack (%s); copy it again, or unpack it by hand", unpack->name.ptr,
                  reason(unpack));
}

struct unpack *unpack_open(int fd, uint64_t size, const char *name, struct diag *diag)
{
    struct archive_library library;
    if (!archive_library_load(&library)) {
        diag_fail(diag, "%s: libarchive, which unpacks this, cannot be loaded; install it, or unpack the file by hand",
                  name);
        return NULL;
    }
    struct archive *archive = library.read_new();
    if (!archive)
        mem_exhausted();
    struct unpack *unpack = NEW(struct unpack);
    unpack->library = library;
    unpack->archive = archive;
    unpack->diag = diag;
    unpack->fd = fd;
    unpack->size = size;
    buf_puts(&unpack->name, name);
    buf_cstr(&unpack->name);
    library.read_support_filter_gzip(archive);
    library.read_support_filter_bzip2(archive);
    library.read_support_filter_xz(archive);
    library.read_support_filter_zstd(archive);
    library.read_support_format_zip(archive);
    library.read_support_format_cab(archive);
    library.read_support_format_7zip(archive);
    library.read_support_format_tar(archive);
    library.read_support_format_raw(archive);
    library.read_support_format_empty(archive);
    library.read_set_seek_callback(archive, seek_to);
    if (library.read_open(archive, unpack, NULL, read_block, NULL) == ARCHIVE_OK)
        return unpack;
    report_break(unpack);
    unpack_close(unpack);
    return NULL;
}

const char *unpack_next(struct unpack *unpack)
{
    unpack->unread.len = 0;
    unpack->member_ended = false;
    while (!unpack->broken) {
        struct archive_entry *entry;
        int status = unpack->library.read_next_header(unpack->archive, &entry);
        if (status == ARCHIVE_EOF)
            break;
        if (status < ARCHIVE_WARN) {
            report_break(unpack);
            unpack->broken = true;
        } else if (unpack->library.format(unpack->archive) == ARCHIVE_FORMAT_RAW) {
            return "";
        } else if (unpack->library.entry_filetype(entry) == AE_IFREG) {
            const char *name = unpack->library.entry_pathname_utf8(entry);
            return name && *name ? name : "a member";
        }
    }
    return NULL;
}

size_t unpack_read(struct unpack *unpack, void *into, size_t len)
{
    /* By block, because archive_read_data drops what it had copied when it meets damage. */
    while (!unpack->unread.len && !unpack->member_ended) {
        const void *block = NULL;
        size_t size = 0;
        la_int64_t offset;
        int status = unpack->library.read_data_block(unpack->archive, &block, &size, &offset);
        unpack->unread = (struct str){block, status == ARCHIVE_OK ? size : 0};
        unpack->expanded += unpack->unread.len;
        unpack->member_ended = status != ARCHIVE_OK;
        if (status != ARCHIVE_OK && status != ARCHIVE_EOF) {
            report_break(unpack);
            unpack->broken = status == ARCHIVE_FATAL;
        }
        if (unpack->expanded > EXPANSION_ALLOWANCE && unpack->expanded / EXPANSION_RATIO > unpack->size) {
            unpack->broken = unpack->member_ended = true;
            unpack->unread.len = 0;
            diag_fail(unpack->diag,
                      "%s: expands past the limit of %d times its size; if you trust it, unpack it by hand",
                      unpack->name.ptr, EXPANSION_RATIO);
        }
    }
    len = MIN(len, unpack->unread.len);
    if (len)
        memcpy(into, unpack->unread.ptr, len);
    unpack->unread = str_skip(unpack->unread, len);
    return len;
}

void unpack_close(struct unpack *unpack)
{
    if (!unpack)
        return;
    unpack->library.read_free(unpack->archive);
    buf_free(&unpack->name);
    free(unpack);
}
