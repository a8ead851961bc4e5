// Who sees whom in a match with team vision, walls, sight radii or brush, found by trying every
// pair.
#include "nav/locate.h"
#include "simulator/referee.h"
#include "simulator/sight_reference.h"

#define SURVEY_MS 47
#define LATEST_MS 100
// One that has gone behind a wall is still shown for no less than this, and no more than that.
#define SHORTEST_FADE_MS 250
#define LONGEST_FADE_MS 500
#define LEAVING_SHARE 1.1
#define ROUNDING_MM 30
// Far more than anyone walks between two surveys.
#define JUMP_MM 600

static uint32_t side_count(const sim_match *self) {
    return self->fog.team_vision ? TEAM_COUNT : BOT_COUNT;
}

static uint32_t side_of(const sim_match *self, uint32_t player) {
    return self->fog.team_vision ? team_of(player) : player - 1;
}

static bool sees_for(const sim_match *self, uint32_t eye, uint32_t side) {
    return self->fog.team_vision ? match_teams(self, eye) >> side & 1 : eye - 1 == side;
}

static certainty is_in_range(const sim_match *self, uint32_t eye, double distance) {
    uint32_t range = self->fog.traits[eye].sight_radius;
    range = range ? range : self->view_radius;
    return !range || distance < range - ROUNDING_MM         ? SURELY
           : distance < range * LEAVING_SHARE + ROUNDING_MM ? PERHAPS
                                                            : SURELY_NOT;
}

static bool is_off_the_ground(const sim_match *self, uint32_t agent, vec3 position) {
    nav_spot under;
    return self->dossiers[agent].frame != WORLD_FRAME ||
           !nav_sample(map_bare_view_in(room_current_map(self->room).map,
                                        self->dossiers[agent].profile, WORLD_FRAME),
                       position, 0, 2, &under);
}

static certainty line_between(const sim_match *self, uint32_t eye, uint32_t agent) {
    vec3 from = match_position(self, eye), to = match_position(self, agent);
    if (!self->fog.walls)
        return SURELY;
    if (is_off_the_ground(self, eye, from) || is_off_the_ground(self, agent, to))
        return PERHAPS;
    return line_is_clear(self, from, to);
}

static void survey_pair(sim_match *self, uint32_t side, uint32_t agent) {
    certainty in_range = SURELY_NOT, seen = SURELY_NOT;
    if (sees_for(self, agent, side) || self->fog.is_clear)
        in_range = seen = SURELY;
    for (uint32_t eye = 1; eye <= self->fog.spawned && seen != SURELY; eye++) {
        double distance = vec3_distance_xz(match_position(self, eye), match_position(self, agent));
        certainty near = sees_for(self, eye, side) ? is_in_range(self, eye, distance) : SURELY_NOT;
        if (near && (self->fog.team_vision || !(match_teams(self, agent) >> team_of(eye) & 1))) {
            certainty uncovered = zones_let_see(self, eye, agent);
            self->total->concealed += !uncovered;
            near = SMALLER(near, uncovered);
        }
        in_range = LARGER(in_range, near);
        certainty clear = near > seen ? line_between(self, eye, agent) : SURELY_NOT;
        seen = LARGER(seen, SMALLER(near, clear));
    }
    sight_record *record = &self->fog.records[side][agent];
    record->maybe_near = in_range ? self->now : record->maybe_near;
    record->maybe_far = in_range != SURELY ? self->now : record->maybe_far;
    record->maybe_seen = seen ? self->now : record->maybe_seen;
    // It may have come into view only just before the first survey that finds it there.
    if (seen != SURELY || !record->was_seen)
        record->maybe_unseen = self->now;
    record->was_seen = seen == SURELY;
    if (self->now > record->maybe_unseen + LATEST_MS)
        record->must_be_shown = self->now;
}

static void judge(sim_match *self, uint32_t side, uint32_t agent, bool is_shown) {
    const sight_record *record = &self->fog.records[side][agent];
    const char *fault = NULL;
    if (is_shown && (self->now > record->maybe_near + LATEST_MS + SURVEY_MS ||
                     self->now > record->maybe_seen + LONGEST_FADE_MS))
        fault = "still sees it";
    else if (!is_shown && self->now > record->maybe_unseen + LATEST_MS)
        fault = "should see it";
    else if (!is_shown && self->now < record->must_be_shown + SHORTEST_FADE_MS &&
             LARGER(record->maybe_far, self->fog.jumped[agent]) + SURVEY_MS < record->must_be_shown)
        fault = "lost it so soon that it may flicker";
    if (fault)
        match_fault(self, FAULT_VISIBILITY, agent, "side %u %s", side, fault);
    self->total->walled_off += !is_shown && record->maybe_far < self->now;
}

void fog_note_position(sim_match *self, uint32_t agent, bool has_blinked) {
    vec3 position = match_position(self, agent);
    if (has_blinked || vec3_distance(position, self->fog.positions[agent]) > JUMP_MM) {
        self->fog.jumped[agent] = self->now;
        self->fog.surveyed_at = 0;
    }
    self->fog.positions[agent] = position;
}

static void survey_agent(sim_match *self, uint32_t agent) {
    const fog_log *own = &self->fog;
    fog_note_position(self, agent, false);
    for (uint32_t side = 0; side < side_count(self); side++) {
        survey_pair(self, side, agent);
        uint32_t team = own->team_vision ? side : team_of(side + 1);
        bool is_hidden = self->dossiers[agent].hidden_from >> team & 1;
        bool is_shown = own->team_vision ? own->seen_by[agent] >> side & 1
                                         : self->dossiers[side + 1].knows[agent];
        if (own->team_vision && is_hidden && is_shown)
            match_fault(self, FAULT_VISIBILITY, agent, "team %u sighted it while it hid", team);
        if (!is_hidden && (own->team_vision || side + 1 != own->spectator))
            judge(self, side, agent, is_shown);
    }
}

void fog_survey(sim_match *self) {
    fog_log *own = &self->fog;
    // Every glimpse that the room has had must be known here too.
    uint64_t glimpses = room_sight_lines(self->room) + room_look_count(self->room);
    if (!own->is_on || (self->now < own->surveyed_at + SURVEY_MS && own->glimpses == glimpses))
        return;
    own->glimpses = glimpses;
    for (uint32_t agent = 1; agent <= own->spawned; agent++)
        survey_agent(self, agent);
    own->surveyed_at = self->now;
}

bool fog_agrees(const sim_match *self, uint32_t player, uint32_t agent, bool knows) {
    return !self->fog.team_vision ||
           knows == (player == agent || self->fog.seen_by[agent] >> team_of(player) & 1);
}

void fog_hear_telling(sim_match *self, uint32_t player, const agent_move *move, bool is_new) {
    uint32_t side = side_of(self, player), agent = move->agent_id;
    self->fog.spawned = LARGER(self->fog.spawned, agent);
    bool has_blinked = move->strategy == STRATEGY_TELEPORT && move->sync != SYNC_UPDATE &&
                       move->start_time == self->now;
    if (player == self->fog.spectator || !(is_new || has_blinked))
        return;
    survey_pair(self, side, agent);
    // One that stops hiding may be fading.
    uint64_t allowed = self->dossiers[agent].awaited[INPUT_SET_VISIBILITY] ? LONGEST_FADE_MS : 0;
    if (self->now > self->fog.records[side][agent].maybe_seen + allowed)
        match_fault(self, FAULT_VISIBILITY, agent, "player %u was shown it unseen", player);
}

// Two claims in one millisecond may take it into brush and out, between any two surveys.
void fog_hear_loss(sim_match *self, uint32_t player, uint32_t agent) {
    if (self->fog.is_on)
        survey_pair(self, side_of(self, player), agent);
}

void fog_hear_brush(sim_match *self) {
    for (uint32_t side = 0; side < side_count(self); side++)
        for (uint32_t agent = 1; agent <= AGENT_COUNT; agent++)
            self->fog.records[side][agent].maybe_far = self->fog.records[side][agent].maybe_unseen =
                self->now;
}

void fog_hear_sighting(sim_match *self, sighting_event sighting) {
    uint32_t *seen_by = &self->fog.seen_by[sighting.agent_id];
    if (!self->fog.team_vision || *seen_by == sighting.seen_by)
        match_fault(self, FAULT_VISIBILITY, sighting.agent_id, "a Sighting told nothing new");
    *seen_by = sighting.seen_by;
}

bool fog_sets_apart(const sim_match *self, uint32_t agent, uint32_t other) {
    bool differ = self->fog.seen_by[agent] != self->fog.seen_by[other];
    for (uint32_t player = 1; player <= BOT_COUNT; player++)
        differ |= self->dossiers[player].knows[agent] != self->dossiers[player].knows[other];
    return self->fog.is_on && differ;
}
