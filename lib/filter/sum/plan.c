#include "filter/sum/plan.h"

#include <stdlib.h>

#include "base/sort.h"
#include "table/write/writer.h"

#define IO_SUMS "Size,ServiceDuration,IODuration"

static struct term term_of(const struct table *table, const char *name)
{
    size_t source = table_find(table, name);
    struct term term = {.source = source};
    term.column = source == NOT_FOUND ? (struct column){name, vocabulary_type(str_of(name)), "", false}
                                      : *table_column(table, source);
    term.is_path = str_among(str_of(term.column.name), "FileName Dir KeyName ImagePath CommandLine");
    term.derivation = strcmp(term.column.name, "Type") == 0 ? IO_TYPE : AS_READ;
    return term;
}

static bool term_named(struct table *table, struct str name, const char *advice, struct term *term)
{
    struct str levels = name, word = str_cut(&levels, ':');
    bool folder = str_is_nocase(word, "Dir"), has_own = columns_find(&table->columns, name) != NOT_FOUND;
    if (!table->columns.count) {
        *term = term_of(table, str_copy(&table->arena, word).ptr);
        return true;
    }
    if (has_own || !(folder || str_is_nocase(name, "Ext"))) {
        size_t column = table_require(table, name, advice);
        *term = term_of(table, column == NOT_FOUND ? "" : table_column(table, column)->name);
        return column != NOT_FOUND;
    }
    *term = (struct term){{folder ? "Dir" : "Ext", COLUMN_TEXT, "", false},
                          table_require(table, STR("FileName"), "Dir and Ext are made from it"),
                          folder ? FOLDER : EXTENSION,
                          .is_path = true};
    if (word.len < name.len && (!parse_uint(levels, &term->levels) || !term->levels))
        return diag_fail(table->diag, "%.*s: not a number of levels; write it like Dir:2", STR_ARG(name));
    return term->source != NOT_FOUND;
}

static bool is_io(const struct table *table)
{
    return !table->columns.count || table_has(table, "Size") || table_has(table, "IODuration") ||
           table_has(table, "ServiceDuration");
}

/* Our own output has its keys, then these four columns. */
static size_t summary_key_count(const struct table *table)
{
    size_t size = table_find(table, "Size");
    bool own = size != NOT_FOUND && table_find(table, "ServiceDuration") == size + 1 &&
               table_find(table, "IODuration") == size + 2 && table_find(table, "Count") == size + 3 &&
               !table_has(table, "Tid") && !table_has(table, "Source");
    return own ? size : NOT_FOUND;
}

static bool is_amount(enum column_type type)
{
    return type == COLUMN_COUNT || type == COLUMN_BYTES || type == COLUMN_DURATION || type == COLUMN_NUMBER;
}

static bool is_key(const struct plan *plan, size_t source)
{
    for (size_t i = 0; i < plan->keys.count; i++)
        if (plan->keys.items[i].source == source && plan->keys.items[i].derivation <= IO_TYPE)
            return true;
    return false;
}

static void add_usual_key(struct plan *plan, const struct table *table, const struct summary_request *request,
                          const char *name, bool even_if_absent)
{
    struct term term = term_of(table, name);
    bool replaced =
        (request->stable && term.column.type == COLUMN_ID) || (request->bucket_ns && term.column.type == COLUMN_TIME);
    if (!replaced && (term.source == NOT_FOUND ? even_if_absent : !is_key(plan, term.source)))
        VEC_PUSH(plan->keys, term);
}

static bool add_usual_keys(struct plan *plan, struct table *table, const struct summary_request *request)
{
    size_t own_keys = summary_key_count(table);
    for (size_t i = 0; own_keys != NOT_FOUND && i < own_keys; i++)
        add_usual_key(plan, table, request, table_column(table, i)->name, false);
    bool by_process = table_has(table, "ImageName") || table_has(table, "Pid") || table_has(table, "FileName");
    if (own_keys == NOT_FOUND && (by_process || !table->columns.count || (is_io(table) && table_has(table, "Type")))) {
        static const char *const names[] = {"ImageName", "Pid", "Type", "FileName"};
        for (size_t i = 0; i < COUNT(names); i++)
            add_usual_key(plan, table, request, names[i], is_io(table));
        add_usual_key(plan, table, request, "KeyName", false);
        if (table->columns.count && is_io(table) && table_has(table, "Type") && !table_has(table, "ImageName") &&
            !table_has(table, "Pid"))
            diag_say(table->diag, DIAG_NOTE,
                     "%s: no column names the process; export one, or choose the keys with --by", table->records.name);
        return true;
    }
    if (own_keys == NOT_FOUND && !table_settle_types(table))
        return false;
    for (size_t i = 0; own_keys == NOT_FOUND && i < table->columns.count; i++)
        if (table_column(table, i)->type == COLUMN_TEXT || table_column(table, i)->type == COLUMN_KEY)
            add_usual_key(plan, table, request, table_column(table, i)->name, false);
    return true;
}

static bool add_keys(struct plan *plan, struct table *table, const struct summary_request *request)
{
    if (request->bucket_ns) {
        struct term time = {{"Time", COLUMN_TIME, "", false},
                            table_has(table, "Time") ? table_find(table, "Time") : table_find(table, "Start"),
                            BUCKET,
                            .levels = 0};
        if (time.source == NOT_FOUND && table->columns.count)
            return table_require(table, STR("Time"), "--bucket needs it") != NOT_FOUND;
        VEC_PUSH(plan->keys, time);
    }
    for (struct str rest = str_of(request->by); rest.len;) {
        struct term term;
        if (!term_named(table, str_trim(str_cut(&rest, ',')), "--by takes those, and Dir, Dir:N or Ext", &term))
            return false;
        for (size_t i = 0; i < plan->keys.count && term.column.name; i++)
            if (strcmp(plan->keys.items[i].column.name, term.column.name) == 0)
                term.column.name = NULL;
        if (term.column.name)
            VEC_PUSH(plan->keys, term);
    }
    return request->by || request->total || add_usual_keys(plan, table, request);
}

static void add_sum(struct plan *plan, struct term term)
{
    bool repeated = strcmp(term.column.name, "Count") == 0;
    for (size_t i = 0; i < plan->sums.count; i++)
        repeated |= strcmp(plan->sums.items[i].column.name, term.column.name) == 0;
    term.column.type = is_amount(term.column.type)       ? term.column.type
                       : term.column.type == COLUMN_TIME ? COLUMN_DURATION
                                                         : COLUMN_NUMBER;
    if (!repeated && (term.source == NOT_FOUND || !is_key(plan, term.source)))
        VEC_PUSH(plan->sums, term);
}

static bool add_usual_sums(struct plan *plan, struct table *table, const struct summary_request *request)
{
    bool foreign = !table_has(table, "Count") && !table_has(table, "Time") && !table_has(table, "Start") &&
                   !table_has(table, "Value") && !table_has(table, "Duration") && !table_has(table, "ImageName");
    bool lacks_size = !table_has(table, "Size") && table->columns.count && !request->by && !request->stats;
    if (lacks_size && (foreign || (table_has(table, "FileName") && table_has(table, "Type") && !is_io(table))))
        return table_require(table, STR("Size"),
                             "try: etl2csv -t disk TRACE | iosum, or name the columns with --by and --sum") !=
               NOT_FOUND;
    if (is_io(table)) {
        if (lacks_size)
            diag_say(table->diag, DIAG_WARNING, "%s: no column Size, so that total is empty; export it too",
                     table->records.name);
        for (struct str rest = STR(IO_SUMS); rest.len;)
            add_sum(plan, term_of(table, str_copy(&table->arena, str_cut(&rest, ',')).ptr));
        return true;
    }
    if (table_has(table, "Value") && table_has(table, "Unit"))
        diag_say(table->diag, DIAG_NOTE,
                 "%s: these values are ratios, whose sum over several rows means nothing; see --stats Value",
                 table->records.name);
    if ((table_has(table, "Value") || foreign) && !table_settle_types(table))
        return false;
    /* Beside a counter's Value, Duration is the time over which it counted. */
    for (size_t i = 0; i < table->columns.count; i++)
        if (is_amount(table_column(table, i)->type) &&
            !(table_has(table, "Value") && i == table_find(table, "Duration")))
            add_sum(plan, term_of(table, table_column(table, i)->name));
    return true;
}

static bool add_sums(struct plan *plan, struct table *table, const struct summary_request *request)
{
    for (struct str rest = str_of(request->sum); rest.len;) {
        struct str name = str_trim(str_cut(&rest, ','));
        struct term term = term_of(table, "Count");
        if (!names_match(name, STR("Count")) && !term_named(table, name, "--sum takes those", &term))
            return false;
        if (term.column.type == COLUMN_TEXT)
            return diag_fail(table->diag, "--sum: %s is text; group by it with --by", term.column.name);
        add_sum(plan, term);
    }
    if (!request->sum && !add_usual_sums(plan, table, request))
        return false;
    struct term count = term_of(table, "Count");
    if (count.source != NOT_FOUND && is_key(plan, count.source))
        return diag_fail(table->diag, "--by: Count is always summed; group by other columns");
    VEC_PUSH(plan->sums, count);
    return true;
}

static bool add_conditions(struct plan *plan, struct table *table, const struct summary_request *request)
{
    bool file_or_disk = is_io(table) && summary_key_count(table) == NOT_FOUND && !request->all;
    plan->type_filter = file_or_disk && !table_has(table, "Protocol") ? table_find(table, "Type") : NOT_FOUND;
    plan->source_filter = file_or_disk ? table_find(table, "Source") : NOT_FOUND;
    for (size_t i = 0; i < request->where.count; i++) {
        struct condition condition = {.glob = str_of(request->where.items[i])};
        struct str name = str_cut(&condition.glob, '=');
        condition.negated = str_ends_nocase(name, "!");
        if (!strchr(request->where.items[i], '='))
            return diag_fail(table->diag, "--where %s: no = or != in it; write it like Type=Read",
                             request->where.items[i]);
        if (!term_named(table, str_trim(str_head(name, name.len - condition.negated)),
                        "--where takes those, and Dir, Dir:N or Ext", &condition.term))
            return false;
        condition.term.is_path = false;
        /* Asking for rows by name overrides the usual choice. */
        if (!condition.negated && condition.term.source == plan->type_filter)
            plan->type_filter = NOT_FOUND;
        if (!condition.negated && condition.term.source == plan->source_filter)
            plan->source_filter = NOT_FOUND;
        VEC_PUSH(plan->conditions, condition);
    }
    return true;
}

static bool add_rules(struct plan *plan, const struct summary_request *request, struct diag *diag)
{
    plan->rules = request->stable || request->rule_files.count ? rules_new(diag) : NULL;
    for (size_t i = 0; i < request->rule_files.count; i++)
        if (!rules_add_file(plan->rules, request->rule_files.items[i]))
            return false;
    return !request->stable || rules_add_stable(plan->rules);
}

static void place(struct plan *plan, struct term *term)
{
    term->place = plan->columns.count;
    VEC_PUSH(plan->columns, term->column);
}

/* What tells two holders of a PID apart comes last, so that the other columns keep their places. */
static void add_instance_keys(struct plan *plan, const struct table *table, const struct summary_request *request)
{
    size_t first = plan->keys.count;
    if (table_has(table, "ImageName") || table_has(table, "Pid")) {
        if (!table_has(table, "ParentPid"))
            add_usual_key(plan, table, request, "CommandLine", false);
        add_usual_key(plan, table, request, "Instance", false);
    }
    for (size_t i = first; i < plan->keys.count; i++) {
        plan->keys.items[i].column.optional = plan->keys.items[i].column.type == COLUMN_ID;
        place(plan, &plan->keys.items[i]);
    }
}

static int by_sort_rank(const void *a, const void *b, void *context)
{
    (void)context;
    static const char *const first[] = {"Time", "Pid", "FileName", "Type"};
    size_t ranks[2] = {COUNT(first), COUNT(first)};
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < COUNT(first); i++)
            if (strcmp(((const struct term *)(side ? b : a))->column.name, first[i]) == 0)
                ranks[side] = i;
    return COMPARE(ranks[0], ranks[1]);
}

bool plan_make(struct plan *plan, struct table *table, const struct summary_request *request)
{
    static const char *const stats_names[STATS_COLUMN_COUNT] = {"Min", "Mean", "P50", "P95", "P99", "Max"};
    *plan = (struct plan){.stats.source = NOT_FOUND};
    if (!add_keys(plan, table, request) || !add_sums(plan, table, request) || !add_conditions(plan, table, request) ||
        !add_rules(plan, request, table->diag))
        return false;
    if (request->stats && !term_named(table, str_of(request->stats), "--stats takes one of those", &plan->stats))
        return false;
    if (request->stats && plan->stats.column.type == COLUMN_TEXT)
        return diag_fail(table->diag, "--stats: %s is text; name a column of numbers", plan->stats.column.name);
    for (size_t i = 0; i < plan->keys.count; i++)
        place(plan, &plan->keys.items[i]);
    for (size_t i = 0; i < plan->sums.count; i++)
        place(plan, &plan->sums.items[i]);
    plan->stats_place = plan->columns.count;
    for (size_t i = 0; request->stats && i < STATS_COLUMN_COUNT; i++)
        VEC_PUSH(plan->columns,
                 (struct column){stats_names[i],
                                 plan->stats.column.type == COLUMN_UNKNOWN ? COLUMN_NUMBER : plan->stats.column.type,
                                 "", false});
    if (!request->by && !request->total) {
        add_instance_keys(plan, table, request);
        if (table_has(table, "Pid") && is_key(plan, table_find(table, "Pid")))
            VEC_SORT(plan->keys, by_sort_rank, NULL);
    }
    return true;
}

void plan_free(struct plan *plan)
{
    free(plan->keys.items);
    free(plan->sums.items);
    free(plan->conditions.items);
    free(plan->columns.items);
    rules_free(plan->rules);
}
