// A room written down, as a navgate.v1.SavedRoom (proto/navgate/v1/snapshot.proto), and read back.
// It holds the match, and nothing of connections or of work that was out at a worker. Milliseconds.
#pragma once

#include "base/problem.h"
#include "world/room.h"

// Rises only if a field changes its meaning. A reader refuses any field that it does not know.
#define SNAPSHOT_FORMAT 1
#define SNAPSHOT_SIZE_LIMIT (256u << 20)
#define SNAPSHOT_NAME_LIMIT 255 // Bytes, of a map, door, part or profile.

typedef struct snapshot_bytes {
    const uint8_t *data;
    size_t size;
} snapshot_bytes;

// These four are for the loop's thread.

// While it stays the same, the last snapshot is still right, however much time passes.
uint64_t room_change_count(const room *self);
// The moment that a snapshot begun now is of: that of the last input or room_catch_up.
uint64_t room_time(const room *self);
// Between inputs. Starts a task, which says nothing and changes no verdict. When room_catch_up next
// returns true, `out` holds the room; or nothing, if that would pass SNAPSHOT_SIZE_LIMIT.
void room_save(room *self, byte_array *out);

// Tells a listener of its obstacles, zones and agents, as if they had just come, for one who begins
// to watch at a snapshot. It changes nothing.
void room_describe(room *self, room_listener *listener, void *context);

// The rest is for any thread.

// Completes what room_save wrote with the host's own message and the checksum.
void snapshot_seal(byte_array *saved, snapshot_bytes host);

// It borrows the bytes that it was opened from.
typedef struct snapshot {
    char map[SNAPSHOT_NAME_LIMIT + 1], map_version[SNAPSHOT_NAME_LIMIT + 1];
    snapshot_bytes room; // As room_save wrote it, so it may be sealed again.
    snapshot_bytes host;
} snapshot;

// False for bytes that are foreign, damaged or of a newer format; `why` begins with that word.
bool snapshot_open(snapshot_bytes sealed, snapshot *out, problem *why);

#define RESTART_LOST_LIMIT_MS (1u << 19) // A greater `lost` leaps no further.

typedef struct room_restart {
    uint64_t now;    // On any clock. Moments that would come before its start count as its start.
    uint64_t age;    // How long ago the snapshot's room_time was.
    uint32_t outage; // For how much of that players were not heard, or what they said was lost.
    // Unless 0, the room may have played on for so long after the snapshot. Versions, epochs and
    // the generation then leap past those that it can have published.
    uint32_t lost;
} room_restart;

// NULL, with nothing loaded, if its content is damaged or newer, or does not fit the setup's map
// version and profiles. Of the setup it takes only the map, settings, scratch, listener and
// context, and calls or uses none of the last three. Cutting thousands of obstacles is slow.
//
// Its clock stands at the snapshot's moment, so that INPUT_ADVANCE plays what has fallen due since,
// up to STALL_LENGTH_LIMIT_MS of it. No player is connected, and replies to requests from before
// have a tag of zeros. The outage is credited as a stall of the daemon.
room *room_restore(const room_setup *setup, const snapshot *saved, room_restart restart,
                   problem *why);
