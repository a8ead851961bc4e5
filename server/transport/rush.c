// After a restart every player comes back at once. They would overflow the system's queue, which
// then ignores them for a second, and push each other out as strangers. So for a while connections
// are accepted as they come, and wait unread for their turn.
#include <unistd.h>

#include "transport/connection.h"

#define TURNS_PER_PASS 64
// A stranger that is this old is no reason for the others to wait.
#define STRANGER_GRACE_MS 1000

void network_expect_rush(network *self) {
    self->rush_ends = self->setup.schedule->now + RUSH_MS;
}

bool rush_is_on(const listener *self) {
    return self->port != PORT_CONTROL && self->owner->setup.schedule->now < self->owner->rush_ends;
}

bool rush_gather(listener *self) {
    for (arrival next; listener_has_room(self);) {
        if (!listener_accept(self, &next))
            return true;
        array_push(&self->line, next);
    }
    return false;
}

void network_gather(network *self) {
    for (port_kind port = 0; port < PEER_PORT_COUNT; port++)
        if (port != PORT_CONTROL && self->listeners[port].socket >= 0)
            rush_gather(&self->listeners[port]);
}

static bool is_next_due(const listener *self) {
    const connection *oldest = TAILQ_FIRST(&self->strangers.oldest_first);
    return self->line.count &&
           (self->strangers.count < self->owner->config->limits.unauthenticated_connections ||
            oldest->peer.active_at + STRANGER_GRACE_MS <= self->owner->setup.schedule->now);
}

bool rush_admit_some(listener *self) {
    for (int i = 0; i < TURNS_PER_PASS && is_next_due(self); i++) {
        arrival next = self->line.items[self->line_start++];
        if (self->line_start == self->line.count) {
            array_free(&self->line);
            self->line_start = 0;
        }
        listener_admit(self, &next);
    }
    return is_next_due(self);
}

void rush_turn_away(listener *self) {
    for (uint32_t i = self->line_start; i < self->line.count; i++)
        close(self->line.items[i].socket);
    array_free(&self->line);
    self->line_start = 0;
}
