// Every agent is tried against every zone in every millisecond.
#include "simulator/referee.h"

#include "support/shape_distance.h"

#define ROUNDING_MM 10
// Slopes are followed in steps.
#define HEIGHT_DOUBT_MM 200
#define SURELY_SAME_FLOOR_MM 800
#define WALKING_STEP_MM 50
#define SPEED_HOLD_MS 200

static certainty try_point(const nav_shape *shape, vec3 origin, vec3 point, double radius) {
    vec3 offset = {point.x - origin.x, point.y - origin.y, point.z - origin.z};
    if (vec3_distance_xz(offset, shape->centre) > nav_shape_reach(shape) + radius + ROUNDING_MM)
        return SURELY_NOT;
    double distance = shape_distance(shape, offset.x, offset.z) - radius;
    double rise = abs(offset.y - shape->centre.y);
    if (distance > ROUNDING_MM || (shape->height && rise > shape->height + HEIGHT_DOUBT_MM))
        return SURELY_NOT;
    bool is_level = rise < (shape->height ? shape->height - HEIGHT_DOUBT_MM : SURELY_SAME_FLOOR_MM);
    return distance < -ROUNDING_MM && is_level ? SURELY : PERHAPS;
}

static bool is_of(const sim_match *self, uint32_t teams, uint32_t agent) {
    return !teams || teams & match_teams(self, agent);
}

static vec3 position_at(const sim_match *self, uint32_t agent, uint64_t time) {
    return agent ? self->zones.positions[time % ROOM_HISTORY_MS][agent] : (vec3){0};
}

void zones_hear_crossing(sim_match *self, const crossing_event *made) {
    seen_zone *zone = &self->zones.seen[made->zone_id];
    if (made->entered == zone->holds[made->agent_id] || made->time != self->now)
        match_fault(self, FAULT_ZONE, made->agent_id, "a crossing of zone %u out of turn",
                    made->zone_id);
    if (made->entered && !zone->terms.agent_id &&
        try_point(&zone->shape, (vec3){0}, made->position, 0) == SURELY_NOT)
        match_fault(self, FAULT_ZONE, made->agent_id, "it entered zone %u outside it",
                    made->zone_id);
    zone->holds[made->agent_id] = made->entered;
    zone->crossed[made->agent_id] = self->now;
    self->zones.crossed[made->agent_id] = self->now;
    self->total->crossings++;
    if (zone->terms.conceals)
        fog_hear_brush(self);
}

static void check_found(sim_match *self, const find_agents_input *asked,
                        const positions_answer *answer) {
    const nav_shape *shape = &((const shape_input *)asked->shape.source)->shape;
    uint32_t found = 0;
    for (uint32_t i = 0; i < answer->count; i++)
        found |= 1u << answer->agent_ids[i];
    for (uint32_t id = 1; id <= AGENT_COUNT && answer->time > self->zones.since; id++) {
        const dossier *notes = &self->dossiers[id];
        vec3 at = answer->time < self->now ? position_at(self, id, answer->time)
                                           : match_to_wire(self, match_position(self, id)).value;
        uint32_t radius = id <= BOT_COUNT ? PLAYER_RADIUS_MM : self->crowd.radius;
        radius = radius ? radius : self->profiles[notes->profile].ground.radius;
        // The dossier has only what players were told of its condition.
        agent_facts facts;
        bool is_dead =
            room_agent_facts(self->room, id, &facts) && facts.state.condition == CONDITION_DEAD;
        certainty truth = is_of(self, asked->teams, id)
                              ? try_point(shape, (vec3){0}, at, is_dead ? 0 : radius)
                              : SURELY_NOT;
        if (truth == (found >> id & 1 ? SURELY_NOT : SURELY))
            match_fault(self, FAULT_ZONE, id, "find_agents %s it",
                        found >> id & 1 ? "found" : "missed");
    }
}

void zones_hear_reply(sim_match *self, const room_input *input, const room_reply *reply) {
    if (input->kind == INPUT_SET_ZONE) {
        seen_zone *zone = &self->zones.seen[input->set_zone.zone_id];
        zone->terms = input->set_zone;
        zone->shape = ((const shape_input *)input->set_zone.shape.source)->shape;
        self->fog.is_clear &= !zone->terms.conceals;
        zone->since = self->now;
        zone->ends = zone->terms.lifetime ? self->now + zone->terms.lifetime : ROOM_NEVER;
    } else if (input->kind == INPUT_REMOVE_ZONE) {
        self->zones.seen[input->remove_zone.zone_id].ends = self->now;
    } else if (input->kind == INPUT_SET_SPEED || input->kind == INPUT_SPAWN_AGENT) {
        self->zones.speeds[agent_named_by(input)] =
            input->kind == INPUT_SET_SPEED ? input->set_speed.speed : STEADY_SPEED;
    } else if (input->kind == INPUT_FIND_AGENTS) {
        check_found(self, &input->find_agents, &reply->positions);
    }
}

// It may have gone right through since the millisecond before.
static bool has_passed_through(const sim_match *self, const seen_zone *zone, uint32_t id) {
    vec3 from = position_at(self, id, self->now - 1), to = position_at(self, id, self->now);
    vec3 middle = {(from.x + to.x) / 2, (from.y + to.y) / 2, (from.z + to.z) / 2};
    return !zone->terms.agent_id && zone->since + 1 < self->now &&
           vec3_distance(from, to) < WALKING_STEP_MM &&
           self->dossiers[id].move.fields.start_time + 1 < self->now &&
           try_point(&zone->shape, (vec3){0}, middle, 0) == SURELY;
}

static void check_pair(sim_match *self, const seen_zone *zone, uint32_t id) {
    uint32_t carrier = zone->terms.agent_id;
    bool may_hold = self->now < zone->ends && id != carrier && is_of(self, zone->terms.teams, id);
    certainty truth = may_hold ? try_point(&zone->shape, position_at(self, carrier, self->now),
                                           position_at(self, id, self->now), 0)
                               : SURELY_NOT;
    if (truth == (zone->holds[id] ? SURELY_NOT : SURELY))
        match_fault(self, FAULT_ZONE, id, "it is %s zone %u, and nobody was told",
                    zone->holds[id] ? "out of" : "in", zone->terms.zone_id);
    else if (may_hold && !zone->holds[id] && zone->crossed[id] + 1 < self->now &&
             has_passed_through(self, zone, id))
        match_fault(self, FAULT_ZONE, id, "its passing through zone %u was missed",
                    zone->terms.zone_id);
}

uint32_t zones_give_speed(const sim_match *self, uint32_t id) {
    uint32_t slow = 100, haste = 100;
    for (const seen_zone *zone = self->zones.seen; zone <= self->zones.seen + SIM_ZONE_LIMIT;
         zone++)
        if (zone->holds[id] && zone->terms.speed_percent) {
            slow = SMALLER(slow, zone->terms.speed_percent);
            haste = LARGER(haste, zone->terms.speed_percent);
        }
    return (self->zones.speeds[id] * slow * haste + 5000) / 10000;
}

static certainty stands_in(const sim_match *self, const seen_zone *zone, uint32_t id) {
    vec3 origin = {0}, at = {0};
    room_agent_position(self->room, zone->terms.agent_id, &origin);
    room_agent_position(self->room, id, &at);
    return id == zone->terms.agent_id ? SURELY_NOT : try_point(&zone->shape, origin, at, 0);
}

certainty zones_let_see(const sim_match *self, uint32_t eye, uint32_t id) {
    certainty is_concealed = SURELY_NOT, is_shared = SURELY_NOT;
    const uint32_t *awaited = self->dossiers[0].awaited;
    if (awaited[INPUT_SET_ZONE] || awaited[INPUT_REMOVE_ZONE])
        return PERHAPS;
    for (const seen_zone *zone = self->zones.seen; zone <= self->zones.seen + SIM_ZONE_LIMIT;
         zone++) {
        if (!zone->terms.conceals || self->now >= zone->ends || !is_of(self, zone->terms.teams, id))
            continue;
        certainty hides = stands_in(self, zone, id);
        certainty shows = hides ? stands_in(self, zone, eye) : SURELY_NOT;
        is_concealed = LARGER(is_concealed, hides);
        is_shared = LARGER(is_shared, SMALLER(hides, shows));
    }
    return LARGER(is_shared, (certainty)(SURELY - is_concealed));
}

// A claim saves the most if it skips ground of the strongest slow.
void zones_hear_claim(sim_match *self, uint32_t id, double jump) {
    uint32_t slow = 100;
    bool has_speed_zone = false;
    for (const seen_zone *zone = self->zones.seen; zone <= self->zones.seen + SIM_ZONE_LIMIT;
         zone++)
        if (zone->terms.speed_percent && self->now <= zone->ends) {
            slow = SMALLER(slow, zone->terms.speed_percent);
            has_speed_zone = true;
        }
    bool was_in_one = self->now < self->zones.crossed[id] + ROOM_HISTORY_MS;
    if ((has_speed_zone || was_in_one) && self->zones.speeds[id])
        self->zones.toll_limits[id] += jump * 1e5 / (self->zones.speeds[id] * slow);
}

static void check_speed(sim_match *self, uint32_t id) {
    uint32_t due = zones_give_speed(self, id), told = self->dossiers[id].pace.speed;
    bool pays_toll = told < due && self->now > self->zones.crossed[id] + SPEED_HOLD_MS;
    // It pays with the share of its speed that it goes without.
    self->zones.toll_limits[id] -= pays_toll ? 1 - (double)told / due : 0;
    if (told > due || (pays_toll && self->zones.toll_limits[id] < 0))
        match_fault(self, FAULT_ZONE, id, "its speed is %u where its zones give %u", told, due);
}

void zones_check(sim_match *self) {
    zone_log *log = &self->zones;
    if (!log->since)
        return;
    match_apply(self, &(room_input){.kind = INPUT_ADVANCE});
    for (uint32_t id = 1; id <= AGENT_COUNT; id++)
        room_agent_position(self->room, id, &log->positions[self->now % ROOM_HISTORY_MS][id]);
    for (uint32_t id = 1; id <= AGENT_COUNT; id++) {
        for (uint32_t zone = 1; zone <= SIM_ZONE_LIMIT; zone++)
            check_pair(self, &log->seen[zone], id);
        if (id <= BOT_COUNT)
            check_speed(self, id);
    }
}
