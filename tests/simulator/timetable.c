// The battle server's part in a harbour match: it runs the ferry, the lift and the turntable.
#include "simulator/director.h"

#define STEP_MS 100
#define FERRY_WAY_M 28
#define FERRY_YAW 0.3
#define LIFT_RISE_M 6

enum {
    FERRY = 1,
    LIFT,
    TURNTABLE
};

// Stops are at whole numbers: the ferry and the lift have two, and the turntable one each quarter.
static place_part_input pose_at(const sim_match *self, uint32_t part, double way) {
    const map_generation *map = self->ground->map;
    point3 at = map_part_placement(map, part).position;
    at.x += part == FERRY ? FERRY_WAY_M * way : 0;
    at.y += part == LIFT ? LIFT_RISE_M * way : 0;
    double yaw = part == FERRY ? FERRY_YAW * sin(M_PI * way) : part == TURNTABLE ? M_PI_2 * way : 0;
    return (place_part_input){.part = map_part_name(map, part),
                              .position = {true, point3_to_mm(at)},
                              .rotation = {true, {0, sin(yaw / 2), 0, cos(yaw / 2)}}};
}

// One glide, several that take over from each other, or steps. Steps would lay the turntable's
// corners over the quay.
static void plan_trip(sim_match *self, uint32_t part, trip *own) {
    random_state *random = &self->random;
    uint32_t takes = roll(random, 1500, 8000);
    own->from = own->to;
    own->to = part != TURNTABLE ? 1 - own->from : own->from + (chance(random, 0.8) ? 1 : -1);
    own->glides = part == TURNTABLE || chance(random, 0.6);
    own->leg_ms = !own->glides          ? STEP_MS
                  : chance(random, 0.5) ? takes
                                        : roll(random, STEP_MS, 1000);
    own->legs = takes / own->leg_ms;
    own->done = 0;
}

static void next_leg(sim_match *self, uint32_t part, trip *own) {
    if (own->done == own->legs)
        plan_trip(self, part, own);
    own->done++;
    place_part_input leg =
        pose_at(self, part, own->from + (double)(own->to - own->from) * own->done / own->legs);
    leg.duration = own->glides ? own->leg_ms : 0;
    match_command(self, (room_input){.kind = INPUT_PLACE_PART, .place_part = leg});
    // A battle server's tick is a little early or late. Late, it lets the part dock on its way.
    own->next = self->now + own->leg_ms - 15 + roll(&self->random, 0, part == TURNTABLE ? 14 : 20);
    if (own->done == own->legs && chance(&self->random, 0.8))
        own->next += roll(&self->random, 200, 4000);
}

void timetable_run(sim_match *self) {
    for (uint32_t part = FERRY; part <= TURNTABLE; part++) {
        trip *own = &self->trips[part];
        if (!own->next)
            own->next = self->now + roll(&self->random, 1, 3000);
        else if (self->now >= own->next)
            next_leg(self, part, own);
    }
}

vec3 timetable_pick_ground(sim_match *self) {
    uint32_t part = random_below(&self->random, HARBOUR_PART_COUNT);
    frame_id frame = part ? frame_of_part(part) : WORLD_FRAME;
    const map_generation *map = room_current_map(self->room).map;
    vec3 centre = point3_to_mm(map_part_placement(map, part).position);
    nav_spot spot = {centre, NAV_NONE};
    level_pick_spot(map_view_in(map, 0, frame), &self->random, centre, 8000, NAV_NONE, &spot);
    return match_in_frame(self, spot.position, frame, WORLD_FRAME);
}
