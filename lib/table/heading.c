#include "table/heading.h"

#include <inttypes.h>
#include <stdio.h>

#define HAS(name) heading_has(heading, COL_##name)

static bool has_partial_sums(const struct heading *heading)
{
    bool of_faults = HAS(FILE_NAME) && HAS(SIZE) && HAS(IO_DURATION) && !HAS(TYPE) && !HAS(SERVICE_DURATION);
    bool of_a_table = (HAS(PAGING) && HAS(REQUESTED_SIZE)) || (HAS(SOURCE) && HAS(DISK)) ||
                      (HAS(PROTOCOL) && HAS(LOCAL_ADDRESS)) || (HAS(KEY_NAME) && HAS(VALUE_NAME)) ||
                      (HAS(CPU) && HAS(MODULE) && !HAS(ADDRESS)) || of_faults;
    return of_a_table && HAS(PID) && HAS(IMAGE_NAME) && HAS(INSTANCE) && heading->at[COL_COUNT] == heading->count - 1;
}

static bool is_summary(const struct heading *heading)
{
    bool is = heading->origin->has_our_names && HAS(COUNT) && !HAS(ADDRESS) && !HAS(FIELDS);
    for (size_t i = heading->first_sum; is && i < heading->at[COL_COUNT]; i++)
        is = column_adds_up(&heading->columns[i]);
    return is;
}

static struct table_kind kind_of(const struct heading *heading)
{
    const size_t *at = heading->at;
    struct table_kind is = {
        .io = !heading->count || HAS(SIZE) || HAS(IO_DURATION) || HAS(SERVICE_DURATION),
        .io_summary = HAS(SIZE) && at[COL_SERVICE_DURATION] == at[COL_SIZE] + 1 &&
                      at[COL_IO_DURATION] == at[COL_SIZE] + 2 && at[COL_COUNT] == at[COL_SIZE] + 3 && !HAS(TID) &&
                      !HAS(SOURCE),
        .operations = HAS(TYPE) && !HAS(PROTOCOL) &&
                      (heading->origin->lists_operations || HAS(IO_DURATION) || HAS(SERVICE_DURATION) ||
                       HAS(REQUESTED_SIZE) || HAS(PAGING) || HAS(TID)),
        .actions = HAS(TID) || HAS(OFFSET),
        .trace_events = HAS(TIME) && HAS(CPU) && HAS(EVENT) && HAS(PROVIDER) && at[COL_TIME] < at[COL_CPU] && HAS(TID),
        .starts_and_exits = HAS(EVENT) && HAS(PID) && !HAS(PROVIDER),
        .lives = HAS(START) && HAS(END),
        .spans = HAS(START) && HAS(END) && HAS(PROVIDER) && HAS(NAME),
        .processes = HAS(PID) && HAS(PARENT_PID) && !HAS(EVENT),
        .snapshots = HAS(TIME) && HAS(PID) && (HAS(WORKING_SET) || (HAS(START) && !HAS(END))),
        .buckets = HAS(TIME) && HAS(COUNT) && !HAS(TID),
        .readings = HAS(VALUE),
        .intervals = HAS(TIME) && HAS(DURATION) && HAS(VALUE),
        .rates = HAS(VALUE) && (HAS(UNIT) || HAS(COUNTER)),
        .history = HAS(RUN) && HAS(METRIC) && HAS(VALUE),
        .changes = HAS(DELTA),
    };
    is.partial_sums = has_partial_sums(heading);
    is.summary = is.io_summary || (!is.partial_sums && is_summary(heading));
    is.operations &= is.io && !is.io_summary && !is.trace_events;
    return is;
}

void heading_init(struct heading *heading, const struct column *columns, size_t count, const struct row_origin *origin)
{
    static const struct row_origin nowhere = {.name = "the table"};
    *heading = (struct heading){.columns = columns, .count = count, .origin = origin ? origin : &nowhere};
    for (size_t id = 0; id < COL_LIMIT; id++)
        heading->at[id] = NOT_FOUND;
    for (size_t i = count; i-- > 0;)
        heading->at[columns[i].id] = columns[i].id == COL_NONE ? NOT_FOUND : i;
    while (heading->first_sum < count && !column_adds_up(&columns[heading->first_sum]))
        heading->first_sum++;
    heading->is = kind_of(heading);
}

void heading_copy(struct heading *copy, const struct heading *heading, struct arena *arena)
{
    struct column *columns = arena_copy(arena, heading->columns, heading->count * sizeof *columns);
    for (size_t i = 0; i < heading->count; i++) {
        columns[i].name = str_copy(arena, str_of(columns[i].name)).ptr;
        columns[i].title = columns[i].title ? str_copy(arena, str_of(columns[i].title)).ptr : NULL;
    }
    *copy = *heading;
    copy->columns = columns;
}

void heading_refine(struct heading *heading, struct column *columns)
{
    if (heading->is.readings && HAS(DURATION))
        columns[heading->at[COL_DURATION]].kind = KIND_IDENTIFIER;
    if (heading->is.spans)
        columns[heading->at[COL_NAME]].unit = UNIT_TEXT;
    if (HAS(STATE) && HAS(WAIT_REASON))
        columns[heading->at[COL_STATE]].unit = UNIT_WHOLE;
    else if (HAS(STATE) && HAS(READY_DURATION))
        columns[heading->at[COL_STATE]].unit = UNIT_TEXT;
    if (heading->is.trace_events && HAS(COUNT)) {
        struct column *field = &columns[heading->at[COL_COUNT]];
        *field = (struct column){.name = field->name, .unit = UNIT_WHOLE, .kind = KIND_IDENTIFIER};
        heading->at[COL_COUNT] = NOT_FOUND;
    }
}

size_t heading_first(const struct heading *heading, const enum column_id *ids)
{
    while (*ids != COL_NONE && !heading_has(heading, *ids))
        ids++;
    return heading->at[*ids];
}

static bool is_titled(const struct column *column, struct str name)
{
    struct str title = str_of(column->title);
    size_t bracket = title.len;
    while (bracket && !strchr("([", title.ptr[bracket - 1]))
        bracket--;
    return title.len && (names_match(name, title) || (bracket > 1 && names_match(name, str_head(title, bracket - 1))));
}

size_t heading_find(const struct heading *heading, struct str name)
{
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < heading->count; i++) {
            const struct column *column = &heading->columns[i];
            if (round == 0   ? str_is(name, column->name)
                : round == 1 ? names_match(name, str_of(column->name))
                             : is_titled(column, name))
                return i;
        }
    }
    return NOT_FOUND;
}

size_t heading_find_near(const struct heading *heading, struct str name, size_t likely)
{
    return likely < heading->count && str_is(name, heading->columns[likely].name) ? likely
                                                                                  : heading_find(heading, name);
}

size_t heading_require(const struct heading *heading, struct str name, const char *advice, struct diag *diag)
{
    size_t column = heading_find(heading, name);
    if (column == NOT_FOUND)
        diag_fail(diag, "%s: no column \"%.*s\" (found %s); %s", origin_place(heading->origin).text, STR_ARG(name),
                  columns_listed(heading->columns, heading->count).text, advice);
    return column;
}

struct message_part origin_place(const struct row_origin *origin)
{
    struct message_part place;
    snprintf(place.text, sizeof place.text, "%.360s:%s%" PRIu64, origin->name, origin->counts_rows ? " row " : "",
             origin->line);
    return place;
}

struct message_part columns_listed(const struct column *columns, size_t count)
{
    struct message_part list = {""};
    for (size_t i = 0, len = 0; i < count && len < sizeof list.text - 64; i++)
        len += (size_t)snprintf(list.text + len, 64, "%s%.60s", i ? ", " : "", columns[i].name);
    return list;
}
