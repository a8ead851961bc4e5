// Obstacles on the harbour's parts. The referee works out from the request where each stands on its
// part, and carries it along by itself. What the room tells of it is only checked against that.
#include "nav/locate.h"
#include "simulator/referee.h"
#include "support/shape_distance.h"

#define DECK_REACH_MM 2000
// With two parts about as near as this, an obstacle may go with either.
#define DOUBT_MM 20
#define ROUNDING_MM 3
#define DIRECTION_LENGTH 1e7
// Beyond where an agent is shown, its owner may be this far along a way of its own.
#define STRAY_MM 5000
#define STEP_MM 1000

static nav_shape shape_moved(nav_shape shape, const transform *change) {
    double turn =
        atan2(shape.direction.x, shape.direction.z) + atan2(change->rows[0][2], change->rows[2][2]);
    shape.centre = transform_point(change, shape.centre);
    shape.direction = (nav_xz){round_to_int(sin(turn) * DIRECTION_LENGTH),
                               round_to_int(cos(turn) * DIRECTION_LENGTH)};
    return shape;
}

// From a part's own frame to the world, now.
static transform pose_of(const sim_match *self, frame_id part) {
    room_map now = room_current_map(self->room);
    harbour_glides glides = glides_of(now.glides, now.glide_count);
    return frame_glides(&glides, part) ? glide_pose_at(&glides.of[part_of_frame(part)], self->now)
                                       : berth_of(now.map, part);
}

static double gap_to_part(const sim_match *self, uint32_t part, vec3 aboard) {
    transform berth = berth_of(self->ground->map, frame_of_part(part));
    vec3 point = transform_point(&berth, aboard);
    nav_spot ground;
    return nav_nearest_of_parts(map_surface(self->ground->map), point, DECK_REACH_MM,
                                &(index_array){.items = &part, .count = 1}, false, &ground)
               ? vec3_distance(point, ground.position)
               : INFINITY;
}

void cargo_note_request(sim_match *self, const obstacles_field *set) {
    for (size_t i = 0; i < set->count; i++) {
        obstacle_input each;
        obstacles_field_read(set, i, &each);
        asked_obstacle *asked = &self->obstacles.asked[each.id];
        for (uint32_t part = 0; part < HARBOUR_PART_COUNT; part++) {
            transform pose = pose_of(self, frame_of_part(part)), back = transform_inverse(&pose);
            asked->aboard[part] = shape_moved(each.shape, &back);
            asked->gaps[part] = gap_to_part(self, part, asked->aboard[part].centre);
        }
    }
}

static void carry(const sim_match *self, seen_obstacle *seen) {
    transform berth = berth_of(room_current_map(self->room).map, seen->part);
    seen->shape = shape_moved(seen->aboard, &berth);
    seen->frame = match_glides(self, seen->part) ? seen->part : WORLD_FRAME;
}

static bool is_near_way(const sim_match *self, const dossier *notes, const nav_shape *shape) {
    for (uint32_t along = 0; along < notes->move.fields.distance + STEP_MM; along += STEP_MM) {
        vec3 point = trail_at(&notes->move.route, along).point;
        if (shape_distance(shape, point.x, point.z) <
            STRAY_MM + self->profiles[notes->profile].ground.radius)
            return true;
    }
    return false;
}

// Only those whose way it may lie in can be put back for it.
static void surprise_owners(sim_match *self, const seen_obstacle *seen) {
    for (uint32_t id = 1; id <= BOT_COUNT; id++) {
        dossier *notes = &self->dossiers[id];
        if (notes->frame == seen->frame && is_near_way(self, notes, &seen->shape))
            notes->unsettled = self->now;
    }
}

static void take_aboard(sim_match *self, uint32_t id, uint32_t part) {
    const asked_obstacle *asked = &self->obstacles.asked[id];
    seen_obstacle *seen = &self->obstacles.seen[id];
    for (uint32_t other = 0; other < HARBOUR_PART_COUNT; other++)
        if (asked->gaps[other] + DOUBT_MM < fmin(asked->gaps[part], DECK_REACH_MM))
            match_fault(self, FAULT_OBSTACLE, 0, "obstacle %u is not on the nearest part", id);
    seen->part = part ? frame_of_part(part) : WORLD_FRAME;
    seen->aboard = asked->aboard[part];
    carry(self, seen);
    surprise_owners(self, seen);
    self->obstacles.reshaped[seen->frame] = self->now;
    self->total->cargo += seen->frame != WORLD_FRAME;
}

// At most, for any point of the shape.
static double misplacement(const nav_shape *shape, obstacle_place told) {
    double turn =
        atan2(shape->direction.x, shape->direction.z) - atan2(told.direction.x, told.direction.z);
    return vec3_distance(shape->centre, told.centre) +
           fabs(remainder(turn, 2 * M_PI)) * nav_shape_reach(shape);
}

void cargo_hear(sim_match *self, const obstacle_state *told, bool is_new) {
    uint32_t id = told->obstacle->id;
    const seen_obstacle *seen = &self->obstacles.seen[id];
    if (is_new)
        take_aboard(self, id, told->part ? map_find_part(self->ground->map, told->part) : 0);
    transform pose = pose_of(self, seen->part);
    nav_shape in_world = shape_moved(seen->aboard, &pose);
    double error = fmax(misplacement(&in_world, told->in_world),
                        told->part ? misplacement(&seen->aboard, told->on_part) : 0);
    if (error > ROUNDING_MM)
        match_fault(self, FAULT_OBSTACLE, 0, "obstacle %u is told %.0f mm from its place", id,
                    error);
}

void cargo_note_map(sim_match *self) {
    for (uint32_t part = 0; part < HARBOUR_PART_COUNT; part++)
        if (frame_for(map_gliding_parts(self->map_before), part) == WORLD_FRAME)
            self->obstacles.reshaped[frame_of_part(part)] = self->now;
    for (uint32_t id = 1; id <= SIM_OBSTACLE_LIMIT; id++)
        if (self->obstacles.seen[id].stands)
            carry(self, &self->obstacles.seen[id]);
}
