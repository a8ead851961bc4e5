#include "simulator/director.h"

#define SPAWN_RADIUS_MM 20000
#define PLATFORM_STEP_MS 100

static vec3 pick_spawn(sim_match *self, uint32_t id, vec3 centre) {
    frame_id frame = self->dossiers[id].frame;
    nav_spot spot;
    if (self->ground->is_harbour &&
        (!self->dossiers[id].move.route.count || chance(&self->random, 0.5)))
        return timetable_pick_ground(self);
    return level_pick_spot(match_view(self, id), &self->random,
                           match_in_frame(self, centre, WORLD_FRAME, frame), SPAWN_RADIUS_MM,
                           NAV_NONE, &spot)
               ? match_in_frame(self, spot.position, frame, WORLD_FRAME)
               : centre;
}

// Play starts by a link or a door, where the rules are hardest.
static vec3 pick_centre(sim_match *self) {
    const nav_view *view = map_view(self->ground->map, 1);
    const nav_surface *surface = view->surface;
    for (;;) {
        uint32_t polygon =
            chance(&self->random, 0.5)
                ? surface->landings.items[random_below(&self->random, surface->landings.count)]
                      .spots[0]
                      .polygon
                : random_below(&self->random, surface->polygon_count);
        if (nav_is_open(view, polygon))
            return nav_centre(surface, polygon).position;
    }
}

void director_open(sim_match *self) {
    vec3 centre = pick_centre(self);
    self->crowd.radius = hash_u64(self->seed) % 2 ? PLAYER_RADIUS_MM / 2 : 0;
    for (uint32_t id = 1; id <= BOT_COUNT; id++) {
        match_command(self,
                      (room_input){INPUT_ADMIT_PLAYER,
                                   .admit_player = {id, team_of(id), id == self->fog.spectator}});
        match_apply(self, &(room_input){.kind = INPUT_PLAYER_CONNECTED, .player_id = id});
    }
    for (uint32_t id = 1; id <= AGENT_COUNT; id++) {
        bool has_engine = id <= BOT_COUNT && self->bots[id].style == STYLE_DETOUR;
        self->dossiers[id].profile = !has_engine && chance(&self->random, 0.25);
        spawn_agent_input spawn = {.agent_id = id, .owner = id <= BOT_COUNT ? id : 0};
        spawn.profile = self->profiles[self->dossiers[id].profile].name;
        spawn.position = match_to_wire(self, pick_spawn(self, id, centre));
        spawn.speed = STEADY_SPEED;
        spawn.traits = self->fog.traits[id];
        spawn.traits.radius = id <= BOT_COUNT ? PLAYER_RADIUS_MM : self->crowd.radius;
        match_command(self, (room_input){.kind = INPUT_SPAWN_AGENT, .spawn_agent = spawn});
        self->fog.spawned = id;
    }
}

static void change_speed(sim_match *self, uint32_t id) {
    static const uint32_t speeds[] = {5000, 5000, 5000, 5000, 5000, 5000, 1000,  1000,
                                      2500, 3500, 3500, 6500, 7500, 7500, 10000, 0};
    uint32_t speed = speeds[random_below(&self->random, COUNT_OF(speeds))];
    match_command(self, (room_input){.kind = INPUT_SET_SPEED, .set_speed = {id, speed}});
}

static void hold(sim_match *self, uint32_t id) {
    set_condition_input held = {id, chance(&self->random, 0.8) ? CONDITION_ROOTED : CONDITION_DEAD,
                                roll(&self->random, 20, 1500)};
    match_command(self, (room_input){.kind = INPUT_SET_CONDITION, .set_condition = held});
}

static void knock_back(sim_match *self, uint32_t id) {
    move_intent push = {.agent_id = id, .strategy = STRATEGY_KNOCKBACK, .relative = true};
    push.target.is_set = true;
    push.target.value.x = round_to_int(spread(&self->random, -4000, 4000));
    push.target.value.z = round_to_int(spread(&self->random, -4000, 4000));
    push.speed = roll(&self->random, 6000, 20000);
    match_command(self, (room_input){.kind = INPUT_MOVE_AGENT, .move_agent.intent = push});
}

static void send_somewhere(sim_match *self, uint32_t id, move_strategy strategy) {
    move_intent order = {.agent_id = id, .strategy = strategy};
    order.target = match_to_wire(self, pick_spawn(self, id, match_position(self, id)));
    if (id > BOT_COUNT && strategy == STRATEGY_NAV_MOVE && chance(&self->random, 0.5)) {
        order.target_agent = roll(&self->random, 1, BOT_COUNT);
        order.target_agent = self->crowd.radius ? 1 + order.target_agent % 2 : order.target_agent;
        order.stopping_distance = roll(&self->random, 0, 2000);
    }
    match_command(self, (room_input){.kind = INPUT_MOVE_AGENT, .move_agent.intent = order});
}

static void order_plainly(sim_match *self, uint32_t id, move_intent order) {
    order.agent_id = id;
    match_command(self, (room_input){.kind = INPUT_MOVE_AGENT, .move_agent.intent = order});
}

// The prey is kept running, so that the chase has steps.
static void order_chase(sim_match *self, uint32_t id) {
    uint32_t prey = BOT_COUNT + 1 + id % 2;
    const agent_move *its = &self->dossiers[prey].move.fields;
    if (self->now >= its->start_time + its->duration)
        order_plainly(self, prey,
                      (move_intent){.strategy = STRATEGY_NAV_MOVE,
                                    .target = match_to_wire(
                                        self, pick_spawn(self, prey, match_position(self, prey)))});
    order_plainly(self, id, (move_intent){.strategy = STRATEGY_NAV_MOVE, .target_agent = prey});
}

// A fear or a taunt, with the order before or after the condition.
static void take_command(sim_match *self, uint32_t id) {
    room_input spell = {INPUT_SET_CONDITION,
                        .set_condition = {id, CONDITION_COMMANDED, roll(&self->random, 20, 2500)}};
    bool orders_first = chance(&self->random, 0.3);
    if (!orders_first)
        match_command(self, spell);
    if (chance(&self->random, 0.4))
        order_chase(self, id);
    else
        order_plainly(self, id,
                      (move_intent){.strategy = STRATEGY_NAV_MOVE,
                                    .target_agent = id % AGENT_COUNT + 1,
                                    .flee = roll(&self->random, 2000, 12000)});
    if (orders_first)
        match_command(self, spell);
}

static void send_on_errand(sim_match *self, uint32_t id) {
    move_intent order = {.strategy = STRATEGY_NAV_MOVE, .loop = chance(&self->random, 0.4)};
    order.target = match_to_wire(self, pick_spawn(self, id, match_position(self, id)));
    order.range = order.loop ? 0 : roll(&self->random, 0, 5000);
    if (order.loop || chance(&self->random, 0.5)) {
        self->waypoints[id] =
            match_to_wire(self, pick_spawn(self, id, match_position(self, id))).value;
        order.waypoints = (point_list){&self->waypoints[id], 1, NULL};
    }
    order_plainly(self, id, order);
}

void director_oblige(sim_match *self, uint32_t id, provocation asked) {
    if (asked == PROVOKE_FOLLOW)
        order_chase(self, id);
    else if (asked == PROVOKE_WALK)
        send_somewhere(self, id, STRATEGY_NAV_MOVE);
    else if (asked == PROVOKE_STOP)
        order_plainly(self, id, (move_intent){.strategy = STRATEGY_STOP});
    else if (asked == PROVOKE_FEAR)
        take_command(self, id);
    else if (asked == PROVOKE_ROOT)
        match_command(
            self, (room_input){INPUT_SET_CONDITION, .set_condition = {id, CONDITION_ROOTED, 1}});
    else
        order_plainly(self, id, (move_intent){.sync = SYNC_UPDATE, .face = {true, {1000, 0, 0}}});
}

static void give_grant(sim_match *self, uint32_t id) {
    static const move_strategy kinds[] = {STRATEGY_DASH, STRATEGY_DASH, STRATEGY_JUMP,
                                          STRATEGY_TELEPORT};
    grant_input terms = {.agent_id = id, .grant_id = ++self->grant_count};
    terms.strategy = kinds[random_below(&self->random, COUNT_OF(kinds))];
    terms.range = roll(&self->random, 3000, 12000);
    terms.speed = roll(&self->random, 10000, 30000);
    terms.lifetime = chance(&self->random, 0.1) ? roll(&self->random, 500, 3000) : 0;
    terms.stop_on_contact = terms.strategy == STRATEGY_DASH && chance(&self->random, 0.6);
    terms.land_anywhere = chance(&self->random, 0.3);
    match_command(self, (room_input){.kind = INPUT_GRANT, .grant = terms});
}

static void revoke_grant(sim_match *self, uint32_t id) {
    const dossier *notes = &self->dossiers[id];
    if (notes->grants.count)
        match_command(
            self, (room_input){.kind = INPUT_REVOKE_GRANT,
                               .revoke_grant = {id, array_last(&notes->grants)->terms.grant_id}});
}

static void hide(sim_match *self, uint32_t id) {
    uint32_t teams = chance(&self->random, 0.5) ? roll(&self->random, 1, 7) : 0;
    match_command(self, (room_input){.kind = INPUT_SET_VISIBILITY, .set_visibility = {id, teams}});
}

static void change_profile(sim_match *self, uint32_t id) {
    const char *name = self->profiles[!self->dossiers[id].profile].name;
    match_command(self, (room_input){.kind = INPUT_SET_PROFILE, .set_profile = {id, name}});
}

static void act_on(sim_match *self, uint32_t id) {
    uint32_t pick = random_below(&self->random, 100);
    if (pick < 3)
        director_oblige(self, id,
                        id > BOT_COUNT ? PROVOKE_UPDATE
                                       : random_below(&self->random, PROVOCATION_COUNT));
    else if (pick < 6)
        take_command(self, id);
    else if (pick < 8)
        send_on_errand(self, id);
    else if (pick < 42)
        change_speed(self, id);
    else if (pick < 50)
        hold(self, id);
    else if (pick < 57)
        knock_back(self, id);
    else if (pick < 61)
        send_somewhere(self, id, STRATEGY_TELEPORT);
    else if (pick < 71)
        hide(self, id);
    else if (pick < 73 && self->changes_ground)
        change_profile(self, id);
    else if (pick < 75 || id > BOT_COUNT)
        send_somewhere(self, id, STRATEGY_NAV_MOVE);
    else if (pick < 77)
        revoke_grant(self, id);
    else
        give_grant(self, id);
}

static void move_platform(sim_match *self, const map_generation *map) {
    uint32_t part = map_find_part(map, "platform");
    vec3 at = point3_to_mm(map_plan_of(map)->parts.items[part].placement.position);
    place_part_input step = {.part = "platform", .removed = chance(&self->random, 0.05)};
    at.x += round_to_int(spread(&self->random, 0, 1000));
    at.z += round_to_int(spread(&self->random, -1000, 1000));
    step.position = (optional_vec3){true, at};
    double half_turn = spread(&self->random, -0.4, 0.4);
    step.rotation.is_set = chance(&self->random, 0.3);
    step.rotation.value = (quaternion){0, sin(half_turn), 0, cos(half_turn)};
    match_command(self, (room_input){.kind = INPUT_PLACE_PART, .place_part = step});
}

static void change_ground(sim_match *self) {
    const map_generation *map = room_current_map(self->room).map;
    uint32_t pick = random_below(&self->random, 100);
    if (self->platform_steps || pick < 25) {
        move_platform(self, map);
        self->platform_steps =
            self->platform_steps ? self->platform_steps - 1 : roll(&self->random, 0, 10);
    } else if (pick < 35) {
        map_field next = {"", self->ground->map, self->settings};
        if (map_plan_of(map) == map_plan_of(next.generation))
            next.generation = self->ground->other_map;
        match_command(self, (room_input){.kind = INPUT_CHANGE_MAP, .change_map.map = next});
    } else {
        uint32_t door = random_below(&self->random, map_door_count(map));
        set_door_input flip = {map_door_name(map, door), !map_door_is_closed(map, door)};
        match_command(self, (room_input){.kind = INPUT_SET_DOOR, .set_door = flip});
    }
    self->next_change =
        self->now + (self->platform_steps ? PLATFORM_STEP_MS : roll(&self->random, 200, 5000));
}

void director_act(sim_match *self) {
    for (uint32_t id = 1; id <= AGENT_COUNT; id++)
        if (self->now >= self->next_command[id]) {
            act_on(self, id);
            self->next_command[id] =
                self->now + roll(&self->random, 1, chance(&self->random, 0.3) ? 400 : 3000);
        }
    if (self->changes_ground && self->now >= self->next_change)
        change_ground(self);
    if (self->obstacles.interval && self->now >= self->obstacles.next_change)
        director_change_obstacles(self);
    if (self->zones.since && self->now >= self->zones.next_change)
        director_change_zones(self);
}
