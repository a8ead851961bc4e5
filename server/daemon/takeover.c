#include "daemon/takeover.h"

#include "base/clock.h"

// The two clocks of one run of a machine drift apart by less than this.
#define SAME_START_MS 1000
// A machine that has just started needs room on its clock for the past of its rooms.
#define YOUNGEST_CLOCK_MS 86400000

uint64_t least_clock_offset(void) {
    uint64_t uptime = monotonic_ms();
    return YOUNGEST_CLOCK_MS - SMALLER(uptime, YOUNGEST_CLOCK_MS);
}

takeover takeover_of(const state_folder *folder) {
    Navgate__V1__DaemonRecord last = folder_read_daemon(folder),
                              own = NAVGATE__V1__DAEMON_RECORD__INIT;
    uint64_t now = unix_time_ms(), uptime = monotonic_ms(), least = least_clock_offset();
    own.machine_started = now - uptime;
    int64_t later_by = (int64_t)(own.machine_started - last.machine_started);
    bool is_same_run = later_by > -SAME_START_MS && later_by < SAME_START_MS;
    // With the same boot_id, server_time should go on from where it was.
    int64_t offset = last.boot_id ? (int64_t)last.clock_offset + (is_same_run ? 0 : later_by) : 0;
    own.clock_offset = LARGER((uint64_t)LARGER(offset, 0), least);
    // After a power cut, the mark may have reached the disk though the rooms' files have not.
    own.saved_until = last.stopped_at ? last.stopped_at : is_same_run ? last.saved_until : 0;
    own.crash_count = last.crash_count + !last.stopped_at;
    // If the machine went down too, it lost what it had not yet put on the disk.
    bool was_behind = !last.stopped_at && (last.is_behind || !is_same_run);
    own.last_crash_behind = was_behind ? own.crash_count : last.last_crash_behind;
    host_restart restart = {
        .boot_id = last.boot_id,
        .has_crashed = !last.stopped_at,
        .has_lost_power = !last.stopped_at && !is_same_run,
        .crash_count = own.crash_count,
        .last_crash_behind = own.last_crash_behind,
        .pause = now - SMALLER(own.saved_until, now),
    };
    return (takeover){restart, own};
}
