/* Follows each file through the rows of a file table: its making, its renames and its end. */
#include "base/bytes.h"
#include "base/text.h"
#include "build/build.h"
#include "table/common_tables.h"
#include "table/operations.h"

void file_histories_begin(struct file_histories *histories, const struct heading *heading, struct reading reading)
{
    const size_t *at = heading->at;
    *histories = (struct file_histories){at[COL_TYPE],
                                         at[COL_FILE_NAME],
                                         at[COL_NEW_FILE_NAME],
                                         at[COL_STATUS],
                                         at[COL_SIZE],
                                         at[COL_REQUESTED_SIZE],
                                         .thread = HEADING_FIRST(heading, COL_TID, COL_PID)};
    const size_t columns[] = {histories->type, histories->name,      histories->new_name, histories->status,
                              histories->size, histories->requested, histories->thread,   at[COL_PID]};
    for (size_t i = 0; i < COUNT(columns); i++)
        read_column(reading, columns[i]);
    row_order_begin(&histories->order, heading, reading);
}

static struct str key_of(struct file_histories *histories, struct str path)
{
    if (str_starts(path, "/"))
        return path;
    histories->key.len = 0;
    buf_lower(&histories->key, path);
    return buf_str(&histories->key);
}

static uint32_t add_file(struct file_histories *histories, uint32_t name)
{
    uint32_t file = histories->by_name.items[name].file = (uint32_t)histories->files.count;
    /* Linux shows a file that never had a name, from O_TMPFILE, as # and a number. */
    struct str base = path_base(histories->by_name.items[name].spelling);
    bool is_nameless = str_take(&base, "#") && parse_uint(base, &(uint64_t){0});
    VEC_PUSH(histories->files, (struct file_history){name, file, .is_deleted = is_nameless});
    return file;
}

static uint32_t name_of(struct file_histories *histories, struct str path)
{
    /* Paths differ most near their ends. */
    size_t sample = path.len < 8 ? 0 : (load_u64(path.ptr + path.len - 8) + path.len) * 0x9E3779B97F4A7C15u >> 58;
    struct recent_path *recent = &histories->recent[sample];
    if (recent->path.len && str_equal(path, buf_str(&recent->path)))
        return recent->name;
    recent->path.len = 0;
    buf_add(&recent->path, path);
    struct str key = key_of(histories, path);
    uint32_t name = recent->name = (uint32_t)dict_add(&histories->names, key);
    if (name == histories->by_name.count) {
        VEC_PUSH(histories->by_name,
                 (struct file_name){.spelling = str_equal(key, path) ? histories->names.keys.items[name]
                                                                     : str_copy(&histories->names.arena, path)});
        add_file(histories, name);
        map_put(&histories->name_lengths, path.len, true);
    }
    return name;
}

/* Whether the file that last had this name has been deleted or renamed. Operations on it that come later still have the
 * name. */
static bool is_vacant(const struct file_histories *histories, uint32_t name)
{
    const struct file_history *file = &histories->files.items[histories->by_name.items[name].file];
    return file->is_deleted || file->name != name;
}

static uint32_t file_named(struct file_histories *histories, uint32_t name)
{
    return is_vacant(histories, name) ? add_file(histories, name) : histories->by_name.items[name].file;
}

struct file_event file_histories_rename(struct file_histories *histories, uint32_t file, struct str path)
{
    uint32_t name = name_of(histories, path);
    if (!is_vacant(histories, name))
        histories->files.items[histories->by_name.items[name].file].replaced_by = file;
    histories->by_name.items[name].file = file;
    struct file_history *history = &histories->files.items[file];
    *history = (struct file_history){name, file, history->is_made, history->was_there, false};
    return (struct file_event){.action = FILE_NAMED, .file = file};
}

static struct file_event write_to(struct file_histories *histories, uint32_t file, enum file_action action)
{
    histories->files.items[file].is_made |= !histories->files.items[file].was_there;
    return (struct file_event){.action = action, .file = file};
}

static struct file_event take_new_name(struct file_histories *histories, uint64_t thread, struct str path)
{
    uint64_t renamed = map_remove(&histories->renaming, thread), linked = map_remove(&histories->linking, thread);
    /* A link is how a file without a name gets one. */
    if (linked != MAP_ABSENT && histories->files.items[linked].is_deleted)
        renamed = linked;
    if (renamed != MAP_ABSENT)
        return file_histories_rename(histories, (uint32_t)renamed, path);
    return write_to(histories, file_named(histories, name_of(histories, path)), FILE_NAMED);
}

static struct file_event take_naming(struct file_histories *histories, const struct cell *cells, uint32_t file,
                                     bool renames)
{
    uint64_t thread = (uint64_t)(number_at(cells, histories->thread) / FIXED_ONE);
    map_put(renames ? &histories->renaming : &histories->linking, thread, file);
    if (renames && text_at(cells, histories->new_name).len)
        return take_new_name(histories, thread, text_at(cells, histories->new_name));
    return (struct file_event){.action = renames ? FILE_UNTOUCHED : FILE_RUN, .file = file};
}

static inline enum file_type type_named(struct str name)
{
    if (str_equal(name, STR("Read")))
        return TYPE_READ;
    if (str_equal(name, STR("Write")))
        return TYPE_WRITE;
    if (str_equal(name, STR("Create")))
        return TYPE_CREATE;
    if (str_equal(name, STR("Close")) || str_equal(name, STR("Cleanup")))
        return TYPE_CLOSE;
    if (str_equal(name, STR("QueryInfo")))
        return TYPE_OTHER;
    static const struct {
        const char *name;
        enum file_type type;
    } types[] = {{"Read", TYPE_READ},     {"Write", TYPE_WRITE},         {"Miss", TYPE_MISS},
                 {"Map", TYPE_MAP},       {"MapWrite", TYPE_MAP_WRITE},  {"Create", TYPE_CREATE},
                 {"Close", TYPE_CLOSE},   {"Cleanup", TYPE_CLOSE},       {"NewName", TYPE_NEW_NAME},
                 {"Exec", TYPE_EXEC},     {"Rename", TYPE_RENAME},       {"Link", TYPE_LINK},
                 {"Clone", TYPE_LINK},    {"MakeDir", TYPE_MAKE_DIR},    {"FollowLink", TYPE_FOLLOW_LINK},
                 {"Delete", TYPE_DELETE}, {"RemoveDir", TYPE_REMOVE_DIR}};
    bool is_familiar = !str_is(name, "Miss") && operation_of(&name) != UNFAMILIAR;
    for (size_t i = 0; i < COUNT(types); i++)
        if (str_is(name, types[i].name))
            return types[i].type;
    return is_familiar ? TYPE_OTHER : TYPE_UNFAMILIAR;
}

static inline struct file_event take(struct file_histories *histories, const struct cell *cells, enum file_type type,
                                     bool failed)
{
    struct str path = text_at(cells, histories->name);
    uint32_t name = name_of(histories, path);
    if (histories->order.is_checked)
        row_order_see(&histories->order, cells, name,
                      !failed && (type == TYPE_RENAME || type == TYPE_NEW_NAME || type == TYPE_DELETE));
    /* Windows does not always tell a rename's new name, but the file is then closed under it. */
    if (histories->renaming.count + histories->linking.count && !failed &&
        (type == TYPE_NEW_NAME || type == TYPE_CLOSE)) {
        uint64_t thread = (uint64_t)(number_at(cells, histories->thread) / FIXED_ONE);
        if (map_has(&histories->renaming, thread) || (map_has(&histories->linking, thread) && type == TYPE_NEW_NAME))
            return take_new_name(histories, thread, path);
    }

    uint32_t file = histories->by_name.items[name].file;
    struct file_history *history = &histories->files.items[file];
    if (type == TYPE_WRITE || (type == TYPE_MAP_WRITE && !failed))
        return write_to(histories, file, type == TYPE_WRITE ? FILE_WRITTEN : FILE_MAPPED_TO_WRITE);
    if (type == TYPE_READ || (type == TYPE_MAP && !failed)) {
        if (!history->is_made && !history->was_there)
            history->was_there = number_at(cells, histories->size) > 0;
        return (struct file_event){.action = type == TYPE_MAP ? FILE_MAPPED : FILE_READ, .file = file};
    }
    if (type == TYPE_MISS)
        return (struct file_event){.action = FILE_MISSED, .file = file};
    if (type == TYPE_CREATE)
        return (struct file_event){.action = FILE_OPENED, .file = file_named(histories, name)};
    if (failed || !path.len)
        return (struct file_event){.action = FILE_UNTOUCHED, .file = file};
    if (type == TYPE_EXEC || type == TYPE_FOLLOW_LINK)
        return (struct file_event){.action = FILE_RUN, .file = file};
    if (type == TYPE_RENAME || type == TYPE_LINK)
        return take_naming(histories, cells, file, type == TYPE_RENAME);
    if (type == TYPE_MAKE_DIR)
        return write_to(histories, file_named(histories, name), FILE_UNTOUCHED);
    history->is_deleted &= type != TYPE_UNDELETE;
    history->is_deleted |= type == TYPE_DELETE || (type == TYPE_REMOVE_DIR && history->is_made);
    return (struct file_event){.action = FILE_UNTOUCHED, .file = file};
}

struct file_event file_histories_take(struct file_histories *histories, const struct cell *cells)
{
    enum file_type type = type_named(text_at(cells, histories->type));
    struct cell status = cell_at(cells, histories->status);
    bool failed = type != TYPE_READ && type != TYPE_WRITE && status_is_failure(&status);
    if (type == TYPE_CREATE && failed)
        type = TYPE_MISS;
    bool undeletes = type == TYPE_OTHER && str_equal(text_at(cells, histories->type), STR("SetInfo")) &&
                     number_at(cells, histories->requested) == UNDELETION_SIZE;
    struct file_event event = take(histories, cells, undeletes ? TYPE_UNDELETE : type, failed);
    event.type = type;
    return event;
}

uint32_t file_histories_final(struct file_histories *histories, uint32_t file)
{
    struct file_history *files = histories->files.items;
    while (files[file].replaced_by != file)
        file = files[file].replaced_by = files[files[file].replaced_by].replaced_by;
    return file;
}

struct str file_histories_path(const struct file_histories *histories, uint32_t file)
{
    return histories->by_name.items[histories->files.items[file].name].spelling;
}

struct str file_histories_key(const struct file_histories *histories, uint32_t file)
{
    return histories->names.keys.items[histories->files.items[file].name];
}

struct str file_histories_key_of(struct file_histories *histories, struct str path)
{
    uint32_t name = name_of(histories, path);
    return histories->names.keys.items[name];
}

uint32_t file_histories_file(struct file_histories *histories, struct str path)
{
    return file_named(histories, name_of(histories, path));
}

bool file_histories_is_temporary(const struct file_histories *histories, uint32_t file)
{
    return histories->files.items[file].is_deleted && !histories->files.items[file].was_there;
}

/* Returns the extension, unless it looks as random as the rest of the name, as in tmp.Xa81Qz or conftest.4711. */
static struct str stable_extension(struct str name)
{
    size_t dot = name.len;
    while (dot && name.ptr[dot - 1] != '.')
        dot--;
    return dot && dot < name.len && name.len - dot < 6 && is_letter(name.ptr[dot]) ? str_skip(name, dot - 1) : STR("");
}

struct str file_histories_stable_path(struct file_histories *histories, uint32_t file, struct buf *path)
{
    file = file_histories_final(histories, file);
    struct str whole = file_histories_path(histories, file);
    size_t start = 0;
    path->len = 0;
    for (size_t end = 1; end < whole.len; end++) {
        if ((whole.ptr[end] != '/' && whole.ptr[end] != '\\') || !map_has(&histories->name_lengths, end))
            continue;
        size_t name = dict_find(&histories->names, key_of(histories, str_head(whole, end)));
        uint32_t folder = name == NOT_FOUND ? 0 : histories->by_name.items[name].file;
        if (name != NOT_FOUND && file_histories_is_temporary(histories, folder)) {
            buf_add(path, str_skip(str_head(whole, end - path_base(str_head(whole, end)).len), start));
            buf_puts(path, TEMPORARY_NAME);
            start = end;
        } else if (name != NOT_FOUND && histories->files.items[folder].name != name) {
            path->len = 0;
            buf_add(path, file_histories_path(histories, folder));
            start = end;
        }
    }
    struct str base = path_base(whole);
    bool is_temporary = file_histories_is_temporary(histories, file);
    buf_add(path, str_skip(str_head(whole, whole.len - (is_temporary ? base.len : 0)), start));
    if (is_temporary) {
        buf_puts(path, TEMPORARY_NAME);
        buf_add(path, stable_extension(base));
    }
    return buf_str(path);
}

void file_histories_free(struct file_histories *histories)
{
    dict_free(&histories->names);
    free(histories->by_name.items);
    free(histories->files.items);
    free(histories->order.names.items);
    map_free(&histories->name_lengths);
    map_free(&histories->renaming);
    map_free(&histories->linking);
    buf_free(&histories->key);
    for (size_t i = 0; i < COUNT(histories->recent); i++)
        buf_free(&histories->recent[i].path);
}
