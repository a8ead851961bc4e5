// What a room with fog does when an agent or a player comes, changes or goes. What others see of an
// agent is settled at once, and what it sees of them at the next look.
#include "world/vision/fog.h"

#include "world/core/alarms.h"

void fog_open(room *self) {
    self->visibility->fog = NEW(room_fog, 1);
    index_hold_all(self);
}

void fog_close(room *self) {
    room_fog *fog = self->visibility->fog;
    if (!fog)
        return;
    array_free(&fog->far_eyes);
    array_free(&fog->active);
    array_free(&fog->disturbances);
    array_free(&fog->review.lines);
    array_free(&fog->review.fading);
    array_free(&fog->found);
    array_free(&fog->near);
    free(fog);
}

static void set_eye(room *self, agent *subject, side_bits sides) {
    agent_fog before = *fog_of(subject);
    if (eye_set(self, subject, sides))
        looks_note_eye(self, subject, before.sees_for, before.range);
}

static void enter_fog(room *self, agent *subject) {
    if (!fog_of(subject))
        subject->visibility->fog = NEW(agent_fog, 1);
    agent_fog *own = fog_of(subject);
    own->position = own->last_step = seen_at(self, subject);
    if (!is_open_room(self))
        looks_note_move(self, subject);
    set_eye(self, subject, sides_of(self, subject));
}

enum {
    FADES = 1,     // A wall hides it only after a moment.
    ADDS_NONE = 2, // Those who would newly see it wait for the look, when all brush is settled.
};

// Lines that are left over wait for the next look too, but for those of doubts.c. Says whether
// there is anything to tell.
static bool review_at_once(room *self, agent *subject, uint32_t how) {
    review_begin(self, subject);
    bool is_whole = review_continue(self);
    if (!is_whole && !(how & FADES))
        doubts_raise(self);
    // In an open room, all saw one that has only just walked into brush.
    bool was_seen_by_all = how & FADES && is_open_room(self) && !fog_of(subject)->is_concealed;
    if (how & ADDS_NONE && !was_seen_by_all)
        review_add_none(self);
    bool changes = review_end(self, how & FADES);
    if (!is_whole || how & ADDS_NONE || fog_of(subject)->fading.count)
        looks_review(self, subject);
    return changes;
}

// Those who see it go on doing so, until the look that follows.
static void take_over(room *self, agent *subject, void *unused) {
    (void)unused;
    agent_visibility *own = subject->visibility;
    grid_remove(&self->visibility->subjects, &own->as_subject);
    grid_remove(&self->visibility->eyes, &own->as_eye);
    alarm_set(self, subject, ALARM_VISIBILITY, ROOM_NEVER);
    enter_fog(self, subject);
    for (uint32_t i = 0; i < own->viewers.count; i++)
        array_push(&own->fog->sighted, own->viewers.items[i]);
    for (uint32_t i = 0; is_open_room(self) && i < self->connected.count; i++)
        if (may_see(self->connected.items[i], subject))
            flip_bit(&own->viewers, self->connected.items[i]->seat);
    charge(self, WORK_TO_WAKE + self->connected.count / SCANNED_PER_UNIT);
    looks_review(self, subject);
}

void fog_take_over(room *self) {
    fog_open(self);
    sweep_start(self, take_over, NULL, 0);
}

void fog_start_afresh(room *self) {
    fog_close(self);
    self->visibility->fog = NEW(room_fog, 1);
    self->visibility->next_look = ROOM_NEVER;
    self->visibility->rests_until = 0;
    for (uint32_t i = 0; i < self->agents.count; i++) {
        agent *each = self->agents.items[i];
        agent_fog *own = fog_of(each);
        if (own && !self->visibility->team_vision)
            own->sighted.count = own->fading.count = 0;
        if (own)
            *own = (agent_fog){
                .sighted = own->sighted, .fading = own->fading, .seen_by = own->seen_by};
        enter_fog(self, each);
        fog_of(each)->is_concealed = is_concealed(each);
        looks_review(self, each);
    }
}

void fog_add_agent(room *self, agent *subject) {
    enter_fog(self, subject);
    review_at_once(self, subject, 0);
    review_tell(self, subject);
}

void fog_remove_agent(room *self, agent *subject) {
    set_eye(self, subject, (side_bits){0});
}

void fog_free_agent(room *self, agent *subject) {
    agent_fog *own = fog_of(subject);
    eye_set(self, subject, (side_bits){0});
    looks_forget(self, subject);
    array_free(&own->sighted);
    array_free(&own->fading);
    free(own);
}

void fog_note_move(room *self, agent *subject) {
    bool jumps = !is_open_room(self) && looks_note_move(self, subject);
    jumps |= published_move(subject)->strategy == STRATEGY_TELEPORT;
    if ((jumps || fog_of(subject)->is_concealed || is_concealed(subject)) &&
        review_at_once(self, subject,
                       !jumps             ? FADES | ADDS_NONE
                       : self->first_task ? ADDS_NONE
                                          : 0))
        review_tell(self, subject);
}

void fog_note_cover(room *self, agent *subject) {
    const agent_fog *own = fog_of(subject);
    looks_note_eye(self, subject, own->sees_for, own->range);
    if (review_at_once(self, subject, FADES | ADDS_NONE))
        review_tell(self, subject);
}

void fog_note_agent(room *self, agent *subject) {
    set_eye(self, subject, sides_of(self, subject));
    review_at_once(self, subject, FADES);
    review_tell(self, subject);
}

void fog_note_teams(room *self, agent *subject) {
    set_eye(self, subject, sides_of(self, subject));
}

void fog_note_hiding(room *self, agent *subject) {
    review_tell(self, subject);
}

void fog_note_viewer(room *self, const player *viewer, agent *subject) {
    if (subject->player == viewer) {
        fog_note_agent(self, subject);
        return;
    }
    // Its agents may see into the brush of the team that it has joined, or not of the one it left.
    // And what they go on seeing for their new team must not blink.
    bool loses_it = self->visibility->team_vision && is_in_view(viewer, subject) &&
                    !review_shows(self, viewer, subject);
    if ((fog_of(subject)->is_concealed || loses_it) && review_at_once(self, subject, FADES))
        review_tell(self, subject);
    if (is_in_view(viewer, subject) != (viewer->connected && review_shows(self, viewer, subject)))
        viewers_flip(self, viewer, subject);
}

void fog_forget_viewer(room *self, const player *viewer, agent *subject) {
    if (viewer->connected || self->visibility->team_vision)
        return;
    if (has_bit(&fog_of(subject)->sighted, viewer->seat))
        flip_bit(&fog_of(subject)->sighted, viewer->seat);
    if (subject->player == viewer)
        set_eye(self, subject, (side_bits){0});
}

uint32_t fog_seen_by(const agent *subject) {
    return fog_of(subject)->seen_by;
}
