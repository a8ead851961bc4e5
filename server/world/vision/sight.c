#include "world/vision/sight.h"

#include "nav/cut.h"
#include "nav/locate.h"
#include "nav/sight_line.h"
#include "nav/trace.h"
#include "world/space/floors.h"
#include "world/space/trajectory.h"
#include "world/vision/private.h"

// A point is on ground that is within this of it sideways; and on a deck this far below it.
#define UNDERFOOT_MM 10
#define DECK_HEIGHT_MM 2000
#define ANY_HEIGHT (2u * COORDINATE_LIMIT_MM)
// One that stands against a shape is not in it, and its line may graze the shape so far.
#define SKIN_MM 5
#define MM_PER_UNIT 4000
#define WORK_TO_TEST_A_SHAPE 2

// But for the count of lines, it follows from the room's map.
typedef struct room_sight {
    id_map views; // By frame, each made when it is first needed.
    shape_grid obstacles;
    id_map filings; // Of the obstacles that block sight, by id.
    index_array found;
    ARRAY(nav_span) gaps;
    uint64_t lines;
} room_sight;

static room_sight *sight_of(room *self) {
    if (!self->visibility->sight)
        self->visibility->sight = NEW(room_sight, 1);
    return self->visibility->sight;
}

void sight_note_map(room *self) {
    room_sight *own = self->visibility->sight;
    if (!own)
        return;
    for (uint32_t i = 0; i < own->views.capacity; i++)
        nav_view_free(own->views.slots[i].value);
    id_map_free(&own->views);
}

bool sight_note_obstacle(room *self, uint32_t id) {
    const map_obstacle *standing = obstacle_set_find(map_obstacles(self->map), id);
    bool blocks = standing && standing->blocks_sight && !standing->is_removed;
    if (!blocks && !self->visibility->sight)
        return false;
    room_sight *own = sight_of(self);
    shape_filing *filing = id_map_remove(&own->filings, id);
    if (!filing && !blocks)
        return false;
    charge(self, WORK_TO_WAKE + own->obstacles.count / (4 * SCANNED_PER_UNIT));
    if (filing)
        shape_grid_remove(&own->obstacles, *filing);
    free(filing);
    if (blocks) {
        id_map_put(&own->filings, id, filing = NEW(shape_filing, 1));
        *filing = shape_filing_of(&standing->shape, id);
        shape_grid_add(&own->obstacles, *filing);
    }
    return true;
}

void sight_close(room *self) {
    room_sight *own = self->visibility->sight;
    if (!own)
        return;
    sight_note_map(self);
    for (uint32_t i = 0; i < own->filings.capacity; i++)
        free(own->filings.slots[i].value);
    id_map_free(&own->filings);
    shape_grid_free(&own->obstacles);
    array_free(&own->found);
    array_free(&own->gaps);
    free(own);
}

static const nav_view *view_in(room *self, frame_id frame) {
    room_sight *own = sight_of(self);
    nav_view *view = id_map_get(&own->views, frame);
    if (!view) {
        id_map_put(&own->views, frame, view = map_new_sight_view(self->map, frame));
        charge(self, view->surface->regions.count + view->surface->links.count);
    }
    return view;
}

static sight_point point_over_ground(room *self, vec3 point, frame_id frame, uint32_t height) {
    sight_point made = {point_in_frame(self, point, frame, WORLD_FRAME), frame, {point, NAV_NONE}};
    charge(self, WORK_TO_TRACE);
    nav_sample(view_in(self, frame), point, UNDERFOOT_MM, height, &made.spot);
    return made;
}

static sight_point point_near_floor(room *self, vec3 point, uint32_t radius) {
    const glide_array *glides = frames_glides(self);
    for (uint32_t i = 0; i < glides->count; i++) {
        frame_id frame = frame_of_part(glides->items[i].part);
        sight_point aboard = point_over_ground(
            self, point_in_frame(self, point, WORLD_FRAME, frame), frame, DECK_HEIGHT_MM);
        if (aboard.spot.polygon != NAV_NONE)
            return aboard;
    }
    nav_spot floor;
    charge(self, WORK_TO_TRACE);
    return floor_of_point(view_in(self, WORLD_FRAME), point, radius, &floor)
               ? (sight_point){point, WORLD_FRAME, floor}
               : point_over_ground(self, point, WORLD_FRAME, ANY_HEIGHT);
}

sight_point sight_point_at(room *self, vec3 point) {
    return point_near_floor(self, point, UNDERFOOT_MM);
}

sight_point sight_point_of_centre(room *self, vec3 centre) {
    return point_near_floor(self, centre, BESIDE_FLOOR_MM);
}

// False while it flies, has no ground, or waits for the repair of its route.
static bool is_afoot(const room *self, const agent *subject, path_point at) {
    if (at.airborne || subject->profile >= self->profile_count)
        return false;
    const nav_view *view = view_of(self, subject);
    nav_spot corner = path_of(subject).corners[at.segment].spot;
    return nav_is_open(view, corner.polygon) &&
           nav_polygon_holds(nav_polygon_at(view->surface, corner.polygon),
                             nav_xz_of(corner.position));
}

sight_point sight_point_of(room *self, const agent *subject) {
    path_point at = path_point_of(self, subject);
    if (!is_afoot(self, subject, at))
        return point_over_ground(self, at.point, subject->frame, ANY_HEIGHT);
    const nav_view *view = view_of(self, subject);
    nav_spot spot = polyline_spot(path_of(subject), view, at);
    spot.polygon = nav_whole_of(view->surface, spot.polygon);
    // A piece may reach a rounding beyond the polygon that it was cut from.
    if (!nav_polygon_holds(nav_polygon_at(map_surface(self->map), spot.polygon),
                           nav_xz_of(spot.position)))
        return point_over_ground(self, spot.position, subject->frame, ANY_HEIGHT);
    charge(self, WORK_TO_WAKE);
    return (sight_point){point_in_frame(self, spot.position, subject->frame, WORLD_FRAME),
                         subject->frame, spot};
}

static nav_point from_centre(const nav_shape *shape, vec3 point) {
    return (nav_point){point.x - shape->centre.x, point.z - shape->centre.z};
}

static bool is_deep_in(const nav_outline *outline, nav_point point) {
    return nav_outline_holds(outline, point) && nav_outline_edge_distance(outline, point) > SKIN_MM;
}

static const index_array *shapes_along(room *self, const shape_grid *grid, vec3 from, vec3 to) {
    index_array *found = &sight_of(self)->found;
    uint32_t read = shape_grid_find(grid, nav_xz_of(from), nav_xz_of(to), found);
    charge(self, read / 4 + (uint64_t)WORK_TO_TEST_A_SHAPE * found->count);
    return found;
}

// Whoever is inside a shape, as a tower's agent is, sees out of it and is seen.
static bool shape_blocks(room *self, const nav_shape *shape, frame_id frame, vec3 from, vec3 to) {
    nav_outline outline;
    nav_span spans[NAV_SPAN_LIMIT];
    nav_point a = from_centre(shape, from), b = from_centre(shape, to);
    nav_outline_make(&outline, shape);
    uint32_t count = nav_outline_spans(&outline, a, b, spans);
    charge(self, shape->point_count / 4);
    if (!count || is_deep_in(&outline, a) || is_deep_in(&outline, b))
        return false;
    double skin = SKIN_MM / fmax(1, vec3_distance_xz(from, to));
    for (const nav_span *span = spans; span < spans + count; span++) {
        charge(self, WORK_TO_WAKE);
        if (span->to > skin && span->from < 1 - skin &&
            nav_shape_is_on_floor(view_in(self, frame), shape,
                                  vec3_between(from, to, (span->from + span->to) / 2)))
            return true;
    }
    return false;
}

static bool obstacle_blocks(room *self, frame_id frame, vec3 from, vec3 to) {
    if (!sight_of(self)->obstacles.count)
        return false;
    from = point_in_frame(self, from, WORLD_FRAME, frame);
    to = point_in_frame(self, to, WORLD_FRAME, frame);
    const index_array *ids = shapes_along(self, &sight_of(self)->obstacles, from, to);
    for (uint32_t i = 0; i < ids->count; i++) {
        const map_obstacle *each = obstacle_set_find(map_obstacles(self->map), ids->items[i]);
        if (each && frame_for(map_gliding_parts(self->map), each->part) == frame &&
            shape_blocks(self, &each->shape, frame, from, to))
            return true;
    }
    return false;
}

static int compare_starts(const void *a, const void *b) {
    return ORDER(((const nav_span *)a)->from, ((const nav_span *)b)->from);
}

// Of the world, which a deck's own holes are not in.
static void list_gaps(room *self, vec3 from, vec3 to) {
    room_sight *own = sight_of(self);
    const index_array *numbers = shapes_along(self, map_sight_shapes(self->map, false), from, to);
    for (uint32_t i = 0; i < numbers->count; i++) {
        const nav_shape *shape = &map_plan_of(self->map)->sight.items[numbers->items[i]].shape;
        nav_span spans[NAV_SPAN_LIMIT];
        nav_outline outline;
        nav_outline_make(&outline, shape);
        uint32_t count =
            nav_outline_spans(&outline, from_centre(shape, from), from_centre(shape, to), spans);
        for (const nav_span *span = spans; span < spans + count; span++) {
            vec3 middle = vec3_between(from, to, (span->from + span->to) / 2);
            if (!shape->height || (uint32_t)abs(middle.y - shape->centre.y) <= shape->height)
                array_push(&own->gaps, *span);
        }
    }
    array_sort(&own->gaps, compare_starts);
}

static bool ground_lets_see(room *self, frame_id frame, nav_spot from, nav_spot to) {
    room_sight *own = sight_of(self);
    own->gaps.count = 0;
    if (frame == WORLD_FRAME)
        list_gaps(self, from.position, to.position);
    charge(self, (uint64_t)WORK_TO_WAKE * (1 + own->gaps.count) +
                     (uint64_t)(vec3_distance_xz(from.position, to.position) / MM_PER_UNIT));
    return nav_ground_lets_see(view_in(self, frame), from, to, own->gaps.items, own->gaps.count);
}

// An end that is over no ground stands in for the last ground before it. False if there is none.
static bool bring_to_ground(room *self, frame_id frame, nav_spot *end, vec3 other) {
    if (end->polygon != NAV_NONE)
        return true;
    charge(self,
           WORK_TO_FIND_NEAREST +
               (uint64_t)(WORK_TO_TRACE * vec3_distance_xz(end->position, other) / MM_PER_UNIT));
    return nav_last_ground(view_in(self, frame), other, end->position, NAV_NONE, end);
}

// One that is high over the ground is also seen from a floor that is level with it, as the roof
// that it leaps from is, unless the ground under it has a wall on the way to that floor's edge.
static bool is_seen_from_ledge(room *self, nav_spot eye, vec3 point, nav_spot under) {
    if (point.y - under.position.y <= OVER_FLOOR_MM)
        return false;
    const nav_view *view = view_in(self, WORLD_FRAME);
    nav_spot ledge;
    charge(self,
           WORK_TO_FIND_NEAREST +
               (uint64_t)(WORK_TO_TRACE * vec3_distance_xz(point, eye.position) / MM_PER_UNIT));
    if (!nav_last_level_ground(view, eye.position, point, OVER_FLOOR_MM, &ledge))
        return false;
    nav_hit way = nav_trace(view, under, nav_xz_of(ledge.position));
    return vec3_distance_xz(way.spot.position, ledge.position) <= BESIDE_FLOOR_MM &&
           ground_lets_see(self, WORLD_FRAME, eye, ledge);
}

// From outside its frame, a rider is a point in the air.
static nav_spot spot_in(room *self, const sight_point *point, frame_id frame) {
    return point->frame == frame
               ? point->spot
               : point_over_ground(self, point->in_world, WORLD_FRAME, DECK_HEIGHT_MM).spot;
}

static bool walls_let_see(room *self, const sight_point *from, const sight_point *to) {
    frame_id frame = from->frame == to->frame ? from->frame : WORLD_FRAME;
    nav_spot a = spot_in(self, from, frame), b = spot_in(self, to, frame);
    if (!bring_to_ground(self, frame, &a, b.position) ||
        !bring_to_ground(self, frame, &b, a.position) || ground_lets_see(self, frame, a, b))
        return true;
    // The way back may differ: down from a balcony, or on a mesh that reaches nearer to the walls.
    const nav_surface *surface = map_surface(self->map);
    if ((sight_of(self)->gaps.count ||
         !agent_types_match(nav_region_of(surface, a.polygon)->agent_type,
                            nav_region_of(surface, b.polygon)->agent_type)) &&
        ground_lets_see(self, frame, b, a))
        return true;
    return frame == WORLD_FRAME && (is_seen_from_ledge(self, a, to->in_world, b) ||
                                    is_seen_from_ledge(self, b, from->in_world, a));
}

bool sight_is_clear(room *self, const sight_point *from, const sight_point *to) {
    vec3 a = from->in_world, b = to->in_world;
    sight_of(self)->lines++;
    if (!walls_let_see(self, from, to))
        return false;
    const index_array *numbers = shapes_along(self, map_sight_shapes(self->map, true), a, b);
    for (uint32_t i = 0; i < numbers->count; i++)
        if (shape_blocks(self, &map_plan_of(self->map)->sight.items[numbers->items[i]].shape,
                         WORLD_FRAME, a, b))
            return false;
    return !obstacle_blocks(self, WORLD_FRAME, a, b) &&
           !(from->frame != WORLD_FRAME && obstacle_blocks(self, from->frame, a, b)) &&
           !(to->frame != WORLD_FRAME && to->frame != from->frame &&
             obstacle_blocks(self, to->frame, a, b));
}

uint64_t room_sight_lines(const room *self) {
    return self->visibility->sight ? self->visibility->sight->lines : 0;
}
