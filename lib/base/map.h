/* Hash tables. Hashes are seeded at random, so input cannot be crafted to collide;
 * neither table can be walked in hash order, so output does not depend on the seed. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/str.h"

/* From integers to nonzero integers; all zeros is empty. */
struct map {
    struct map_slot {
        uint64_t key, value;
    } * slots;
    size_t mask, count;
    uint64_t seed;
};

static inline size_t map_home(const struct map *map, uint64_t key)
{
    unsigned __int128 product = (unsigned __int128)(key ^ map->seed) * 0x9E3779B97F4A7C15u;
    return (size_t)((((uint64_t)(product >> 64) ^ (uint64_t)product) * map->seed) >> 32) & map->mask;
}

static inline struct map_slot *map_probe(const struct map *map, uint64_t key)
{
    size_t at = map_home(map, key);
    while (map->slots[at].value && map->slots[at].key != key)
        at = (at + 1) & map->mask;
    return &map->slots[at];
}

/* Returns 0 for a key that is absent. */
static inline uint64_t map_get(const struct map *map, uint64_t key)
{
    return map->count ? map_probe(map, key)->value : 0;
}

/* Makes room for this many keys at once. */
void map_reserve(struct map *map, size_t keys);

/* Both return the value that the key had, or 0. */
static inline uint64_t map_put(struct map *map, uint64_t key, uint64_t value)
{
    if (map->count * 2 >= map->mask)
        map_reserve(map, map->count + 1);
    struct map_slot *slot = map_probe(map, key);
    uint64_t previous = slot->value;
    map->count += !previous;
    *slot = (struct map_slot){key, value};
    return previous;
}

uint64_t map_remove(struct map *map, uint64_t key);
/* Empties it, and keeps its room. */
void map_clear(struct map *map);
void map_free(struct map *map);

/* Numbers distinct byte strings 0, 1, ... in order of arrival; all zeros is empty. */
struct dict {
    VEC(struct str) keys; /* NUL-terminated copies that live as long as the dict */
    uint64_t *slots;      /* hash in the high half, number + 1 in the low */
    size_t mask;
    struct arena arena;
};

/* Seeded like the tables. */
uint64_t hash_text(struct str text);

size_t dict_add(struct dict *dict, struct str key);
/* Returns NOT_FOUND for a key that is absent. */
size_t dict_find(const struct dict *dict, struct str key);
void dict_clear(struct dict *dict);
void dict_free(struct dict *dict);

/* Like dict_add for each key in turn, but faster: their cache misses overlap. */
enum { DICT_BATCH = 32 };
void dict_add_batch(struct dict *dict, const struct str *keys, size_t *numbers, size_t count);

static inline struct str dict_intern(struct dict *dict, struct str key)
{
    size_t number = dict_add(dict, key);
    return dict->keys.items[number];
}

#define BYTES_OF(object) ((struct str){(const char *)&(object), sizeof(object)})

#endif
