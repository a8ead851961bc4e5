// What the host keeps to write its rooms to the state folder. The loop's thread.
#pragma once

#include <sys/queue.h>

#include "base/deadline.h"
#include "state/writer.h"

// A change is in a checkpoint after this long; the rest of LOST_TIME_MS is for the disk.
#define CHECKPOINT_MS 1700
#define LOST_TIME_MS 2000
// It holds the most agents, each with the most waypoints. Two fit in the queue, and in a file.
#define CHECKPOINT_LIMIT (120u << 20)
#define MARK_MS 1000       // How often the folder is told up to when it is complete.
#define MENDING_MS 5000    // How long Hello waits for resume_room.
#define WRITE_WAIT_MS 1000 // How long frames wait for a disk that does not answer.

typedef struct room_saving {
    uint64_t change_count; // The room's, at its last checkpoint.
    uint64_t due;          // Of its next; 0 unless it is among the unsaved.
    TAILQ_ENTRY(hosted_room) in_unsaved;
    bool is_due;       // It saves before its next input.
    bool is_under_way; // Its step is a save, into `snapshot`.
    bool has_file;
    bool was_mending;      // At its last checkpoint.
    bool needs_new_file;   // A write has failed.
    bool has_missed_write; // One was too large, or found the queue full.
    size_t file_size;
    uint64_t last_write;
    byte_array snapshot;
    byte_array request; // The admit_player or remove_player that it is working on.
} room_saving;

typedef struct host_saving {
    state_writer *writer; // NULL: nothing is saved.
    TAILQ_HEAD(, hosted_room) unsaved;
    deadline checkpoints;
    deadline next_mark; // Set only while rooms have players.
    TAILQ_HEAD(, host_peer) waiting_peers;
    deadline patience;
    uint64_t writes_done;
    size_t checkpoint_limit; // Bytes.
    uint32_t rooms_with_missed_writes;
    bool is_stuck; // The disk has not answered in time, so nothing waits for it.
    byte_array record;
} host_saving;
