// Who is told of whom.
#include "simulator/referee.h"

// Either agent may have walked a little since it was last looked at.
#define LEAVING_SHARE 1.17
#define ENTERING_SHARE 0.93
#define STALL_MS 400
#define ROUNDING_MM 20

static bool is_hidden(const sim_match *self, uint32_t player, uint32_t agent) {
    return player != agent && player != self->fog.spectator &&
           self->dossiers[agent].hidden_from >> team_of(player) & 1;
}

static bool is_within(const sim_match *self, uint32_t player, uint32_t agent, double share) {
    return !self->view_radius || self->fog.is_on ||
           vec3_distance_xz(match_position(self, player), match_position(self, agent)) <=
               self->view_radius * share;
}

static void tell(sim_match *self, uint32_t player, uint32_t agent) {
    if (!self->dossiers[player].knows[agent])
        match_fault(self, FAULT_VISIBILITY, agent, "player %u heard of it out of view", player);
    if (is_hidden(self, player, agent) && !self->dossiers[agent].awaited[INPUT_SET_VISIBILITY])
        match_fault(self, FAULT_VISIBILITY, agent, "player %u heard of it while it hid", player);
    if (player != agent)
        array_push(&self->tellings, {player, agent});
}

static bool may_know_route(const sim_match *self, uint32_t player, uint32_t agent) {
    if (match_teams(self, agent) || player == self->fog.spectator)
        return match_teams(self, agent) >> team_of(player) & 1 || player == self->fog.spectator;
    return !self->view_radius && (!self->fog.is_on || self->fog.is_clear) &&
           !self->dossiers[agent].was_hidden;
}

// What it gives away, or NULL.
static const char *leak_in(const sim_match *self, const told_move *seen) {
    const agent_move *move = &seen->fields;
    uint32_t horizon = self->settings.movement.route_horizon_ms;
    if (vec3_distance_xz(match_in_frame(self, seen->route.items[0].point, seen->frame, WORLD_FRAME),
                         match_position(self, move->agent_id)) > ROUNDING_MM)
        return "where it came from";
    double length = 0;
    for (uint32_t i = 1; i < seen->route.count; i++)
        length += vec3_distance_xz(seen->route.items[i - 1].point, seen->route.items[i].point);
    double most = move->speed * (horizon / 1000.0) * 1.01 + ROUNDING_MM;
    if (length > most || move->distance > most || move->duration > horizon * 1.02)
        return "where it is going";
    if (move->continues && (move->face.is_set || move->wall_normal.is_set ||
                            move->corrections & (CORRECTION_CUT_SHORT | CORRECTION_TARGET_SNAPPED)))
        return "how its route ends";
    return NULL;
}

// A client keeps the move with the highest version.
static void see_move(sim_match *self, uint32_t player, const agent_move *move) {
    told_move told = {0}, *kept = &self->dossiers[player].seen[move->agent_id];
    if (self->fog.is_on)
        fog_hear_telling(self, player, move, !kept->fields.version);
    told_move_set(&told, move, match_base_offset(self));
    // The answer to a claim on a part at rest is in its frame, which will not move under it.
    if (!match_glides(self, told.frame))
        told.frame = WORLD_FRAME;
    const char *leak = may_know_route(self, player, move->agent_id) ? NULL : leak_in(self, &told);
    if (leak)
        match_fault(self, FAULT_VISIBILITY, move->agent_id, "player %u learnt %s", player, leak);
    if (move->version > kept->fields.version) {
        array_free(&kept->route);
        *kept = told;
    } else {
        array_free(&told.route);
    }
}

static void audit_what_is_drawn(sim_match *self, uint32_t player, uint32_t agent) {
    const told_move *seen = &self->dossiers[player].seen[agent];
    const agent_move *move = &seen->fields;
    double off = vec3_distance_xz(
        match_in_frame(self, told_move_at(seen, self->now).point, seen->frame, WORLD_FRAME),
        match_position(self, agent));
    // On hills a slice keeps time only from end to end.
    if (off > ROUNDING_MM + (may_know_route(self, player, agent) ? 0 : move->distance * 0.15))
        match_fault(self, FAULT_VISIBILITY, agent, "player %u draws it %.0f mm off", player, off);
    if (move->continues && move->start_time + move->duration < self->now + STALL_MS)
        match_fault(self, FAULT_VISIBILITY, agent, "player %u would run out of route in a stall",
                    player);
}

// It may come into view and be teleported out of it within one input.
static void forget_tellings(sim_match *self, uint32_t player, uint32_t agent) {
    for (uint32_t i = self->tellings.count; i-- > 0;)
        if (self->tellings.items[i].player == player && self->tellings.items[i].agent == agent)
            self->tellings.items[i] = self->tellings.items[--self->tellings.count];
}

void visibility_audit_output(sim_match *self, const room_output *output) {
    if (output->kind == OUTPUT_REPLY)
        visibility_audit_tellings(self);
    if (output->kind == OUTPUT_SIGHTING)
        fog_hear_sighting(self, output->sighting);
    if (output->kind == OUTPUT_MOVE && self->fog.is_on)
        fog_note_position(self, output->move->agent_id,
                          output->move->strategy == STRATEGY_TELEPORT);
    self->moves_told += output->kind == OUTPUT_MOVE;
    for (uint32_t i = 0; i < output->player_count; i++) {
        uint32_t player = output->players[i];
        bool *knows = self->dossiers[player].knows;
        if (output->kind == OUTPUT_AGENT) {
            self->total->sightings += !knows[output->agent->agent_id];
            knows[output->agent->agent_id] = true;
            tell(self, player, output->agent->agent_id);
            see_move(self, player, &output->agent->move);
        } else if (output->kind == OUTPUT_AGENT_GONE) {
            if (!knows[output->agent_id])
                match_fault(self, FAULT_VISIBILITY, output->agent_id, "player %u lost it twice",
                            player);
            knows[output->agent_id] = false;
            fog_hear_loss(self, player, output->agent_id);
            forget_tellings(self, player, output->agent_id);
            self->dossiers[player].seen[output->agent_id].fields.version = 0;
        } else if (output->kind == OUTPUT_MOVE || output->kind == OUTPUT_SLICE ||
                   output->kind == OUTPUT_ANSWER) {
            tell(self, player, output->move->agent_id);
            see_move(self, player, output->move);
        } else if (output->kind == OUTPUT_REJECTED &&
                   (output->rejected->refusal.reason != REASON_NOT_FOUND ||
                    output->rejected->current)) {
            tell(self, player, output->rejected->agent_id);
        }
    }
}

// Where several agents moved at once, the positions before are gone.
void visibility_audit_tellings(sim_match *self) {
    for (uint32_t i = 0; self->moves_told <= 1 && i < self->tellings.count; i++) {
        telling told = self->tellings.items[i];
        if (!is_within(self, told.player, told.agent, LEAVING_SHARE))
            match_fault(self, FAULT_VISIBILITY, told.agent, "player %u heard of it from afar",
                        told.player);
    }
    self->tellings.count = self->moves_told = 0;
}

void visibility_audit_knowledge(sim_match *self, uint32_t agent) {
    for (uint32_t player = 1; player <= BOT_COUNT; player++) {
        bool knows = self->dossiers[player].knows[agent];
        bool may_see = !is_hidden(self, player, agent) &&
                       is_within(self, player, agent, knows ? LEAVING_SHARE : ENTERING_SHARE);
        if (self->fog.is_on && may_see && player != self->fog.spectator)
            may_see = fog_agrees(self, player, agent, knows) == knows;
        if (knows)
            audit_what_is_drawn(self, player, agent);
        if (knows != may_see)
            match_fault(self, FAULT_VISIBILITY, agent, "player %u %s", player,
                        knows ? "still sees it" : "should see it");
    }
}
