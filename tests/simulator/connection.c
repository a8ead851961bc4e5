#include "simulator/connection.h"

// A stall is a lost packet sent again, and everything behind it waits.
static uint64_t packet_delay(one_way *self) {
    const connection_quality *quality = &self->quality;
    uint64_t delay = quality->round_trip / 2 + roll(&self->random, 0, quality->jitter);
    if (chance(&self->random, self->stall_chance))
        delay +=
            chance(&self->random, 0.5) ? quality->stall : roll(&self->random, 0, quality->stall);
    return delay;
}

// Messages that are written together share a packet.
void connection_send(one_way *self, uint64_t now, message sent) {
    uint64_t due = now == self->last_sent ? 0 : now + packet_delay(self);
    self->last_sent = now;
    self->last_due = sent.due = LARGER(due, self->last_due);
    array_push(&self->queue, sent);
}

bool connection_receive(one_way *self, uint64_t now, message *out) {
    if (self->first == self->queue.count || self->queue.items[self->first].due > now)
        return false;
    *out = self->queue.items[self->first++];
    if (self->first == self->queue.count)
        self->first = self->queue.count = 0;
    return true;
}

void message_free(message *self) {
    map_release(self->map);
    free(self->glides);
    array_free(&self->move.route);
}

void connection_free(one_way *self) {
    for (message left; connection_receive(self, UINT64_MAX, &left);)
        message_free(&left);
    array_free(&self->queue);
}
