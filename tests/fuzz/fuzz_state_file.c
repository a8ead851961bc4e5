// Any state file is refused with a reason, or restored and played. Checksums would stop nearly
// every mutation, so the input is also framed as a true room's players, and as a change after them.
#include <string.h>
#include <unistd.h>

#include "state/records.h"
#include "support/fuzzing/live_world.h"
#include "support/testing.h"
#include "world/snapshot.h"

static void write_file(const state_folder *folder, live_world *world, wire_bytes input) {
    byte_array file = {0}, sealed = {0};
    snapshot saved;
    problem why;
    LIVE_REQUEST(world, export_room);
    live_insist(
        snapshot_open((snapshot_bytes){world->exported.items, world->exported.count}, &saved, &why),
        "an export opens");
    bytes_append(&sealed, saved.room.data, saved.room.size);
    snapshot_seal(&sealed,
                  input.size % 4 == 1 ? (snapshot_bytes){input.data, input.size} : saved.host);
    if (input.size % 4)
        records_begin(&file);
    if (input.size % 4)
        records_add(&file, RECORD_CHECKPOINT, (wire_bytes){sealed.items, sealed.count});
    if (input.size % 4 == 2)
        records_add(&file, RECORD_CHANGE, input);
    else if (input.size % 4 != 1)
        bytes_append(&file, input.data, input.size);
    folder_change_room(folder, "r", FILE_CREATE, (wire_bytes){file.items, file.count});
    array_free(&file);
    array_free(&sealed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static state_folder *folder;
    problem why;
    if (!folder)
        folder = folder_open(scratch_path("state"), &why);
    live_world *world = live_world_open(data, 0);
    write_file(folder, world, (wire_bytes){data, size});
    LIVE_REQUEST(world, close_room);
    host_restore_rooms(world->host, folder,
                       &(host_restart){.has_crashed = true, .has_lost_power = size / 4 % 2}, NULL);
    live_insist(host_room_count(world->host) + metric_get(&world->metrics.rooms_not_restored) == 1,
                "a file is restored or refused");
    LIVE_REQUEST(world, resume_room);
    LIVE_REQUEST(world, export_room);
    for (uint32_t id = 1; id <= LIVE_PLAYERS; id++)
        live_reconnect(world, live_player(world, id));
    live_world_close(world);
    return 0;
}
