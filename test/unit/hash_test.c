/* Keys that would all land together if the hashes had no seed. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/map.h"
#include "support.h"

enum { KEYS = 1000, SLOTS = 4096, LONGEST_RUN = 200 };

TEST(texts_made_to_collide_without_the_seed_spread_out)
{
    struct dict dict = {0};
    /* Whichever half of the hash chooses the slot. */
    for (uint64_t key = 0; dict.keys.count < KEYS; key++)
        if (!(XXH3_64bits(&key, sizeof key) >> (dict.keys.count % 2 * 32) & (SLOTS - 1)))
            dict_add(&dict, BYTES_OF(key));
    for (size_t i = 0, run = 0; i <= dict.mask; i++)
        assert_true((run = dict.slots[i] ? run + 1 : 0) < LONGEST_RUN);
    dict_free(&dict);
}

TEST(numbers_made_to_collide_under_another_seed_spread_out)
{
    const struct map guessed = {.seed = 1, .mask = SLOTS - 1};
    struct map map = {0};
    for (uint64_t key = 0; map.count < KEYS; key++)
        if (!map_home(&guessed, key))
            map_put(&map, key, 1);
    for (size_t i = 0, run = 0; i <= map.mask; i++)
        assert_true((run = map.slots[i].inverted ? run + 1 : 0) < LONGEST_RUN);
    map_free(&map);
}

RUN_TESTS(cmocka_unit_test(texts_made_to_collide_without_the_seed_spread_out),
          cmocka_unit_test(numbers_made_to_collide_under_another_seed_spread_out))
