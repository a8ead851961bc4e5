// Both protocols and every room, with no socket, thread or clock: bytes, time and finished jobs go
// in; frames and jobs come out. The maker owns it. The loop's thread.
//
// A transport calls hub_open for a connection and hub_receive for its bytes. After any calls, and
// after schedule_run, it takes each hub_next_pending, writes its `out`, and calls hub_sent.
#pragma once

#include "config/catalog.h"
#include "config/secret.h"
#include "journal/store.h"
#include "net/metrics.h"
#include "net/peer.h"
#include "world/room.h"

typedef struct hub hub;

// All borrowed. The callbacks must not call back into the hub.
typedef struct hub_setup {
    schedule *schedule; // Its time must be above 0.
    metrics *metrics;
    journal_store *journals; // May be NULL.
    void *context;
    // Answered by hub_job_done. No two rooms ever have the same serial.
    void (*run_job)(void *context, uint64_t room_serial, room_job *job);
    // Answered by hub_reply, unless it returns false because too many are waiting.
    bool (*reload)(void *context, request_tag tag);
} hub_setup;

// The catalog is borrowed until the next hub_configure.
hub *hub_new(const hub_setup *setup, const catalog *maps, const control_secret *secret);
void hub_configure(hub *self, const catalog *maps, const control_secret *secret);
// After every peer is released. Jobs that are still out are the caller's to free.
void hub_free(hub *self);

// `link` is all zeros, and must not move until it is released.
void hub_open(hub *self, peer_link *link, port_kind port, const socket_address *address);
// Takes all the bytes, however they split frames.
void hub_receive(peer_link *link, wire_bytes input);
// The peer will send no more. It ends now, or when its last request is answered.
void hub_receive_end(peer_link *link);
// Queues the reason, unless it is REASON_NONE, as the last frame. Does nothing a second time.
void hub_end(peer_link *link, reason_code reason, const char *detail);
// Forgets the peer, whose memory is then free to go.
void hub_release(peer_link *link);

// A peer with frames to write, or whose `state` or `is_held` has changed. NULL when none is left.
peer_link *hub_next_pending(hub *self);
uint32_t hub_pending_count(const hub *self);
// Makes it come up there, for a transport that has bytes of its own to write.
void hub_mark_pending(peer_link *link);
// The transport has taken `out`, and has `unsent` bytes in all that the system has not.
// `progressed` if the system took any.
void hub_sent(peer_link *link, size_t unsent, bool progressed);

void hub_job_done(hub *self, uint64_t room_serial, job_done_input done);
// A Reply with no body, if that connection is still there.
void hub_reply(hub *self, request_tag tag, reason_code reason, const char *detail);

// From now on, new rooms are refused.
void hub_drain(hub *self);
uint32_t hub_room_count(const hub *self);
// Answers what is pending, and says Goodbye to the players.
void hub_close_rooms(hub *self, reason_code reason, const char *detail);
