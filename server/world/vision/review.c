// Which sides see one agent, in a room with fog, and who is therefore told of it.
#include "world/vision/fog.h"

// An agent that goes behind a wall is still shown for so long, so that it does not flicker.
#define FADE_MS 300
// Lines are traced until so much work is done.
#define WORK_AT_ONCE 1000

bool is_concealed(const agent *subject) {
    for (uint32_t i = 0; i < subject->covers.count; i++)
        if (subject->covers.items[i].hides)
            return true;
    return false;
}

static bool sees_into_brush(room *self, const agent *eye, const agent *subject) {
    if (!self->visibility->team_vision && teams_of(subject) >> eye->player->team & 1)
        return true;
    charge(self, (uint64_t)eye->covers.count * subject->covers.count / SCANNED_PER_UNIT);
    for (uint32_t i = 0; i < eye->covers.count; i++)
        for (uint32_t k = 0; k < subject->covers.count; k++)
            if (subject->covers.items[k].hides &&
                subject->covers.items[k].zone_id == eye->covers.items[i].zone_id)
                return true;
    return false;
}

static const sight_point *point_of(room *self, const agent *subject) {
    agent_fog *own = fog_of(subject);
    if (!own->has_point)
        own->point = sight_point_of(self, subject);
    own->has_point = true;
    return &own->point;
}

static void note_witness(review *r, sight_line line) {
    r->clear[line.sides.word] |= line.sides.bits;
    fog_of(r->subject)->witness = line.eye->slot + 1;
}

static void try_eye(room *self, review *r, agent *eye, bool conceals) {
    side_bits sides = sides_of(self, eye);
    sides.bits &= ~r->clear[sides.word];
    if (!sides.bits)
        return;
    const agent_fog *own = fog_of(r->subject);
    double range = fog_of(eye)->range;
    nav_xz position = fog_position(self, eye);
    if (!is_within_range(position, own->position, leaving_range(range)))
        return;
    r->has_met = true;
    if (!is_within_range(position, own->position, range))
        sides.bits &= word_of(&own->sighted, sides.word);
    // One whose owner has only just connected is no eye yet.
    if (!sides.bits || !fog_of(eye)->sees_for.bits ||
        (conceals && !sees_into_brush(self, eye, r->subject)))
        return;
    if (self->visibility->walls_block_sight)
        array_push(&r->lines, {eye, sides});
    else
        note_witness(r, (sight_line){eye, sides});
}

static bool is_seen_by_all(const room *self, const review *r) {
    return self->visibility->team_vision && !(self->visibility->fog->eyed_teams & ~r->clear[0]);
}

bool review_continue(room *self) {
    review *r = &self->visibility->fog->review;
    for (uint64_t until = self->work + WORK_AT_ONCE; r->lines.count && self->work < until;) {
        sight_line line = r->lines.items[--r->lines.count];
        if (!(line.sides.bits & ~r->clear[line.sides.word]))
            continue;
        if (sight_is_clear(self, point_of(self, line.eye), point_of(self, r->subject)))
            note_witness(r, line);
        else
            r->walled[line.sides.word] |= line.sides.bits;
    }
    return !r->lines.count;
}

void review_begin(room *self, agent *subject) {
    room_fog *fog = self->visibility->fog;
    review *r = &fog->review;
    r->subject = subject;
    r->words = self->visibility->team_vision ? 1 : LARGER(1, (self->seats.count + 63) / 64);
    r->lines.count = 0;
    r->has_met = false;
    memset(r->clear, 0, r->words * sizeof *r->clear);
    memset(r->walled, 0, r->words * sizeof *r->walled);
    side_bits own_sides = sides_of(self, subject);
    r->clear[own_sides.word] = own_sides.bits;
    bool conceals = is_concealed(subject);
    nav_xz position = fog_position(self, subject);
    charge(self, WORK_TO_WAKE);
    if (is_open_room(self) && !conceals)
        return;
    // The eye that saw it last most likely still does, and then no other need be found.
    agent *witness = witness_of(self, subject);
    if (witness)
        try_eye(self, r, witness, conceals);
    review_continue(self);
    if (is_seen_by_all(self, r))
        return;
    uint32_t tried = 0;
    for (; tried < fog->far_eyes.count && !is_seen_by_all(self, r); tried++)
        if (fog->far_eyes.items[tried] != witness)
            try_eye(self, r, fog->far_eyes.items[tried], conceals);
    charge(self, tried / 4);
    if (fog->widest <= 0)
        return;
    const agent_array *near = agents_near(self, position, leaving_range(fog->widest));
    for (agent **eye = near->items; eye < near->items + near->count; eye++)
        if (*eye != witness && has_other_side(sides_of(self, *eye), own_sides) &&
            !fog_of(*eye)->far_slot)
            try_eye(self, r, *eye, conceals);
}

// Of the sides in one word that have lost it behind a wall, those that still see it.
static uint64_t fade(const room *self, review *r, uint32_t word, uint64_t lost, uint32_t *next) {
    const fading_array *before = &fog_of(r->subject)->fading;
    uint64_t kept = 0;
    for (; lost; lost &= lost - 1) {
        fading each = {word * 64 + (uint32_t)__builtin_ctzll(lost), self->now + FADE_MS};
        for (; *next < before->count && before->items[*next].side <= each.side; ++*next)
            if (before->items[*next].side == each.side)
                each = before->items[*next];
        if (each.until <= self->now)
            continue;
        array_push(&r->fading, each);
        kept |= lost & -lost;
    }
    return kept;
}

void review_add_none(room *self) {
    review *r = &self->visibility->fog->review;
    for (uint32_t word = 0; word < r->words; word++)
        r->clear[word] &= word_of(&fog_of(r->subject)->sighted, word);
}

bool review_end(room *self, bool fades) {
    review *r = &self->visibility->fog->review;
    agent_fog *own = fog_of(r->subject);
    bool changes = own->is_concealed != is_concealed(r->subject);
    own->is_concealed ^= changes;
    for (uint32_t i = 0; i < r->lines.count; i++)
        r->walled[r->lines.items[i].sides.word] |= r->lines.items[i].sides.bits;
    while (own->sighted.count < r->words)
        array_push(&own->sighted, 0);
    r->fading.count = 0;
    for (uint32_t word = 0, next = 0; word < r->words; word++) {
        uint64_t before = own->sighted.items[word];
        uint64_t lost = fades ? before & r->walled[word] & ~r->clear[word] : 0;
        own->sighted.items[word] = r->clear[word] | fade(self, r, word, lost, &next);
        changes |= own->sighted.items[word] != before;
    }
    own->fading.count = 0;
    for (uint32_t i = 0; i < r->fading.count; i++)
        array_push(&own->fading, r->fading.items[i]);
    return changes;
}

bool review_shows(const room *self, const player *viewer, const agent *subject) {
    const agent_fog *own = fog_of(subject);
    if (viewer->is_spectator || subject->owner == viewer->id)
        return true;
    return may_see(viewer, subject) &&
           (has_bit(&own->sighted, self->visibility->team_vision ? viewer->team : viewer->seat) ||
            (is_open_room(self) && (!own->is_concealed || teams_of(subject) >> viewer->team & 1)));
}

static void mark_if_shown(const room *self, const player *viewer, const agent *subject,
                          uint64_t *seats) {
    if (viewer && viewer->connected && review_shows(self, viewer, subject))
        seats[viewer->seat / 64] |= UINT64_C(1) << viewer->seat % 64;
}

static void mark_viewers(room *self, const agent *subject, uint64_t *seats) {
    if (self->visibility->team_vision || is_open_room(self)) {
        for (uint32_t i = 0; i < self->connected.count; i++)
            mark_if_shown(self, self->connected.items[i], subject, seats);
        charge(self, self->connected.count / SCANNED_PER_UNIT);
        return;
    }
    const key_array *sighted = &fog_of(subject)->sighted;
    mark_spectators(self, seats);
    for (uint32_t word = 0; word < sighted->count; word++)
        for (uint64_t bits = sighted->items[word]; bits; bits &= bits - 1)
            mark_if_shown(self, self->seats.items[word * 64 + (uint32_t)__builtin_ctzll(bits)],
                          subject, seats);
}

void review_tell(room *self, agent *subject) {
    uint64_t seats[SEAT_WORDS] = {0};
    mark_viewers(self, subject, seats);
    viewers_set(self, subject, seats);
    self->visibility->on_sighting(self, subject);
    agent_fog *own = fog_of(subject);
    uint32_t seen_by = ((uint32_t)word_of(&own->sighted, 0) | own->doubted_teams) &
                       ~subject->visibility->hidden_from;
    if (!self->visibility->team_vision || seen_by == own->seen_by)
        return;
    own->seen_by = seen_by;
    emit(self, &(room_output){.kind = OUTPUT_SIGHTING, .sighting = {subject->id, seen_by}});
}
