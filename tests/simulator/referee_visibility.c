// Who is told of whom.
#include "simulator/referee.h"

// Either agent may have walked a little since it was last looked at.
#define LEAVING_SHARE 1.17
#define ENTERING_SHARE 0.93

static bool is_hidden(const sim_match *self, uint32_t player, uint32_t agent) {
    return player != agent && self->dossiers[agent].hidden_from >> team_of(player) & 1;
}

static bool is_within(const sim_match *self, uint32_t player, uint32_t agent, double share) {
    return !self->view_radius ||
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

void visibility_audit_output(sim_match *self, const room_output *output) {
    if (output->kind == OUTPUT_REPLY)
        visibility_audit_tellings(self);
    self->moves_told += output->kind == OUTPUT_MOVE;
    for (uint32_t i = 0; i < output->player_count; i++) {
        uint32_t player = output->players[i];
        bool *knows = self->dossiers[player].knows;
        if (output->kind == OUTPUT_AGENT) {
            self->total->sightings += !knows[output->agent->agent_id];
            knows[output->agent->agent_id] = true;
            tell(self, player, output->agent->agent_id);
        } else if (output->kind == OUTPUT_AGENT_GONE) {
            if (!knows[output->agent_id])
                match_fault(self, FAULT_VISIBILITY, output->agent_id, "player %u lost it twice",
                            player);
            knows[output->agent_id] = false;
        } else if (output->kind == OUTPUT_MOVE) {
            tell(self, player, output->move->agent_id);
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
        if (knows != may_see)
            match_fault(self, FAULT_VISIBILITY, agent, "player %u %s", player,
                        knows ? "still sees it" : "should see it");
    }
}
