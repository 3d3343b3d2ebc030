#include "table/columns.h"

static const struct {
    const char *name, *help;
    enum column_unit unit;
    enum column_kind kind;
} registry[COL_LIMIT] = {
    [COL_NONE] = {"", "", UNIT_ANY, KIND_UNKNOWN},
#define COLUMN(id, name, unit, kind, help) [COL_##id] = {name, help, UNIT_##unit, KIND_##kind},
#include "table/columns.def"
#undef COLUMN
};

struct column column_of(column_ref ref)
{
    enum column_id id = ref & ~ON_REQUEST(0);
    return (struct column){.name = registry[id].name,
                           .id = id,
                           .unit = registry[id].unit,
                           .kind = registry[id].kind,
                           .optional = ref != id};
}

struct column column_in(column_ref ref, enum column_unit unit)
{
    struct column column = column_of(ref);
    column.unit = unit;
    return column;
}

const char *column_help(enum column_id id)
{
    return registry[id].help;
}

static char next_name_character(struct str name, size_t *at)
{
    while (*at < name.len) {
        char c = name.ptr[(*at)++];
        if (is_letter(c) || is_digit(c) || (c & 0x80) || c == '#' || c == '%')
            return ascii_lower(c);
    }
    return '\0';
}

bool names_match(struct str a, struct str b)
{
    for (size_t i = 0, j = 0;;) {
        char c = next_name_character(a, &i);
        if (c != next_name_character(b, &j))
            return false;
        if (!c)
            return true;
    }
}

enum column_id column_named(struct str name)
{
    char first = next_name_character(name, &(size_t){0});
    for (unsigned id = 0; first && id < COL_LIMIT; id++)
        if (ascii_lower(registry[id].name[0]) == first && names_match(name, str_of(registry[id].name)))
            return id;
    return COL_NONE;
}

bool picks_have(const char *picks, enum column_id id)
{
    for (struct str rest = str_of(picks); rest.len;)
        if (names_match(str_cut(&rest, ','), str_of(column_of(id).name)))
            return true;
    return false;
}
