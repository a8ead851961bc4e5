// Opening and closing doors.
#include "world/crowd/orders.h"
#include "world/ground/private.h"

static door_outline measure_door(const nav_surface *surface, const nav_door *door,
                                 index_array *polygons) {
    door_outline outline = {true, EMPTY_BOX, polygons->count, 0};
    bool *closes = NEW(bool, surface->regions.count);
    for (uint32_t i = 0; i < door->regions.count; i++)
        closes[door->regions.items[i]] = true;
    for (uint32_t i = 0; door->regions.count && i < surface->polygon_count; i++) {
        const nav_polygon *polygon = nav_polygon_at(surface, i);
        if (!closes[polygon->region])
            continue;
        array_push(polygons, i);
        outline.polygon_count++;
        box_include(&outline.box, polygon->min);
        box_include(&outline.box, polygon->max);
    }
    free(closes);
    return outline;
}

static door_outline outline_of_door(room *self, uint32_t door) {
    const nav_surface *surface = map_surface(self->map);
    if (!self->ground->door_outlines)
        self->ground->door_outlines = NEW(door_outline, surface->doors.count);
    if (!self->ground->door_outlines[door].known) {
        charge(self, surface->polygon_count / SCANNED_PER_UNIT);
        self->ground->door_outlines[door] =
            measure_door(surface, &surface->doors.items[door], &self->ground->door_polygons);
    }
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

static bool passes_near(const room *self, polyline route, const door_outline *outline) {
    const nav_surface *surface = map_surface(self->map);
    const uint32_t *polygons = self->ground->door_polygons.items;
    for (uint32_t i = 0; i < route.count; i++) {
        vec3 a = route.corners[i].spot.position,
             b = route.corners[SMALLER(i + 1, route.count - 1)].spot.position;
        if (route.corners[i].link != NAV_NONE)
            return true;
        for (uint32_t k = 0; k < outline->polygon_count && box_may_meet(outline->box, a, b); k++)
            if (segment_meets(nav_polygon_at(surface, polygons[outline->first_polygon + k]),
                              nav_xz_of(a), nav_xz_of(b)))
                return true;
    }
    return false;
}

// The outline is known only for a door that has closed. One that opens may give ground to an agent
// that had none.
static void repair_at_door(room *self, agent *mover, ground_change change, void *context,
                           repaired_list *unpublished) {
    const door_outline *outline = context;
    if (!outline->known)
        orders_note_ground(self, mover);
    if (outline->known ? !passes_near(self, path_of(mover), outline)
                       : polyline_end(path_of(mover)).polygon != NAV_NONE)
        return;
    change.same_polygons = NAV_NONE;
    change.same_links = true;
    repair_agent(self, mover, &change, false, unpublished);
}

static void switch_door(room *self, const room_input *input, uint32_t door) {
    const map_generation *before = map_retain(self->map);
    charge(self, WORK_TO_SEARCH_A_STEP * map_door_work(before, door));
    adopt_map(self, map_with_door(before, door, input->set_door.closed));
    door_outline *outline = repair_agents(self, before, input, repair_at_door, sizeof *outline);
    if (input->set_door.closed)
        *outline = outline_of_door(self, door);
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
        switch_door(self, input, door);
    else
        reply_with_map(self, input);
}
