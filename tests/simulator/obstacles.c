// Raising and removing obstacles, mostly in somebody's way.
#include "simulator/director.h"

#define LARGE_BATCH 40 // Goes to a worker.

static vec3 pick_centre(sim_match *self) {
    random_state *random = &self->obstacles.random;
    uint32_t id = roll(random, 1, AGENT_COUNT);
    const told_move *move = &self->dossiers[id].move;
    vec3 near = told_move_at(move, self->now + roll(random, 0, 1500)).point;
    frame_id frame = self->dossiers[id].frame;
    nav_spot spot;
    const nav_view *bare = map_bare_view_in(room_current_map(self->room).map, 0, frame);
    uint32_t radius = chance(random, 0.6) ? 1000 : 12000;
    if (level_pick_spot(bare, random, near, radius, NAV_NONE, &spot))
        near = spot.position;
    return match_in_frame(self, near, frame, WORLD_FRAME);
}

void director_pick_outline(random_state *random, nav_shape *shape) {
    uint32_t kind = random_below(random, 8);
    if (kind < 2) {
        shape->radius = roll(random, 200, 2500);
        shape->half_angle_degrees = kind ? roll(random, 10, 170) : 0;
    } else if (kind < 7) {
        shape->width = kind == 2 ? roll(random, 1, 50) : roll(random, 200, 2500);
        shape->length = roll(random, 500, kind < 5 ? 16000 : 4000);
    } else {
        shape->point_count = roll(random, 3, 10);
    }
    for (uint32_t i = 0; i < shape->point_count; i++) {
        double angle = 2 * M_PI * i / shape->point_count, reach = spread(random, 300, 3500);
        shape->points[i] =
            (nav_xz){round_to_int(reach * cos(angle)), round_to_int(reach * sin(angle))};
    }
}

static obstacle_input any_obstacle(sim_match *self, uint32_t id_count) {
    static const char *const wary[] = {"wary"};
    random_state *random = &self->obstacles.random;
    obstacle_input made = {roll(random, 1, id_count), true, .shape.centre = pick_centre(self)};
    if (chance(random, 0.7))
        made.shape.direction = (nav_xz){round_to_int(spread(random, -1000, 1000)),
                                        round_to_int(spread(random, -1000, 1000))};
    made.shape.height = chance(random, 0.5) ? ALL_FLOORS : 0;
    made.lifetime =
        chance(random, 0.6) || id_count > USUAL_OBSTACLE_COUNT ? roll(random, 1, 6) * 500 : 0;
    made.ignored_by = wary;
    made.ignored_count = chance(random, 0.1);
    made.blocks_sight = made.id % 3;
    director_pick_outline(random, &made.shape);
    return made;
}

void director_change_obstacles(sim_match *self) {
    obstacle_log *log = &self->obstacles;
    random_state *random = &log->random;
    uint32_t count = chance(random, 0.01) ? LARGE_BATCH : roll(random, 0, 2);
    obstacle_input *set = NEW(obstacle_input, count);
    uint32_t *removed = NEW(uint32_t, 1);
    array_push(&log->kept, set);
    array_push(&log->kept, removed);
    for (uint32_t i = 0; i < count; i++)
        set[i] =
            any_obstacle(self, count == LARGE_BATCH ? SIM_OBSTACLE_LIMIT : USUAL_OBSTACLE_COUNT);
    *removed = roll(random, 1, USUAL_OBSTACLE_COUNT);
    change_obstacles_input change = {{set, count, NULL}, {removed, chance(random, 0.6)}};
    match_command(self, (room_input){.kind = INPUT_CHANGE_OBSTACLES, .change_obstacles = change});
    log->next_change = self->now + roll(random, 1, chance(random, 0.8) ? log->interval : 4000);
}
