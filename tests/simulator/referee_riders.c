// Riders in the harbour. The referee carries its notes along with a part, so that every other check
// applies on deck, and a part's motion excuses nothing for an agent that keeps to one part.
#include "simulator/referee.h"

// So near another part's ground, the referee cannot tell which an agent is on.
#define EDGE_MM 150
#define CARRY_ROUNDING_MM 10
// A carried agent whose ground is further off than this is put there, which voids its claims.
#define FOUND_AGAIN_MM 5
#define OFF_A_CORNER_MM 25
#define WIDEST_DECK_MM 26000

frame_id riders_frame_named(const sim_match *self, const move_intent *intent) {
    return intent->part ? frame_of_part(map_find_part(self->ground->map, intent->part))
                        : WORLD_FRAME;
}

move_intent riders_intent(const sim_match *self, const seen_request *request) {
    move_intent intent = request->intent;
    transform berth = berth_of(room_current_map(self->room).map, riders_frame_named(self, &intent));
    intent_transform(&intent, &berth);
    return intent;
}

static bool is_well_within(const nav_view *view, vec3 point, frame_id frame) {
    for (int i = 0; i < 9; i++) {
        vec3 near = {point.x + (i % 3 - 1) * EDGE_MM, point.y, point.z + (i / 3 - 1) * EDGE_MM};
        nav_spot spot;
        if (floor_near(view, near, &spot) && frame_under(view, near) != frame)
            return false;
    }
    return true;
}

static frame_id frame_of_agent(const sim_match *self, const map_generation *map, uint32_t id) {
    const dossier *notes = &self->dossiers[id];
    return notes->frame != WORLD_FRAME
               ? notes->frame
               : frame_on_trail(map_view(map, notes->profile), &notes->move.route,
                                told_move_at(&notes->move, self->now));
}

uint32_t riders_oldest_epoch(const sim_match *self, uint32_t id, const move_intent *intent) {
    const dossier *notes = &self->dossiers[id];
    return notes->carrier != WORLD_FRAME && riders_frame_named(self, intent) == notes->carrier
               ? notes->epoch_before_carries
               : notes->move.fields.epoch;
}

void riders_note_request(sim_match *self, uint32_t id, const seen_request *request) {
    move_intent intent = riders_intent(self, request);
    frame_id named = riders_frame_named(self, &intent);
    const nav_view *view = match_view(self, id);
    nav_spot end;
    bool aims_elsewhere = intent.target.is_set && !intent.relative &&
                          (!floor_near(view, intent.target.value, &end) ||
                           !is_well_within(view, intent.target.value, named));
    if (aims_elsewhere || !is_well_within(view, intent.source.value, named) ||
        named != frame_of_agent(self, room_current_map(self->room).map, id))
        self->dossiers[id].unsettled = self->now;
}

void riders_note_map(sim_match *self, room_map now) {
    map_release(self->map_before);
    self->map_before = self->map_told;
    self->map_told = map_retain(now.map);
    self->map_told_at = self->now;
    for (uint32_t id = 1; id <= AGENT_COUNT; id++)
        self->dossiers[id].awaits_carry = true;
}

void riders_note_obstacles(sim_match *self) {
    map_release(self->map_told);
    self->map_told = map_retain(room_current_map(self->room).map);
}

// The first move after a change of ground may tell that the agent has set out, or been carried.
static void follow_part(sim_match *self, uint32_t id, const told_move *move) {
    dossier *notes = &self->dossiers[id];
    frame_id part = frame_of_agent(self, self->map_before, id);
    trail_place at = told_move_at(&notes->move, self->now);
    // In the air, a placement carries only the end of its way.
    bool is_sure = notes->frame != WORLD_FRAME ||
                   (!at.aloft &&
                    is_well_within(map_bare_view_in(self->map_before, notes->profile, WORLD_FRAME),
                                   at.point, part));
    transform carry;
    if (!is_sure) {
        notes->unsettled = notes->lost_at = self->now;
        notes->frame = move->frame;
        // Wherever that has left it, claims in the part's frame hold on the older epoch.
        if (part_was_moved(self->map_before, self->map_told, part, &carry)) {
            notes->carried_at = self->now;
            notes->carried_by = part;
        }
    } else if (part_was_moved(self->map_before, self->map_told, part, &carry)) {
        trail_transform(&notes->move.route, &carry);
        notes->walk.source = transform_point(&carry, notes->walk.source);
        notes->walk.slack++;
        notes->carried_at = self->now;
        notes->carried_by = part;
        bool docks = notes->frame != WORLD_FRAME;
        notes->frame = WORLD_FRAME;
        // Docking raises no epoch, but an order that was waiting for this moment does, or a cut.
        if (docks && notes->awaited[INPUT_MOVE_AGENT])
            notes->unsettled = notes->lost_at = self->now;
        if (docks && obstacles_reach_aboard(self, id, part)) {
            notes->unsettled = self->now;
            notes->carried_by = WORLD_FRAME;
        }
        self->total->carries++;
    } else if (part == move->frame ||
               match_glides(self, notes->frame) != (notes->frame != WORLD_FRAME)) {
        notes->frame = move->frame;
        notes->carried_at = self->now;
        notes->carried_by = WORLD_FRAME;
    }
}

// Its part has brought it to an obstacle, or to where two pieces of ground touch at a point. Or an
// obstacle has come down on it in the same millisecond.
static bool has_stepped_out(const sim_match *self, uint32_t id, const told_move *move) {
    vec3 carried_to = told_move_at(&self->dossiers[id].move, self->now).point;
    double step = vec3_distance_xz(carried_to, move->route.items[0].point);
    return (step > CARRY_ROUNDING_MM && step < OFF_A_CORNER_MM) ||
           (step > FOUND_AGAIN_MM && step < WIDEST_DECK_MM &&
            obstacles_may_cover(self, id, carried_to));
}

static void note_epoch(const sim_match *self, dossier *notes, const agent_move *move) {
    // Only the first move can be the carry's: a root may follow in the same millisecond.
    frame_id carried_by = notes->carried_by;
    notes->carried_by = WORLD_FRAME;
    if (move->epoch == notes->move.fields.epoch)
        return;
    bool is_carry = notes->carried_at == self->now && move->epoch == notes->move.fields.epoch + 1 &&
                    !(move->corrections & CORRECTION_SOURCE_REPLACED);
    frame_id carrier = is_carry ? carried_by : WORLD_FRAME;
    if (carrier != notes->carrier)
        notes->epoch_before_carries = notes->move.fields.epoch;
    notes->carrier = carrier;
}

void riders_note_move(sim_match *self, const told_move *move) {
    uint32_t id = move->fields.agent_id;
    dossier *notes = &self->dossiers[id];
    if (notes->awaits_carry && self->map_told_at == self->now)
        follow_part(self, id, move);
    notes->awaits_carry = false;
    if (notes->carried_at == self->now && has_stepped_out(self, id, move))
        notes->unsettled = notes->lost_at = self->now;
    note_epoch(self, notes, &move->fields);
    const nav_view *view = map_view_in(self->map_told, notes->profile, move->frame);
    frame_id first = frame_under(view, move->route.items[0].point);
    for (uint32_t i = 0; i < move->route.count; i++)
        if (!is_well_within(view, move->route.items[i].point, first))
            notes->unsettled = self->now;
    self->total->leaps_across += move->frame != notes->frame && move->fields.grant_id;
}
