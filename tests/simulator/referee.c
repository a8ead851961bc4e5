// Answers, rights and false corrections.
#include "simulator/referee.h"

#include <string.h>

#include "nav/locate.h"

#define ROUNDING_MM 5
#define BURST_TURNS 12
// A client's frame and a worker's delay.
#define DAWDLE_MS 100
// No leash, stall and grants together come to this.
#define BEYOND_EXCUSE_MM 100000
#define DOOR_STEP_MM 50
#define STALL_MS 2000

void referee_note_request(sim_match *self, uint32_t player, const move_intent *intent) {
    dossier *notes = &self->dossiers[player];
    array_push(&notes->requests,
               {*intent, self->now, 0, riders_oldest_epoch(self, player, intent)});
    if (self->ground->is_harbour)
        riders_note_request(self, player, array_last(&notes->requests));
    self->total->requests++;
    self->requests++;
}

void referee_note_command(sim_match *self, const room_input *input) {
    if (agent_named_by(input))
        self->dossiers[agent_named_by(input)].awaited[input->kind]++;
}

static seen_request *note_answer(sim_match *self, uint32_t player, uint32_t sequence) {
    seen_request *request = &self->dossiers[player].requests.items[sequence - 1];
    request->answers++;
    self->answers++;
    return request;
}

static bool may_be_unaware(const sim_match *self, uint32_t id) {
    const dossier *notes = &self->dossiers[id];
    uint64_t lag = connection_worst_round_trip(self->bots[id].up.quality) + DAWDLE_MS;
    return self->now <= notes->surprised + lag &&
           (!self->ground->is_harbour || self->now <= notes->unsettled + lag);
}

static seen_grant *find_grant(dossier *notes, uint32_t grant_id) {
    for (uint32_t i = 0; i < notes->grants.count; i++)
        if (notes->grants.items[i].terms.grant_id == grant_id)
            return &notes->grants.items[i];
    return NULL;
}

static bool is_in_shut_door(const sim_match *self, uint32_t polygon) {
    const map_generation *map = room_current_map(self->room).map;
    const nav_surface *surface = map_surface(map);
    for (uint32_t door = 0; door < surface->doors.count; door++)
        for (uint32_t i = 0; i < surface->doors.items[door].regions.count; i++)
            if (map_door_is_closed(map, door) && surface->doors.items[door].regions.items[i] ==
                                                     nav_polygon_at(surface, polygon)->region)
                return true;
    return false;
}

// A leap passes over obstacles.
static const nav_view *view_for_leaps(const sim_match *self, uint32_t id) {
    return map_bare_view_in(room_current_map(self->room).map, self->dossiers[id].profile,
                            self->dossiers[id].frame);
}

static bool passes_shut_door(const sim_match *self, const told_move *move) {
    const nav_view *view = view_for_leaps(self, move->fields.agent_id);
    for (uint32_t along = 0; along < move->fields.distance; along += DOOR_STEP_MM) {
        vec3 point = trail_at(&move->route, along).point;
        nav_spot near;
        if (nav_nearest_of_any(view->surface, point, 300, &near) &&
            vec3_distance_xz(near.position, point) < 1 && is_in_shut_door(self, near.polygon) &&
            !nav_sample(view, point, 20, 1000, &near))
            return true;
    }
    return false;
}

static void check_leap(sim_match *self, const told_move *move, const seen_request *request) {
    uint32_t id = move->fields.agent_id;
    seen_grant *held = find_grant(&self->dossiers[id], move->fields.grant_id);
    self->total->leaps++;
    if (!held || held->lapses <= request->arrived ||
        held->terms.strategy != move->fields.strategy) {
        match_fault(self, FAULT_PRIVILEGE, id, "a leap with no grant");
        return;
    }
    held->lapses = 0;
    vec3 from = move->route.items[0].point, to = array_last(&move->route)->point;
    if (!held->terms.land_anywhere && (move->frame != self->dossiers[id].frame ||
                                       isinf(shortest_walk(view_for_leaps(self, id), self->scratch,
                                                           from, to, COORDINATE_LIMIT_MM))))
        match_fault(self, FAULT_PRIVILEGE, id, "a leap to ground that it could not have walked to");
    if (!held->terms.land_anywhere && passes_shut_door(self, move))
        match_fault(self, FAULT_PRIVILEGE, id, "a leap through a shut door");
    double length = vec3_distance_xz(from, to);
    if (length > held->terms.range + ROUNDING_MM || move->fields.speed > held->terms.speed)
        match_fault(self, FAULT_PRIVILEGE, id, "a leap of %.0f mm is beyond its grant", length);
}

static void check_rights(sim_match *self, const told_move *move, const seen_request *request) {
    uint32_t id = move->fields.agent_id;
    dossier *notes = &self->dossiers[id];
    if (told_move_runs_to_end(move))
        check_leap(self, move, request);
    else if (move->fields.speed > LARGER(notes->pace.speed, zones_give_speed(self, id)) &&
             !notes->awaited[INPUT_SET_SPEED])
        match_fault(self, FAULT_PRIVILEGE, id, "a walk above the agent's speed");
    if (notes->pace.rooted)
        match_fault(self, FAULT_PRIVILEGE, id, "a move while rooted or commanded");
    if (request->intent.source.is_set && request->intent.epoch < request->epoch &&
        notes->lost_at + STALL_MS < request->arrived)
        match_fault(self, FAULT_PRIVILEGE, id, "a claim on an old epoch");
    // A change of ground may end a leap early, and then what waited starts at once.
    if (told_move_runs_to_end(&notes->move) && notes->surprised != self->now &&
        move->fields.start_time < notes->move.fields.start_time + notes->move.fields.duration)
        match_fault(self, FAULT_PRIVILEGE, id, "a leap was cut short by input");
    double turn = 1000.0 / self->settings.movement.moves_per_second;
    notes->turns_owed = fmax(notes->turns_owed, (double)move->fields.start_time) + turn;
    if (notes->turns_owed > (double)self->now + BURST_TURNS * turn)
        match_fault(self, FAULT_PRIVILEGE, id, "more than moves_per_second");
}

static void check_obedience(sim_match *self, const told_move *move, const seen_request *request) {
    const move_intent intent = riders_intent(self, request), *asked = &intent;
    uint32_t id = move->fields.agent_id;
    // What waited behind a charge starts where that was stopped.
    if (self->is_cheat[id] || may_be_unaware(self, id) ||
        request->arrived <= self->dossiers[id].touched)
        return;
    vec3 start =
        match_in_frame(self, move->route.items[0].point, move->frame, self->dossiers[id].frame);
    if (!(move->fields.corrections & CORRECTION_SOURCE_REPLACED) &&
        vec3_distance_xz(start, asked->source.value) > ROUNDING_MM)
        match_fault(self, FAULT_FALSE_CORRECTION, id, "the move does not start at the claim");
    // A part may have brought an obstacle over the target.
    if (asked->strategy == STRATEGY_NAV_MOVE &&
        !obstacles_may_cover(self, id, asked->target.value) &&
        vec3_distance_xz(array_last(&move->route)->point, asked->target.value) > ROUNDING_MM)
        match_fault(self, FAULT_LOST_INPUT, id, "the move does not end at the target");
}

// In the world, since the two may be on parts that glide apart.
static double gap_to_claim(const sim_match *self, const told_move *move,
                           const seen_request *request) {
    frame_id named = riders_frame_named(self, &request->intent);
    return vec3_distance_xz(
        match_in_frame(self, riders_intent(self, request).source.value, named, WORLD_FRAME),
        match_in_frame(self, move->route.items[0].point, move->frame, WORLD_FRAME));
}

static void hear_move(sim_match *self, const agent_move *fields) {
    uint32_t id = fields->agent_id;
    dossier *notes = &self->dossiers[id];
    told_move move = {0};
    told_move_set(&move, fields, match_base_offset(self));
    move.starts_aloft = !fields->sequence && fields->sync == SYNC_UPDATE &&
                        move.route.items[0].aloft && told_move_at(&notes->move, self->now).aloft;
    if (fields->version <= notes->move.fields.version)
        match_fault(self, FAULT_LOST_INPUT, id, "an older move came after a newer one");
    if (self->ground->is_harbour)
        riders_note_move(self, &move);
    bool epoch_rose = fields->epoch != notes->move.fields.epoch;
    if (epoch_rose && !(fields->corrections & CORRECTION_SOURCE_REPLACED))
        notes->interrupted = self->now;
    else if (epoch_rose && !self->is_cheat[id] && may_be_unaware(self, id))
        self->total->put_back++;
    else if (epoch_rose && !self->is_cheat[id])
        match_fault(self, FAULT_FALSE_CORRECTION, id, "its source was replaced");
    const seen_request *request = fields->sequence ? note_answer(self, id, fields->sequence) : NULL;
    if (request) {
        check_rights(self, &move, request);
        check_obedience(self, &move, request);
        if (fields->corrections & CORRECTION_SOURCE_REPLACED && notes->blamed < request->arrived &&
            gap_to_claim(self, &move, request) > BEYOND_EXCUSE_MM)
            match_fault(self, FAULT_PRIVILEGE, id,
                        "a claim that nothing explains was no violation");
        *(self->is_cheat[id] ? &self->total->cheating_claims : &self->total->honest_claims) +=
            request->intent.source.is_set;
        self->total->rider_claims +=
            !self->is_cheat[id] && request->intent.source.is_set && request->intent.part;
        self->total->link_moves += fields->link_segment_count > 0;
    }
    walks_check_move(self, &move, request);
    obstacles_check_move(self, &move);
    array_free(&notes->move.route);
    notes->move = move;
    notes->frame = move.frame;
    const seen_grant *spent = request ? find_grant(notes, fields->grant_id) : NULL;
    orders_hear_move(self, id, spent ? &spent->terms : NULL);
}

static bool had_cause(sim_match *self, uint32_t id, const seen_request *request,
                      reason_code reason) {
    dossier *notes = &self->dossiers[id];
    const seen_grant *held = find_grant(notes, request->intent.grant_id);
    switch (reason) {
    case REASON_STALE_VERSION:
        return notes->awaited[INPUT_MOVE_AGENT] || notes->interrupted >= request->arrived ||
               (!held && request->intent.sequence < notes->requests.count);
    case REASON_STALE_EPOCH:
        return request->intent.epoch < riders_oldest_epoch(self, id, &request->intent) ||
               (request->intent.epoch != notes->move.fields.epoch && may_be_unaware(self, id));
    case REASON_IMMOBILE:
        // Unlike a root, a speed of 0 raises no epoch to stop a client that has just set out.
        if (!notes->pace.speed)
            notes->surprised = notes->unsettled = self->now;
        return notes->pace.rooted || !notes->pace.speed || notes->interrupted >= request->arrived ||
               notes->move.fields.strategy == STRATEGY_KNOCKBACK ||
               notes->awaited[INPUT_MOVE_AGENT] || notes->awaited[INPUT_SET_CONDITION];
    case REASON_STRATEGY_FORBIDDEN:
        // A client that set out on the leap is not where the server has it.
        notes->surprised = notes->unsettled = self->now;
        return !held || held->lapses <= self->now;
    case REASON_INCOMPLETE_PATH:
        return may_be_unaware(self, id) ||
               isinf(shortest_walk(match_view(self, id), self->scratch,
                                   riders_intent(self, request).source.value,
                                   riders_intent(self, request).target.value, 1e7));
    case REASON_OFF_MESH:
        // A leap to ground that moves against its own may miss.
        return may_be_unaware(self, id) || (self->ground->is_harbour && held);
    case REASON_MAP_MISMATCH:
        return may_be_unaware(self, id);
    default:
        return false;
    }
}

static void hear_rejection(sim_match *self, uint32_t player, const move_rejected *rejected) {
    const seen_request *request = note_answer(self, player, rejected->sequence);
    if (!self->is_cheat[player] && !had_cause(self, player, request, rejected->refusal.reason))
        match_fault(self, FAULT_LOST_INPUT, player, "request %u was refused as %s with no cause",
                    rejected->sequence, reason_name(rejected->refusal.reason));
}

static void hear_reply(sim_match *self, const room_reply *reply) {
    command *sent = &self->commands.items[reply->tag.id];
    const room_input *input = &sent->input;
    sent->answers++;
    self->answers++;
    if (agent_named_by(input))
        self->dossiers[agent_named_by(input)].awaited[input->kind]--;
    if (reply->refusal.reason)
        return;
    zones_hear_reply(self, input, reply);
    if (input->kind == INPUT_MOVE_AGENT && !input->move_agent.intent.strategy &&
        reply->move->strategy > STRATEGY_ROTATION) {
        match_fault(self, FAULT_PRIVILEGE, reply->move->agent_id,
                    "an UPDATE repeated a leap or a push, or the owner's request");
    } else if (input->kind == INPUT_GRANT) {
        uint64_t lapses = input->grant.lifetime ? self->now + input->grant.lifetime : ROOM_NEVER;
        array_push(&self->dossiers[agent_named_by(input)].grants, {input->grant, lapses});
    } else if (input->kind == INPUT_REVOKE_GRANT) {
        find_grant(&self->dossiers[agent_named_by(input)], input->revoke_grant.grant_id)->lapses =
            0;
    } else if (input->kind == INPUT_SET_CONDITION &&
               input->set_condition.condition == CONDITION_DEAD) {
        self->dossiers[agent_named_by(input)].grants.count = 0;
    } else if (input->kind == INPUT_SET_VISIBILITY) {
        self->dossiers[agent_named_by(input)].hidden_from = input->set_visibility.hidden_from;
        self->dossiers[agent_named_by(input)].was_hidden |= input->set_visibility.hidden_from != 0;
    } else if (input->kind == INPUT_SET_PROFILE) {
        self->dossiers[agent_named_by(input)].profile =
            strcmp(input->set_profile.profile, "wary") == 0;
        self->dossiers[agent_named_by(input)].surprised = self->now;
    } else if (input->kind == INPUT_SPAWN_AGENT) {
        told_move_set(&self->dossiers[agent_named_by(input)].move, &reply->agent->move,
                      match_base_offset(self));
    }
}

void referee_hear(sim_match *self, const room_output *output) {
    visibility_audit_output(self, output);
    if (output->kind == OUTPUT_MOVE) {
        hear_move(self, output->move);
    } else if (output->kind == OUTPUT_REJECTED) {
        hear_rejection(self, output->players[0], output->rejected);
    } else if (output->kind == OUTPUT_REPLY) {
        self->obstacles.is_changing = false;
        hear_reply(self, output->reply);
    } else if (output->kind == OUTPUT_AGENT) {
        walks_note_agent(self, output->agent);
        orders_hear_agent(self, output->agent);
    } else if (output->kind == OUTPUT_ARRIVED) {
        orders_hear_arrival(self, &output->arrived);
    } else if (output->kind == OUTPUT_CROSSING) {
        zones_hear_crossing(self, &output->crossing);
    } else if (output->kind == OUTPUT_EXPIRED) {
        obstacles_hear_expiry(self, output->obstacles);
    } else if (output->kind == OUTPUT_ROOM_MAP || output->kind == OUTPUT_OBSTACLES) {
        self->total->ground_changes += output->kind == OUTPUT_ROOM_MAP;
        self->obstacles.is_changing = output->kind == OUTPUT_OBSTACLES &&
                                      output->obstacles->generation != self->map_generation;
        if (output->kind == OUTPUT_OBSTACLES)
            obstacles_hear(self, output->obstacles);
        else
            self->map_generation = output->map.generation;
        if (self->ground->is_harbour && output->kind == OUTPUT_ROOM_MAP) {
            riders_note_map(self, output->map);
            cargo_note_map(self);
            obstacles_check_ground(self);
        } else if (self->ground->is_harbour) {
            riders_note_obstacles(self);
        }
        for (uint32_t id = 1; id <= AGENT_COUNT; id++)
            self->dossiers[id].surprised = self->now;
    } else if (output->kind == OUTPUT_VIOLATION && self->is_cheat[output->violation.agent_id]) {
        self->total->violations++;
        self->dossiers[output->violation.agent_id].blamed = self->now;
    } else if (output->kind == OUTPUT_VIOLATION &&
               may_be_unaware(self, output->violation.agent_id)) {
        // At any other time, the replaced source is what is counted.
        match_fault(self, FAULT_FALSE_CORRECTION, output->violation.agent_id,
                    "a violation of the %s rule", output->violation.rule);
    }
}

void referee_close(sim_match *self) {
    for (uint32_t i = 0; i < self->commands.count; i++)
        if (self->commands.items[i].answers != 1)
            match_fault(self, FAULT_ANSWERS, 0, "control request %u had %u answers", i,
                        self->commands.items[i].answers);
    for (uint32_t id = 1; id <= BOT_COUNT; id++)
        for (uint32_t i = 0; i < self->dossiers[id].requests.count; i++)
            if (self->dossiers[id].requests.items[i].answers != 1)
                match_fault(self, FAULT_ANSWERS, id, "request %u had %u answers", i + 1,
                            self->dossiers[id].requests.items[i].answers);
}
