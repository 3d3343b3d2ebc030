#include "trace/model/names.h"

#include <stdlib.h>

#include "base/quoting.h"
#include "base/sort.h"
#include "base/text.h"
#include "trace/etl/reader.h"

enum { VOLUME_LIMIT = 4096 };

uint32_t names_add(struct names *names, struct str utf16)
{
    if (!utf16.len)
        return 0;
    size_t index = dict_add(&names->utf16, utf16);
    if (index == names->paths.count)
        VEC_PUSH(names->paths, NO_CELL);
    return (uint32_t)index + 1;
}

static struct str decoded(struct names *names, struct str utf16)
{
    names->text.len = 0;
    buf_utf16(&names->text, utf16, false);
    return buf_str(&names->text);
}

void names_take(struct names *names, const struct etl_record *record)
{
    if (record->role != ROLE_VOLUME) {
        timeline_add(&names->by_key[etl_is_classic(record)], etl_get(record, SLOT_KEY), record->ticks,
                     record->role - ROLE_NAME_BEGIN, names_add(names, etl_tail_text(record)));
        return;
    }
    struct cursor cur = cursor_over(etl_payload(record));
    struct volume volume = {.ticks = record->ticks};
    volume.nt = str_copy(&names->arena, decoded(names, cursor_text(&cur, 2)));
    volume.dos = str_copy(&names->arena, decoded(names, cursor_text(&cur, 2)));
    if (volume.nt.len && names->volumes.count < VOLUME_LIMIT)
        VEC_PUSH(names->volumes, volume);
}

static int by_ticks(const void *a, const void *b, void *context)
{
    (void)context;
    return COMPARE(((const struct volume *)a)->ticks, ((const struct volume *)b)->ticks);
}

void names_seal(struct names *names)
{
    names->keys = &names->by_key[names->by_key[1].marks.count > 0];
    timeline_seal(names->keys);
    VEC_SORT(names->volumes, by_ticks, NULL);
}

const struct rename *names_follow(struct names *names, const struct etl_record *record)
{
    uint64_t irp = etl_get(record, SLOT_IRP);
    if (record->role == ROLE_FILE_NEW_NAME) {
        VEC_PUSH(names->renames, (struct rename){etl_get(record, SLOT_KEY), etl_get(record, SLOT_OBJECT), record->ticks,
                                                 names_add(names, etl_tail_text(record))});
        map_put(&names->renaming, irp, names->renames.count);
        return NULL;
    }
    uint64_t number = map_remove(&names->renaming, irp);
    const struct rename *rename = number ? &names->renames.items[number - 1] : NULL;
    if (!rename || !rename->name || (uint32_t)etl_get(record, SLOT_STATUS) >= 0x80000000u)
        return NULL;
    map_put(&names->renamed, rename->key, number);
    return rename;
}

uint32_t names_at(struct names *names, uint64_t key, int64_t ticks, bool *certain)
{
    struct sighting seen = timeline_at(names->keys, key, ticks);
    *certain = seen.within_life;
    if (!seen.mark)
        return 0;
    uint64_t number = map_get(&names->renamed, key);
    const struct rename *rename = number ? &names->renames.items[number - 1] : NULL;
    return rename && seen.mark->ticks <= rename->ticks && rename->ticks < ticks ? rename->name : seen.mark->value;
}

struct cell names_dos_path(struct names *names, struct str nt_path)
{
    struct str prefix = STR("");
    for (size_t i = 0; i < names->volumes.count; i++) {
        const struct volume *volume = &names->volumes.items[i];
        if (str_equal_nocase(str_head(nt_path, volume->nt.len), volume->nt)) {
            prefix = volume->dos;
            nt_path = str_skip(nt_path, volume->nt.len);
            break;
        }
    }
    char *joined = arena_alloc(&names->arena, prefix.len + nt_path.len);
    memcpy(joined, prefix.ptr, prefix.len);
    memcpy(joined + prefix.len, nt_path.ptr, nt_path.len);
    struct str path = {joined, prefix.len + nt_path.len};
    return cell_of(csv_needs_quotes(path) ? CELL_TEXT : CELL_PLAIN, path);
}

struct cell names_path(struct names *names, uint32_t name)
{
    if (!name)
        return NO_CELL;
    struct cell *path = &names->paths.items[name - 1];
    if (!path->text.ptr)
        *path = names_dos_path(names, decoded(names, names->utf16.keys.items[name - 1]));
    return *path;
}

void names_free(struct names *names)
{
    dict_free(&names->utf16);
    free(names->paths.items);
    free(names->volumes.items);
    timeline_free(&names->by_key[0]);
    timeline_free(&names->by_key[1]);
    map_free(&names->renaming);
    map_free(&names->renamed);
    free(names->renames.items);
    arena_free(&names->arena);
    buf_free(&names->text);
}
