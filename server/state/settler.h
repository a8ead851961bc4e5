// The thread that forces room files to the disk, and rids them of old checkpoints. A file is only
// ever replaced by one that is on the disk already, so a power cut leaves one or the other. It is
// apart from the writer, so that no ticket waits for a disk's flush. For the writer's use.
#pragma once

#include "state/folder.h"

#define SETTLER_QUEUE_LIMIT 65536 // Past it, a file keeps its old checkpoints for now.
#define SETTLER_FLUSH_MS 1000     // What is added to files is flushed together, this often.

typedef struct settler settler;

// Borrows the folder, which is locked, until it is stopped.
settler *settler_start(const state_folder *folder);
// As folder_change_room, and safe beside the thread's own changes.
int settler_change_room(settler *self, const char *room_name, file_change change, wire_bytes bytes);
// From now on it changes nothing. It does not wait for a flush, and frees itself when that is over.
void settler_stop(settler *self);
