// While anything moves in a room with fog, the room looks at short intervals. A moving agent scouts
// now and then, and puts on alert those who may meet another side's eye before its next scouting.
// A look reviews only those. But while nearly all are near such an eye, it reviews every agent and
// nobody scouts.
#include "world/vision/fog.h"

#include "base/fetch.h"
#include "world/core/beats.h"

#define LOOK_MS 80
// An agent scouts again after so long, or once it is so far from where it last did.
#define SCOUT_MS 400
#define STRAY_MM 2000
// The scout may stray once, and the other across the whole of its own circle.
#define SCOUT_MARGIN_MM (3 * STRAY_MM)
// With more than this, every agent is reviewed.
#define DISTURBANCE_LIMIT 256
// A melee begins with so many moving agents for each that no other side is near, and ends with
// fewer than the second. To review one of those costs as much as all the scouting of five.
#define MELEE_BEGINS 6
#define MELEE_ENDS 4

static void await_look(room *self) {
    room_visibility *own = self->visibility;
    if (own->next_look == ROOM_NEVER)
        own->next_look = next_period(self, LARGER(self->now, own->rests_until));
}

static void activate(room *self, agent *subject) {
    agent_array *active = &self->visibility->fog->active;
    if (fog_of(subject)->active_slot)
        return;
    array_push(active, subject);
    fog_of(subject)->active_slot = active->count;
}

void looks_forget(room *self, agent *subject) {
    agent_array *active = &self->visibility->fog->active;
    uint32_t slot = fog_of(subject)->active_slot;
    if (!slot)
        return;
    agent *last = active->items[slot - 1] = active->items[--active->count];
    fog_of(last)->active_slot = slot;
    fog_of(subject)->active_slot = 0;
}

static void mark_for_review(room *self, agent *subject) {
    fog_of(subject)->must_review = true;
    activate(self, subject);
}

void looks_review(room *self, agent *subject) {
    mark_for_review(self, subject);
    await_look(self);
}

void looks_review_all(room *self) {
    self->visibility->fog->reviews_all = true;
    await_look(self);
}

static void disturb(room *self, disturbance where) {
    room_fog *fog = self->visibility->fog;
    if (!where.sides.bits)
        return;
    if (isinf(where.range) || fog->disturbances.count == DISTURBANCE_LIMIT)
        fog->reviews_all = true;
    else
        array_push(&fog->disturbances, where);
}

void looks_note_eye(room *self, agent *subject, side_bits sides, double range) {
    agent_fog *own = fog_of(subject);
    disturb(self, (disturbance){own->last_step, range, sides});
    self->visibility->fog->reviews_all |= isinf(own->range);
    own->scouted_until = 0;
    activate(self, subject);
    await_look(self);
}

// No scouting has allowed for a step that is longer than straying is.
static void note_jump(room *self, agent *subject) {
    agent_fog *own = fog_of(subject);
    nav_xz position = fog_position(self, subject);
    if (is_within_range(position, own->last_step, STRAY_MM))
        return;
    if (!isinf(own->range))
        disturb(self, (disturbance){own->last_step, own->range, own->sees_for});
    own->last_step = position;
    own->scouted_until = 0;
    own->must_review = true;
}

bool looks_note_move(room *self, agent *subject) {
    agent_fog *own = fog_of(subject);
    nav_xz before = own->position;
    own->stirs = true;
    own->located_at = ROOM_NEVER;
    activate(self, subject);
    await_look(self);
    note_jump(self, subject);
    return !is_within_range(before, own->position, STRAY_MM);
}

static void alert(room *self, agent *subject) {
    fog_of(subject)->alert_until = self->now + SCOUT_MS;
    activate(self, subject);
}

static double scouting_range(double range) {
    return leaving_range(range) + SCOUT_MARGIN_MM;
}

static void scout(room *self, agent *subject) {
    agent_fog *own = fog_of(subject);
    double range = isinf(own->range) ? 0 : own->range;
    own->scouted_from = own->position;
    own->scouted_until = self->now + SCOUT_MS;
    const agent_array *near = agents_near(
        self, own->position, scouting_range(fmax(range, self->visibility->fog->widest)));
    for (uint32_t i = 0; i < near->count; i++) {
        agent *other = near->items[i];
        side_bits theirs = sides_of(self, other);
        if (has_other_side(own->sees_for, theirs) &&
            is_within_range(own->position, fog_position(self, other), scouting_range(range)))
            alert(self, other);
        if (has_other_side(theirs, own->sees_for) &&
            is_within_range(own->position, fog_position(self, other),
                            scouting_range(fog_of(other)->range)))
            alert(self, subject);
    }
}

static void take_step(room *self, agent *subject) {
    room_fog *fog = self->visibility->fog;
    agent_fog *own = fog_of(subject);
    if (own->stirs) {
        note_jump(self, subject);
        own->last_step = own->position;
        own->must_review |= fog->far_eyes.count > 0;
        fog->reviews_all |= isinf(own->range) && self->visibility->walls_block_sight;
    }
    bool is_due = !own->scouted_until ||
                  (own->stirs && (self->now >= own->scouted_until ||
                                  !is_within_range(own->position, own->scouted_from, STRAY_MM)));
    if (fog->is_melee)
        own->scouted_until = 0;
    else if (is_due && !is_open_room(self))
        scout(self, subject);
    own->stirs &= is_moving(self, subject) || subject->frame != WORLD_FRAME;
}

static void review_around(room *self, disturbance where) {
    const agent_array *near = agents_near(self, where.centre, scouting_range(where.range));
    for (uint32_t i = 0; i < near->count; i++)
        if (has_other_side(where.sides, sides_of(self, near->items[i])))
            mark_for_review(self, near->items[i]);
}

// In a large room no agent is in the cache. So a look asks early for the next few, which come
// `stride` apart from `next` on. Each stage reads what the one before asked for.
static void fetch_agents(agent *const *next, ptrdiff_t stride) {
    fetch_line(&next[3 * stride]->frame);
    fetch_line(&next[3 * stride]->visibility);
    fetch_line(&next[2 * stride]->visibility->fog);
    fetch_ahead(next[2 * stride]->trajectory, offsetof(trajectory, published));
    fetch_ahead(fog_of(next[stride]), sizeof(agent_fog));
    fetch_line(path_of(next[stride]).corners);
}

static void fetch_witnesses(const room *self, agent *const *next) {
    const agent *later = witness_of(self, next[-2]), *sooner = witness_of(self, next[-1]);
    fetch_ahead(later, sizeof(agent));
    fetch_line(fog_of(next[-1])->sighted.items);
    if (!sooner)
        return;
    fetch_line(&sooner->visibility->fog);
    fetch_line(sooner->trajectory);
}

typedef struct look {
    uint32_t stepped, marked;
    uint32_t stirring, met; // Of those that have been reviewed.
    uint32_t left;          // Of the active ones, counted once the reviews have begun.
    bool is_reviewing, is_tracing, needs_another;
} look;

// Takes one step towards knowing whom to review. False if there is none left.
static bool prepare(room *self, look *state) {
    room_fog *fog = self->visibility->fog;
    if (state->stepped < fog->active.count && !state->marked) {
        if (state->stepped + 3 < fog->active.count)
            fetch_agents(fog->active.items + state->stepped, 1);
        take_step(self, fog->active.items[state->stepped++]);
    } else if (fog->reviews_all && state->marked < self->agents.count) {
        agent *each = self->agents.items[state->marked++];
        if (!is_open_room(self) || fog_of(each)->is_concealed)
            mark_for_review(self, each);
    } else if (!fog->reviews_all && fog->disturbances.count) {
        review_around(self, fog->disturbances.items[--fog->disturbances.count]);
    } else {
        fog->reviews_all = false;
        fog->disturbances.count = 0;
        return false;
    }
    return true;
}

// From the last to the first, so that those that are done with can be taken off the list.
static void review_next(room *self, look *state) {
    agent *const *next = &self->visibility->fog->active.items[state->left - 1];
    agent *subject = *next;
    agent_fog *own = fog_of(subject);
    if (self->visibility->fog->is_melee && state->left > 5) {
        fetch_agents(next - 2, -1);
        fetch_witnesses(self, next);
    }
    if (!state->is_tracing &&
        (own->must_review || own->fading.count || self->now < own->alert_until)) {
        review_begin(self, subject);
        state->is_tracing = true;
    }
    if (state->is_tracing && !review_continue(self))
        return;
    state->stirring += own->stirs;
    state->met += state->is_tracing && self->visibility->fog->review.has_met;
    if (state->is_tracing && review_end(self, true))
        review_tell(self, subject);
    state->is_tracing = own->must_review = false;
    state->left--;
    if (own->stirs || own->fading.count)
        state->needs_another = true;
    else if (self->now >= own->alert_until)
        looks_forget(self, subject);
}

static bool step_look(room *self, void *context) {
    look *state = context;
    if (!state->is_reviewing) {
        state->is_reviewing = !prepare(self, state);
        state->left = self->visibility->fog->active.count;
    } else if (state->left) {
        review_next(self, state);
    }
    if (!state->is_reviewing || state->left)
        return false;
    room_fog *fog = self->visibility->fog;
    fog->is_melee = state->stirring >
                    (self->agents.count - state->met) * (fog->is_melee ? MELEE_ENDS : MELEE_BEGINS);
    if (state->needs_another)
        await_look(self);
    return true;
}

void looks_start(room *self) {
    self->visibility->next_look = ROOM_NEVER;
    self->visibility->rests_until = beat_by(self, self->now + LOOK_MS);
    self->visibility->look_count++;
    self->visibility->fog->reviews_all |= self->visibility->fog->is_melee;
    eyes_measure_widest(self);
    task_start(self, step_look, sizeof(look));
}

uint64_t room_look_count(const room *self) {
    return self->visibility->look_count;
}
