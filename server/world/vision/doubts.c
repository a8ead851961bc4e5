// An agent may jump before more eyes than can be traced at once. Those who saw it, and whose lines
// are left over, are told nothing until a task has traced those. The room's clock stands still for
// that, so each then gets the agent or loses it at the very moment of the jump.
#include "world/vision/fog.h"

typedef struct doubt {
    uint32_t agent_id;
    bool is_tracing;
    uint64_t sides[SEAT_WORDS];
    uint64_t seats[SEAT_WORDS]; // Their clients have the agent, but they are not among its viewers.
} doubt;

static bool is_marked(const uint64_t *set, uint32_t bit) {
    return set[bit / 64] >> bit % 64 & 1;
}

static void tell_losers(room *self, const doubt *open, const agent *subject) {
    receivers_clear(self);
    for (uint32_t i = 0; i < self->connected.count; i++) {
        const player *viewer = self->connected.items[i];
        if (is_marked(open->seats, viewer->seat) && !is_in_view(viewer, subject))
            audience_add(&self->visibility->whole, viewer);
    }
    charge(self, self->connected.count / SCANNED_PER_UNIT);
    emit_to(self, &self->visibility->whole,
            (room_output){.kind = OUTPUT_AGENT_GONE, .agent_id = open->agent_id});
}

// They count as having seen it, so it may be as far off as the leaving range.
static void begin_tracing(room *self, doubt *open, agent *subject) {
    key_array *sighted = &fog_of(subject)->sighted;
    for (uint32_t word = 0; word < sighted->count; word++)
        sighted->items[word] |= open->sides[word];
    review_begin(self, subject);
    open->is_tracing = true;
}

static bool step_doubt(room *self, void *state) {
    doubt *open = state;
    agent *subject = find_agent(self, open->agent_id);
    ASSERT(subject); // A despawn is an input, and no input is taken while a task is pending.
    if (!open->is_tracing)
        begin_tracing(self, open, subject);
    if (!review_continue(self))
        return false;
    review_add_none(self);
    review_end(self, false);
    fog_of(subject)->doubted_teams &= ~(uint32_t)open->sides[0];
    review_tell(self, subject);
    tell_losers(self, open, subject);
    return true;
}

static bool find_doubted_sides(const review *r, uint64_t *sides) {
    bool has_any = false;
    for (uint32_t i = 0; i < r->lines.count; i++) {
        side_bits left = r->lines.items[i].sides;
        left.bits &= word_of(&fog_of(r->subject)->sighted, left.word) & ~r->clear[left.word];
        sides[left.word] |= left.bits;
        has_any |= left.bits != 0;
    }
    return has_any;
}

void doubts_raise(room *self) {
    const review *r = &self->visibility->fog->review;
    agent *subject = r->subject;
    bool by_team = self->visibility->team_vision;
    doubt open = {.agent_id = subject->id};
    if (!find_doubted_sides(r, open.sides))
        return;
    if (by_team)
        fog_of(subject)->doubted_teams |= (uint32_t)open.sides[0];
    for (uint32_t i = 0; i < self->connected.count; i++) {
        const player *viewer = self->connected.items[i];
        if (viewer->is_spectator || viewer == subject->player || !is_in_view(viewer, subject) ||
            !is_marked(open.sides, by_team ? viewer->team : viewer->seat))
            continue;
        flip_bit(&subject->visibility->viewers, viewer->seat);
        open.seats[viewer->seat / 64] |= UINT64_C(1) << viewer->seat % 64;
    }
    charge(self, (r->lines.count + self->connected.count) / SCANNED_PER_UNIT);
    *(doubt *)task_start(self, step_doubt, sizeof open) = open;
}
