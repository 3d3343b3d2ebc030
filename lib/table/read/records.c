#include "table/read/records.h"

#include <csv.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/number.h"

static void seal(struct buf *text)
{
    memset(buf_reserve(text, SPLIT_SLACK + 1), '\n', SPLIT_SLACK + 1);
}

bool records_fill(struct records *records, bool keep)
{
    if (!keep) {
        buf_drop(&records->text, records->at);
        records->at = 0;
    }
    records->exhausted = records->exhausted || !text_source_read(&records->source, &records->text);
    seal(&records->text);
    return !records->exhausted;
}

/* Makes the line that starts `from` bytes into the record whole. Returns where it ends, and
 * in `*next` where the one after it starts, both counted from the record's start. */
static size_t find_line_end(struct records *records, size_t from, size_t *next)
{
    for (size_t at = from;;) {
        const char *text = records->text.ptr + records->at;
        size_t left = records->text.len - records->at;
        while (at < left && text[at] != '\n' && text[at] != '\r')
            at++;
        /* A line can end in CR, CR LF or, from wmic, CR CR LF. */
        bool settled = at < left && (text[at] == '\n' || at + 2 < left || (at + 1 < left && text[at + 1] == '\n'));
        if (settled || records->exhausted) {
            struct str ending = {text + at, left - at};
            *next = at + (str_starts(ending, "\r\r\n") ? 3 : str_starts(ending, "\r\n") ? 2 : MIN(ending.len, 1));
            return at;
        }
        if (at > RECORD_SIZE_LIMIT) {
            diag_fail(records->source.diag,
                      "%s:%" PRIu64
                      ": a row is longer than the limit of %zu MiB; look there for a quote that is never closed",
                      records->name, records->line, RECORD_SIZE_LIMIT / MIB);
            records->exhausted = true;
        } else {
            records_fill(records, false);
        }
    }
}

static struct str record_text(const struct records *records, size_t from, size_t to)
{
    return (struct str){records->text.ptr + records->at + from, to - from};
}

static void restart(struct records *records)
{
    records->count = records->rebuilt.len = 0;
}

static void add_field(struct records *records, struct str field)
{
    if (records->count > COLUMN_LIMIT)
        return;
    buf_add(&records->rebuilt, records->padded ? str_trim(field) : field);
    buf_char(&records->rebuilt, '\n');
    records->starts[++records->count] = (uint32_t)records->rebuilt.len;
}

static size_t count_separators(const struct records *records, struct str line)
{
    size_t count = 0;
    for (size_t i = 0; i < line.len; i++)
        count += line.ptr[i] == records->separator;
    return count;
}

/* Quotes mean nothing here. Separators beyond those expected belong to the greedy field. */
static void split_literally(struct records *records, struct str line)
{
    size_t fields = count_separators(records, line) + 1,
           extra = records->expected && fields > records->expected ? fields - records->expected : 0;
    restart(records);
    for (size_t i = 0; i < fields - extra; i++) {
        struct str field = str_cut(&line, records->separator);
        for (size_t more = i == records->greedy ? extra : 0; more; more--)
            field.len += 1 + str_cut(&line, records->separator).len;
        add_field(records, field);
    }
}

struct csv_progress {
    struct records *records;
    bool done;
};

static void on_field(void *text, size_t len, void *context)
{
    add_field(((struct csv_progress *)context)->records, (struct str){text, len});
}

static void on_record(int terminator, void *context)
{
    (void)terminator;
    ((struct csv_progress *)context)->done = true;
}

static int no_space(unsigned char c)
{
    (void)c;
    return 0;
}

/* Parses a record that can span lines. Returns its length, or 0 if its quotes break the rules. */
static size_t parse_quoted(struct records *records, bool trim, uint64_t *lines)
{
    struct csv_parser parser;
    struct csv_progress progress = {records, false};
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)records->separator);
    csv_set_blk_size(&parser, records->rebuilt.capacity < 64 * KIB ? 1000 : MIB);
    if (!trim)
        csv_set_space_func(&parser, no_space);
    restart(records);
    size_t at = 0;
    for (*lines = 0; !progress.done && csv_error(&parser) == CSV_SUCCESS; ++*lines) {
        size_t next, end = find_line_end(records, at, &next);
        if (next - at > 64 * KIB || at > 64 * KIB)
            csv_set_blk_size(&parser, MIB);
        csv_parse(&parser, record_text(records, at, end).ptr, MIN(end + 1, next) - at, on_field, on_record, &progress);
        if (!progress.done && csv_error(&parser) == CSV_SUCCESS && next > end + 1)
            csv_parse(&parser, record_text(records, end + 1, next).ptr, next - end - 1, on_field, on_record, &progress);
        at = next;
        if (next == end && csv_error(&parser) == CSV_SUCCESS) {
            progress.done = csv_fini(&parser, on_field, on_record, &progress) == 0;
            break;
        }
    }
    int error = csv_error(&parser);
    csv_free(&parser);
    if (error == CSV_ENOMEM)
        mem_exhausted();
    return progress.done && error == CSV_SUCCESS ? at : 0;
}

static size_t read_csv(struct records *records, size_t end, size_t next)
{
    uint64_t lines;
    size_t len = parse_quoted(records, records->padded, &lines);
    if (!len && !records->padded && records->separator != '\t')
        len = parse_quoted(records, true, &lines);
    bool swallowed = len > next && records->expected && records->count != records->expected;
    if (len && !swallowed) {
        records->next_line += lines > 1 ? lines - 1 : 0;
        return len;
    }
    /* Programs that quote nothing write such lines. If the separators add up, that is the only reading. */
    struct str line = record_text(records, 0, end);
    bool unclosed = str_starts(line, "\"") || str_find(line, (char[]){records->separator, '"', 0}) != NOT_FOUND;
    size_t quotes = 0;
    for (size_t i = 0; i < line.len; i++)
        quotes += line.ptr[i] == '"';
    records->garbled = count_separators(records, line) + 1 != records->expected ||
                       (unclosed && quotes % 2 && records->separator != '\t');
    restart(records);
    if (records->garbled)
        add_field(records, line);
    else
        split_literally(records, line);
    return next;
}

static bool starts_xperf_row(struct str line)
{
    struct str first = str_trim(str_cut(&line, ',')), second = str_trim(str_cut(&line, ','));
    uint64_t number;
    return (str_is(first, "MIN") || parse_uint(first, &number)) &&
           (str_is(second, "MAX") || parse_uint(second, &number));
}

static size_t read_xperf(struct records *records, size_t end, size_t next)
{
    for (bool is_row = starts_xperf_row(record_text(records, 0, end)); is_row;) {
        size_t after, following_end = find_line_end(records, next, &after);
        if (after == next || starts_xperf_row(record_text(records, next, following_end)))
            break;
        end = following_end;
        next = after;
        records->next_line++;
    }
    split_literally(records, record_text(records, 0, end));
    return next;
}

bool records_next_slowly(struct records *records)
{
    records->line = records->next_line++;
    records->plain = records->garbled = false;
    size_t next, end = find_line_end(records, 0, &next);
    if (!next || records->source.diag->failed)
        return false;
    if (records->style == STYLE_XPERF)
        next = read_xperf(records, end, next);
    else if (records->style == STYLE_WMIC || !end)
        split_literally(records, record_text(records, 0, end));
    else
        next = read_csv(records, end, next);
    records->at += next;
    seal(&records->rebuilt);
    records->base = records->rebuilt.ptr;
    if (records->count > COLUMN_LIMIT)
        diag_fail(records->source.diag,
                  "%s:%" PRIu64 ": more than the limit of %d columns; check the line ends and the separator",
                  records->name, records->line, COLUMN_LIMIT);
    return !records->source.diag->failed;
}

struct records *records_fork(struct records *records)
{
    struct records *fork = NEW(struct records);
    *fork = *records;
    fork->text = fork->rebuilt = (struct buf){0};
    fork->at = 0;
    buf_add(&fork->text, str_skip(buf_str(&records->text), records->at));
    seal(&fork->text);
    if (text_source_fork(&records->source, &fork->source))
        return fork;
    records_free_fork(fork);
    return NULL;
}

void records_free_fork(struct records *fork)
{
    fork->source.fd = -1;
    records_close(fork);
    free(fork);
}

void records_close(struct records *records)
{
    text_source_close(&records->source);
    buf_free(&records->text);
    buf_free(&records->rebuilt);
}
