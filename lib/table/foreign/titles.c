#include "table/foreign/titles.h"

#include "base/map.h"
#include "table/write/writer.h"

static const char *const our_names[COLUMN_UNKNOWN] = {
    [COLUMN_TEXT] = "ImageName FileName Type Source Priority Status CommandLine User Owner AppPool Provider Event "
                    "Fields Dir Ext KeyName "
                    "ValueName Metric Note Unit Symbol Module Stack Address Base ImagePath ThreadName Protocol "
                    "LocalAddress RemoteAddress "
                    "SourceFile ProcessGuid ParentProcessGuid Created",
    [COLUMN_ID] = "Pid ParentPid Tid Instance ParentInstance Session Offset Depth LocalPort ProcessGroup Interval",
    [COLUMN_KEY] = "Core Cpu Disk Paging ExitCode RemotePort State WaitReason Line BasePriority",
    [COLUMN_COUNT] =
        "Count Decoded Handles Threads PageFaults ReadOperations WriteOperations OtherOperations TotalCount",
    [COLUMN_BYTES] =
        ("Size RequestedSize TotalSize PeakMemory PeakCommit WorkingSet PeakWorkingSet PrivateWorkingSet PrivateBytes "
         "VirtualBytes PageFileBytes PagedPool NonPagedPool ReadBytes WriteBytes OtherBytes"),
    [COLUMN_TIME] = "Time Start End",
    [COLUMN_DURATION] = "Duration ServiceDuration IODuration TotalDuration TotalServiceDuration TotalIODuration "
                        "CpuTime UserTime KernelTime",
    [COLUMN_NUMBER] = "Scaled",
    [COLUMN_RATIO] = "Percent Share Coverage Min Mean P50 P95 P99 Max",
};

enum { NEEDS_UNIT = 1, FROM_WPA = 2 };

/* Earlier rows win. A row applies only if the table also has one of the titles in `beside`. */
static const struct alias {
    const char *titles, *name, *beside, *unit;
    enum view view;
    unsigned flags;
} aliases[] = {
    /* clang-format off */
    {.titles = "CPU", .name = "CpuTime", .beside = "WS Handles NPM", .unit = "s"},
    {.titles = "Threads", .name = "ThreadCollection", .beside = "NPM"},
    {.titles = "Duration", .name = "IODuration", .beside = "EventType", .flags = FROM_WPA},
    {.titles = "Start", .name = "Time", .beside = "EventType", .flags = FROM_WPA},
    {.titles = "ProcessId", .name = "Pid"},
    {.titles = "Id", .name = "Pid", .beside = "ProcessName Handles WS"},
    {.titles = "ParentProcessId PPid", .name = "ParentPid"},
    {.titles = "ProcessNamePid", .name = "ImageName", .view = VIEW_PROCESS_NAME},
    {.titles = "ProcessName", .name = "ImageName", .view = VIEW_PROCESS_NAME},
    {.titles = "Process", .name = "ImageName", .view = VIEW_PROCESS_NAME},
    {.titles = "Name", .name = "ImageName", .beside = "ProcessId Pid Handles WS"},
    {.titles = "Image", .name = "ImageName", .beside = "ProcessId Pid", .view = VIEW_BASE_NAME},
    {.titles = "ThreadId Thread", .name = "Tid"},
    {.titles = "SessionId", .name = "Session"},
    {.titles = "IOType", .name = "Type", .flags = FROM_WPA},
    {.titles = "EventType", .name = "Type", .beside = "FilePath FileName", .flags = FROM_WPA},
    {.titles = "PathName FilePath", .name = "FileName"},
    {.titles = "Path", .name = "FileName", .beside = "Size"},
    {.titles = "MinOffset", .name = "Offset"},
    {.titles = "DiskServiceTime", .name = "ServiceDuration", .flags = FROM_WPA | NEEDS_UNIT},
    {.titles = "IOTime", .name = "IODuration", .flags = FROM_WPA | NEEDS_UNIT},
    {.titles = "InitTime", .name = "Time", .flags = FROM_WPA | NEEDS_UNIT},
    {.titles = "CompleteTime", .name = "End", .flags = FROM_WPA | NEEDS_UNIT},
    {.titles = "UtcTime", .name = "Time"},
    {.titles = "EventID", .name = "Event", .beside = "UtcTime"},
    {.titles = "StartTime CreationDate", .name = "Start"},
    {.titles = "EndTime", .name = "End"},
    {.titles = "Lifetime", .name = "Duration"},
    {.titles = "WorkingSetSize", .name = "WorkingSet"},
    {.titles = "KernelModeTime", .name = "KernelTime", .unit = "100ns"},
    {.titles = "UserModeTime", .name = "UserTime", .unit = "100ns"},
    /* clang-format on */
};

/* Titles that help to find a header, and columns of other programs that only label a row. */
static const char other_titles[] = "Operation Result Detail TimeOfDay Value Old New Delta";
static const char labels[] = "Line# MaxOffset IRP FileObject Sequence UniqueKey DataPtr Handle";

static struct str word_matching(struct str title, const char *words)
{
    for (struct str rest = str_of(words); title.len && rest.len;) {
        struct str word = str_cut(&rest, ' ');
        if ((!is_letter(title.ptr[0]) || ascii_lower(title.ptr[0]) == ascii_lower(word.ptr[0])) &&
            names_match(title, word))
            return word;
    }
    return STR("");
}

static enum column_type look_up(struct str title, struct str *name)
{
    for (unsigned type = 0; type < COLUMN_UNKNOWN; type++)
        if ((*name = word_matching(title, our_names[type])).len)
            return type;
    return COLUMN_UNKNOWN;
}

enum column_type vocabulary_type(struct str name)
{
    return look_up(name, &(struct str){0});
}

static bool is_known(struct str title)
{
    for (size_t i = 0; i < COUNT(aliases); i++)
        if (word_matching(title, aliases[i].titles).len)
            return true;
    return vocabulary_type(title) != COLUMN_UNKNOWN || word_matching(title, other_titles).len;
}

/* Takes the unit off "Size (KB)", "Size [KB]" or, if the rest is a known name, "size_kb". */
static struct str without_unit(struct str title, const struct unit **unit)
{
    bool bracketed = title.len && (title.ptr[title.len - 1] == ')' || title.ptr[title.len - 1] == ']');
    size_t start = title.len;
    while (start && !strchr(bracketed ? "([" : " _-", title.ptr[start - 1]))
        start--;
    struct str rest = str_trim(str_head(title, start - (start > 0)));
    *unit = rest.len ? unit_named(str_trim(str_skip(str_head(title, title.len - bracketed), start))) : NULL;
    if (*unit && !bracketed && (is_known(title) || !is_known(rest)))
        *unit = NULL;
    return *unit ? rest : title;
}

bool vocabulary_knows(struct str title)
{
    const struct unit *unit;
    return title.len < 64 && is_known(without_unit(title, &unit));
}

size_t columns_find(const table_columns *columns, struct str name)
{
    const struct unit *unit;
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < columns->count; i++) {
            const struct table_column *column = &columns->items[i];
            if (round == 0 ? str_is(name, column->column.name)
                : round == 1
                    ? names_match(name, str_of(column->column.name))
                    : names_match(name, column->title) || names_match(name, without_unit(column->title, &unit)))
                return i;
        }
    }
    return NOT_FOUND;
}

struct naming {
    table_columns *columns;
    struct str *bare; /* each field's title without its unit */
    size_t field_count;
    struct dict taken;
    struct arena *arena;
    bool wpa;
};

static size_t field_titled(const struct naming *naming, const char *titles)
{
    for (size_t i = 0; i < naming->field_count; i++)
        if (word_matching(naming->bare[i], titles).len)
            return i;
    return NOT_FOUND;
}

/* Names a column, unless the name is taken or the column's unit rules it out. */
static bool give_name(struct naming *naming, struct table_column *column, struct str name, enum column_type type)
{
    bool suits = !column->unit || column->unit->type == (type == COLUMN_TIME ? COLUMN_DURATION : type) ||
                 type == COLUMN_RATIO || (type == COLUMN_ID && column->unit->whole);
    if (column->column.name || !suits || dict_find(&naming->taken, name) != NOT_FOUND)
        return false;
    dict_add(&naming->taken, name);
    column->column = (struct column){str_copy(naming->arena, name).ptr, type, "", false};
    return true;
}

static void apply_aliases(struct naming *naming, size_t first, size_t end)
{
    for (const struct alias *alias = aliases + first; alias < aliases + end; alias++) {
        size_t field = field_titled(naming, alias->titles);
        if (field == NOT_FOUND || (alias->beside && field_titled(naming, alias->beside) == NOT_FOUND))
            continue;
        struct table_column *column = &naming->columns->items[field];
        if (!give_name(naming, column, str_of(alias->name), vocabulary_type(str_of(alias->name))))
            continue;
        column->view = alias->view;
        column->needs_unit = alias->flags & NEEDS_UNIT;
        column->unit = column->unit ? column->unit : unit_named(str_of(alias->unit));
        naming->wpa |= alias->flags & FROM_WPA;
    }
}

static void name_the_rest(struct naming *naming)
{
    struct buf name = {0};
    for (size_t i = 0; i < naming->field_count; i++) {
        struct table_column *column = &naming->columns->items[i];
        /* A repeat of a known column is kept as a label, so that it is not summed twice. */
        bool label = !column->title.len || word_matching(column->title, labels).len ||
                     vocabulary_type(naming->bare[i]) != COLUMN_UNKNOWN;
        enum column_type type = column->unit ? column->unit->type : label ? COLUMN_ID : COLUMN_UNKNOWN;
        name.len = 0;
        buf_add(&name, !column->title.len ? STR("Column") : label ? column->title : naming->bare[i]);
        while (!column->column.name && !give_name(naming, column, buf_str(&name), type))
            buf_printf(&name, "_%zu", i + 1);
    }
    buf_free(&name);
}

static void derive(struct naming *naming, size_t from, const char *name, enum view view, size_t minus)
{
    struct table_column column = naming->columns->items[from];
    column.column.name = NULL;
    column.title = str_of(name);
    column.view = view;
    column.minus = minus;
    if (give_name(naming, &column, str_of(name), vocabulary_type(str_of(name))))
        VEC_PUSH(*naming->columns, column);
}

static void add_derived_columns(struct naming *naming)
{
    table_columns *columns = naming->columns;
    size_t process = field_titled(naming, "ProcessNamePid");
    process = process == NOT_FOUND ? field_titled(naming, "Process") : process;
    if (process != NOT_FOUND)
        derive(naming, process, "Pid", VIEW_PROCESS_PID, NOT_FOUND);
    size_t end = field_titled(naming, "CompleteTime"), elapsed = columns_find(columns, STR("IODuration"));
    if (end != NOT_FOUND && elapsed != NOT_FOUND)
        derive(naming, end, "Time", VIEW_AS_IS, elapsed);
    size_t created = field_titled(naming, "CreationDate");
    created = created == NOT_FOUND && field_titled(naming, "WS Handles") != NOT_FOUND
                  ? field_titled(naming, "StartTime")
                  : created;
    if (created != NOT_FOUND)
        derive(naming, created, "Created", VIEW_AS_IS, NOT_FOUND);
}

/* Get-Process has 32-bit columns that overflow, each beside a sound one whose name ends in 64. */
static void prefer_wide_fields(struct naming *naming)
{
    if (field_titled(naming, "WorkingSet64 VirtualMemorySize64") == NOT_FOUND)
        return;
    for (size_t i = 0; i < naming->field_count; i++)
        for (size_t narrow = 0; str_ends_nocase(naming->bare[i], "64") && narrow < naming->field_count; narrow++)
            if (str_equal(naming->bare[narrow], str_head(naming->bare[i], naming->bare[i].len - 2)))
                naming->columns->items[narrow].field = i;
}

static void apply_dialect(struct table_column *column, const struct records *records, const struct naming *naming,
                          bool wpa_processes)
{
    enum column_type type = column->column.type;
    bool timed = type == COLUMN_TIME || type == COLUMN_DURATION;
    column->always_decimals = (naming->wpa || wpa_processes) && column->unit && !column->unit->whole;
    column->wpa_lifetime = wpa_processes && timed && column->unit;
    column->is_date = strcmp(column->column.name, "Created") == 0;
    if (records->style == STYLE_XPERF && timed)
        column->unit = unit_named(STR("us"));
    if (column->view == VIEW_AS_IS && (type == COLUMN_TEXT || type == COLUMN_UNKNOWN)) {
        bool excel = records->source.has_bom && !records->source.encoding;
        column->view = records->style == STYLE_WMIC ? VIEW_ENTITIES : excel ? VIEW_GUARDED : VIEW_AS_IS;
    }
    column->quick = column->view == VIEW_AS_IS && !column->needs_unit && !column->wpa_lifetime &&
                    column->minus == NOT_FOUND && (!column->unit || column->unit->worth == FIXED_ONE);
}

/* Such a column is not taken for the one that it resembles, whose total would then be empty. */
static void warn_of_strange_unit(const struct records *records, const struct table_column *column)
{
    struct str rest = column->title, name = str_cut(&rest, '(');
    if (rest.len && !column->unit && word_matching(name, "Size ServiceDuration IODuration DiskServiceTime IOTime").len)
        diag_say(records->source.diag, DIAG_WARNING,
                 "%s: column \"%.*s\" has no known unit, so it is not taken for %.*s; name one like (B) or (ms)",
                 records->name, STR_ARG(column->title), STR_ARG(str_trim(name)));
}

void vocabulary_apply(const struct records *records, const struct table_header *header, table_columns *columns,
                      struct arena *arena)
{
    enum { OVERRIDING_ALIASES = 4 }; /* they rename titles that are also names of ours */
    size_t count = header->titles.count;
    while (count > 1 && !header->titles.items[count - 1].len)
        count--;
    struct naming naming = {columns, arena_zeroed(arena, count, sizeof(struct str)), count, .arena = arena};
    for (size_t i = 0; i < count; i++) {
        struct table_column column = {.title = header->titles.items[i], .field = i, .minus = NOT_FOUND};
        naming.bare[i] = without_unit(column.title, &column.unit);
        warn_of_strange_unit(records, &column);
        VEC_PUSH(*columns, column);
    }
    apply_aliases(&naming, 0, OVERRIDING_ALIASES);
    for (size_t i = 0; i < count; i++) {
        struct str name;
        enum column_type type = look_up(naming.bare[i], &name);
        if (type != COLUMN_UNKNOWN && !word_matching(naming.bare[i], labels).len)
            give_name(&naming, &columns->items[i], name, type);
    }
    apply_aliases(&naming, OVERRIDING_ALIASES, COUNT(aliases));
    name_the_rest(&naming);
    prefer_wide_fields(&naming);
    add_derived_columns(&naming);
    bool wpa_processes = records->style != STYLE_XPERF && field_titled(&naming, "Process") != NOT_FOUND &&
                         field_titled(&naming, "ParentProcessId StartTime EndTime") != NOT_FOUND;
    for (size_t i = 0; i < columns->count; i++)
        apply_dialect(&columns->items[i], records, &naming, wpa_processes);
    dict_free(&naming.taken);
}

enum operation operation_of_slowly(struct str *type)
{
    struct str trimmed = str_trim(*type),
               rest = STR(
                   "Read Write Flush Create Cleanup Close SetInfo Delete Rename QueryInfo FSControl DirEnum DirNotify "
                   "FSCTL FlushBuffers QueryInformation SetInformation DirectoryEnumeration DirectoryNotification");
    for (size_t index = 0; rest.len; index++) {
        struct str known = str_cut(&rest, ' ');
        if (names_match(trimmed, known)) {
            *type = known;
            return index < 2 ? TRANSFER : OTHER_OPERATION;
        }
    }
    return UNFAMILIAR;
}
