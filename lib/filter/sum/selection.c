#include "filter/sum/selection.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "table/import/numeral.h"
#include "table/status.h"

/* A longer sign comes before one that it starts with. */
static const struct relation {
    const char *sign;
    enum { BY_GLOB, BY_PATTERN, BY_SIZE } test;
    bool negated, below, equal, above;
} relations[] = {
    {"!=", BY_GLOB, .negated = true},
    {"=", .test = BY_GLOB},
    {"!~", BY_PATTERN, .negated = true},
    {"~", .test = BY_PATTERN},
    {">=", BY_SIZE, .equal = true, .above = true},
    {">", BY_SIZE, .above = true},
    {"<=", BY_SIZE, .equal = true, .below = true},
    {"<", BY_SIZE, .below = true},
};

/* Splits at the first sign, unless what stands before a later one is a column's very name. Returns the name. */
static struct str split_condition(struct condition *condition, const struct heading *heading)
{
    struct str text = str_of(condition->text), name = {0};
    for (size_t at = 0; at < text.len; at++) {
        const struct relation *relation = relations;
        while (relation < relations + COUNT(relations) && !str_starts(str_skip(text, at), relation->sign))
            relation++;
        if (relation == relations + COUNT(relations))
            continue;
        struct str before = str_trim(str_head(text, at));
        size_t column = heading_find(heading, before);
        if (!condition->relation || (column != NOT_FOUND && str_is(before, heading->columns[column].name))) {
            name = before;
            condition->relation = relation;
            condition->operand = str_skip(text, at + strlen(relation->sign));
        }
    }
    return name;
}

static bool read_operand(struct condition *condition, struct diag *diag)
{
    const struct column *column = &condition->term.column;
    const struct unit *unit;
    bool is_number = parse_amount(condition->operand, &condition->number, &unit);
    bool fits = is_number && column->unit != UNIT_TEXT &&
                (!unit || unit->measures == column->unit || column->unit == UNIT_NUMBER || column->unit == UNIT_ANY);
    condition->number = fits ? condition->number : FIXED_NONE;
    if (condition->relation->test == BY_PATTERN)
        return (condition->pattern = pattern_new(condition->operand, PATTERN_ANY_CASE, condition->text, diag));
    if (fits || condition->relation->test == BY_GLOB)
        return true;
    return diag_fail(diag, "--where %s: %s", condition->text,
                     column->unit == UNIT_TEXT ? "that column is text; match it with = or ~"
                     : is_number               ? "that is not a unit of this column; use another, or none"
                                 : "not a number; write it, in quotes, like 'Size>1.5MiB' or 'IODuration>=20ms'");
}

static bool add_condition(struct selection *selection, const char *text, struct arena *arena, struct diag *diag)
{
    struct condition condition = {.text = text};
    struct str name = split_condition(&condition, selection->heading);
    if (!condition.relation)
        return diag_fail(
            diag, "--where %s: no =, !=, <, > or ~ in it; write it, in quotes, like 'Type=Read' or 'Size>1MiB'", text);
    if (!term_named(selection->heading, name, "--where takes those, and Dir, Dir:N, Ext or Input", &condition.term,
                    arena, diag) ||
        !read_operand(&condition, diag))
        return false;
    /* Asking for rows by name overrides the usual choice. */
    if (!condition.relation->negated && condition.term.source == selection->type)
        selection->type = NOT_FOUND;
    if (!condition.relation->negated && condition.term.source == selection->source)
        selection->source = NOT_FOUND;
    if (!condition.relation->negated && condition.term.source == selection->status)
        selection->status = NOT_FOUND;
    selection->looks_for_others &= condition.term.column.id != COL_PAGING;
    VEC_PUSH(selection->conditions, condition);
    return true;
}

/* Partial sums have lost what differs between the rows that they stand for. */
static bool suits_partial_sums(const struct selection *selection, const struct summary_request *request,
                               struct diag *diag)
{
    const struct heading *heading = selection->heading;
    const char *needs = NULL;
    if (request->bucket_ns % PARTIAL_TIME_STEP_NS)
        needs = "a --bucket that is no multiple of 10 ms";
    if (request->all && heading->is.operations)
        needs = "--all";
    for (size_t i = 0; i < selection->conditions.count; i++) {
        const struct condition *condition = &selection->conditions.items[i];
        const struct column *column = &condition->term.column;
        if (column_adds_up(column) || column->id == COL_TIME ||
            (column->id == COL_TYPE && heading->is.operations && !condition->relation->negated &&
             !str_among(condition->operand, "Read Write")))
            needs = condition->text;
    }
    return !needs ||
           diag_fail(diag, "%s: these are partial sums, and %s needs the single rows; drop --combine from etl2csv",
                     heading->origin->name, needs);
}

bool selection_make(struct selection *selection, const struct heading *heading, const struct summary_request *request,
                    struct row_sink *sink, struct reading reading, struct arena *arena, struct diag *diag)
{
    bool usual = heading->is.io && !heading->is.io_summary && !request_keeps_keys(request, heading) &&
                 !heading->is.trace_events && !request->all;
    *selection =
        (struct selection){.heading = heading,
                           .type = usual && !heading_has(heading, COL_PROTOCOL) ? heading->at[COL_TYPE] : NOT_FOUND,
                           .least_size = HEADING_FIRST(heading, COL_FILE_NAME, COL_IMAGE_NAME, COL_PID) != NOT_FOUND,
                           .own = request->own,
                           .looks_for_others = request->stable && heading->is.operations,
                           .status = usual ? heading->at[COL_STATUS] : NOT_FOUND,
                           .source = usual ? heading->at[COL_SOURCE] : NOT_FOUND};
    for (size_t i = 0; i < request->where.count; i++) {
        if (!add_condition(selection, request->where.items[i], arena, diag))
            return false;
        const struct condition *condition = &VEC_LAST(selection->conditions);
        (condition->relation->test == BY_SIZE ? read_number : read_column)(reading, condition->term.source);
    }
    if (heading->is.partial_sums && !suits_partial_sums(selection, request, diag))
        return false;
    read_column(reading, heading->is.operations ? heading->at[COL_TYPE] : selection->type);
    read_column(reading, selection->source);
    read_column(reading, selection->status);
    static const enum column_id tell_whose[] = {COL_PAGING, COL_SOURCE, COL_TYPE, COL_FILE_NAME};
    for (size_t i = 0; (selection->own || selection->looks_for_others) && i < COUNT(tell_whose); i++)
        read_column(reading, heading->at[tell_whose[i]]);
    if (request->own && heading->is.operations && HEADING_FIRST(heading, COL_PAGING, COL_SERVICE_DURATION) == NOT_FOUND)
        diag_say(diag, DIAG_WARNING, "%s: no column Paging, so --own cannot leave paging I/O out; keep that column",
                 heading->origin->name);
    if (selection->type != NOT_FOUND && !heading->is.operations)
        read_column(reading, heading->at[COL_SIZE]);
    sink->needs.only_transfers = selection->type != NOT_FOUND && heading->is.operations;
    return true;
}

static bool matches_text(const struct condition *condition, struct str text)
{
    if (condition->relation->test == BY_PATTERN)
        return pattern_matches(condition->pattern, text);
    return str_glob(condition->operand, text);
}

static bool matches_status_name(const struct condition *condition, const struct cell *status)
{
    const struct status_names *known = status_find(status);
    char number[NUMBER_ROOM], prefixed[80];
    if (!known)
        return false;
    snprintf(prefixed, sizeof prefixed, "STATUS_%s", known->name);
    return matches_text(condition, (struct str){number, (size_t)(put_status(number, known->number) - number)}) ||
           str_is_nocase(condition->operand, known->name) || str_is_nocase(condition->operand, prefixed) ||
           (known->procmon_name && str_is_nocase(condition->operand, known->procmon_name));
}

/* An IPv4 address within IPv6 has two spellings, ::ffff:1.2.3.4 and ::ffff:102:304, and releases have used both. */
static bool matches_other_spelling(const struct condition *condition, struct str address)
{
    char other[48];
    uint64_t value = 0, part;
    if (!str_take(&address, "::ffff:"))
        return false;
    bool is_dotted = memchr(address.ptr, '.', address.len);
    while (address.len) {
        struct str digits = str_cut(&address, is_dotted ? '.' : ':');
        snprintf(other, sizeof other, "%s%.*s", is_dotted ? "" : "0x", (int)MIN(digits.len, 8), digits.ptr);
        if (!parse_uint(str_of(other), &part))
            return false;
        value = value << (is_dotted ? 8 : 16) | part;
    }
    unsigned high = value >> 16 & 0xFFFF, low = value & 0xFFFF;
    if (is_dotted)
        snprintf(other, sizeof other, "::ffff:%x:%x", high, low);
    else
        snprintf(other, sizeof other, "::ffff:%u.%u.%u.%u", high >> 8, high & 0xFF, low >> 8, low & 0xFF);
    return matches_text(condition, str_of(other));
}

static bool holds(struct selection *selection, const struct condition *condition, const struct cell *cells)
{
    const struct relation *relation = condition->relation;
    struct cell cell = cell_at(cells, condition->term.source);
    fixed number = cell_number(&cell);
    if (relation->test == BY_SIZE)
        return number != FIXED_NONE && (number < condition->number   ? relation->below
                                        : number > condition->number ? relation->above
                                                                     : relation->equal);
    char digits[NUMBER_ROOM];
    struct str text =
        cell_holds_text(&cell) ? cell.text : (struct str){digits, (size_t)(put_cell(digits, &cell) - digits)};
    text = term_text(&condition->term, text, selection->heading, &selection->text);
    enum column_id id = condition->term.column.id;
    if (matches_text(condition, text) || (id == COL_STATUS && matches_status_name(condition, &cell)) ||
        ((id == COL_LOCAL_ADDRESS || id == COL_REMOTE_ADDRESS) && matches_other_spelling(condition, text)))
        return true;
    return relation->test == BY_GLOB &&
           ((number != FIXED_NONE && number == condition->number) ||
            (condition->term.derivation == EXTENSION && str_glob(condition->operand, str_skip(text, 1))));
}

bool selection_meets_conditions(struct selection *selection, const struct cell *cells)
{
    bool all = true;
    for (size_t i = 0; i < selection->conditions.count; i++) {
        struct condition *condition = &selection->conditions.items[i];
        if (!all && condition->ever_met)
            continue;
        bool met = holds(selection, condition, cells) != condition->relation->negated;
        condition->ever_met |= met;
        all &= met;
    }
    return all;
}

/* A trace that rolls over is named like x.etl.002. */
static bool is_recording(struct str path)
{
    size_t len = path.len;
    while (len && is_digit(path.ptr[len - 1]))
        len--;
    path.len = len && len < path.len && path.ptr[len - 1] == '.' ? len - 1 : path.len;
    return str_ends_nocase(path, ".etl") || str_ends_nocase(path, ".pml");
}

bool selection_is_own(const struct selection *selection, const struct cell *cells)
{
    const size_t *at = selection->heading->at;
    struct str type = text_at(cells, at[COL_TYPE]), source = text_at(cells, at[COL_SOURCE]);
    if (number_at(cells, at[COL_PAGING]) > 0 || str_is_nocase(source, "Prefetch"))
        return false;
    return !is_recording(text_at(cells, at[COL_FILE_NAME])) || str_is_nocase(str_trim(type), "Read");
}

void selection_fork(struct selection *fork, const struct selection *selection)
{
    *fork = (struct selection){selection->heading,
                               .type = selection->type,
                               selection->source,
                               selection->status,
                               selection->least_size,
                               selection->own,
                               .looks_for_others = selection->looks_for_others};
    for (size_t i = 0; i < selection->conditions.count; i++) {
        const struct condition *given = &selection->conditions.items[i];
        struct condition condition = {given->text, given->term, given->relation, given->operand,
                                      .number = given->number};
        /* A pattern has working space of its own. */
        if (given->pattern)
            condition.pattern = pattern_new(condition.operand, PATTERN_ANY_CASE, condition.text, &(struct diag){0});
        VEC_PUSH(fork->conditions, condition);
    }
}

void selection_merge(struct selection *selection, struct selection *fork)
{
    for (size_t i = 0; i < selection->conditions.count; i++)
        selection->conditions.items[i].ever_met |= fork->conditions.items[i].ever_met;
    selection->others += fork->others;
    fork->others = 0;
}

void selection_remark(const struct selection *selection, struct diag *diag)
{
    if (selection->others && !selection->own)
        diag_say(diag, DIAG_WARNING,
                 "%s: %" PRIu64
                 " operations are paging I/O or a recorder's, which differ from run to run; for a gate add --own",
                 selection->heading->origin->name, selection->others);
    for (size_t i = 0; i < selection->conditions.count; i++) {
        const struct condition *condition = &selection->conditions.items[i];
        bool others_dropped = diag->ledger.counts[REASON_NO_TRANSFER];
        if (!condition->ever_met)
            diag_say(diag, DIAG_WARNING, "--where %s: no row meets this%s; see the values with: iosum %s--by %s",
                     condition->text,
                     others_dropped ? " among the reads and writes, and --all has the other operations too" : "",
                     others_dropped ? "--all " : "", condition->term.column.name);
    }
}

void selection_free(struct selection *selection)
{
    for (size_t i = 0; i < selection->conditions.count; i++)
        pattern_free(selection->conditions.items[i].pattern);
    free(selection->conditions.items);
    buf_free(&selection->text);
}
