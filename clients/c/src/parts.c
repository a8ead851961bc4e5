// Where the parts of a map are.
#include <navgate/messages.h>

#include <string.h>

#include "base/geometry.h"

const NavgatePlacement *navgate_find_placement(const NavgateRoomMap *map, const char *part) {
    for (size_t i = 0; i < map->n_placements; i++)
        if (strcmp(map->placements[i]->part, part) == 0)
            return map->placements[i];
    return NULL;
}

static point3 metres_of(const NavgateVec3 *point) {
    return point ? vec3_to_metres((vec3){point->x, point->y, point->z}) : (point3){0, 0, 0};
}

// One that is missing or is no rotation counts as none.
static quaternion rotation_of(const Navgate__V1__Quaternion *given) {
    quaternion rotation =
        given ? (quaternion){given->x, given->y, given->z, given->w} : (quaternion){0};
    return quaternion_normalize(&rotation) ? rotation : (quaternion){.w = 1};
}

static transform pose_at(const NavgatePlacement *part, uint64_t time) {
    uint64_t elapsed = time > part->start_time ? time - part->start_time : 0;
    point3 to = metres_of(part->position), from = metres_of(part->from_position);
    if (elapsed >= part->duration)
        return transform_of(to, rotation_of(part->rotation), false);
    double share = (double)elapsed / part->duration;
    return transform_of(
        point3_between(from, to, share),
        quaternion_between(rotation_of(part->from_rotation), rotation_of(part->rotation), share),
        false);
}

static NavgateVec3 on_wire(point3 metres) {
    vec3 point = point3_to_mm_in_range(metres);
    return *NAVGATE_VEC3(point.x, point.y, point.z);
}

NavgateVec3 navgate_part_to_world(const NavgatePlacement *part, NavgateVec3 point,
                                  uint64_t server_time) {
    transform pose = pose_at(part, server_time);
    return on_wire(transform_apply(&pose, metres_of(&point)));
}

NavgateVec3 navgate_world_to_part(const NavgatePlacement *part, NavgateVec3 point,
                                  uint64_t server_time) {
    transform pose = pose_at(part, server_time);
    return on_wire(transform_undo(&pose, metres_of(&point)));
}

NavgateVec3 navgate_obstacle_center(const NavgateObstacle *obstacle, const NavgateRoomMap *map,
                                    uint64_t server_time) {
    const NavgatePlacement *part = navgate_find_placement(map, obstacle->part);
    if (part && part->duration && obstacle->part_center)
        return navgate_part_to_world(part, *obstacle->part_center, server_time);
    return on_wire(metres_of(obstacle->shape ? obstacle->shape->center : NULL));
}
