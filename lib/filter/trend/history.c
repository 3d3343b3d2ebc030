/* One table per build, and the totals of each. */
#include "base/pattern.h"
#include "base/sort.h"
#include "base/text.h"
#include "build/baseline.h"
#include "filter/trend/trend.h"

static struct str without_extension(struct str name)
{
    size_t dot = name.len;
    while (dot && name.ptr[dot - 1] != '.')
        dot--;
    return dot > 1 && dot < name.len && is_letter(name.ptr[dot]) ? str_head(name, dot - 1) : name;
}

struct str history_name(const char *path)
{
    return without_extension(path_without_compression(path_base(str_of(path))));
}

/* Takes a run of digits, without its leading zeros, or else one byte. */
static struct str next_piece(struct str *text)
{
    while (text->len > 1 && text->ptr[0] == '0' && is_digit(text->ptr[1]))
        *text = str_skip(*text, 1);
    size_t len = 1;
    while (is_digit(text->ptr[0]) && len < text->len && is_digit(text->ptr[len]))
        len++;
    struct str piece = str_head(*text, len);
    *text = str_skip(*text, len);
    return piece;
}

static int compare_naturally(struct str a, struct str b)
{
    while (a.len && b.len) {
        struct str left = next_piece(&a), right = next_piece(&b);
        int order = is_digit(*left.ptr) && is_digit(*right.ptr) && left.len != right.len ? COMPARE(left.len, right.len)
                                                                                         : str_compare(left, right);
        if (order)
            return order;
    }
    return COMPARE(a.len, b.len);
}

/* A date like 24.10.2026 or 10-24-2026, which does not sort as it is written. */
#define YEAR_LAST "(?<!\\d)(\\d\\d?)([-._])(\\d\\d?)\\2((?:19|20)\\d\\d)(?!\\d)"
#define DAY_FIRST "(?<!\\d)(?:\\d\\d?\\.|(?:1[3-9]|[23]\\d)[-_])\\d\\d?[-._](?:19|20)\\d\\d(?!\\d)"

struct named_run {
    struct str name;
    const char *path;
};

static int by_name(const void *left, const void *right, void *context)
{
    (void)context;
    const struct named_run *a = left, *b = right;
    int order = compare_naturally(a->name, b->name);
    return order ? order : compare_naturally(str_of(a->path), str_of(b->path));
}

static void sort_by_name(const char **paths, size_t count, enum date_order order, struct diag *diag)
{
    /* Each file that is named comes here alone, and is not worth compiling the patterns for. */
    if (count < 2)
        return;
    struct pattern *date = pattern_new(STR(YEAR_LAST), PATTERN_ANY_CASE, "a date", diag);
    struct pattern *day_first = pattern_new(STR(DAY_FIRST), PATTERN_ANY_CASE, "a date", diag);
    for (size_t i = 0; day_first && order == DATES_UNSETTLED && i < count; i++)
        if (pattern_matches(day_first, history_name(paths[i])))
            order = DATES_DAY_FIRST;
    struct named_run *runs = mem_zeroed(count, sizeof *runs);
    struct arena arena = {0};
    struct buf name = {0};
    for (size_t i = 0; i < count; i++) {
        name.len = 0;
        if (date)
            pattern_replace(date, history_name(paths[i]), order == DATES_DAY_FIRST ? STR("$4-$3-$1") : STR("$4-$1-$3"),
                            &name, paths[i], diag);
        for (size_t at = 0; at < name.len; at++)
            name.ptr[at] = ascii_lower(name.ptr[at]);
        runs[i] = (struct named_run){str_copy(&arena, buf_str(&name)), paths[i]};
    }
    sort_stable(runs, count, sizeof *runs, by_name, NULL);
    for (size_t i = 0; i < count; i++)
        paths[i] = runs[i].path;
    buf_free(&name);
    arena_free(&arena);
    free(runs);
    pattern_free(date);
    pattern_free(day_first);
}

/* Totals need no keys, so memory does not follow the tables. Returns whether the table counts. */
static bool add_totals(struct history *history, struct run_rows rows, const struct diff_request *request,
                       struct diag *diag)
{
    const struct measure_request wanted = {.by = request->by, .metrics = request->metrics};
    if (!rows.has_rows || (!history->measures.metrics.count &&
                           !measures_choose(&history->measures, &wanted, rows.heading, rows.heading, false, diag)))
        return false;
    struct dict one = {0};
    struct groups sums = run_sums_new(&history->measures, &one);
    struct measures keyless = history->measures;
    keyless.keys.count = 0;
    run_sums_read(rows, request->reading.rows, &keyless, &sums, diag);
    groups_cover_keys(&sums);
    bool counts = !diag->failed && !diag->gaps.count && sums.sums.count;
    for (size_t i = 0; counts && i < sums.width; i++)
        VEC_PUSH(history->totals, sums.sums.items[i]);
    groups_free(&sums);
    dict_free(&one);
    return counts;
}

static struct table *open_table(const char *const *path, const struct diff_request *request, struct diag *diag)
{
    struct table_options reading = request->reading;
    reading.rows = (struct row_request){0};
    reading.is_one_run = true;
    return table_open(path, 1, reading, diag);
}

/* A history can go back to before 0.2.0, and all of it is then summed as its older part was. Problems are reported when
 * the tables are read again. */
static void find_common_way(struct history *history, const struct diff_request *request)
{
    const char *const *older = NULL;
    for (size_t i = 0; i < history->paths.count && !(older && history->way.counts[SUMMED_BY_GATE]); i++) {
        struct diag unheard = {0};
        struct table *table = open_table(&history->paths.items[i], request, &unheard);
        if (table && heading_is_of_gate(table_heading(table)))
            history->way.counts[SUMMED_BY_GATE]++;
        else if (table && !older && table_has_rows(table))
            older = &history->paths.items[i];
        table_close(table);
    }
    if (!older || !history->way.counts[SUMMED_BY_GATE])
        return;
    struct diag unheard = {0};
    struct saved_summary summary = {0};
    struct table *table = open_table(older, request, &unheard);
    history->is_mixed = history->measures.are_optional = table && saved_summary_read(&summary, table);
    common_way_add(&history->way, &summary);
    table_close(table);
    kept_rows_free(&summary.rows);
}

static bool add_totals_of_table(struct history *history, struct table *table, const struct diff_request *request,
                                struct diag *diag)
{
    if (!history->measures.metrics.count && !table_settle_units(table))
        return false;
    if (!history->is_mixed)
        return add_totals(history, run_rows_of(table), request, diag);
    struct reconciled run = {.way = &history->way, .keeps_jobs = true};
    bool counts = saved_summary_read(&run.summary, table) && add_totals(history, reconciled_rows(&run), request, diag);
    reconciled_free(&run);
    return counts;
}

/* The table is read with a separate diag, so that its gaps and damage are not taken for those of the whole history. */
static bool add_table(struct history *history, const char *path, const struct diff_request *request, struct diag *diag)
{
    struct diag own = {
        .message = diag->message, .context = diag->context, .warnings = diag->warnings, .gaps = diag->gaps};
    own.gaps.count = 0;
    struct table *table = open_table(&path, request, &own);
    bool counts = table && add_totals_of_table(history, table, request, &own);
    table_close(table);
    diag->warnings = own.warnings;
    diag->damages += own.damages;
    ledger_merge(&diag->ledger, &own.ledger);
    if (own.failed)
        return diag_fail(diag, "%s", own.error);
    if (own.gaps.count)
        diag_lack(diag, REASON_INPUT_GAP, 0, "%.*s is incomplete and left out", STR_ARG(history_name(path)));
    else if (!counts)
        diag_say(diag, DIAG_WARNING, "%s: the table has no rows, so it is left out; remove it, or make it again", path);
    return counts;
}

bool history_load(struct history *history, const os_paths *operands, bool in_order, const struct diff_request *request,
                  struct diag *diag)
{
    os_paths *paths = &history->paths;
    for (size_t i = 0; i < operands->count && !diag->failed; i++) {
        size_t first = paths->count;
        run_folder_remark(operands->items[i], &history->arena, diag);
        if (strcmp(operands->items[i], "-") == 0 || os_kind_of(operands->items[i]) == OS_DEVICE)
            diag_fail(diag, "%s: a pipe is not a history; name a folder with one table per build, or the tables",
                      operands->items[i]);
        else if (run_list_add(operands->items[i], &history->arena, paths, diag))
            sort_by_name(paths->items + first, paths->count - first, request->reading.date_order, diag);
    }
    if (paths->count > STEPS_LENGTH_LIMIT)
        diag_fail(diag, "more than the limit of %d tables; name the latest ones", STEPS_LENGTH_LIMIT);
    if (!in_order)
        sort_by_name(paths->items, paths->count, request->reading.date_order, diag);
    if (!diag->failed)
        find_common_way(history, request);
    size_t kept = 0;
    for (size_t i = 0; i < paths->count && !diag->failed; i++) {
        diag_progress(diag, "reading", i, paths->count);
        if (add_table(history, paths->items[i], request, diag))
            paths->items[kept++] = paths->items[i];
    }
    paths->count = kept;
    return !diag->failed;
}

void history_free(struct history *history)
{
    free(history->paths.items);
    free(history->totals.items);
    measures_free(&history->measures);
    arena_free(&history->arena);
}
