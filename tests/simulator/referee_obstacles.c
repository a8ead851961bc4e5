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
                        vec3 point) {
    if (!seen->stands || seen->ignored_by >> profile & 1)
        return INFINITY;
    return shape_distance(&seen->shape, point.x, point.z) - self->profiles[profile].ground.radius;
}

static bool is_on_its_floor(const seen_obstacle *seen, vec3 point) {
    return seen->shape.height == ALL_FLOORS || abs(point.y - seen->shape.centre.y) <= LEVEL_MM;
}

// The id of one that surely covers it, or 0.
static uint32_t covered_by(const sim_match *self, uint32_t profile, vec3 point, bool has_height) {
    for (uint32_t id = 1; id <= SIM_OBSTACLE_LIMIT; id++) {
        const seen_obstacle *seen = &self->obstacles.seen[id];
        if ((has_height ? is_on_its_floor(seen, point) : seen->shape.height == ALL_FLOORS) &&
            clearance(self, seen, profile, point) < -ROUNDING_MM)
            return id;
    }
    return 0;
}

static bool is_clear_of_all(const sim_match *self, uint32_t profile, vec3 point) {
    for (uint32_t id = 1; id <= SIM_OBSTACLE_LIMIT; id++)
        if (clearance(self, &self->obstacles.seen[id], profile, point) <= STANDOFF_MM)
            return false;
    return true;
}

static void probe_ground(sim_match *self, const seen_obstacle *around) {
    const map_generation *map = room_current_map(self->room).map;
    for (uint32_t i = 0; i < PROBE_COUNT; i++) {
        uint32_t profile = i % LEVEL_PROFILE_COUNT;
        nav_ring ring = {around->shape.centre, 0, PROBE_RADIUS_MM, .reachable_from = NAV_NONE};
        nav_spot spot, found;
        if (!nav_random_point(map_bare_view_in(map, profile, WORLD_FRAME), &ring,
                              &self->obstacles.random, &spot))
            continue;
        vec3 point = spot.position;
        uint32_t id = covered_by(self, profile, point, true);
        if (id && nav_sample(map_view(map, profile), point, 0, 0, &found))
            match_fault(self, FAULT_OBSTACLE, 0, "obstacle %u leaves ground at %d,%d,%d", id,
                        point.x, point.y, point.z);
        if (is_clear_of_all(self, profile, point) &&
            !ground_under(map_view(map, profile), point, &found))
            match_fault(self, FAULT_OBSTACLE, 0, "ground is lost at %d,%d,%d", point.x, point.y,
                        point.z);
    }
}

void obstacles_hear(sim_match *self, const obstacle_news *news) {
    obstacle_log *log = &self->obstacles;
    log->generation = news->generation;
    self->total->obstacle_changes++;
    for (uint32_t i = 0; i < news->removed_count; i++) {
        if (!log->seen[news->removed[i]].stands)
            match_fault(self, FAULT_OBSTACLE, 0, "obstacle %u went twice", news->removed[i]);
        log->seen[news->removed[i]].stands = false;
    }
    for (const obstacle_state *told = news->set;
         news->set_count && told < news->set + news->set_count; told++) {
        seen_obstacle *seen = &log->seen[told->obstacle->id];
        *seen = (seen_obstacle){true,
                                told->obstacle->shape,
                                told->obstacle->ignored_by[0],
                                news->generation,
                                told->lifetime ? self->now + told->lifetime : ROOM_NEVER,
                                told->obstacle->blocks_sight};
        seen->shape.centre = told->in_world.centre;
        seen->shape.direction = told->in_world.direction;
    }
    for (uint32_t i = 0; i < news->set_count; i++)
        probe_ground(self, &log->seen[news->set[i].obstacle->id]);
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
    vec3 position = match_position(self, agent);
    nav_spot ground;
    uint32_t id = told_move_at(&notes->move, self->now).aloft
                      ? 0
                      : covered_by(self, notes->profile, position, true);
    if (id && nav_nearest(match_view(self, agent), position, NAV_NONE, &ground))
        match_fault(self, FAULT_OBSTACLE, agent, "it stands in obstacle %u", id);
    for (id = 1; agent == 1 && id <= SIM_OBSTACLE_LIMIT; id++)
        if (self->obstacles.seen[id].stands &&
            self->obstacles.seen[id].ends < self->now - EXPIRY_DELAY_MS)
            match_fault(self, FAULT_OBSTACLE, 0, "obstacle %u outlives its lifetime", id);
}

// Whether what is left of the move comes near one that the last change set.
static bool meets_new_obstacle(const sim_match *self, const dossier *notes) {
    const agent_move *move = &notes->move.fields;
    double start =
        fmin(move->distance, (double)(self->now - move->start_time) * move->speed / 1000);
    for (uint32_t id = 1; id <= SIM_OBSTACLE_LIMIT; id++) {
        const seen_obstacle *seen = &self->obstacles.seen[id];
        double along = move->duration ? start : move->distance;
        while (seen->generation == self->obstacles.generation && along < move->distance + STEP_MM) {
            double gap =
                clearance(self, seen, notes->profile, trail_at(&notes->move.route, along).point);
            if (gap <= STANDOFF_MM + STEP_MM)
                return true;
            along += fmax(STEP_MM, fmin(gap - STANDOFF_MM, move->distance - along));
        }
    }
    return false;
}

void obstacles_check_move(sim_match *self, const told_move *move) {
    uint32_t agent = move->fields.agent_id;
    const dossier *notes = &self->dossiers[agent];
    const obstacle_log *log = &self->obstacles;
    if (!log->generation || notes->awaited[INPUT_SET_PROFILE])
        return;
    for (uint32_t along = 0; move->route.count > 1 && along <= move->fields.distance;
         along += 10 * STEP_MM) {
        trail_place at = trail_at(&move->route, along);
        uint32_t id = move->route.items[at.segment].aloft
                          ? 0
                          : covered_by(self, notes->profile, at.point, false);
        if (id)
            match_fault(self, FAULT_OBSTACLE, agent, "its move enters obstacle %u", id);
    }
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
