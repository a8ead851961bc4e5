// Opening and closing doors.
#include "world/ground/private.h"

static door_outline measure_door(const nav_surface *surface, const nav_door *door,
                                 index_array *polygons) {
    door_outline box = {true, {INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN}, polygons->count, 0};
    bool *closes = NEW(bool, surface->regions.count);
    for (uint32_t i = 0; i < door->regions.count; i++)
        closes[door->regions.items[i]] = true;
    for (uint32_t i = 0; door->regions.count && i < surface->polygon_count; i++) {
        const nav_polygon *polygon = nav_polygon_at(surface, i);
        if (!closes[polygon->region])
            continue;
        array_push(polygons, i);
        box.polygon_count++;
        box.min.x = polygon->min.x < box.min.x ? polygon->min.x : box.min.x;
        box.min.z = polygon->min.z < box.min.z ? polygon->min.z : box.min.z;
        box.max.x = polygon->max.x > box.max.x ? polygon->max.x : box.max.x;
        box.max.z = polygon->max.z > box.max.z ? polygon->max.z : box.max.z;
    }
    free(closes);
    return box;
}

static door_outline outline_of_door(room *self, uint32_t door) {
    const nav_surface *surface = map_surface(self->map);
    if (!self->ground->door_outlines)
        self->ground->door_outlines = NEW(door_outline, surface->doors.count);
    if (!self->ground->door_outlines[door].known)
        self->ground->door_outlines[door] =
            measure_door(surface, &surface->doors.items[door], &self->ground->door_polygons);
    return self->ground->door_outlines[door];
}

// A touch counts.
static bool segment_meets(const nav_polygon *polygon, nav_xz a, nav_xz b) {
    int sides = 0;
    for (const nav_edge *edge = polygon->edges; edge < polygon->edges + polygon->edge_count;
         edge++) {
        if (nav_turn(edge[0].from, edge[1].from, a) < 0 &&
            nav_turn(edge[0].from, edge[1].from, b) < 0)
            return false;
        sides += ORDER(nav_turn(a, b, edge->from), 0);
    }
    return (uint32_t)abs(sides) < polygon->edge_count;
}

static bool passes_near(const room *self, polyline route, door_outline box) {
    const nav_surface *surface = map_surface(self->map);
    for (uint32_t i = 0; i < route.count; i++) {
        nav_xz a = nav_xz_of(route.corners[i].spot.position);
        nav_xz b = nav_xz_of(route.corners[i + 1 < route.count ? i + 1 : i].spot.position);
        if (route.corners[i].link != NAV_NONE)
            return true;
        if ((a.x < box.min.x && b.x < box.min.x) || (a.x > box.max.x && b.x > box.max.x) ||
            (a.z < box.min.z && b.z < box.min.z) || (a.z > box.max.z && b.z > box.max.z))
            continue;
        for (uint32_t k = 0; k < box.polygon_count; k++)
            if (segment_meets(
                    nav_polygon_at(surface,
                                   self->ground->door_polygons.items[box.first_polygon + k]),
                    a, b))
                return true;
    }
    return false;
}

static void switch_door(room *self, uint32_t door, bool closed) {
    const map_generation *before = self->map;
    adopt_map(self, map_with_door(before, door, closed));
    repaired_list unpublished = {0};
    door_outline box = closed ? outline_of_door(self, door) : (door_outline){0};
    for (uint32_t i = 0; i < self->agents.count; i++) {
        agent *mover = self->agents.items[i];
        if (!closed)
            follow_retry_if_blocked(self, mover);
        if (closed ? !passes_near(self, path_of(mover), box)
                   : polyline_end(path_of(mover)).polygon != NAV_NONE)
            continue;
        ground_change change = change_for(self, mover, before, mover->profile);
        change.same_polygons = NAV_NONE;
        change.same_links = true;
        repair_agent(self, mover, &change, false, &unpublished);
    }
    repair_publish(self, &unpublished);
}

void ground_set_door(room *self, const room_input *input) {
    uint32_t door = map_find_door(self->map, input->set_door.door);
    if (door == NAV_NONE) {
        reply_plainly(self, input,
                      refused_with(self, REASON_NOT_FOUND,
                                   "map \"%s\" has no door named \"%s\"; see its manifest",
                                   map_name(self->map), input->set_door.door));
        return;
    }
    if (map_door_is_closed(self->map, door) != input->set_door.closed)
        switch_door(self, door, input->set_door.closed);
    reply_with_map(self, input);
}
