/* The sections on I/O. */
#include <inttypes.h>

#include "report/private.h"

#define SCANNERS \
    "'ImageName~^(MsMpEng|MsSense|NisSrv|MpDefenderCoreService|CSFalconService|SentinelAgent|mcshield|avp|ccSvcHst)[." \
    "]exe$'"
#define NAMED "--own --where 'FileName~.'"

/* Says how the total of the tables on files comes from the total of those on programs, if both are known. */
static void reconcile_totals(struct view *view, enum run_table table)
{
    const char *const selections[] = {"", "--own ", NAMED " "};
    double sizes[COUNT(selections)];
    const char *words[COUNT(selections)];
    for (size_t i = 0; i < COUNT(selections); i++) {
        view_ask(view, table, "iosum %s--total", selections[i]);
        if (view_number(view, "Size") < 0 && view_number(view, "Count") > 0)
            return;
        sizes[i] = MAX(view_number(view, "Size"), 0);
        words[i] = view_words(view, "Size", "0 B");
    }
    const char *left_out = NULL;
    if (sizes[1] < sizes[0] && sizes[2] < sizes[1])
        left_out = "paging, the recorder's own file or I/O with no file name";
    else if (sizes[1] < sizes[0])
        left_out = "paging or the recorder's own file";
    else if (sizes[2] < sizes[1])
        left_out = "I/O with no file name";
    struct buf difference = {0};
    buf_size(&difference, (fixed)(sizes[0] - sizes[2]) * FIXED_ONE);
    if (left_out)
        view_note(view, "That is %s in all. The tables and the map below leave out %s of %s, and have %s.", words[0],
                  buf_cstr(&difference), left_out, words[2]);
    else
        view_note(view, "That is %s in all. The tables and the map below have the same total.", words[0]);
    buf_free(&difference);
}

void view_io(struct view *view, enum run_table table)
{
    bool is_main = table == view->run->gated || !run_has(view->run, view->run->gated);
    view_section(view, run_table_names[table], table == TABLE_FILE ? "File I/O" : "Disk I/O");
    if (!view_table(view, table, "iosum --by ImageName,Type --top 8 -c Size,IODuration,Count,Type,ImageName"))
        return;
    const char *options = view_plot_options(view, table, "Size");
    view_picture(view, sums_by_time(table),
                 "iosum --bucket %" PRIu64 " --by ImageName | csvplot line --title 'Bytes read and written' %s",
                 view->run->bucket_ms, options);
    reconcile_totals(view, table);
    if (!view_table(view, table, "iosum " NAMED " --by FileName --top 5 -c Size,Percent,FileName"))
        return;
    if (is_main && (view_number(view, "Size") >= (double)MIB || !view->answers.len))
        view_answer(view, "The busiest file is <b>%s</b>, with %s read or written.", view_words(view, "FileName", ""),
                    view_words(view, "Size", "an unknown amount"));
    view_table(view, table,
               "iosum " NAMED
               " --by ImageName,Type,FileName --top 15 -c Size,IODuration,Count,ImageName,Type,FileName");
    if (is_main)
        view_picture(view, table,
                     "iosum " NAMED " --by ImageName,FileName | csvplot treemap --title 'Bytes by folder'");
}

static void tell_scanner(struct view *view, enum run_table table, enum run_table of_build)
{
    const char *kind = of_build == TABLE_FILE ? "file" : "disk";
    double own = view_ask(view, of_build, "iosum --total") ? view_number(view, "Size") : 0;
    view_caption(view, TEXT(view->report, "Its %s I/O", kind));
    if (view_table(view, table,
                   "iosum --by ImageName --where " SCANNERS " --sort Size -c Size,IODuration,Count,ImageName") &&
        100 * view_number(view, "Size") >= own)
        view_answer(view, "The virus scanner, <b>%s</b>, cost %s of %s I/O%s.", view_words(view, "ImageName", ""),
                    view_words(view, "Size", "an unknown amount"), kind,
                    table == TABLE_ALL_IO ? " in the whole recording" : "");
}

/* A scanner is no part of the build, so --under would hide it. */
void view_scanner(struct view *view)
{
    struct run *run = view->run;
    view_section(view, "scanner", "Virus scanner");
    if (!run_leave_scope(run)) {
        tell_scanner(view, TABLE_FILE, TABLE_FILE);
        tell_scanner(view, TABLE_DISK, TABLE_DISK);
    } else if (view_ask(view, TABLE_ALL_PROCESSES, "iosum --by ImageName --where " SCANNERS)) {
        tell_scanner(view, TABLE_ALL_IO, run->gated);
    }
}
