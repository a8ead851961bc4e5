#include "world/ground/saved.h"

#include "world/ground/private.h"

typedef char door_name[SNAPSHOT_NAME_LIMIT + 1];

typedef struct saved_obstacle {
    uint64_t ends;
    obstacle_record record;
} saved_obstacle;

void ground_note_restart(room *self) {
    room_ground *own = self->ground;
    own->is_placing = own->is_docking = own->is_expiring = own->map_is_unsent = false;
    own->no_expiry_until = own->map_quiet_until = 0;
}

static const void *get_door(saving *to, const void *owner, uint32_t *cursor, void *record) {
    const map_generation *map = to->room->map;
    (void)owner, (void)record;
    while (*cursor < map_door_count(map))
        if (map_door_is_closed(map, (*cursor)++))
            return map_door_name(map, *cursor - 1);
    return NULL;
}

static void put_door(loading *from, void *owner, void *record) {
    uint32_t door = map_find_door(from->room->map, record);
    if (load_requires(from, door != NAV_NONE, "a door is not the map's"))
        array_push(&((room_ground *)owner)->restoring.closed_doors, door);
}

static const void *get_part(saving *to, const void *owner, uint32_t *cursor, void *record) {
    (void)owner;
    while (*cursor < map_part_count(to->room->map))
        if (map_record_part(to->room->map, (*cursor)++, record))
            return record;
    return NULL;
}

static void put_part(loading *from, void *owner, void *record) {
    const part_record *part = record;
    if (load_requires(from, part->part != NAV_NONE && placement_is_sound(&part->placement),
                      "a placement has no part or no rotation"))
        array_push(&((room_ground *)owner)->restoring.parts, *part);
}

// The cursor is the last id.
static const void *get_obstacle(saving *to, const void *owner, uint32_t *cursor, void *record) {
    const map_obstacle *next = obstacle_set_after(map_obstacles(to->room->map), *cursor);
    if (!next)
        return NULL;
    *cursor = next->id;
    const deadline *end = id_map_get(&((const room_ground *)owner)->lifetimes_by_id, next->id);
    saved_obstacle *saved = record;
    obstacle_record_of(next, &saved->record);
    saved->ends = end ? end->at : ROOM_NEVER;
    return record;
}

static void put_obstacle(loading *from, void *owner, void *record) {
    map_record *map = &((room_ground *)owner)->restoring;
    const saved_obstacle *saved = record;
    const map_obstacle *obstacle = &saved->record.obstacle;
    uint32_t last_id = map->obstacles.count ? array_last(&map->obstacles)->obstacle.id : 0;
    bool is_on_part = obstacle->part != NAV_NONE;
    load_requires(from, obstacle->id > last_id, "its obstacles are out of order");
    load_requires(from,
                  (!is_on_part || placement_is_sound(&saved->record.first_placement)) &&
                      (!obstacle->frame || obstacle->frame == frame_of_part(obstacle->part)),
                  "an obstacle is on no part");
    for (uint32_t i = 0; i < saved->record.gliding_count; i++)
        load_requires(from, saved->record.gliding_parts[i] != NAV_NONE, "no part glides");
    array_push(&map->obstacles, saved->record);
    if (saved->ends != ROOM_NEVER)
        lifetime_end_at(from->room, obstacle->id, saved->ends);
}

static const void *get_ignorer(saving *to, const void *owner, uint32_t *cursor, void *record) {
    while (*cursor < to->room->profile_count)
        if (obstacle_is_ignored_by(&((const saved_obstacle *)owner)->record.obstacle,
                                   (*cursor)++)) {
            *(uint32_t *)record = *cursor - 1;
            return record;
        }
    return NULL;
}

// A profile that the config has lost is forgotten.
static void put_ignorer(loading *from, void *owner, void *record) {
    uint32_t saved = *(uint32_t *)record;
    uint32_t profile = saved < from->profiles.count ? from->profiles.items[saved] : NAV_NONE;
    if (profile != NAV_NONE)
        ((saved_obstacle *)owner)->record.obstacle.ignored_by[profile / 64] |= UINT64_C(1)
                                                                               << profile % 64;
}

static void ground_restored(loading *from, void *value) {
    room *self = from->room;
    map_record *record = &((room_ground *)value)->restoring;
    problem why;
    const map_generation *map = map_from_record(self->map, record, &why);
    map_record_free(record);
    if (!map) {
        load_refuse(from, "its ground cannot be made again: %s", why.text);
        return;
    }
    map_release(self->map);
    self->map = map;
}

static const saved_adapter doors = {get_door, put_door, NULL}, parts = {get_part, put_part, NULL},
                           obstacles = {get_obstacle, put_obstacle, NULL},
                           ignorers = {get_ignorer, put_ignorer, NULL};

// clang-format off
#define SAVED_STRUCT part_record
SAVED_TYPE(saved_part, "SavedPart", NULL,
    SAVE(1, part, AS_PART),
    SAVE(2, placement, AS(saved_placement)),
    SAVE(3, glides, AS_FLAG),
    SAVE(4, is_unwelded, AS_FLAG));
#undef SAVED_STRUCT

#define SAVED_STRUCT saved_obstacle
SAVED_TYPE(saved_obstacle_type, "SavedObstacle", NULL,
    SAVE(1, record.obstacle.id, AS_U32),
    SAVE(2, record.obstacle.shape, AS(saved_outline)),
    SAVE_BY(3, ignorers, uint32_t, PROFILE_LIMIT, AS_U32),
    SAVE(4, ends, AS_DEADLINE),
    SAVE(5, record.obstacle.part, AS_PART),
    SAVE(6, record.obstacle.frame, AS_FRAME),
    SAVE(7, record.obstacle.is_removed, AS_FLAG),
    SAVE(8, record.first_centre, AS_POINT),
    SAVE(9, record.first_direction, AS_XZ),
    SAVE(10, record.first_placement, AS(saved_placement)),
    SAVE_COUNTED(11, record.gliding_count, record.gliding_parts, AS_PART),
    SAVE(12, record.obstacle.blocks_sight, AS_FLAG),
    ADAPTED(record.obstacle.ignored_by));
#undef SAVED_STRUCT

#define SAVED_STRUCT room_ground
SAVED_TYPE(saved_ground, "SavedRoom", ground_restored,
    SAVE_BY(20, doors, door_name, NAV_DOOR_LIMIT, AS_TEXT),
    SAVE_BY(21, parts, part_record, NAV_PART_LIMIT, AS(saved_part)),
    SAVE_BY(22, obstacles, saved_obstacle, MAP_OBSTACLE_LIMIT, AS(saved_obstacle_type)),
    ADAPTED(lifetimes), ADAPTED(lifetimes_by_id), ADAPTED(restoring),
    UNSAVED(is_placing), UNSAVED(is_docking), UNSAVED(is_expiring), UNSAVED(no_expiry_until),
    UNSAVED(door_outlines), UNSAVED(door_polygons), UNSAVED(map_is_unsent),
    UNSAVED(map_quiet_until));
// clang-format on
