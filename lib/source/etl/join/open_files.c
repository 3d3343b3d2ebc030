#include "source/etl/join/open_files.h"

struct etl_filter open_files_wanted(const struct model *model, struct etl_filter filter)
{
    struct etl_filter starts =
        model_one_source(model, FILE_START_ROLES, model_has(model, NAME_ROLES) ? 0 : FILE_START_ROLES);
    return model_with_renames(model,
                              (struct etl_filter){filter.classic | starts.classic, filter.manifest | starts.manifest});
}

void open_files_follow(struct open_files *files, const struct etl_record *record)
{
    if (!etl_plays(record, FILE_START_ROLES)) {
        namer_follow(files->namer, record);
        return;
    }
    uint32_t name = open_files_name(files, record);
    if (name && record->role != ROLE_FILE_CREATE)
        map_put(&files->by_key, etl_get(record, SLOT_KEY), name);
    else if (record->role != ROLE_FILE_CREATE)
        map_remove(&files->by_key, etl_get(record, SLOT_KEY));
}

uint32_t open_files_key_name(struct open_files *files, uint64_t key, int64_t ticks)
{
    uint32_t name = namer_at(files->namer, key, ticks, &(bool){0});
    return name ? name : (uint32_t)map_get(&files->by_key, key);
}

void open_files_free(struct open_files *files)
{
    map_free(&files->by_object);
    map_free(&files->by_key);
}

static bool tie_names(void *context, const struct etl_record *record)
{
    struct open_files *files = context;
    uint64_t key = etl_get(record, SLOT_KEY);
    uint32_t name = etl_plays(record, NAME_ROLES) ? namer_add(files->namer, etl_tail_text(record))
                                                  : (uint32_t)map_get(&files->by_object, etl_get(record, SLOT_OBJECT));
    if (record->role == ROLE_FILE_CREATE || record->role == ROLE_FILE_CLOSE)
        open_files_name(files, record);
    if (record->role == ROLE_FILE_CREATE || !name)
        return true;
    if (record->role != ROLE_NAME_BEGIN)
        namer_tie(files->namer, name, (uint32_t)map_get(&files->by_key, key));
    bool certain;
    uint32_t by_key = namer_at(files->namer, key, record->ticks, &certain);
    namer_tie(files->namer, name, certain ? by_key : 0);
    if (record->role == ROLE_NAME_END)
        map_remove(&files->by_key, key);
    else
        map_put(&files->by_key, key, name);
    return true;
}

bool open_files_learn_long_names(struct table_maker *maker)
{
    if (!model_has(maker->model, ROLE(SHORT_NAME)))
        return true;
    struct etl_filter starts = model_one_source(maker->model, FILE_START_ROLES, FILE_START_ROLES),
                      names = model_one_source(maker->model, NAME_ROLES, NAME_ROLES);
    struct open_files files = {.namer = &maker->view.namer};
    bool whole =
        model_walk(maker->model, (struct etl_filter){starts.classic | names.classic, starts.manifest | names.manifest},
                   tie_names, &files);
    open_files_free(&files);
    return whole;
}
