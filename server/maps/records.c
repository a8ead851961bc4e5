// A generation as a snapshot has it, and back.
#include <string.h>

#include "maps/generation_state.h"

bool map_record_part(const map_generation *map, uint32_t part, part_record *out) {
    *out = (part_record){part, map->ground->placements[part], indices_find(&map->gliding, part),
                         indices_find(&map->ground->unwelded, part)};
    return out->glides || out->is_unwelded || map_part_is_changed(map, part);
}

// NULL on failure. No generation refers to it yet.
static map_ground *ground_from_record(const map_source *source, const map_record *record,
                                      problem *why) {
    map_ground *ground = map_ground_new(NULL, planned_placements(&source->plan));
    bool ok = true;
    for (uint32_t i = 0; ok && i < record->parts.count; i++) {
        part_record each = record->parts.items[i];
        ground->placements[each.part] = each.placement;
        if (each.is_unwelded)
            array_push(&ground->unwelded, each.part);
        ok = placement_check(&source->plan, each.part, &each.placement, why);
    }
    indices_sort_unique(&ground->unwelded);
    if (ok)
        ground->surface = surface_with(source, ground->placements, &ground->unwelded, why);
    if (ground->surface)
        return ground;
    atomic_init(&ground->references, 1);
    map_ground_release(ground);
    return NULL;
}

// Then the room goes on sharing the ground that they leave with every other.
static bool has_first_obstacles(const map_generation *first, const map_record *record) {
    bool has_all = record->obstacles.count == obstacle_set_count(first->obstacles);
    for (uint32_t i = 0; has_all && i < record->obstacles.count; i++)
        has_all = obstacle_set_has_record(first->obstacles, &record->obstacles.items[i]);
    return has_all;
}

const map_generation *map_from_record(const map_generation *first, const map_record *record,
                                      problem *why) {
    index_array gliding = {0};
    nav_door_set closed = {.gliding_parts = &gliding};
    for (uint32_t i = 0; i < record->closed_doors.count; i++)
        mark_door(&closed, record->closed_doors.items[i], true);
    if (!record->parts.count && has_first_obstacles(first, record))
        return memcmp(closed.words, first->closed.words, sizeof closed.words) == 0
                   ? map_retain(first)
                   : generation_after(first, first->ground, &closed, first->obstacles);
    map_ground *ground =
        record->parts.count ? ground_from_record(first->source, record, why) : first->ground;
    if (!ground)
        return NULL;
    for (uint32_t i = 0; i < record->parts.count; i++)
        if (record->parts.items[i].glides)
            array_push(&gliding, record->parts.items[i].part);
    indices_sort_unique(&gliding);
    const map_generation *bare = generation_new(first->source, ground, &closed, NULL), *map = NULL;
    obstacle_ground under = {ground->surface, &first->source->profiles, ground->placements,
                             &gliding, &first->source->plan};
    const obstacle_set *obstacles;
    if (obstacle_set_from_records(record->obstacles.items, record->obstacles.count, under,
                                  &obstacles, why))
        map = generation_after(first, ground, &closed, obstacles);
    shared_release(obstacles);
    map_release(bare);
    array_free(&gliding);
    return map;
}

void map_record_free(map_record *record) {
    array_free(&record->closed_doors);
    array_free(&record->parts);
    array_free(&record->obstacles);
}
