// How long a pass of the loop goes on writing. Stopping to read lets a new move join the writes
// that are still to come, instead of waiting for them all and then for a round of its own.
#include "transport/connection.h"

#define SHORTEST_SPELL_NS 100000
#define WRITES_PER_CLOCK 16
#define LARGE_WRITE_BYTES 16384
#define BUFFER_KEEP_BYTES (1u << 20)

// The longer the pass's other work took, the longer it writes, so that nothing starves the writes.
static uint32_t write_for_a_spell(network *self) {
    uint64_t now_ns = stopwatch_ns();
    uint64_t worked_ns = self->pass_started_ns ? now_ns - self->pass_started_ns : 0;
    uint64_t until_ns = now_ns + LARGER(SHORTEST_SPELL_NS, worked_ns / 2);
    uint32_t count = 0;
    for (host_peer *peer; (peer = host_next_pending(self->setup.host));) {
        bool is_large = peer->out.count + peer->unsent > LARGE_WRITE_BYTES;
        peer->flush(peer->carrier);
        if ((++count % WRITES_PER_CLOCK == 0 || is_large) && stopwatch_ns() >= until_ns)
            break;
    }
    return count;
}

static void keep_looping(uv_idle_t *idle) {
    (void)idle;
}

void network_flush(network *self) {
    host *peers = self->setup.host;
    if (!self->timed_since_ns) {
        self->timed_since_ns = self->pass_started_ns;
        self->timed_writes = host_pending_count(peers);
    }
    uint32_t written = write_for_a_spell(self);
    uint64_t now_ns = stopwatch_ns();
    bool has_line = false;
    for (port_kind port = 0; port < PEER_PORT_COUNT; port++)
        has_line |= self->listeners[port].line.count && rush_admit_some(&self->listeners[port]);
    bool has_more = host_pending_count(peers) > 0;
    self->timed_writes =
        has_more && self->timed_writes > written ? self->timed_writes - written : 0;
    if (self->timed_since_ns && !self->timed_writes) {
        histogram_add(&self->setup.metrics->pass_time, now_ns - self->timed_since_ns);
        self->timed_since_ns = 0;
    }
    if (has_more || has_line)
        uv_idle_start(&self->more_to_write, keep_looping);
    else
        uv_idle_stop(&self->more_to_write);
    self->pass_started_ns = has_more ? now_ns : 0;
    self->handshake_ns = 0;
    if (self->encrypted.capacity > BUFFER_KEEP_BYTES)
        array_free(&self->encrypted);
    if (self->messages.capacity > BUFFER_KEEP_BYTES)
        array_free(&self->messages);
}
