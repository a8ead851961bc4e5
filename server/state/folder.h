// The state_directory: a file for each room, and a lock that also says how the last daemon ended.
// Files have mode 0600. All of these block. The maker owns it. One thread at a time.
#pragma once

#include <sys/types.h>

#include "base/file.h"
#include "navgate/v1/state.pb-c.h"
#include "wire/frame.h"

#define ROOM_FILE_LIMIT (256u << 20)
#define LOCK_NAME "navgated.lock"
#define SETTLED_DRAFT_NAME "settled.draft"

typedef struct state_folder {
    char *path;
    int descriptor, lock;
} state_folder;

// Whether the folder is there to write in, or could be made. Makes nothing.
bool folder_check(const char *path, problem *why);
// Makes it if it is missing. NULL on failure.
state_folder *folder_open(const char *path, problem *why);
// False while another daemon has it.
bool folder_try_lock(const state_folder *self);
// Lets go of the lock. Accepts NULL.
void folder_close(state_folder *self);

// The rest need the lock.

// All zeros if there is no record of one.
Navgate__V1__DaemonRecord folder_read_daemon(const state_folder *self);
// In place, so that it needs no free space. 0, or an errno.
int folder_write_daemon(const state_folder *self, const Navgate__V1__DaemonRecord *daemon);

typedef struct room_file {
    char *room_name, *path;
} room_file;
typedef ARRAY(room_file) room_files;

// The caller frees the array and its strings. It deletes drafts that a crash has left.
room_files folder_list_rooms(const state_folder *self);

typedef enum file_change {
    FILE_CREATE,  // A file that is there is of a room that could not be restored, and is set aside.
    FILE_REPLACE, // It waits for the disk.
    FILE_APPEND,
    // Given a whole file, appends its records, for the settler to drop what they outdate. If the
    // settler has fallen far behind, replaces the file.
    FILE_RENEW,
    FILE_DELETE,
} file_change;

// The name of a room's file, which the caller frees.
char *folder_name_file(const char *room_name);
// A new file in the folder with that descriptor, or -1.
int folder_open_draft(int folder, const char *name);
// 0, or an errno.
int file_write_at(int file, wire_bytes bytes, off_t at);

// 0, or an errno. A failure leaves the file as it was.
int folder_change_room(const state_folder *self, const char *room_name, file_change change,
                       wire_bytes bytes);
