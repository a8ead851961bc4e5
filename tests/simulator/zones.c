// Setting and removing zones, and asking who is in an area.
#include "simulator/director.h"

// What a request points to must outlast its wait for a worker.
static shape_field any_shape(sim_match *self, bool is_offset) {
    random_state *random = &self->zones.random;
    shape_input *made = NEW(shape_input, 1);
    nav_shape *shape = &made->shape;
    array_push(&self->obstacles.kept, made);
    made->has_centre = true;
    const told_move *move = &self->dossiers[roll(random, 1, AGENT_COUNT)].move;
    vec3 near = told_move_at(move, self->now + roll(random, 0, 1500)).point;
    if (!is_offset)
        shape->centre =
            match_to_wire(self, match_in_frame(self, near, move->frame, WORLD_FRAME)).value;
    shape->centre.x += round_to_int(spread(random, -1000, 1000));
    shape->direction.x = round_to_int(spread(random, -1000, 1000));
    shape->direction.z = round_to_int(spread(random, -1000, 1000));
    shape->height = chance(random, 0.3)   ? ALL_FLOORS
                    : chance(random, 0.5) ? roll(random, 500, 3000)
                                          : 0;
    director_pick_outline(random, shape);
    shape->radius *= 3;
    return (shape_field){made, NULL};
}

void director_change_zones(sim_match *self) {
    static const uint32_t percents[] = {0, 0, 0, 20, 50, 70, 130, 200};
    random_state *random = &self->zones.random;
    uint32_t pick = random_below(random, 10), id = roll(random, 1, SIM_ZONE_LIMIT);
    uint32_t teams = chance(random, 0.3) ? roll(random, 1, 7) : 0;
    if (pick < 1) {
        match_command(self, (room_input){INPUT_REMOVE_ZONE, .remove_zone = {id}});
    } else if (pick < 5) {
        set_zone_input zone = {id, .teams = teams};
        zone.agent_id = chance(random, 0.4) ? roll(random, 1, AGENT_COUNT) : 0;
        zone.shape = any_shape(self, zone.agent_id);
        zone.lifetime = chance(random, 0.3) ? roll(random, 1, 4000) : 0;
        zone.speed_percent = percents[random_below(random, COUNT_OF(percents))];
        zone.conceals = self->fog.is_on && id % 2;
        match_command(self, (room_input){INPUT_SET_ZONE, .set_zone = zone});
    } else {
        find_agents_input asked = {any_shape(self, false), .teams = teams};
        asked.time = chance(random, 0.5) ? self->now - roll(random, 1, ROOM_HISTORY_MS / 2) : 0;
        match_command(self, (room_input){INPUT_FIND_AGENTS, .find_agents = asked});
    }
    self->zones.next_change = self->now + roll(random, 1, 600);
}
