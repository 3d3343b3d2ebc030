#include "filter/trend/history.h"

#include <stdlib.h>

#include "base/sort.h"
#include "filter/diff/run_list.h"
#include "filter/trend/steps.h"

static struct str without_extension(struct str name)
{
    size_t dot = name.len;
    while (dot && name.ptr[dot - 1] != '.')
        dot--;
    return dot > 1 && dot < name.len && is_letter(name.ptr[dot]) ? str_head(name, dot - 1) : name;
}

struct str history_name(const char *path)
{
    struct str name = path_base(str_of(path)), bare = without_extension(name);
    return str_among(str_skip(name, bare.len), ".gz .bz2 .xz .zst .zip") ? without_extension(bare) : bare;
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

static int by_name(const void *left, const void *right, void *context)
{
    (void)context;
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    int order = compare_naturally(history_name(a), history_name(b));
    return order ? order : compare_naturally(str_of(a), str_of(b));
}

/* Totals need no keys, so memory does not follow the tables. Returns whether the table counts. */
static bool add_totals(struct history *history, struct table *table, const struct diff_request *request,
                       struct diag *diag)
{
    const struct heading *heading = table_heading(table);
    if (!table_has_rows(table) ||
        (!history->measures.metrics.count &&
         (!table_settle_units(table) ||
          !measures_choose(&history->measures, request->by, request->metrics, heading, heading, false, diag))))
        return false;
    struct measures keyless = history->measures;
    keyless.keys.count = 0;
    struct dict one = {0};
    struct groups sums = {.keys = &one, .width = keyless.metrics.count};
    run_sums_read(table, &keyless, &sums, diag);
    bool counts = !diag->failed && !diag->gaps.count;
    for (size_t i = 0; counts && i < sums.width; i++)
        VEC_PUSH(history->totals, sums.sums.items[i]);
    groups_free(&sums);
    dict_free(&one);
    return counts;
}

/* The table is read with a separate diag, so that its gaps and damage are not taken for those of the whole history. */
static bool add_table(struct history *history, const char *path, const struct diff_request *request, struct diag *diag)
{
    struct diag own = {
        .message = diag->message, .context = diag->context, .warnings = diag->warnings, .gaps = diag->gaps};
    own.gaps.count = 0;
    struct table *table = table_open(&path, 1, request->reading, &own);
    bool counts = table && add_totals(history, table, request, &own);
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
        if (strcmp(operands->items[i], "-") == 0 || os_kind_of(operands->items[i]) == OS_DEVICE)
            diag_fail(diag, "%s: a pipe is not a history; name a folder with one table per build, or the tables",
                      operands->items[i]);
        else if (run_list_add(operands->items[i], &history->arena, paths, diag))
            sort_stable(paths->items + first, paths->count - first, sizeof *paths->items, by_name, NULL);
    }
    if (paths->count > STEPS_LENGTH_LIMIT)
        diag_fail(diag, "more than the limit of %d tables; name the latest ones", STEPS_LENGTH_LIMIT);
    if (!in_order)
        VEC_SORT(*paths, by_name, NULL);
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
