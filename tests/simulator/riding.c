// What a client does about the harbour's moving parts. It speaks in the frame of the part that it
// stands on, and keeps its prediction when that part moves.
#include "simulator/bot.h"

#define MISREAD_MS 1000

static frame_id gliding_frame(const bot *self, frame_id frame) {
    return frame_glides(&self->glides, frame) ? frame : WORLD_FRAME;
}

static frame_id frame_at(const bot *self, vec3 point) {
    return self->frame != WORLD_FRAME ? self->frame : frame_under(bot_view(self), point);
}

static frame_id frame_underfoot(const bot *self) {
    if (self->mode == MODE_STEERING || self->frame != WORLD_FRAME)
        return frame_at(self, self->footing.position);
    return frame_on_trail(bot_view(self), &self->route, trail_at(&self->route, self->travelled));
}

void riding_hear_map(bot *self, const message *news) {
    frame_id part = self->mode == MODE_FOLLOWING ? self->frame : frame_underfoot(self);
    transform carry;
    if (part_was_moved(self->map, news->map, part, &carry)) {
        trail_transform(&self->route, &carry);
        intent_transform(&self->intent, &carry);
        self->footing = (nav_spot){transform_point(&carry, self->footing.position), NAV_NONE};
        self->heading += atan2(carry.rows[2][0], carry.rows[0][0]);
        self->carried_at = self->frame == WORLD_FRAME ? self->now : 0;
    }
    self->glides = *news->glides;
    self->frame = gliding_frame(self, part);
}

bool riding_hear_move(bot *self, told_move *move) {
    transform berth = berth_of(self->map, move->frame);
    trail_transform(&move->route, &berth);
    move->frame = gliding_frame(self, move->frame);
    const agent_move *fields = &move->fields;
    bool is_carry = self->carried_at == self->now && fields->epoch == self->told.fields.epoch + 1 &&
                    fields->sync == SYNC_UPDATE && !fields->sequence &&
                    !(fields->corrections & CORRECTION_CUT_SHORT);
    if (is_carry)
        self->carried_at = 0;
    return move->frame == self->frame && (is_carry || fields->epoch == self->told.fields.epoch);
}

void riding_check_aboard(bot *self) {
    if (self->carried_at == self->now || self->frame != gliding_frame(self, self->told.frame))
        bot_follow_server(self);
}

// From the coordinates of its own frame to another part's, where it was at that time.
static void speak_in(const bot *self, move_intent *intent, frame_id frame, uint64_t time) {
    transform change = change_of_frame(self->map, &self->glides, self->frame, frame, time);
    transform berth = berth_of(self->map, frame), to_part = transform_inverse(&berth);
    to_part = transform_compose(&to_part, &change);
    intent_transform(intent, &to_part);
    intent->part = frame == WORLD_FRAME ? NULL : map_part_name(self->map, part_of_frame(frame));
}

static frame_id any_frame(random_state *random) {
    uint32_t part = random_below(random, HARBOUR_PART_COUNT);
    return part ? frame_of_part(part) : WORLD_FRAME;
}

void riding_name_part(bot *self, move_intent *intent) {
    if (self->vices.misnames_parts)
        speak_in(self, intent, any_frame(&self->random),
                 self->now + roll(&self->random, 0, 2 * MISREAD_MS) - MISREAD_MS);
    else if (intent->source.is_set)
        speak_in(self, intent, frame_at(self, intent->source.value), self->now);
    else
        speak_in(self, intent, self->frame, self->now);
}

bool riding_leap_across(bot *self, const bot_stance *stance) {
    frame_id other = gliding_frame(self, any_frame(&self->random));
    if (other == self->frame || self->grant.strategy == STRATEGY_DASH)
        return false;
    uint64_t arrival = self->now + self->up.quality.round_trip / 2;
    transform there = change_of_frame(self->map, &self->glides, self->frame, other, arrival);
    transform back = transform_inverse(&there);
    nav_spot end;
    if (!level_pick_spot(map_view_in(self->map, self->profile, other), &self->random,
                         transform_point(&there, stance->claim), self->grant.range, NAV_NONE, &end))
        return false;
    bot_send(self, (move_intent){.strategy = self->grant.strategy,
                                 .source = {true, stance->spot.position},
                                 .target = {true, transform_point(&back, end.position)},
                                 .grant_id = self->grant.grant_id});
    bot_follow_server(self);
    self->grant.grant_id = 0;
    return true;
}
