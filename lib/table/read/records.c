/* Text into records of fields. */
#include "table/read/read.h"

#include <csv.h>
#include <inttypes.h>

#include "base/number.h"

static void seal(struct buf *text)
{
    memset(buf_reserve(text, SPLIT_SLACK + 1), '\n', SPLIT_SLACK + 1);
}

void records_adopt(struct records *records, struct buf text, size_t at)
{
    records->text = text;
    records->at = at;
    seal(&records->text);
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

size_t records_line_end(struct records *records, size_t from, size_t *next)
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
            if (!str_take(&ending, "\r\r\n") && !str_take(&ending, "\r\n"))
                ending = str_skip(ending, 1);
            *next = left - ending.len;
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

struct str records_text(const struct records *records, size_t from, size_t to)
{
    return (struct str){records->text.ptr + records->at + from, to - from};
}

void records_restart(struct records *records)
{
    records->count = records->rebuilt.len = 0;
}

void records_add_field(struct records *records, struct str field)
{
    if (records->count > COLUMN_LIMIT)
        return;
    buf_add(&records->rebuilt, records->padded ? str_trim(field) : field);
    buf_char(&records->rebuilt, '\n');
    records->starts[++records->count] = (uint32_t)records->rebuilt.len;
}

struct csv_progress {
    struct records *records;
    bool done;
};

static void on_field(void *text, size_t len, void *context)
{
    records_add_field(((struct csv_progress *)context)->records, (struct str){text, len});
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

size_t records_parse(struct records *records, bool trim, size_t second_line)
{
    struct csv_parser parser;
    struct csv_progress progress = {records, false};
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)records->separator);
    csv_set_blk_size(&parser, records->rebuilt.capacity < 64 * KIB ? 1000 : MIB);
    if (!trim)
        csv_set_space_func(&parser, no_space);
    records_restart(records);
    size_t at = 0;
    uint64_t lines = 0;
    for (; !progress.done && csv_error(&parser) == CSV_SUCCESS; lines++) {
        size_t next, end = records_line_end(records, at, &next);
        if (next - at > 64 * KIB || at > 64 * KIB)
            csv_set_blk_size(&parser, MIB);
        csv_parse(&parser, records_text(records, at, end).ptr, MIN(end + 1, next) - at, on_field, on_record, &progress);
        if (!progress.done && csv_error(&parser) == CSV_SUCCESS && next > end + 1)
            csv_parse(&parser, records_text(records, end + 1, next).ptr, next - end - 1, on_field, on_record,
                      &progress);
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
    bool swallowed_lines = at > second_line && records->expected && records->count != records->expected;
    if (!progress.done || error != CSV_SUCCESS || swallowed_lines)
        return 0;
    records->next_line += lines > 1 ? lines - 1 : 0;
    return at;
}

size_t records_garble(struct records *records, size_t end, size_t next)
{
    records_restart(records);
    records_add_field(records, records_text(records, 0, end));
    records->garbled = true;
    return next;
}

/* Between tabs, quotes count only around a whole field. */
static size_t split_at_tabs(struct records *records, size_t end, size_t next)
{
    struct buf bare = {0};
    struct str line = records_text(records, 0, end);
    records_restart(records);
    for (size_t at = 0; at <= line.len;) {
        struct str rest = str_skip(line, at), field = str_cut(&rest, records->separator);
        bool quoted = field.len >= 2 && field.ptr[0] == '"' && field.ptr[field.len - 1] == '"';
        bare.len = 0;
        for (size_t i = 1; quoted && i + 1 < field.len; i += 1u + (field.ptr[i] == '"')) {
            quoted = field.ptr[i] != '"' || (i + 2 < field.len && field.ptr[i + 1] == '"');
            buf_char(&bare, field.ptr[i]);
        }
        records_add_field(records, quoted ? buf_str(&bare) : field);
        at += field.len + 1;
    }
    buf_free(&bare);
    return next;
}

size_t records_read_strictly(struct records *records, size_t end, size_t next)
{
    size_t len = records_parse(records, records->padded, next);
    if (len)
        return len;
    return (records->separator == '\t' || records->separator == NO_SEPARATOR ? split_at_tabs
                                                                             : records_garble)(records, end, next);
}

size_t records_split_quoted(struct records *records, size_t count)
{
    const char *line = records->text.ptr + records->at;
    uint32_t *starts = records->starts;
    while (count < COLUMN_LIMIT && line[starts[count] - 1] == '"' && starts[count] - 1 == starts[count - 1]) {
        /* With no separator, `split` finds the next quote or line end. */
        uint32_t inside[2 + SPLIT_SLACK];
        records->split(line + starts[count], NO_SEPARATOR, inside, 0);
        uint32_t after = starts[count] + inside[1];
        bool ends_field = line[after] == records->separator || line[after] == '\n' || line[after] == '\r';
        if (line[after - 1] != '"' || inside[1] == 1 || !ends_field)
            break;
        size_t more = records->split(line + after, records->separator, starts + count - 1, COLUMN_LIMIT - count);
        for (size_t i = 0; i < more; i++)
            starts[count + i] += after;
        count += more - 1;
    }
    return count;
}

bool records_next_slowly(struct records *records)
{
    records->line = records->next_line++;
    records->plain = records->keeps_quotes = records->garbled = false;
    size_t next, end = records_line_end(records, 0, &next);
    if (!next || records->source.diag->failed)
        return false;
    records->opens_with_quote = records->text.ptr[records->at] == '"';
    if (end) {
        next = (records->read ? records->read : records_read_strictly)(records, end, next);
    } else {
        records_restart(records);
        records_add_field(records, STR(""));
    }
    records->at += next;
    char last = records->text.ptr[records->at - 1];
    records->open_line = last == '\n' || last == '\r' || last == '"' ? 0 : records->line;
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

struct records_place records_remember(struct records *records)
{
    struct records_place place = {records->at, records->next_line, records->exhausted};
    records->exhausted = true;
    return place;
}

void records_go_back(struct records *records, struct records_place place)
{
    records->at = place.at;
    records->next_line = place.line;
    records->exhausted = place.exhausted;
    records->open_line = 0;
}
