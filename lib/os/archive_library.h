/* libarchive's functions. On Linux it is loaded at need: with the dozen libraries that it brings,
 * loading it takes longer than reading a small trace. */
#ifndef OS_ARCHIVE_LIBRARY_H
#define OS_ARCHIVE_LIBRARY_H

#include <archive.h>
#include <archive_entry.h>
#include <stdbool.h>

/* clang-format off */
#define ARCHIVE_FUNCTIONS(X) \
    X(entry_filetype) X(entry_pathname_utf8) X(error_string) \
    X(format) X(read_data_block) X(read_free) \
    X(read_new) X(read_next_header) X(read_open) \
    X(read_set_seek_callback) X(read_support_filter_bzip2) X(read_support_filter_gzip) \
    X(read_support_filter_xz) X(read_support_filter_zstd) X(read_support_format_7zip) \
    X(read_support_format_cab) X(read_support_format_empty) X(read_support_format_raw) \
    X(read_support_format_tar) X(read_support_format_zip)
/* clang-format on */

struct archive_library {
#define DECLARE(name) __typeof__(archive_##name) *name;
    ARCHIVE_FUNCTIONS(DECLARE)
#undef DECLARE
};

bool archive_library_load(struct archive_library *library);

#endif
