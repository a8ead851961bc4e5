// Obstacles, as players were told of them, against the ground and the moves. It measures distances
// to the shapes themselves, and knows nothing of how they are cut.
#include "nav/locate.h"
#include "simulator/referee.h"
#include "support/shape_distance.h"

#define ROUNDING_MM 3
// A curve is cut from outside, and so is the corner of a shape that is grown.
#define STANDOFF_MM 45
#define STEP_MM 20
// One that keeps to its own floor is judged only on ground that is this level with its centre.
#define LEVEL_MM 50
#define PROBE_COUNT 24
#define PROBE_RADIUS_MM 5000
// For a worker, twice over, and another change that it may wait for.
#define EXPIRY_DELAY_MS 500

// How far the point is outside what the obstacle takes from the profile.
static double clearance(const sim_match *self, const seen_obstacle *seen, uint32_t profile,
                        frame_id frame, vec3 point) {
    if (!seen->stands || seen->frame != frame || seen->ignored_by >> profile & 1)
        return INFINITY;
    return shape_distance(&seen->shape, point.x, point.z) - self->profiles[profile].ground.radius;
}

// A gliding part has one floor.
static bool cuts_every_floor(const seen_obstacle *seen) {
    return seen->shape.height == ALL_FLOORS || seen->frame != WORLD_FRAME;
}

// The id of one that surely covers it, or 0.
static uint32_t covered_by(const sim_match *self, uint32_t profile, frame_id frame, vec3 point,
                           bool has_height) {
    for (uint32_t id = 1; id <= SIM_OBSTACLE_LIMIT; id++) {
        const seen_obstacle *seen = &self->obstacles.seen[id];
        bool is_level = has_height && abs(point.y - seen->shape.centre.y) <= LEVEL_MM;
        if ((is_level || cuts_every_floor(seen)) &&
            clearance(self, seen, profile, frame, point) < -ROUNDING_MM)
            return id;
    }
    return 0;
}

static bool is_clear_of_all(const sim_match *self, uint32_t profile, frame_id frame, vec3 point) {
    for (uint32_t id = 1; id <= SIM_OBSTACLE_LIMIT; id++)
        if (clearance(self, &self->obstacles.seen[id], profile, frame, point) <= STANDOFF_MM)
            return false;
    return true;
}

bool obstacles_may_cover(const sim_match *self, uint32_t agent, vec3 point) {
    const dossier *notes = &self->dossiers[agent];
    return !is_clear_of_all(self, notes->profile, notes->frame, point);
}

static void probe_ground(sim_match *self, const seen_obstacle *around, frame_id frame) {
    const map_generation *map = room_current_map(self->room).map;
    for (uint32_t i = 0; i < PROBE_COUNT; i++) {
        uint32_t profile = i % LEVEL_PROFILE_COUNT;
        nav_ring ring = {around->shape.centre, 0, PROBE_RADIUS_MM, .reachable_from = NAV_NONE};
        nav_spot spot, found;
        if (!nav_random_point(map_bare_view_in(map, profile, frame), &ring, &self->obstacles.random,
                              &spot))
            continue;
        vec3 point = spot.position;
        const nav_view *view = map_view_in(map, profile, frame);
        uint32_t id = covered_by(self, profile, frame, point, true);
        if (id && nav_sample(view, point, 0, 0, &found))
            match_fault(self, FAULT_OBSTACLE, 0, "obstacle %u leaves ground at %d,%d,%d", id,
                        point.x, point.y, point.z);
        if (is_clear_of_all(self, profile, frame, point) && !ground_under(view, point, &found))
            match_fault(self, FAULT_OBSTACLE, 0, "ground is lost at %d,%d,%d", point.x, point.y,
                        point.z);
    }
}

void obstacles_check_ground(sim_match *self) {
    if (!self->obstacles.generation)
        return;
    // One at a time, since parts move many times a second.
    const seen_obstacle *seen =
        &self->obstacles.seen[roll(&self->obstacles.random, 1, USUAL_OBSTACLE_COUNT)];
    for (frame_id frame = WORLD_FRAME; seen->stands && frame <= HARBOUR_PART_COUNT; frame++)
        if (frame == WORLD_FRAME || match_glides(self, frame))
            probe_ground(self, seen, frame);
}

static void hear_obstacle(sim_match *self, const obstacle_state *told) {
    obstacle_log *log = &self->obstacles;
    seen_obstacle *seen = &log->seen[told->obstacle->id];
    // It is told again whenever its part is placed.
    bool is_new = log->is_changing || !self->ground->is_harbour;
    if (is_new) {
        log->reshaped[seen->frame] = self->now;
        *seen = (seen_obstacle){.stands = true,
                                .shape = told->obstacle->shape,
                                .ignored_by = told->obstacle->ignored_by[0],
                                .generation = log->generation,
                                .ends = told->lifetime ? self->now + told->lifetime : ROOM_NEVER,
                                .blocks_sight = told->obstacle->blocks_sight};
        seen->shape.centre = told->in_world.centre;
        seen->shape.direction = told->in_world.direction;
    }
    if (self->ground->is_harbour)
        cargo_hear(self, told, is_new);
}

void obstacles_hear(sim_match *self, const obstacle_news *news) {
    obstacle_log *log = &self->obstacles;
    log->generation = news->generation;
    self->total->obstacle_changes++;
    for (uint32_t i = 0; i < news->removed_count; i++) {
        if (!log->seen[news->removed[i]].stands)
            match_fault(self, FAULT_OBSTACLE, 0, "obstacle %u went twice", news->removed[i]);
        log->seen[news->removed[i]].stands = false;
        log->reshaped[log->seen[news->removed[i]].frame] = self->now;
    }
    for (uint32_t i = 0; i < news->set_count; i++)
        hear_obstacle(self, &news->set[i]);
    for (uint32_t i = 0; i < news->set_count; i++) {
        const seen_obstacle *seen = &log->seen[news->set[i].obstacle->id];
        probe_ground(self, seen, seen->frame);
    }
}

// One that is overdue is told as having a millisecond left.
void obstacles_hear_expiry(sim_match *self, const obstacle_news *news) {
    for (uint32_t i = 0; i < news->removed_count; i++)
        if (self->obstacles.seen[news->removed[i]].stands &&
            self->obstacles.seen[news->removed[i]].ends > self->now + 1)
            match_fault(self, FAULT_OBSTACLE, 0, "obstacle %u went early", news->removed[i]);
}

void obstacles_check_position(sim_match *self, uint32_t agent) {
    const dossier *notes = &self->dossiers[agent];
    vec3 position = match_in_frame(self, match_position(self, agent), WORLD_FRAME, notes->frame);
    nav_spot ground;
    uint32_t id = notes->move.route.items[told_move_at(&notes->move, self->now).segment].aloft
                      ? 0
                      : covered_by(self, notes->profile, notes->frame, position, true);
    if (id && nav_nearest(match_view(self, agent), position, NAV_NONE, &ground))
        match_fault(self, FAULT_OBSTACLE, agent, "it stands in obstacle %u", id);
    for (id = 1; agent == 1 && id <= SIM_OBSTACLE_LIMIT; id++)
        if (self->obstacles.seen[id].stands &&
            self->obstacles.seen[id].ends < self->now - EXPIRY_DELAY_MS)
            match_fault(self, FAULT_OBSTACLE, 0, "obstacle %u outlives its lifetime", id);
}

static double distance_gone(const sim_match *self, const dossier *notes) {
    const agent_move *move = &notes->move.fields;
    return fmin(move->distance, (double)(self->now - move->start_time) * move->speed / 1000);
}

// Whether what is left of the move comes near it.
static bool meets(const sim_match *self, const dossier *notes, const seen_obstacle *seen) {
    const agent_move *move = &notes->move.fields;
    double along = move->duration ? distance_gone(self, notes) : move->distance;
    while (along < move->distance + STEP_MM) {
        double gap = clearance(self, seen, notes->profile, notes->frame,
                               trail_at(&notes->move.route, along).point);
        if (gap <= STANDOFF_MM + STEP_MM)
            return true;
        along += fmax(STEP_MM, fmin(gap - STANDOFF_MM, move->distance - along));
    }
    return false;
}

// Of those that the last change set.
static bool meets_new_obstacle(const sim_match *self, const dossier *notes) {
    for (uint32_t id = 1; id <= SIM_OBSTACLE_LIMIT; id++) {
        const seen_obstacle *seen = &self->obstacles.seen[id];
        if (seen->generation == self->obstacles.generation && meets(self, notes, seen))
            return true;
    }
    return false;
}

bool obstacles_reach_aboard(const sim_match *self, uint32_t agent, frame_id part) {
    for (uint32_t id = 1; id <= SIM_OBSTACLE_LIMIT; id++) {
        const seen_obstacle *seen = &self->obstacles.seen[id];
        if (seen->part != part && meets(self, &self->dossiers[agent], seen))
            return true;
    }
    return false;
}

// The id of one that the route surely enters after that distance, or 0.
static uint32_t entered_by(const sim_match *self, uint32_t profile, frame_id frame,
                           const told_move *move, uint32_t from) {
    uint32_t id = 0;
    for (uint32_t along = from; !id && move->route.count > 1 && along <= move->fields.distance;
         along += 10 * STEP_MM) {
        trail_place at = trail_at(&move->route, along);
        if (!move->route.items[at.segment].aloft)
            id = covered_by(self, profile, frame, at.point, false);
    }
    return id;
}

void obstacles_check_move(sim_match *self, const told_move *move) {
    uint32_t agent = move->fields.agent_id;
    const dossier *notes = &self->dossiers[agent];
    const obstacle_log *log = &self->obstacles;
    if (!log->generation || notes->awaited[INPUT_SET_PROFILE])
        return;
    uint32_t id = entered_by(self, notes->profile, move->frame, move, 0);
    if (id)
        match_fault(self, FAULT_OBSTACLE, agent, "its move enters obstacle %u", id);
    if (notes->carried_at == self->now && move->fields.epoch == notes->move.fields.epoch &&
        entered_by(self, notes->profile, notes->frame, &notes->move,
                   (uint32_t)ceil(distance_gone(self, notes))))
        match_fault(self, FAULT_OBSTACLE, agent, "its move was cut, and its epoch stayed");
    self->total->moves_by_cargo += move->frame != WORLD_FRAME &&
                                   !is_clear_of_all(self, notes->profile, move->frame,
                                                    move->route.items[move->route.count > 1].point);
    bool was_put = move->fields.epoch != notes->move.fields.epoch &&
                   !(move->fields.corrections & CORRECTION_SOURCE_REPLACED);
    if (!was_put || !log->is_changing || notes->charges || move->fields.sequence ||
        notes->awaited[INPUT_MOVE_AGENT])
        return;
    self->total->routes_cut++;
    // The sliver that rounding added beside an obstacle goes with it, from under one who stood
    // there.
    bool is_nudged = !move->fields.distance && !notes->move.fields.distance &&
                     vec3_distance_xz(move->route.items[0].point,
                                      notes->move.route.items[0].point) < ROUNDING_MM;
    if (!is_nudged && !meets_new_obstacle(self, notes))
        match_fault(self, FAULT_OBSTACLE, agent, "its move was changed, though nothing cut it");
}
