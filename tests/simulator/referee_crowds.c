// The battle server's two agents keep out of each other when they have bodies.
#include "simulator/referee.h"

#define WORST_OVERLAP 0.15
#define SAME_FLOOR_MM 500
#define WALKING_STEP_MM 50
// So long after anything that may have put it anywhere, it must be keeping clear again.
#define RECOVERY_MS 1500

static bool touches_a_player(const sim_match *self, vec3 point) {
    for (uint32_t id = 1; id <= BOT_COUNT; id++)
        if (vec3_distance_xz(point, match_position(self, id)) <
            PLAYER_RADIUS_MM + self->crowd.radius)
            return true;
    return false;
}

// One that has been left inside a player's body walks out through anybody.
static bool is_steered(sim_match *self, uint32_t id) {
    dossier *notes = &self->dossiers[id];
    const agent_move *move = &notes->move.fields;
    trail_place at = told_move_at(&notes->move, self->now);
    if (at.aloft || notes->hidden_from || notes->condition == CONDITION_DEAD || notes->frame ||
        (told_move_runs_to_end(&notes->move) && !at.ended) ||
        vec3_distance(at.point, notes->last_point) > WALKING_STEP_MM ||
        ((at.ended || self->now <= move->start_time + 1) && touches_a_player(self, at.point)) ||
        (move->strategy == STRATEGY_LINE && !at.ended && notes->thrown >= move->start_time))
        notes->thrown = self->now;
    notes->last_point = at.point;
    return self->now > notes->thrown + RECOVERY_MS;
}

void crowds_check_bodies(sim_match *self) {
    crowd_log *own = &self->crowd;
    if (!own->radius)
        return;
    bool first_is_steered = is_steered(self, BOT_COUNT + 1);
    bool both_are_steered = is_steered(self, BOT_COUNT + 2) && first_is_steered;
    vec3 first = self->dossiers[BOT_COUNT + 1].last_point,
         second = self->dossiers[BOT_COUNT + 2].last_point;
    double overlap = 1 - vec3_distance_xz(first, second) / (2.0 * own->radius);
    if (own->passes != room_crowd_passes(self->room) ||
        fog_sets_apart(self, BOT_COUNT + 1, BOT_COUNT + 2))
        self->dossiers[BOT_COUNT + 1].thrown = self->now;
    own->passes = room_crowd_passes(self->room);
    if (!both_are_steered || abs(first.y - second.y) > SAME_FLOOR_MM) {
        own->were_clear = false;
    } else if (overlap <= 0) {
        own->were_clear = true;
        self->total->close_passes += overlap > -0.1 && self->now > own->met + RECOVERY_MS;
        own->met = overlap > -0.1 ? self->now : own->met;
    } else if (overlap > WORST_OVERLAP && own->were_clear) {
        match_fault(self, FAULT_CROWD, BOT_COUNT + 1, "it and the other steered body overlap");
    }
}
