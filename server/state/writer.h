// The thread that changes the state folder, in the order asked. Callers only copy bytes into a
// bounded queue. The maker owns it. The loop's thread.
#pragma once

#include "state/folder.h"

#define STATE_QUEUE_LIMIT (256u << 20) // Bytes waiting.
// A write that takes longer from its asking marks the folder as behind.
#define STATE_SLOW_MS 250

typedef struct state_writer state_writer;

// Borrows the folder, which is locked, and first records `daemon` in it. `wake` is called on any
// thread when there is news.
state_writer *writer_start(const state_folder *folder, const Navgate__V1__DaemonRecord *daemon,
                           void (*wake)(void *context), void *context);

typedef struct room_write {
    uint64_t room_serial;
    const char *room_name;
    file_change change;
    wire_bytes bytes;
    bool is_awaited; // Its end is news.
} room_write;

// Gives its number, counting from 1; or 0 if the queue is full. A deletion always has room.
uint64_t writer_add(state_writer *self, const room_write *write);

// What holds of the folder once the writes that were added before it are made.
typedef struct folder_mark {
    bool lacks_writes;    // Some room's file is out of date, for a write that could not be added.
    uint64_t saved_until; // As in DaemonRecord, if no write has failed. 0 leaves it as it is.
} folder_mark;

// It takes the place of one that is still waiting.
void writer_mark(state_writer *self, folder_mark mark);
// Once in each pass of the loop: starts on what has been added.
void writer_flush(state_writer *self);

typedef struct writer_news {
    uint64_t done;          // Writes up to this number have been made, or have failed.
    key_array failed_rooms; // Serials. Their files need replacing. The caller frees it.
} writer_news;

writer_news writer_take_news(state_writer *self);

// Waits for every write, and records `stopped_at` unless a room's file is still at fault. Gives
// how many have failed to be written.
uint32_t writer_stop(state_writer *self, uint64_t stopped_at);

// Logs and counts it. The name may be NULL. Any thread.
void writer_report_failure(const char *room_name, const char *cause);

typedef struct writer_counts {
    uint64_t written_bytes, failures, queued_bytes;
} writer_counts;

// Of the process. Any thread.
writer_counts writer_count(void);
