// How far agents get, and over what.
#include "simulator/referee.h"

#define ROUNDING_MM 5
// A source is judged before its route is found, and the agent is shown walking on meanwhile.
#define ROUTING_SLACK_MM 1000
#define STALL_MS 2000
#define CATCH_UP_MS 600
#define ON_ROUTE_MM 600

void walks_note_agent(sim_match *self, const agent_state *state) {
    pace_log *log = &self->dossiers[state->agent_id].pace;
    if (state->speed != log->speed && self->dossiers[state->agent_id].move.route.count)
        array_push(&log->recent, {log->speed, self->now});
    log->speed = state->speed;
    log->rooted = state->condition != CONDITION_FREE;
}

static double covered_at(const pace_log *log, uint64_t time) {
    return log->covered[time % PACE_MEMORY_MS];
}

static double credit_at(const sim_match *self, const pace_log *log, uint64_t time) {
    return covered_at(log, time) - covered_at(log, time - self->settings.movement.lag_credit_ms);
}

void walks_tick(sim_match *self) {
    for (uint32_t id = 1; id <= BOT_COUNT; id++) {
        pace_log *log = &self->dossiers[id].pace;
        uint32_t highest = log->speed, lowest = log->speed;
        for (uint32_t i = log->recent.count;
             i-- > 0 &&
             log->recent.items[i].until + self->settings.movement.slow_grace_ms >= self->now;) {
            highest = LARGER(highest, log->recent.items[i].speed);
            lowest = SMALLER(lowest, log->recent.items[i].speed);
        }
        log->covered[self->now % PACE_MEMORY_MS] =
            covered_at(log, self->now - 1) + (log->rooted ? 0 : highest / 1000.0);
        log->doubt += (highest - lowest) / 1000.0;
        walk_log *walk = &self->dossiers[id].walk;
        walk->top_credit = LARGER(walk->top_credit, credit_at(self, log, self->now));
    }
}

static double pace_in_stall(const pace_log *log, uint64_t time) {
    return covered_at(log, time) - covered_at(log, time - STALL_MS);
}

// Whether the source is on the announced route, no more than a stall behind or `ahead` in front.
static bool is_on_route(const dossier *notes, vec3 source, uint64_t time, double ahead) {
    const agent_move *move = &notes->move.fields;
    double along = fmin(move->distance, (double)(time - move->start_time) * move->speed / 1000);
    // It may have been given again since it began, from further on.
    double behind = pace_in_stall(&notes->pace, time) * 1.5;
    return trail_gap(&notes->move.route, along - behind, along + ahead, source) <= ON_ROUTE_MM ||
           (move->sync == SYNC_UPDATE && !move->sequence && along < behind &&
            vec3_distance_xz(notes->move.route.items[0].point, source) <=
                behind - along + ON_ROUTE_MM);
}

// A source behind on the announced route may be the first of a backlog.
static double lateness(const dossier *notes, vec3 source, uint64_t time, uint64_t *since) {
    double late = time <= notes->walk.late_at + CATCH_UP_MS ? notes->walk.late : 0;
    *since = notes->walk.late_at;
    double behind = vec3_distance_xz(told_move_at(&notes->move, time).point, source);
    if (behind > ROUNDING_MM && is_on_route(notes, source, time, 0)) {
        late = pace_in_stall(&notes->pace, time);
        *since = time;
    }
    return late;
}

// `slack` is the least, over every earlier source, of its credit plus the pace since, less the
// walk since. So one number checks every pair of sources.
static void check_gain(sim_match *self, uint32_t id, vec3 source, uint64_t time) {
    dossier *notes = &self->dossiers[id];
    walk_log *log = &notes->walk;
    double covered = covered_at(&notes->pace, time), credit = credit_at(self, &notes->pace, time);
    uint64_t late_at;
    double late = lateness(notes, source, time, &late_at), slack = credit + late, gain = -late;
    if (log->started) {
        double allowed = log->slack + covered - log->covered;
        // On ground that has changed since, only the straight line is sure to be no longer.
        uint64_t changed =
            notes->frame == WORLD_FRAME ? notes->surprised : self->obstacles.reshaped[notes->frame];
        double walk = changed >= log->time
                          ? vec3_distance_xz(log->source, source)
                          : shortest_walk(match_view(self, id), self->scratch, log->source, source,
                                          allowed + ROUNDING_MM);
        if (walk > allowed + ROUNDING_MM) {
            match_fault(self, FAULT_GAIN, id, "a walk of %.0f mm where %.0f was allowed", walk,
                        allowed);
        } else if (log->stands && walk > log->top_credit + log->late + ROUNDING_MM) {
            match_fault(self, FAULT_GAIN, id, "a jump of %.0f mm from standing", walk);
        } else {
            slack = fmin(credit + late, allowed - walk);
            gain = fmax(-late, log->gain + walk - (covered - log->covered));
        }
    }
    if (self->is_cheat[id])
        self->total->gain = fmax(self->total->gain, gain);
    *log = (walk_log){true,    source, time, covered, notes->pace.doubt, slack, gain, late,
                      late_at, credit, true, 0};
}

static double walk_either_way(sim_match *self, uint32_t id, vec3 a, vec3 b, double limit) {
    double walk = shortest_walk(match_view(self, id), self->scratch, a, b, limit);
    return walk <= limit ? walk : shortest_walk(match_view(self, id), self->scratch, b, a, limit);
}

static void check_leash(sim_match *self, uint32_t id, vec3 source, uint64_t time) {
    const dossier *notes = &self->dossiers[id];
    const nav_view *view = match_view(self, id);
    trail_place at = told_move_at(&notes->move, time);
    nav_spot shown;
    if (!trail_footing(&notes->move.route, view, at, &shown))
        return;
    double late = time <= notes->walk.late_at + CATCH_UP_MS ? notes->walk.late : 0;
    if (is_on_route(notes, source, time, late ? late + credit_at(self, &notes->pace, time) : 0))
        return;
    uint64_t window = self->settings.movement.slow_grace_ms;
    double base = fmax(self->settings.movement.leash,
                       covered_at(&notes->pace, time) - covered_at(&notes->pace, time - window));
    bool was_turned = notes->walk.turned_at && time <= notes->walk.turned_at + ROOM_HISTORY_MS;
    double drift = was_turned ? base : notes->pace.doubt - notes->walk.doubt + late;
    double limit = base + fmin(base, drift) + ROUTING_SLACK_MM;
    double walk = walk_either_way(self, id, shown.position, source, limit);
    if (at.aloft)
        walk = fmin(walk, walk_either_way(self, id, notes->move.route.items[at.segment + 1].point,
                                          source, limit));
    if (walk > limit)
        match_fault(self, FAULT_LEASH, id, "believed over %.0f mm from where it was shown", limit);
    else if (self->is_cheat[id])
        self->total->stray = fmax(self->total->stray, walk);
}

// A profile is known to have changed only once its moves have been told.
static bool holds_for_some_profile(const sim_match *self, uint32_t id, const told_move *move) {
    const trail *route = &move->route;
    const nav_view *view =
        map_view_in(room_current_map(self->room).map, self->dossiers[id].profile, move->frame);
    return trail_holds(route, view, self->scratch, 0) ||
           (self->dossiers[id].awaited[INPUT_SET_PROFILE] &&
            trail_holds(route,
                        map_view(room_current_map(self->room).map, !self->dossiers[id].profile),
                        self->scratch, 0));
}

// A root, a stop or a knockback takes the agent as it finds it, in the air too.
static void check_not_carried(sim_match *self, const told_move *move) {
    const dossier *notes = &self->dossiers[move->fields.agent_id];
    double carried = vec3_distance_xz(told_move_at(&notes->move, move->fields.start_time).point,
                                      move->route.items[0].point);
    // A charge is cut where it will touch within this millisecond.
    double allowed =
        4 * ROUNDING_MM +
        (notes->move.fields.strategy == STRATEGY_DASH ? notes->move.fields.speed / 1000.0 : 0);
    if (move->fields.strategy != STRATEGY_TELEPORT && carried > allowed)
        match_fault(self, FAULT_GAIN, move->fields.agent_id, "the battle server carried it %.0f mm",
                    carried);
}

void walks_check_move(sim_match *self, const told_move *move, const seen_request *request) {
    uint32_t id = move->fields.agent_id;
    dossier *notes = &self->dossiers[id];
    if (!holds_for_some_profile(self, id, move))
        match_fault(self, FAULT_GROUND, id, "its move leaves the ground");
    bool was_put = move->fields.epoch != notes->move.fields.epoch &&
                   !(move->fields.corrections & CORRECTION_SOURCE_REPLACED);
    bool lost_ground = notes->awaited[INPUT_SET_PROFILE] ||
                       (was_put && notes->surprised >= move->fields.start_time &&
                        notes->carried_at != self->now) ||
                       notes->lost_at == self->now;
    trail_place before = told_move_at(&notes->move, self->now);
    // A walk that the battle server orders is made at the agent's own pace, and counts as any
    // other.
    bool is_free =
        told_move_runs_to_end(move) ||
        (was_put && (before.aloft || (told_move_runs_to_end(&notes->move) && !before.ended)));
    if (was_put && !request && !lost_ground)
        check_not_carried(self, move);
    if (request && !lost_ground) {
        vec3 source = match_in_frame(self, move->route.items[0].point, move->frame, notes->frame);
        check_leash(self, id, source, move->fields.start_time);
        check_gain(self, id, source, move->fields.start_time);
        zones_hear_claim(
            self, id,
            vec3_distance_xz(source, told_move_at(&notes->move, move->fields.start_time).point));
    }
    if (lost_ground ||
        (is_free && !request && move->route.count > 1 && !told_move_runs_to_end(move)))
        notes->walk.started = false;
    if (is_free)
        notes->walk.source = array_last(&move->route)->point;
    if (!request && move->route.count > 1 && notes->move.route.count &&
        !vec3_equal(array_last(&move->route)->point, array_last(&notes->move.route)->point))
        notes->walk.turned_at = self->now;
    notes->walk.stands &= move->route.count == 1;
}

void walks_check_position(sim_match *self, uint32_t agent) {
    trail_place told = told_move_at(&self->dossiers[agent].move, self->now);
    vec3 position =
        match_in_frame(self, match_position(self, agent), WORLD_FRAME, self->dossiers[agent].frame);
    nav_spot spot;
    if (vec3_distance_xz(told.point, position) > 4 * ROUNDING_MM)
        match_fault(self, FAULT_GROUND, agent, "it is %.0f mm from where its move shows it",
                    vec3_distance_xz(told.point, position));
    else if (!self->dossiers[agent].move.route.items[told.segment].aloft &&
             !ground_under(match_view(self, agent), position, &spot))
        match_fault(self, FAULT_GROUND, agent, "it is off the ground");
}
