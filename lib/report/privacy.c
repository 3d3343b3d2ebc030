/* A page is made to be published, so it has no arguments of command lines and no names of users. */
#include "base/text.h"
#include "report/private.h"

/* Whether the text up to here ends with a folder of homes and its separator. */
static bool ends_with_homes(struct str text)
{
    struct str folder = str_head(text, text.len - 1), name = path_base(folder);
    struct str above = str_head(folder, folder.len - name.len);
    return above.len &&
           (str_among(name, "users") || str_is(name, "home") || str_is_nocase(name, "documents and settings"));
}

/* Each user gets a number, so that rows which differ still do. */
static void add_user(struct report *report, struct str name, struct buf *text)
{
    struct buf lower = {0};
    buf_lower(&lower, name);
    size_t number = dict_add(&report->users, buf_str(&lower));
    buf_free(&lower);
    if (number)
        buf_printf(text, "<user%zu>", number + 1);
    else
        buf_puts(text, "<user>");
}

static struct str without_users(struct report *report, struct str rest, struct buf *text)
{
    struct buf plain = {0};
    buf_without_accounts(&plain, rest);
    rest = buf_str(&plain);
    text->len = 0;
    while (rest.len) {
        char c = *rest.ptr;
        buf_char(text, c);
        rest = str_skip(rest, 1);
        if (!is_path_separator(c) || !ends_with_homes(buf_str(text)))
            continue;
        size_t len = leading_name_length(rest);
        struct str name = str_head(rest, len);
        bool is_of_system = str_among(name, "Public Default desktop.ini") || str_is_nocase(name, "All Users") ||
                            str_is_nocase(name, "Default User");
        if (len && !is_of_system && !str_starts(name, "<user")) {
            add_user(report, name, text);
            rest = str_skip(rest, len);
        }
    }
    buf_free(&plain);
    return buf_str(text);
}

const char *public_text(struct report *report, const char *text)
{
    struct buf blurred = {0};
    text = str_copy(&report->arena, without_users(report, str_of(text), &blurred)).ptr;
    buf_free(&blurred);
    return text;
}

const char *public_path_word(struct report *report, const char *path)
{
    const char *home = getenv("HOME"), *blurred = public_text(report, path);
    struct str rest = str_of(path);
    if (strcmp(blurred, path) != 0 && home && str_take(&rest, home) && str_take(&rest, "/"))
        return TEXT(report, "~/%s", shell_word(report, rest.ptr));
    return shell_word(report, *path == '-' ? TEXT(report, "./%s", blurred) : blurred);
}

static struct cell public_cell(struct report *report, enum column_id id, struct cell cell, struct buf *text)
{
    struct buf program = {0};
    if (!cell_holds_text(&cell))
        return cell;
    /* These SIDs are the system's own accounts. */
    if ((id == COL_USER || id == COL_OWNER) && !str_among(cell.text, "S-1-5-18 S-1-5-19 S-1-5-20"))
        return NO_CELL;
    if (id == COL_COMMAND_LINE && !report->shows_command_lines) {
        cmdline_next(&(struct argument_walk){cell.text, false}, &program);
        /* A program can write its arguments into its own name, as npm does. */
        struct str name = path_base(buf_str(&program));
        program.len -= name.len - str_cut(&(struct str){name.ptr, name.len}, ' ').len;
        cell.text = buf_str(&program);
    }
    cell = cell_text(without_users(report, cell.text, text));
    buf_free(&program);
    return cell;
}

static void make_public(struct report *report, struct kept_rows *rows)
{
    const struct heading *heading = &rows->heading;
    size_t count = heading->count, line = heading->at[COL_COMMAND_LINE];
    bool adds_job = line != NOT_FOUND && !heading_has(heading, COL_JOB);
    struct column *columns = mem_zeroed(count + 1, sizeof *columns);
    struct cell *cells = mem_zeroed(count + 1, sizeof *cells);
    struct buf *texts = mem_zeroed(count + 1, sizeof *texts), job = {0};
    memcpy(columns, heading->columns, count * sizeof *columns);
    columns[count] = column_of(COL_JOB);
    /* The command that is shown for a table asks for its optional columns. */
    for (size_t i = 0; i < count; i++)
        columns[i].optional = false;
    struct kept_rows changed = {0};
    struct row_sink *sink = kept_rows_open(&changed, 0);
    sink_begin(sink, columns, count + adds_job);
    for (size_t row = 0; row < rows->count; row++) {
        kept_row(rows, row, cells);
        cells[count] = cell_text(adds_job ? job_of(text_at(cells, line), &job) : STR(""));
        for (size_t i = 0; i < count + adds_job; i++)
            cells[i] = public_cell(report, columns[i].id, cells[i], &texts[i]);
        /* A machine is often named for its user. */
        if (heading_has(heading, COL_VALUE) && str_is(text_at(cells, heading->at[COL_NAME]), "Host"))
            cells[heading->at[COL_VALUE]] = NO_CELL;
        sink->put(sink, cells);
    }
    kept_rows_send(&changed, kept_rows_open(rows, 0));
    kept_rows_free(&changed);
    for (size_t i = 0; i <= count; i++)
        buf_free(&texts[i]);
    buf_free(&job);
    free(texts);
    free(cells);
    free(columns);
}

void run_make_public(struct run *run)
{
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        struct held_table *held = run->tables[table].held;
        if (held &&
            HEADING_FIRST(&held->rows.heading, COL_FILE_NAME, COL_COMMAND_LINE, COL_JOB, COL_USER, COL_VALUE) !=
                NOT_FOUND &&
            held->rows.heading.count)
            make_public(run->report, &held->rows);
    }
}
