/* Archives and compressed files, through libarchive. Used by input.c. */
#include "os/streams.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <zlib.h>

#include "base/bytes.h"
#include "base/text.h"

/* Real traces and tables pack 5 to 100 times; the allowance is for a small trace in huge, empty buffers. */
#define EXPANSION_RATIO 1000
#define EXPANSION_ALLOWANCE (256 * MIB)

struct unpack {
    struct archive *archive;
    struct archive_entry *entry;
    int status;         /* of reading its header */
    const char *member; /* its name, or NULL */
    struct diag *diag;
    struct buf name;
    int fd;
    uint64_t size, offset, expanded;
    uint64_t given, unread_at; /* in the member; a sparse one has zeros between the two */
    bool broken, member_ended;
    bool checked; /* against gzip's CRC */
    struct str unread;
    char block[64 * 1024];
};

/* Those that libarchive reads by itself; for others it would run a program. */
static struct archive *new_reader(void)
{
    int (*const supports[])(struct archive *) = {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                                                 archive_read_support_filter_xz,   archive_read_support_filter_zstd,
                                                 archive_read_support_format_zip,  archive_read_support_format_cab,
                                                 archive_read_support_format_7zip, archive_read_support_format_tar,
                                                 archive_read_support_format_raw,  archive_read_support_format_empty};
    struct archive *archive = archive_read_new();
    bool ready = archive;
    for (size_t i = 0; ready && i < COUNT(supports); i++)
        ready = supports[i](archive) != ARCHIVE_FATAL;
    if (ready)
        return archive;
    archive_read_free(archive);
    mem_exhausted();
}

static la_ssize_t read_start(struct archive *archive, void *context, const void **block)
{
    (void)archive;
    struct str *start = context, all = *start;
    *block = all.ptr;
    start->len = 0;
    return (la_ssize_t)all.len;
}

bool unpack_recognises(struct str start)
{
    /* Zeros would pass for an empty tar. */
    if (all_zero((const uint8_t *)start.ptr, MIN(start.len, 512)))
        return false;
    struct archive *archive = new_reader();
    struct archive_entry *entry;
    bool plain = archive_read_open(archive, &start, NULL, read_start, NULL) == ARCHIVE_OK &&
                 archive_read_next_header(archive, &entry) == ARCHIVE_OK &&
                 archive_format(archive) == ARCHIVE_FORMAT_RAW && archive_filter_count(archive) == 1;
    bool no_memory = archive_errno(archive) == ENOMEM;
    archive_read_free(archive);
    if (no_memory)
        mem_exhausted();
    return !plain;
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
    uint64_t target = (uint64_t)offset;
    if (whence != SEEK_SET)
        target += whence == SEEK_CUR ? unpack->offset : unpack->size;
    if (target > INT64_MAX)
        return ARCHIVE_FATAL;
    unpack->offset = target;
    return (la_int64_t)target;
}

static const char *reason(const struct unpack *unpack)
{
    const char *text = archive_error_string(unpack->archive);
    return text ? text : "bad data";
}

/* With nothing unpacked there is nothing usable; otherwise what came out so far is kept. */
static void report_break(struct unpack *unpack)
{
    if (archive_errno(unpack->archive) == ENOMEM)
        mem_exhausted();
    if (str_glob(STR("*unsupported*"), str_of(reason(unpack))))
        diag_fail(unpack->diag, "%s: cannot unpack (%s); unpack it first with: 7z x %s", unpack->name.ptr,
                  reason(unpack), unpack->name.ptr);
    else if (unpack->expanded)
        diag_damage(unpack->diag, REASON_BAD_ARCHIVE,
                    "%s: the archive is damaged (%s), so its end is missing; copy it again", unpack->name.ptr,
                    reason(unpack));
    else
        diag_fail(unpack->diag, "%s: cannot unpack (%s); copy it again, or unpack it by hand", unpack->name.ptr,
                  reason(unpack));
}

/* libarchive does not look at gzip's CRC, so zlib reads the file once more. Returns its complaint, or NULL. */
static const char *gzip_fault(const struct unpack *unpack)
{
    enum { GZIP_WINDOW_BITS = 15 + 16 };
    unsigned char packed[16 * KIB], plain[32 * KIB];
    z_stream stream = {0};
    int status = inflateInit2(&stream, GZIP_WINDOW_BITS);
    for (uint64_t at = 0; status == Z_OK;) {
        if (!stream.avail_in) {
            int64_t got = os_read_at(unpack->fd, packed, sizeof packed, at);
            stream.avail_in = (uInt)MAX(got, 0);
            stream.next_in = packed;
            at += stream.avail_in;
        }
        stream.next_out = plain;
        stream.avail_out = sizeof plain;
        status = inflate(&stream, Z_NO_FLUSH);
        /* Files joined with cat are one file with several members. */
        uint8_t next[2];
        if (status == Z_STREAM_END && os_read_at(unpack->fd, next, sizeof next, at - stream.avail_in) == sizeof next &&
            load_u16(next) == 0x8B1F)
            status = inflateReset(&stream);
    }
    const char *fault = stream.msg ? stream.msg : "it ends early";
    inflateEnd(&stream);
    if (status == Z_MEM_ERROR)
        mem_exhausted();
    return status == Z_STREAM_END ? NULL : fault;
}

/* Once all has been unpacked, so that the limit on expansion has held. */
static void check_gzip(struct unpack *unpack)
{
    int outermost = archive_filter_count(unpack->archive) - 2;
    if (unpack->checked || outermost < 0 || archive_filter_code(unpack->archive, outermost) != ARCHIVE_FILTER_GZIP)
        return;
    unpack->checked = true;
    const char *fault = gzip_fault(unpack);
    if (fault)
        diag_damage(unpack->diag, REASON_BAD_ARCHIVE,
                    "%s: the archive is damaged (%s), so any of its bytes can be wrong; copy it again",
                    unpack->name.ptr, fault);
}

bool unpack_open(struct unpack **unpack, int fd, uint64_t size, const char *name, struct diag *diag)
{
    struct unpack *own = *unpack = NEW(struct unpack);
    own->diag = diag;
    own->fd = fd;
    own->size = size;
    buf_puts(&own->name, name);
    buf_cstr(&own->name);
    own->archive = new_reader();
    archive_read_set_seek_callback(own->archive, seek_to);
    if (archive_read_open(own->archive, own, NULL, read_block, NULL) != ARCHIVE_OK)
        report_break(own);
    return !diag->failed;
}

/* In any other character set, libarchive drops a name that has letters outside it. */
static void read_header(void *context)
{
    struct unpack *unpack = context;
    unpack->status = archive_read_next_header(unpack->archive, &unpack->entry);
    unpack->member = unpack->status == ARCHIVE_OK || unpack->status == ARCHIVE_WARN
                         ? archive_entry_pathname_utf8(unpack->entry)
                         : NULL;
    if (!unpack->member && unpack->status == ARCHIVE_OK)
        unpack->member = archive_entry_pathname(unpack->entry);
}

bool unpack_is_hard_link(const struct unpack *unpack)
{
    return archive_entry_hardlink(unpack->entry) != NULL;
}

const char *unpack_next(struct unpack *unpack)
{
    unpack->unread.len = unpack->given = unpack->unread_at = 0;
    unpack->member_ended = false;
    while (!unpack->broken) {
        os_in_utf8(read_header, unpack);
        int status = unpack->status;
        if (status == ARCHIVE_EOF) {
            check_gzip(unpack);
            break;
        }
        if (status < ARCHIVE_WARN) {
            report_break(unpack);
            unpack->broken = true;
        } else if (archive_format(unpack->archive) == ARCHIVE_FORMAT_RAW) {
            return "";
        } else if (archive_entry_filetype(unpack->entry) == AE_IFREG || unpack_is_hard_link(unpack)) {
            return unpack->member && *unpack->member ? unpack->member : "a member";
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
        la_int64_t offset = 0;
        int status = archive_read_data_block(unpack->archive, &block, &size, &offset);
        unpack->unread = (struct str){block, status == ARCHIVE_OK ? size : 0};
        bool placed = (status == ARCHIVE_OK || status == ARCHIVE_EOF) && archive_entry_sparse_count(unpack->entry);
        unpack->unread_at = MAX(placed ? (uint64_t)MAX(offset, 0) : 0, unpack->given);
        unpack->expanded += unpack->unread_at - unpack->given + unpack->unread.len;
        unpack->member_ended = status != ARCHIVE_OK;
        if (status == ARCHIVE_EOF && archive_format(unpack->archive) == ARCHIVE_FORMAT_RAW)
            check_gzip(unpack);
        if (status != ARCHIVE_OK && status != ARCHIVE_EOF) {
            report_break(unpack);
            unpack->broken = status == ARCHIVE_FATAL;
        }
        if (unpack->expanded > EXPANSION_ALLOWANCE && unpack->expanded / EXPANSION_RATIO > unpack->size) {
            unpack->broken = unpack->member_ended = true;
            unpack->unread.len = unpack->unread_at = 0;
            diag_fail(unpack->diag,
                      "%s: expands past the limit of %d times its size; if you trust it, unpack it by hand",
                      unpack->name.ptr, EXPANSION_RATIO);
        }
    }
    if (unpack->given < unpack->unread_at) {
        len = MIN(len, unpack->unread_at - unpack->given);
        unpack->given += len;
        memset(into, 0, len);
        return len;
    }
    len = MIN(len, unpack->unread.len);
    unpack->given += len;
    if (len)
        memcpy(into, unpack->unread.ptr, len);
    unpack->unread = str_skip(unpack->unread, len);
    return len;
}

void unpack_close(struct unpack *unpack)
{
    if (!unpack)
        return;
    archive_read_free(unpack->archive);
    buf_free(&unpack->name);
    free(unpack);
}
