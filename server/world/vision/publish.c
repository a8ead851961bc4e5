// What an agent's viewers are sent: its route whole if they are of its teams, and else in slices.
#include "base/fetch.h"
#include "world/core/alarms.h"
#include "world/core/beats.h"
#include "world/vision/private.h"

// An agent of no team has something to hide only where there is fog.
bool gets_slices(const room *self, const player *viewer, const agent *subject) {
    if (!self->movement.route_horizon_ms || viewer->is_spectator || subject->player == viewer)
        return false;
    uint32_t teams = teams_of(subject);
    if (teams)
        return !(teams >> viewer->team & 1);
    return keeps_viewers(self) || subject->visibility->was_hidden;
}

void receivers_clear(room *self) {
    audience_clear(&self->visibility->whole);
    audience_clear(&self->visibility->sliced);
}

void receivers_add(room *self, const player *viewer, const agent *subject) {
    room_visibility *own = self->visibility;
    audience_add(gets_slices(self, viewer, subject) ? &own->sliced : &own->whole, viewer);
}

// In a large room most words are empty, at random, and no player is in the cache.
static player_array *list_viewers(room *self, const key_array *seats) {
    player_array *viewers = &self->visibility->listed;
    uint32_t used[SEAT_WORDS + 1], count = 0;
    for (uint32_t word = 0; word < seats->count; word++) {
        used[count] = word;
        count += seats->items[word] != 0;
    }
    viewers->count = 0;
    for (const uint32_t *word = used; word < used + count; word++)
        for (uint64_t bits = seats->items[*word]; bits; bits &= bits - 1) {
            array_push(viewers, self->seats.items[*word * 64 + (uint32_t)__builtin_ctzll(bits)]);
            fetch_line(*array_last(viewers));
        }
    return viewers;
}

// The one place where an agent's viewers are chosen.
void receivers_of(room *self, const agent *subject) {
    const agent_visibility *own = subject->visibility;
    receivers_clear(self);
    for (uint32_t i = 0; !keeps_viewers(self) && i < self->connected.count; i++)
        if (may_see(self->connected.items[i], subject))
            receivers_add(self, self->connected.items[i], subject);
    player_array *viewers = list_viewers(self, &own->viewers);
    for (uint32_t i = 0; i < viewers->count; i++)
        receivers_add(self, viewers->items[i], subject);
    charge(self, self->connected.count / SCANNED_PER_UNIT);
}

static void await_next_slice(room *self, agent *subject, const agent_move *slice) {
    if (slice->continues && subject->alarms[ALARM_SLICE] == ROOM_NEVER)
        alarm_set(self, subject, ALARM_SLICE,
                  next_period(self, beat_by(self, self->now + slice_interval(self))));
}

void send_agent(room *self, agent *subject, bool restates) {
    const room_visibility *own = self->visibility;
    if (!own->whole.ids.count && !own->sliced.ids.count)
        return;
    agent_state state = agent_describe(self, subject);
    charge(self, WORK_TO_EMIT);
    if (restates && subject->alarms[ALARM_SLICE] != ROOM_NEVER)
        state.move.version = trajectory_next_version(subject);
    emit_to(self, &own->whole, (room_output){.kind = OUTPUT_AGENT, .agent = &state});
    if (!own->sliced.ids.count)
        return;
    state.move = slice_of(self, subject);
    await_next_slice(self, subject, &state.move);
    emit_to(self, &own->sliced, (room_output){.kind = OUTPUT_AGENT, .agent = &state});
}

void send_gone(room *self, const agent *subject) {
    const room_output gone = {.kind = OUTPUT_AGENT_GONE, .agent_id = subject->id};
    emit_to(self, &self->visibility->whole, gone);
    emit_to(self, &self->visibility->sliced, gone);
}

static bool is_whole_for_everyone(const room *self, const agent *subject) {
    const room_visibility *own = self->visibility;
    if (keeps_viewers(self) || subject->visibility->hidden_from)
        return false;
    uint32_t teams = teams_of(subject);
    if (teams ? own->connected_by_team[__builtin_ctz(teams)] == self->connected.count
              : !subject->visibility->was_hidden)
        return true;
    return !self->movement.route_horizon_ms || move_fits_slice(self, subject);
}

// Takes the owner out of the receivers.
static void answer_apart(room *self, const agent *subject, agent_move move,
                         const move_frame *frame) {
    audience *whole = &self->visibility->whole;
    for (uint32_t i = 0; i < whole->ids.count; i++) {
        if (whole->ids.items[i] != subject->owner)
            continue;
        whole->ids.items[i] = whole->ids.items[--whole->ids.count];
        whole->handles.items[i] = whole->handles.items[--whole->handles.count];
        move.frame = frame;
        emit_to_player(self, subject->player, (room_output){.kind = OUTPUT_ANSWER, .move = &move});
        return;
    }
}

void visibility_publish_move(room *self, agent *subject, uint32_t sequence,
                             const move_frame *for_owner) {
    const room_visibility *own = self->visibility;
    alarm_set(self, subject, ALARM_SLICE, ROOM_NEVER);
    subject->visibility->sliced_at = self->now;
    if (own->fog)
        fog_note_move(self, subject);
    else
        visibility_update(self, subject);
    agent_move move = *published_move(subject);
    move.sequence = sequence;
    if (!for_owner && is_whole_for_everyone(self, subject)) {
        emit_to(self, &self->everyone, (room_output){.kind = OUTPUT_MOVE, .move = &move});
        return;
    }
    receivers_of(self, subject);
    if (for_owner)
        answer_apart(self, subject, move, for_owner);
    emit_to(self, &own->whole, (room_output){.kind = OUTPUT_MOVE, .move = &move});
    if (!own->sliced.ids.count)
        return;
    move = slice_of(self, subject);
    move.sequence = sequence;
    await_next_slice(self, subject, &move);
    emit_to(self, &own->sliced, (room_output){.kind = OUTPUT_SLICE, .move = &move});
}

void visibility_send_slice(room *self, agent *subject) {
    receivers_of(self, subject);
    if (!self->visibility->sliced.ids.count)
        return;
    agent_move slice = slice_of(self, subject);
    await_next_slice(self, subject, &slice);
    emit_to(self, &self->visibility->sliced, (room_output){.kind = OUTPUT_SLICE, .move = &slice});
}

void visibility_publish_state(room *self, agent *subject) {
    receivers_of(self, subject);
    send_agent(self, subject, false);
}

void restate_route(room *self, agent *subject) {
    if (subject->alarms[ALARM_SLICE] == ROOM_NEVER)
        return;
    receivers_of(self, subject);
    audience_clear(&self->visibility->sliced);
    send_agent(self, subject, true);
}
