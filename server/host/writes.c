// The order in which peers are written to. Rooms take turns, so that one with thousands of players
// keeps no other's waiting; within a room, the peer that has waited longest is first.
#include "host/private.h"

#define WRITES_PER_TURN 16

void host_mark_pending(host_peer *peer) {
    if (peer->is_pending)
        return;
    write_queue *queue = peer->queue;
    if (!queue->count++) {
        TAILQ_INIT(&queue->peers);
        TAILQ_INSERT_TAIL(&peer->host->write_queues, queue, among_queues);
    }
    TAILQ_INSERT_TAIL(&queue->peers, peer, pending);
    peer->host->pending_count++;
    peer->is_pending = true;
}

void host_unmark_pending(host_peer *peer) {
    if (!peer->is_pending)
        return;
    write_queue *queue = peer->queue;
    TAILQ_REMOVE(&queue->peers, peer, pending);
    if (!--queue->count)
        TAILQ_REMOVE(&peer->host->write_queues, queue, among_queues);
    peer->host->pending_count--;
    peer->is_pending = false;
}

void host_set_queue(host_peer *peer, write_queue *queue) {
    bool was_pending = peer->is_pending;
    host_unmark_pending(peer);
    peer->queue = queue;
    if (was_pending)
        host_mark_pending(peer);
}

uint32_t host_pending_count(const host *self) {
    return self->pending_count;
}

host_peer *host_take_pending(host *self) {
    write_queue *queue = TAILQ_FIRST(&self->write_queues);
    if (!queue)
        return NULL;
    host_peer *peer = TAILQ_FIRST(&queue->peers);
    host_unmark_pending(peer);
    if (!queue->count) {
        self->writes_in_turn = 0;
    } else if (++self->writes_in_turn == WRITES_PER_TURN) {
        self->writes_in_turn = 0;
        TAILQ_REMOVE(&self->write_queues, queue, among_queues);
        TAILQ_INSERT_TAIL(&self->write_queues, queue, among_queues);
    }
    return peer;
}
