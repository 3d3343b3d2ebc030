/* JSON and JSON Lines as a table. Values are found by hand, because jansson would turn numbers
 * into doubles and refuse those past 2^63; it still decodes every string that has an escape. */
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

#include "base/map.h"
#include "base/quoting.h"
#include "table/foreign/header.h"

struct conversion {
    struct records *records;
    struct dict keys;
    VEC(struct span { size_t start, len; }) values; /* by key, in `row` */
    struct buf row, key, csv;
    int spool; /* -1 while the CSV is small enough to stay in memory */
    size_t open_arrays;
    uint64_t rows;
};

/* The byte `ahead` of the position, or -1 past the end. */
static int peek(struct records *records, size_t ahead)
{
    while (records->at + ahead >= records->text.len)
        if (ahead > RECORD_SIZE_LIMIT || !records_fill(records, false))
            return -1;
    return (uint8_t)records->text.ptr[records->at + ahead];
}

static int skip_space(struct records *records)
{
    int c;
    for (; (c = peek(records, 0)) == ' ' || c == '\n' || c == '\r' || c == '\t'; records->at++)
        records->next_line += c == '\n';
    return c;
}

static bool accept(struct records *records, char wanted)
{
    bool there = skip_space(records) == wanted;
    records->at += there;
    return there;
}

/* Takes one value's text, however deeply it nests; empty if it never ends. */
static struct str take_value(struct records *records)
{
    size_t len = 0, depth = 0;
    bool in_string = false;
    for (int c = skip_space(records); in_string || depth || !(c < 0 || strchr(",:]} \t\r\n", c));
         c = peek(records, ++len)) {
        if (c < 0)
            return STR("");
        if (in_string)
            len += c == '\\';
        else
            depth = depth + (c == '{' || c == '[') - (c == '}' || c == ']');
        in_string ^= c == '"';
        records->next_line += c == '\n';
    }
    records->at += len;
    return (struct str){records->text.ptr + records->at - len, len};
}

static bool add_value(struct buf *into, struct str value)
{
    if (!str_starts(value, "\"")) {
        buf_add(into, str_is(value, "null") ? STR("") : value);
        return value.len &&
               (strchr("{[-", value.ptr[0]) || is_digit(value.ptr[0]) || str_among(value, "null true false"));
    }
    if (!memchr(value.ptr, '\\', value.len)) {
        buf_bytes(into, value.ptr + 1, value.len - MIN(value.len, 2));
        return value.len >= 2 && value.ptr[value.len - 1] == '"';
    }
    json_t *string = json_loadb(value.ptr, value.len, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    if (string)
        buf_bytes(into, json_string_value(string), json_string_length(string));
    json_decref(string);
    return string != NULL;
}

static bool end_row(struct conversion *conversion)
{
    for (size_t i = 0; i < conversion->values.count; i++) {
        struct span span = conversion->values.items[i];
        buf_puts(&conversion->csv, i ? "," : "");
        buf_csv(&conversion->csv, str_head(str_skip(buf_str(&conversion->row), span.start), span.len));
        conversion->values.items[i].len = 0;
    }
    buf_char(&conversion->csv, '\n');
    conversion->row.len = 0;
    conversion->rows++;
    if (conversion->csv.len < 4 * MIB)
        return true;
    struct diag *diag = conversion->records->source.diag;
    conversion->spool = conversion->spool < 0 ? spool_open(diag) : conversion->spool;
    bool written = conversion->spool >= 0 && spool_write(conversion->spool, buf_str(&conversion->csv), diag);
    conversion->csv.len = 0;
    return written;
}

/* Reads an object's members, after its brace. It stops early at csvtree's Children, which are rows too. */
static bool read_object(struct conversion *conversion)
{
    struct records *records = conversion->records;
    if (accept(records, '}'))
        return true;
    do {
        conversion->key.len = 0;
        if (skip_space(records) != '"' || !add_value(&conversion->key, take_value(records)) || !accept(records, ':'))
            return false;
        if (str_is(buf_str(&conversion->key), "Children") && accept(records, '[')) {
            conversion->open_arrays++;
            return end_row(conversion);
        }
        size_t key = dict_add(&conversion->keys, buf_str(&conversion->key)), start = conversion->row.len;
        if (key == COLUMN_LIMIT)
            return diag_fail(records->source.diag,
                             "%s:%" PRIu64 ": more than the limit of %d columns; give rows with the same keys",
                             records->name, records->next_line, COLUMN_LIMIT);
        if (key == conversion->values.count)
            VEC_PUSH(conversion->values, (struct span){0});
        if (!add_value(&conversion->row, take_value(records)))
            return false;
        conversion->values.items[key] = (struct span){start, conversion->row.len - start};
    } while (accept(records, ','));
    return accept(records, '}') && end_row(conversion);
}

static bool read_rows(struct conversion *conversion)
{
    struct records *records = conversion->records;
    bool in_list = false;
    while (skip_space(records) >= 0) {
        if (accept(records, '{')) {
            if (!read_object(conversion))
                return false;
        } else if (!in_list && !conversion->open_arrays && accept(records, '[')) {
            in_list = true;
        } else if (conversion->open_arrays && accept(records, ']')) {
            conversion->open_arrays--;
            if (!accept(records, '}'))
                return false;
        } else if (in_list && accept(records, ']')) {
            in_list = false;
        } else if (!accept(records, ',')) {
            return false;
        }
    }
    return !in_list && !conversion->open_arrays;
}

bool json_rows_convert(struct records *records, struct table_header *header, struct arena *arena)
{
    struct diag *diag = records->source.diag;
    struct conversion conversion = {.records = records, .spool = -1};
    bool whole = read_rows(&conversion);
    if (!whole && !conversion.rows)
        diag_fail(diag, "%s:%" PRIu64 ": not JSON that holds rows; give an array of objects, or one object per line",
                  records->name, records->next_line);
    else if (!whole && !diag->failed)
        diag_say(diag, DIAG_DAMAGE,
                 "%s:%" PRIu64
                 ": the JSON is broken or cut short, so the rows from here on are left out; write it again",
                 records->name, records->next_line);
    for (size_t i = 0; i < conversion.keys.keys.count; i++)
        VEC_PUSH(header->titles, str_copy(arena, conversion.keys.keys.items[i]));
    header->from_json = true;

    if (conversion.spool >= 0 && spool_write(conversion.spool, buf_str(&conversion.csv), diag))
        buf_free(&conversion.csv);
    text_source_close(&records->source);
    records->source = (struct text_source){
        .diag = diag, .fd = conversion.spool, .ended = conversion.spool < 0, .raw = conversion.csv};
    records->text.len = records->at = 0;
    records->exhausted = false;
    records->next_line = 1;
    records->split = split_best();
    records_fill(records, false);
    dict_free(&conversion.keys);
    free(conversion.values.items);
    buf_free(&conversion.row);
    buf_free(&conversion.key);
    return !diag->failed;
}
