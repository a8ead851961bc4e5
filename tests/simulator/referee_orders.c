// Being commanded, and charges.
#include "simulator/referee.h"

#define ROUNDING_MM 10
// Of two that close at the fastest grant's speed, in a millisecond and for rounding.
#define CLOSING_MM 70
#define SAME_FLOOR_MM 500

// The way that it was made to go is not its owner's walk, and gives its owner nothing to spend.
void orders_hear_agent(sim_match *self, const agent_state *state) {
    dossier *notes = &self->dossiers[state->agent_id];
    bool was_commanded = notes->condition == CONDITION_COMMANDED;
    notes->condition = state->condition;
    if (was_commanded == (state->condition == CONDITION_COMMANDED))
        return;
    self->total->commands += !was_commanded;
    if (!was_commanded || told_move_runs_to_end(&notes->move))
        return;
    trail_place at = told_move_at(&notes->move, self->now);
    nav_spot footing = {0};
    notes->walk.started &=
        !at.aloft &&
        trail_footing(&notes->move.route, match_view(self, state->agent_id), at, &footing);
    notes->walk.source = footing.position;
}

void orders_hear_move(sim_match *self, uint32_t id, const grant_input *grant) {
    dossier *notes = &self->dossiers[id];
    notes->charges = grant && grant->stop_on_contact;
    notes->clear_of = 0;
    for (uint32_t other = 1; other <= BOT_COUNT; other++)
        self->dossiers[other].clear_of &= ~(1u << id);
}

static bool may_touch(const sim_match *self, uint32_t id, uint32_t other) {
    return !(match_teams(self, id) & match_teams(self, other)) &&
           self->dossiers[other].condition != CONDITION_DEAD &&
           self->dossiers[other].frame == self->dossiers[id].frame;
}

void orders_hear_arrival(sim_match *self, const arrived_event *arrived) {
    uint32_t id = arrived->agent_id, other = arrived->touched_agent;
    if (!other)
        return;
    self->total->touches++;
    self->dossiers[id].touched = self->now;
    if (!may_touch(self, id, other) ||
        vec3_distance_xz(arrived->position, match_position(self, other)) >
            2 * PLAYER_RADIUS_MM + CLOSING_MM)
        match_fault(self, FAULT_LOST_INPUT, id, "its charge was stopped by no body");
}

void orders_check_charges(sim_match *self) {
    for (uint32_t id = 1; id <= BOT_COUNT; id++) {
        dossier *notes = &self->dossiers[id];
        if (!notes->charges)
            continue;
        trail_place at = told_move_at(&notes->move, self->now);
        notes->charges = !at.ended;
        for (uint32_t other = 1; other <= BOT_COUNT; other++) {
            trail_place its = told_move_at(&self->dossiers[other].move, self->now);
            double gap = vec3_distance_xz(at.point, its.point) - 2 * PLAYER_RADIUS_MM;
            if (!may_touch(self, id, other) || its.aloft ||
                abs(at.point.y - its.point.y) > SAME_FLOOR_MM)
                notes->clear_of &= ~(1u << other);
            else if (gap > ROUNDING_MM)
                notes->clear_of |= 1u << other;
            else if (gap < -CLOSING_MM && notes->clear_of >> other & 1)
                match_fault(self, FAULT_GAIN, id, "its charge went through agent %u", other);
        }
    }
}
