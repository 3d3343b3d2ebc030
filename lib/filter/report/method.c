#include "filter/report/method.h"

static const char *saved_value(struct workspace *work, struct str settings, const char *key, const char *absent)
{
    while (settings.len) {
        struct str line = str_line(&settings);
        if (str_is(str_cut(&line, '='), key) && line.len)
            return str_copy(&work->arena, line).ptr;
    }
    return absent;
}

static void agree(struct workspace *work, struct str settings, const char *key, const char *absent, const char **value,
                  struct diag *diag)
{
    const char *saved = saved_value(work, settings, key, absent);
    if (*value && strcmp(*value, saved) != 0)
        diag_fail(diag, "the baseline was made with %s=%s, not %s=%s; use the same, or make it again", key, saved, key,
                  *value);
    *value = saved;
}

bool method_settle(struct workspace *work, struct method *method, const char *baseline, const run_list *old,
                   struct diag *diag)
{
    method->under = method->under ? method->under : "";
    method->table = str_of(method->table).len ? method->table : NULL;
    method->own = str_of(method->own).len ? method->own : NULL;
    const char *path =
        workspace_text(work, baseline && os_kind_of(baseline) == OS_FOLDER ? "%s/etwpipe.settings" : "%s.settings",
                       baseline ? baseline : "");
    struct buf settings = {0};
    if (baseline && os_kind_of(path) == OS_FILE && file_read(path, &settings, diag)) {
        agree(work, buf_str(&settings), "UNDER", "", &method->under, diag);
        agree(work, buf_str(&settings), "TABLE", "", &method->table, diag);
        agree(work, buf_str(&settings), "OWN", "yes", &method->own, diag);
    }
    buf_free(&settings);
    method->is_own_chosen = method->own || (old->count && old->items[0].summary);
    /* Summaries with no settings are from before --own. */
    if (!method->own)
        method->own = old->count && old->items[0].summary ? "no" : "gate";
    if (!str_among(str_of(method->own), "gate yes no"))
        diag_fail(diag, "OWN=%s is not a way to sum; choose gate, yes or no", method->own);
    if (str_of(method->table).len && !str_among(str_of(method->table), "file disk"))
        diag_fail(diag, "TABLE=%s is not a table of I/O; choose file or disk", method->table);
    return !diag->failed;
}

bool method_save(struct workspace *work, const struct method *method, const run_list *new, struct diag *diag)
{
    const char *table = new->items[0].summary ? "" : run_table_names[new->items[0].gated];
    return file_write(workspace_path(work, "new/etwpipe.settings"),
                      str_of(workspace_text(work, "UNDER=%s\nTABLE=%s\nOWN=%s\n", method->under, table, method->own)),
                      diag);
}
