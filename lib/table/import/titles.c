/* Gives a file's columns our names and units. */
#include "base/map.h"
#include "table/import/private.h"

static const struct adapter *const adapters[] = {ADAPTERS};

/* Titles that help to find a header, and columns of other programs that only label a row. */
static const char other_titles[] = "Operation Result Detail TimeOfDay Value Old New Delta";
static const char labels[] = "Line# MaxOffset IRP FileObject Sequence UniqueKey DataPtr Handle";

/* The column that a title names. A name with no fixed unit, like Value, is too common a word to show that a line is the
 * header. */
static enum column_id firm_id(struct str title)
{
    enum column_id id = column_named(title);
    return column_of(id).unit == UNIT_ANY ? COL_NONE : id;
}

static bool is_known(struct str title)
{
    for (size_t i = 0; i < COUNT(adapters); i++)
        for (const struct alias *alias = adapters[i]->aliases; alias && alias->titles; alias++)
            if (names_among(title, alias->titles))
                return true;
    return firm_id(title) != COL_NONE || names_among(title, other_titles);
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

bool title_is_known(struct str title)
{
    const struct unit *unit;
    return title.len < 64 && is_known(without_unit(title, &unit));
}

/* Names a field, unless it has a name, the name is taken, or its unit rules it out. */
static bool give_name(struct sheet *sheet, struct dict *taken, struct field *field, struct column column)
{
    const struct unit *unit = field->unit;
    bool is_whole_identifier = column.kind == KIND_IDENTIFIER && column.unit == UNIT_WHOLE;
    bool takes_any_unit = column.kind == KIND_RATIO;
    bool suits = !unit || takes_any_unit || unit->measures == column.unit || (is_whole_identifier && unit->whole);
    if (field->column.name || !suits || dict_find(taken, str_of(column.name)) != NOT_FOUND)
        return false;
    dict_add(taken, str_of(column.name));
    field->column = column;
    field->column.name = str_copy(sheet->arena, str_of(column.name)).ptr;
    return true;
}

static void apply_alias(struct sheet *sheet, struct dict *taken, const struct alias *alias)
{
    size_t place = sheet_titled(sheet, alias->titles);
    if (place == NOT_FOUND || (alias->beside && sheet_titled(sheet, alias->beside) == NOT_FOUND))
        return;
    struct field field = sheet->fields.items[place];
    if (alias->extra)
        field = (struct field){.place = place, .unit = field.unit, .minus = NOT_FOUND};
    struct column renamed = {.name = alias->rename};
    if (!give_name(sheet, taken, &field, alias->rename ? renamed : column_of(alias->id)))
        return;
    field.view = alias->view;
    field.needs_unit = alias->needs_unit;
    field.unit = field.unit ? field.unit : unit_named(str_of(alias->unit));
    if (alias->extra)
        VEC_PUSH(sheet->fields, field);
    else
        sheet->fields.items[place] = field;
}

static void apply_aliases(struct sheet *sheet, struct dict *taken, bool overriding, bool extra)
{
    for (size_t i = 0; i < COUNT(adapters) && !sheet->our_names; i++)
        for (const struct alias *alias = adapters[i]->aliases; alias && alias->titles; alias++)
            if (alias->overrides == overriding && alias->extra == extra)
                apply_alias(sheet, taken, alias);
}

static void name_as_titled(struct sheet *sheet, struct dict *taken, struct field *field)
{
    /* A repeat of a known column is kept as a label, so that it is not summed twice. */
    bool label = !field->title.len || names_among(field->title, labels) || firm_id(field->bare_title) != COL_NONE;
    struct column column = {.id = label ? COL_NONE : column_named(field->bare_title)};
    if (field->unit) {
        column.unit = field->unit->measures;
        column.kind = column.unit == UNIT_NUMBER ? KIND_RATIO : KIND_AMOUNT;
    } else if (label) {
        column.unit = sheet->our_names ? UNIT_TEXT : UNIT_WHOLE;
        column.kind = KIND_IDENTIFIER;
    }
    struct buf name = {0};
    /* The title is cut at any NUL. A name ends there, so a number added after it would not make the name distinct. */
    struct str rest = label ? field->title : field->bare_title, title = str_cut(&rest, '\0');
    buf_add(&name, title.len ? title : STR("Column"));
    while (!field->column.name) {
        column.name = buf_cstr(&name);
        if (!give_name(sheet, taken, field, column))
            buf_printf(&name, "_%zu", field->place + 1);
    }
    buf_free(&name);
}

/* A title like "Size (blocks)" is not taken for Size. This says so, as the total of Size is then empty. */
static void warn_of_strange_unit(const struct sheet *sheet, const struct field *field)
{
    struct str rest = field->title, name = str_cut(&rest, '(');
    if (rest.len && !field->unit && names_among(name, "Size ServiceDuration IODuration DiskServiceTime IOTime"))
        diag_say(sheet->diag, DIAG_WARNING,
                 "%s: column \"%.*s\" has no known unit, so it is not taken for %.*s; name one like (B) or (ms)",
                 sheet->records.name, STR_ARG(field->title), STR_ARG(str_trim(name)));
}

static struct str view_unguarded(struct field *field, struct str text)
{
    (void)field;
    return strict_unguarded(text);
}

static struct str view_unescaped(struct field *field, struct str text)
{
    return strict_unescaped(text, &field->scratch);
}

static void finish_field(const struct sheet *sheet, struct field *field)
{
    const struct text_source *source = &sheet->records.source;
    bool is_bare_text = !field->view && !column_is_numeric(&field->column);
    bool may_be_our_tsv = sheet->our_quoting && (sheet->separator == '\t' || sheet->separator == NO_SEPARATOR);
    if (is_bare_text && source->has_bom && !source->encoding)
        field->view = view_unguarded;
    else if (is_bare_text && may_be_our_tsv)
        field->view = view_unescaped;
    field->column.title = field->title.len ? field->title.ptr : NULL;
    bool is_converted = field->view || field->absent_as_number || field->minus != NOT_FOUND;
    bool has_our_unit = !field->needs_unit && (!field->unit || field->unit->worth == FIXED_ONE);
    bool may_be_a_date = field->column.id == COL_CREATED && !sheet->our_names;
    field->strict = !is_converted && has_our_unit && !may_be_a_date;
    /* Other texts, such as command lines and Process Monitor's details, often end in a space. */
    enum column_id id = field->column.id;
    bool is_users_own = id == COL_NONE && !sheet->our_names && !sheet->from_json && !sheet->options->accept_procmon;
    field->watches_names =
        id == COL_FILE_NAME || id == COL_IMAGE_NAME || id == COL_TYPE || id == COL_JOB || is_users_own;
}

/* Beside no process, "user" can as well be the CPU time that time(1) and hyperfine call so. Its cells then decide. */
static void leave_user_open(struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->fields.count; i++)
        if (sheet->fields.items[i].column.id == COL_USER)
            sheet->fields.items[i].column = (struct column){.name = sheet->fields.items[i].column.name};
}

void titles_resolve(struct sheet *sheet)
{
    bool foreign = !sheet->our_names;
    size_t count = sheet->titles.count;
    while (count > 1 && !sheet->titles.items[count - 1].len)
        count--;
    for (size_t i = 0; i < count; i++) {
        if (!foreign && column_named(sheet->titles.items[i]) == COL_GAP)
            continue;
        struct field field = {.title = sheet->titles.items[i], .place = i, .minus = NOT_FOUND};
        field.bare_title = foreign ? without_unit(field.title, &field.unit) : field.title;
        warn_of_strange_unit(sheet, &field);
        VEC_PUSH(sheet->fields, field);
    }
    count = sheet->fields.count;
    struct dict taken = {0};
    apply_aliases(sheet, &taken, true, false);
    for (size_t i = 0; i < count; i++) {
        struct field *field = &sheet->fields.items[i];
        enum column_id id = firm_id(field->bare_title);
        if (id != COL_NONE && !names_among(field->bare_title, labels) &&
            give_name(sheet, &taken, field, column_of(id)) && !foreign)
            field->column.name = field->title.ptr;
    }
    apply_aliases(sheet, &taken, false, false);
    for (size_t i = 0; i < count; i++)
        name_as_titled(sheet, &taken, &sheet->fields.items[i]);
    apply_aliases(sheet, &taken, false, true);
    for (size_t i = 0; foreign && i < COUNT(adapters); i++)
        if (adapters[i]->adjust)
            adapters[i]->adjust(sheet);
    if (foreign && dict_find(&taken, STR("Pid")) == NOT_FOUND && dict_find(&taken, STR("ImageName")) == NOT_FOUND)
        leave_user_open(sheet);
    for (size_t i = 0; i < sheet->fields.count; i++)
        finish_field(sheet, &sheet->fields.items[i]);
    dict_free(&taken);
}
