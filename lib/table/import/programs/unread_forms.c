/* Forms that we know and do not read as a table. Each gets its name, and the command that would work. */
#include "table/import/private.h"

static bool is_wperf(struct str start)
{
    static const char *const keys[] = {"\"Performance_counter\"", "\"sampling\"", "\"count_duration\"",
                                       "\"Predefined_Events\"", "\"Multiplexing\""};
    for (size_t i = 0; i < COUNT(keys) && str_starts(start, "{"); i++)
        if (str_find(start, keys[i]) != NOT_FOUND)
            return true;
    return str_starts(start, "Multiplexing,");
}

static bool is_ruler(struct str line)
{
    bool ruler = str_starts(line, "--") || str_starts(line, "==");
    for (size_t i = 0; ruler && i < line.len; i++)
        ruler = strchr("-= ", line.ptr[i]);
    return ruler && str_find(line, " ") != NOT_FOUND;
}

/* Titles padded with spaces, and no separator in that line. */
static bool is_fixed_width(struct str first, struct str second)
{
    bool separated = false;
    for (const char *separator = ",;\t|"; *separator; separator++)
        separated |= str_find(first, (char[]){*separator, 0}) != NOT_FOUND;
    return !separated &&
           (is_ruler(second) || (str_find(first, "  ") != NOT_FOUND && str_find(second, "  ") != NOT_FOUND));
}

static bool refuse(struct sheet *sheet)
{
    const char *name = sheet->records.name, *consumer = sheet->options->consumer;
    bool processes = sheet->options->wants_processes;
    struct str start = str_head(str_trim(sheet_ahead(sheet)), 4096), rest = start, first = str_trim(str_line(&rest));
    rest = str_trim(rest);
    struct str second = str_trim(str_line(&rest));
    if (str_starts(start, "PML_"))
        return diag_fail(sheet->diag, "%s: this is a Process Monitor log, not a table; try: procmon2csv -t %s %s | %s",
                         name, processes ? "processes" : "file", sheet->path, consumer);
    if (str_starts(start, LFS_POINTER_START))
        return diag_fail(sheet->diag, LFS_POINTER_REFUSAL, name);
    if (str_starts(start, "MIKE") && memchr(start.ptr, 0, start.len))
        return diag_fail(
            sheet->diag,
            "%s: this is a .vsp file of Visual Studio's older profiler, not a table; export its report as CSV", name);
    if (memchr(first.ptr, 0, MIN(first.len, 256)))
        return diag_fail(sheet->diag, "%s:1: this is binary data, not a table; give CSV or JSON", name);
    if (is_wperf(start))
        return diag_fail(sheet->diag, "%s: this is wperf's own output, not a table; try: wperf2csv %s | %s", name,
                         sheet->path, consumer);
    if (str_starts(start, "<"))
        return diag_fail(sheet->diag, "%s:1: this is XML or HTML, not a table; export it as CSV", name);
    const char *dump;
    if (str_starts(first, "BeginHeader"))
        dump = "xperf's dump";
    else if (str_starts(first, "Event Name,") && str_find(first, "Clock-Time") != NOT_FOUND)
        dump = "tracerpt's dump";
    else
        dump = NULL;
    if (dump)
        return diag_fail(
            sheet->diag,
            "%s: this is %s of a trace, whose rows differ by event; read the trace itself: etl2csv -t %s TRACE | %s",
            name, dump, processes ? "processes" : "disk", consumer);
    if (!str_starts(start, "{") && !str_starts(start, "[") && is_fixed_width(first, second))
        return diag_fail(
            sheet->diag,
            "%s: this is fixed-width text, as from wmic, tasklist or Format-Table, in which cells can be cut short; "
            "write CSV with /format:csv, /fo csv, Export-Csv or -f csv",
            name);
    return true;
}

/* The user chooses the columns of an export, so it is known by Operation and Detail alone. */
static bool refuse_procmon(struct sheet *sheet)
{
    return sheet->options->accept_procmon || sheet_titled(sheet, "Operation") == NOT_FOUND ||
           sheet_titled(sheet, "Detail") == NOT_FOUND ||
           diag_fail(sheet->diag, "%s: this is a Process Monitor export; try: procmon2csv -t %s %s | %s",
                     sheet->records.name, sheet->options->wants_processes ? "processes" : "file", sheet->path,
                     sheet->options->consumer);
}

/* A spreadsheet that expects another separator puts each row into one cell, and saves that in quotes. */
static bool refuse_rows_as_cells(struct sheet *sheet)
{
    struct str rest = sheet->titles.items[0], first = str_cut(&rest, ',');
    return sheet->titles.count > 1 || !rest.len || !title_is_known(first) ||
           diag_fail(sheet->diag,
                     "%s: each row is one cell in quotes, as a spreadsheet saves a file that it did not split; import "
                     "it with commas as the separator, or give the original",
                     sheet->records.name);
}

static bool refuse_by_titles(struct sheet *sheet)
{
    return refuse_procmon(sheet) && refuse_rows_as_cells(sheet);
}

const struct adapter unread_forms_adapter = {.open = refuse, .take_rows = refuse_by_titles};
