#include "base/id_map.h"

#include "base/memory.h"
#include "base/random.h"

static uint32_t home_of(const id_map *map, uint64_t key) {
    return (uint32_t)hash_u64(key) & (map->capacity - 1);
}

static uint32_t slot_of(const id_map *map, uint64_t key) {
    uint32_t slot = home_of(map, key);
    while (map->slots[slot].value && map->slots[slot].key != key)
        slot = (slot + 1) & (map->capacity - 1);
    return slot;
}

static void grow(id_map *map) {
    id_map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 8;
    map->slots = NEW(struct id_map_slot, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value)
            map->slots[slot_of(map, old.slots[i].key)] = old.slots[i];
    free(old.slots);
}

void *id_map_get(const id_map *map, uint64_t key) {
    return map->count ? map->slots[slot_of(map, key)].value : NULL;
}

void id_map_put(id_map *map, uint64_t key, void *value) {
    if (map->count >= map->capacity / 2)
        grow(map);
    struct id_map_slot *slot = &map->slots[slot_of(map, key)];
    map->count += !slot->value;
    *slot = (struct id_map_slot){key, value};
}

void *id_map_remove(id_map *map, uint64_t key) {
    if (!map->count)
        return NULL;
    uint32_t mask = map->capacity - 1, hole = slot_of(map, key);
    void *value = map->slots[hole].value;
    if (!value)
        return NULL;
    // Shifting later entries back keeps probe chains whole without tombstones.
    for (uint32_t next = (hole + 1) & mask; map->slots[next].value; next = (next + 1) & mask) {
        if (((next - home_of(map, map->slots[next].key)) & mask) >= ((next - hole) & mask)) {
            map->slots[hole] = map->slots[next];
            hole = next;
        }
    }
    map->slots[hole].value = NULL;
    map->count--;
    return value;
}

void id_map_free(id_map *map) {
    free(map->slots);
    *map = (id_map){0};
}
