// In a room with a view radius or fog, each agent keeps the seats of those who have been told of
// it.
#include "world/vision/private.h"

void mark_spectators(const room *self, uint64_t *seats) {
    const player_array *spectators = &self->visibility->spectators;
    for (uint32_t i = 0; i < spectators->count; i++)
        seats[spectators->items[i]->seat / 64] |= UINT64_C(1) << spectators->items[i]->seat % 64;
}

// Makes the receivers those whom `seats` adds to the viewers, or else those whom it takes away.
static void change_viewers(room *self, agent *subject, const uint64_t *seats, bool adds) {
    key_array *viewers = &subject->visibility->viewers;
    receivers_clear(self);
    for (uint32_t word = 0; word * 64 < self->seats.count; word++) {
        uint64_t before = word_of(viewers, word);
        for (uint64_t bits = adds ? seats[word] & ~before : before & ~seats[word]; bits;
             bits &= bits - 1) {
            uint32_t seat = word * 64 + (uint32_t)__builtin_ctzll(bits);
            flip_bit(viewers, seat);
            receivers_add(self, self->seats.items[seat], subject);
        }
    }
}

void viewers_set(room *self, agent *subject, const uint64_t *seats) {
    change_viewers(self, subject, seats, true);
    send_agent(self, subject, false);
    change_viewers(self, subject, seats, false);
    send_gone(self, subject);
}

void viewers_flip(room *self, const player *viewer, agent *subject) {
    flip_bit(&subject->visibility->viewers, viewer->seat);
    receivers_clear(self);
    receivers_add(self, viewer, subject);
    if (is_in_view(viewer, subject))
        send_agent(self, subject, false);
    else
        send_gone(self, subject);
}

void viewers_tell(room *self, agent *subject, const uint32_t *seats, uint32_t count) {
    for (int sees = true; sees >= false; sees--) {
        receivers_clear(self);
        for (uint32_t i = 0; i < count; i++)
            if (has_bit(&subject->visibility->viewers, seats[i]) == sees)
                receivers_add(self, self->seats.items[seats[i]], subject);
        if (sees)
            send_agent(self, subject, false);
        else
            send_gone(self, subject);
    }
}
