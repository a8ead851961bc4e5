// What a daemon makes of the record that the last one left in the state folder. Any thread.
#pragma once

#include "host/host.h"

typedef struct takeover {
    host_restart restart;
    Navgate__V1__DaemonRecord record; // This daemon's, but for its boot_id.
} takeover;

// The folder is locked.
takeover takeover_of(const state_folder *folder);
// What any daemon adds to its clock, so that an imported room's past fits on it. Milliseconds.
uint64_t least_clock_offset(void);
