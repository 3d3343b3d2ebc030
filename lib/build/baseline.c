#include "build/baseline.h"
#include "base/text.h"
#include "build/build.h"
#include "os/streams.h"
#include "table/read/read.h"

#include <math.h>

bool may_be_gate_summary(const struct heading *heading)
{
    bool has_old_columns = heading_is_of_sums(heading) && heading_has(heading, COL_TYPE) &&
                           heading_has(heading, COL_FILE_NAME) && heading_has(heading, COL_SIZE) &&
                           HEADING_FIRST(heading, COL_PID, COL_SERVICE_DURATION) == NOT_FOUND;
    return heading_is_of_gate(heading) || has_old_columns;
}

static void look_for_signs(struct saved_summary *summary)
{
    const struct heading *heading = &summary->rows.heading;
    struct cell *cells = mem_zeroed(heading->count, sizeof *cells);
    for (size_t row = 0; row < summary->rows.count && !summary->has_jobs; row++) {
        kept_row(&summary->rows, row, cells);
        struct str type = text_at(cells, heading->at[COL_TYPE]), path = text_at(cells, heading->at[COL_FILE_NAME]);
        summary->has_jobs = heading_is_of_gate(heading) && str_is(type, "Job");
        summary->signs.of_gate |= str_is(type, "Miss") || str_find(path, TEMPORARY_NAME) != NOT_FOUND;
        summary->signs.of_linux |= str_starts(path, "/");
        summary->signs.of_resource |= is_resource_file(path);
        summary->signs.of_random_name |= str_find(path, "<random>") != NOT_FOUND;
    }
    free(cells);
}

/* The first release's `--stable --sum Size` has the columns that --gate had before 0.2.0, so the rows must tell. That
 * release did not watch Linux builds. It blurred temporary names by rules, and did not see the resource files that
 * programs map. */
static enum summing_way summing_of(const struct saved_summary *summary)
{
    const struct heading *heading = &summary->rows.heading;
    if (heading_is_of_gate(heading))
        return SUMMED_BY_GATE;
    if (heading_has(heading, COL_PID))
        return SUMMED_BY_PROCESS;
    bool is_no_first_release =
        summary->signs.of_linux || (summary->signs.of_resource && !summary->signs.of_random_name);
    bool has_only_io_duration = heading_has(heading, COL_IO_DURATION) && !heading_has(heading, COL_SERVICE_DURATION);
    bool is_of_gate = may_be_gate_summary(heading) && (is_no_first_release || has_only_io_duration);
    return summary->signs.of_gate || is_of_gate ? SUMMED_BY_OLD_GATE : SUMMED_STABLE;
}

bool saved_summary_lacks_rows(const struct saved_summary *summary)
{
    const struct heading *heading = &summary->rows.heading;
    if (!summary->has_jobs || !heading_has(heading, COL_SIZE) || !heading_has(heading, COL_JOB_SIZE))
        return false;
    struct cell *cells = mem_zeroed(heading->count, sizeof *cells);
    double of_files = 0, of_jobs = 0;
    for (size_t row = 0; row < summary->rows.count; row++) {
        kept_row(&summary->rows, row, cells);
        of_files += fixed_double(MAX(number_at(cells, heading->at[COL_SIZE]), 0));
        of_jobs += fixed_double(MAX(number_at(cells, heading->at[COL_JOB_SIZE]), 0));
    }
    free(cells);
    return 100 * fabs(of_files - of_jobs) > fmax(of_files, of_jobs);
}

bool saved_summary_read(struct saved_summary *summary, struct table *table)
{
    bool is_read = table_send(table, kept_rows_open(&summary->rows, 0));
    look_for_signs(summary);
    summary->summing = is_read ? summing_of(summary) : SUMMED_STABLE;
    return is_read;
}

/* ci-gate.sh keeps them in a file that is named after the summary, which may have been compressed since. The report
 * keeps them in one for the whole folder. */
static bool find_settings(const char *summary, struct buf *path)
{
    struct str whole = str_of(summary);
    buf_printf(path, "%s.settings", summary);
    if (os_kind_of(buf_cstr(path)) == OS_FILE)
        return true;
    path->len = path_without_compression(whole).len;
    buf_puts(path, ".settings");
    if (os_kind_of(buf_cstr(path)) == OS_FILE)
        return true;
    path->len = whole.len - path_base(whole).len;
    buf_puts(path, "etwpipe.settings");
    return os_kind_of(summary) == OS_FILE && os_kind_of(buf_cstr(path)) == OS_FILE;
}

/* A spreadsheet puts them around a line, and people around a value, as they would for a shell. */
static struct str without_quotes(struct str text)
{
    text = str_trim(text);
    bool has_quotes = text.len > 1 && (*text.ptr == '"' || *text.ptr == '\'') && text.ptr[text.len - 1] == *text.ptr;
    return has_quotes ? (struct str){text.ptr + 1, text.len - 2} : text;
}

bool gate_settings_read(struct gate_settings *settings, const char *summary, struct arena *arena, struct diag *diag)
{
    struct buf path = {0}, text = {0};
    *settings = (struct gate_settings){0};
    settings->is_saved = find_settings(summary, &path) && text_read_file(buf_cstr(&path), NULL, MIB, &text, diag);
    for (struct str rest = buf_str(&text); rest.len;) {
        str_take(&rest, UTF8_BOM);
        struct str line = without_quotes(str_line(&rest)), name = str_trim(str_cut(&line, '='));
        const char *value = str_copy(arena, without_quotes(line)).ptr;
        if (str_is_nocase(name, "UNDER"))
            settings->under = value;
        else if (str_is_nocase(name, "TABLE"))
            settings->table = *value ? value : NULL;
        else if (str_is_nocase(name, "OWN"))
            settings->own = *value ? value : NULL;
        else if (name.len && !str_starts(name, "#"))
            diag_say(diag, DIAG_WARNING,
                     "%s: \"%.*s\" is none of UNDER, TABLE and OWN, so it is passed over; write each like "
                     "UNDER=msbuild.exe, or put # before a remark",
                     buf_cstr(&path), STR_ARG(str_head(name, 60)));
    }
    buf_free(&path);
    buf_free(&text);
    return !diag->failed;
}

bool gate_settings_of_baseline(struct gate_settings *settings, const char *baseline, struct table_options reading,
                               struct arena *arena, struct diag *diag)
{
    os_paths paths = {0};
    struct saved_summary summary = {0};
    *settings = (struct gate_settings){0};
    if (run_list_add(baseline, arena, &paths, diag) && gate_settings_read(settings, paths.items[0], arena, diag)) {
        /* Whoever compares with it reads it again, and reports what is wrong with it. */
        struct diag unheard = {0};
        reading.rows = (struct row_request){0};
        struct table *table = table_open(paths.items, 1, reading, &unheard);
        bool is_read = table && saved_summary_read(&summary, table) && summary.rows.count;
        table_close(table);
        if (summary.summing >= SUMMED_BY_OLD_GATE || (!is_read && !settings->is_saved))
            settings->own = "gate";
        else if (!settings->own)
            /* The first release saved no settings and had no --own. The second saved no OWN, and used --own. */
            settings->own = settings->is_saved ? "yes" : "no";
    }
    kept_rows_free(&summary.rows);
    free(paths.items);
    return !diag->failed;
}

static struct str without_exe(struct str name)
{
    return str_ends_nocase(name, ".exe") ? str_head(name, name.len - strlen(".exe")) : name;
}

static bool has_all_names(struct str names, struct str wanted)
{
    for (struct str name; (name = str_word(&wanted)).len;) {
        struct str rest = names, other;
        while ((other = str_word(&rest)).len && !text_equal_nocase(without_exe(name), without_exe(other)))
            continue;
        if (!other.len)
            return false;
    }
    return true;
}

static bool is_same_scope(struct str a, struct str b)
{
    return str_is(a, UNDER_A_COMMAND) || str_is(b, UNDER_A_COMMAND) || (has_all_names(a, b) && has_all_names(b, a));
}

bool gate_settings_conflict(const struct gate_settings *old, const struct gate_settings *new, struct buf *why)
{
    size_t start = why->len;
    if (old->under && new->under && !is_same_scope(str_of(old->under), str_of(new->under)))
        buf_printf(why, "the baseline was made with UNDER=%s and not UNDER=%s", old->under, new->under);
    else if (old->table && new->table && !str_is_nocase(str_of(old->table), new->table))
        buf_printf(why, "the baseline was made with TABLE=%s and not TABLE=%s", old->table, new->table);
    return why->len > start;
}

void gate_settings_write(const struct gate_settings *settings, struct buf *text)
{
    if (settings->under)
        buf_printf(text, "UNDER=%s\n", settings->under);
    if (settings->table)
        buf_printf(text, "TABLE=%s\n", settings->table);
    if (settings->own)
        buf_printf(text, "OWN=%s\n", settings->own);
}
