// Both protocols and every room, with no socket, thread or clock: bytes, time and finished jobs go
// in; frames and jobs come out. The maker owns it. The loop's thread.
//
// A transport calls host_open for a connection and host_receive for its bytes. After any calls, and
// after schedule_run, it takes each host_next_pending, writes its `out`, and calls host_sent.
#pragma once

#include "config/catalog.h"
#include "config/secret.h"
#include "host/metrics.h"
#include "host/peer.h"
#include "journal/store.h"
#include "state/writer.h"
#include "world/room.h"

typedef struct host host;
typedef struct room_arrival room_arrival;

// All borrowed. The callbacks must not call back into the host.
typedef struct host_setup {
    schedule *schedule; // Its time must be above 0.
    metrics *metrics;
    journal_store *journals; // May be NULL.
    void *context;
    // Answered by host_job_done. No two rooms ever have the same serial.
    void (*run_job)(void *context, uint64_t room_serial, room_job *job);
    // Answered by host_reply, unless it returns false because too many are waiting.
    bool (*reload)(void *context, request_tag tag);
    // Answered by arrival_run on any thread, and then by host_import_done or arrival_free.
    void (*run_import)(void *context, room_arrival *arrival);
    uint64_t clock_offset; // Added to the times that host_set_time is given.
} host_setup;

// The catalog is borrowed until the next host_configure.
host *host_new(const host_setup *setup, const catalog *maps, const control_secret *secret);
void host_configure(host *self, const catalog *maps, const control_secret *secret);
// After every peer is released. Jobs that are still out are the caller's to free.
void host_free(host *self);

// `peer` is all zeros, and must not move until it is released.
void host_open(host *self, host_peer *peer, port_kind port, const socket_address *address);
// Takes all the bytes, however they split frames.
void host_receive(host_peer *peer, wire_bytes input);
// Counts a message of the transport's own, such as a ping, against a client's rate.
void host_count_empty_message(host_peer *peer);
// The peer will send no more. It ends now, or when its last request is answered.
void host_receive_end(host_peer *peer);
// Queues the reason, unless it is REASON_NONE, as the last frame. Does nothing a second time.
void host_end(host_peer *peer, reason_code reason, const char *detail);
// Forgets the peer, whose memory is then free to go.
void host_release(host_peer *peer);

// A peer with frames to write, or whose `state` or `is_held` has changed. NULL when none is left.
host_peer *host_next_pending(host *self);
uint32_t host_pending_count(const host *self);
// Makes it come up there, for a transport that has bytes of its own to write.
void host_mark_pending(host_peer *peer);
// The transport has taken `out`, and has `unsent` bytes in all that the system has not.
// `progressed` if the system took any.
void host_sent(host_peer *peer, size_t unsent, bool progressed);

// Sets the schedule's time. While there are players it must be called every AWAKE_INTERVAL_MS, so
// that a much longer gap shows that the daemon was not reading.
void host_set_time(host *self, uint64_t now);
#define AWAKE_INTERVAL_MS 100

void host_job_done(host *self, uint64_t room_serial, job_done_input done);
void arrival_run(room_arrival *arrival);
void arrival_free(room_arrival *arrival);
// Frees it.
void host_import_done(host *self, room_arrival *arrival);
// A Reply with no body, if that connection is still there.
void host_reply(host *self, request_tag tag, reason_code reason, const char *detail);

// From now on, new rooms are refused.
void host_drain(host *self);
uint32_t host_room_count(const host *self);
// Answers what is pending, and says Goodbye to the players.
void host_close_rooms(host *self, reason_code reason, const char *detail);

// How the last daemon in the state folder ended.
typedef struct host_restart {
    uint64_t boot_id; // 0 if it is not known.
    bool has_crashed;
    bool has_lost_power; // If so, the machine may have gone down with it.
    // As in DaemonRecord, and counting that daemon.
    uint64_t crash_count, last_crash_behind;
    uint64_t pause; // Milliseconds since all that its rooms had heard was last saved.
} host_restart;

// Before any peer. It blocks, but calls `meanwhile`, unless that is NULL, between rooms. A file
// that is refused is logged and left. Gives the boot_id.
uint64_t host_restore_rooms(host *self, const state_folder *folder, const host_restart *restart,
                            void (*meanwhile)(void *context));
// From now on rooms are saved. The writer is borrowed until host_save_rooms.
void host_keep_rooms(host *self, state_writer *writer);
// When the writer has news.
void host_hear_writer(host *self);
// Reads no more requests. Whether every room has acted on those that it was given: a snapshot holds
// none that waits, and no change of ground that is at a worker.
bool host_finish_requests(host *self);
// The last checkpoints, of which the caller must await the writes before it flushes any peer. False
// if a room could not be saved.
bool host_save_rooms(host *self);
// Those that are too large to save, or whose last write found the writer's queue full.
uint32_t host_unsaved_room_count(const host *self);
// After host_save_rooms: tells the players to resume.
void host_send_players_on(host *self);
