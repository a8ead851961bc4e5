// Rooms on their way back: from the state folder at start-up, and from import_room.
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "host/private.h"
#include "state/records.h"

#define FIRST_LEAP_LIMIT_MS 65536
#define CRASHES_IN_A_ROW_LIMIT 200
_Static_assert(FIRST_LEAP_LIMIT_MS + CRASHES_IN_A_ROW_LIMIT * LOST_TIME_MS <= RESTART_LOST_LIMIT_MS,
               "each crash must make the leap longer");

// A room between its bytes and its place in the host.
struct room_arrival {
    hosted_room *hosted; // Not listed yet.
    snapshot saved;
    room_setup setup; // It holds its map and profiles, since a reload may come meanwhile.
    room_restart restart;
    bool has_players;
    problem why;
    // Of an import.
    request_tag asker;
    byte_array bytes;
};

static const map_generation *find_map(const host *self, const snapshot *saved, problem *why) {
    const map_generation *map = catalog_find_version(self->catalog, saved->map, saved->map_version);
    if (map)
        return map;
    problem_set(why,
                "map \"%.64s\", version %.64s, is not loaded; put that in the config's \"maps\", "
                "under any name",
                saved->map, saved->map_version);
    return NULL;
}

static const Navgate__V1__RoomRecord *open_players(host *self, const snapshot *saved,
                                                   problem *why) {
    return record_open(&self->inbox_arena, (wire_bytes){saved->host.data, saved->host.size}, why);
}

// A room that was not restored has missed the start that followed a crash, and is told at a later
// one. A count that is too high is from another folder, or from a lock file that has gone.
static uint64_t crashes_since(const Navgate__V1__RoomRecord *record, const host_restart *last) {
    if (record->crash_count < last->crash_count)
        return last->crash_count - record->crash_count;
    return last->has_crashed || record->crash_count > last->crash_count;
}

// With any earlier loss that has not been mended.
static uint32_t lost_time_of(const Navgate__V1__RoomRecord *record, const host_restart *last,
                             uint64_t age) {
    uint64_t crashes = crashes_since(record, last);
    if (!crashes)
        return record->lost_time;
    bool was_behind = last->last_crash_behind + crashes > last->crash_count;
    uint32_t lost = (uint32_t)SMALLER(LARGER(was_behind ? age : 0, LOST_TIME_MS), UINT32_MAX);
    return LARGER(lost, record->lost_time);
}

// Of the snapshot's age only the pause is an outage. Before that the room was heard, and was quiet.
static room_restart restart_after(const host *self, const Navgate__V1__RoomRecord *record,
                                  uint64_t pause) {
    uint64_t outage = SMALLER(pause, record_age(self, record, 0));
    return (room_restart){host_now(self), record_age(self, record, record->snapshot_age),
                          .outage = (uint32_t)SMALLER(outage, UINT32_MAX)};
}

// A daemon that crashed before it had saved the room's leap has published versions beyond it, so
// each further crash adds to the leap.
static uint32_t time_played_unsaved(uint64_t age, uint64_t crashes) {
    uint64_t first = SMALLER(LARGER(age, LOST_TIME_MS), FIRST_LEAP_LIMIT_MS);
    return (uint32_t)(first + (SMALLER(crashes, CRASHES_IN_A_ROW_LIMIT) - 1) * LOST_TIME_MS);
}

static void note_crashes(room_arrival *arrival, const Navgate__V1__RoomRecord *record,
                         const host_restart *last) {
    uint64_t crashes = crashes_since(record, last), age = arrival->restart.age;
    arrival->hosted->lost_time = lost_time_of(record, last, age);
    // Its wait begins once all rooms are restored.
    if (crashes || record->is_mending)
        arrival->hosted->mending_ends = UINT64_MAX;
    if (crashes)
        arrival->restart.lost = time_played_unsaved(age, crashes);
}

// `last` is NULL for an import.
static reason_code prepare(host *self, room_arrival *arrival, const char *name, wire_bytes sealed,
                           const host_restart *last) {
    problem *why = &arrival->why;
    if (!snapshot_open((snapshot_bytes){sealed.data, sealed.size}, &arrival->saved, why))
        return REASON_MALFORMED;
    const Navgate__V1__RoomRecord *record = open_players(self, &arrival->saved, why);
    if (!record)
        return REASON_MALFORMED;
    const map_generation *map = find_map(self, &arrival->saved, why);
    if (!map)
        return REASON_MAP_MISMATCH;
    arrival->restart = restart_after(self, record, last ? last->pause : UINT64_MAX);
    arrival->has_players = record->n_players > 0;
    arrival->hosted = hosted_new(self, name);
    if (last)
        note_crashes(arrival, record, last);
    arrival->setup = hosted_setup(arrival->hosted, map_retain(map));
    world_settings *settings = &arrival->setup.settings;
    settings->profiles =
        memory_copy(settings->profiles, settings->profile_count, sizeof(agent_profile));
    return REASON_NONE;
}

void arrival_run(room_arrival *arrival) {
    arrival->hosted->room =
        room_restore(&arrival->setup, &arrival->saved, arrival->restart, &arrival->why);
}

void arrival_free(room_arrival *arrival) {
    if (arrival->hosted) {
        room_free(arrival->hosted->room);
        free(arrival->hosted);
    }
    if (arrival->setup.map)
        map_release(arrival->setup.map);
    free((void *)arrival->setup.settings.profiles);
    array_free(&arrival->bytes);
    free(arrival);
}

static hosted_room *settle(room_arrival *arrival) {
    hosted_room *hosted = arrival->hosted;
    host *self = hosted->host;
    arrival->hosted = NULL;
    hosted->journal = journal_begin_restored(self->setup.journals, hosted->name, &arrival->setup,
                                             &arrival->saved, arrival->restart);
    hosted->time = room_time(hosted->room);
    hosted->saving.change_count = room_change_count(hosted->room);
    record_give_players(open_players(self, &arrival->saved, &arrival->why), hosted);
    hosted_list(hosted);
    metric_add(&self->setup.metrics->rooms_restored, 1);
    return hosted;
}

void import_begin(host_peer *asker, request_tag tag, const char *name, wire_bytes sealed) {
    host *self = asker->host;
    if (records_have_signature(sealed)) {
        host_reply(self, tag, REASON_MALFORMED,
                   "it is a state folder's file, not a snapshot; start a daemon on that folder, "
                   "and use export_room");
        return;
    }
    room_arrival *arrival = NEW(room_arrival, 1);
    arrival->asker = tag;
    bytes_append(&arrival->bytes, sealed.data, sealed.size);
    reason_code refused = prepare(self, arrival, name,
                                  (wire_bytes){arrival->bytes.items, arrival->bytes.count}, NULL);
    if (refused) {
        host_reply(self, tag, refused, arrival->why.text);
        arrival_free(arrival);
        return;
    }
    asker->awaits_import = true;
    self->setup.run_import(self->setup.context, arrival);
}

// With the tickets that it was given here: those of a copy have stayed with the original.
static void write_imported(hosted_room *hosted, snapshot_bytes imported) {
    if (!hosted->host->saving.writer)
        return;
    byte_array sealed = {0};
    bytes_append(&sealed, imported.data, imported.size);
    record_seal(hosted, &sealed);
    saving_write_checkpoint(hosted, (wire_bytes){sealed.items, sealed.count});
    array_free(&sealed);
}

void host_import_done(host *self, room_arrival *arrival) {
    host_peer *asker = id_map_get(&self->controls, arrival->asker.connection);
    reason_code refused = arrival->hosted->room
                              ? host_refuses_room(self, arrival->hosted->name, &arrival->why)
                              : REASON_MALFORMED;
    if (refused) {
        host_reply(self, arrival->asker, refused, arrival->why.text);
    } else {
        hosted_room *hosted = settle(arrival);
        LOG(LEVEL_INFO, "room_imported", log_text("room", hosted->name),
            log_number("agents", hosted->agent_count));
        write_imported(hosted, arrival->saved.room);
        hosted_answer_opening(hosted, arrival->asker);
        // What fell due on the way happens before a watch_room could come.
        if (asker)
            hosted_watch(hosted, asker);
    }
    if (asker)
        host_end_import(asker);
    arrival_free(arrival);
}

// NULL if it is damaged. `request` is of kind INPUT_ADVANCE if the change has none.
static const Navgate__V1__RoomRecord *open_change(host *self, file_record change,
                                                  decoded_input *request, problem *why) {
    const Navgate__V1__RoomRecord *opened = record_open(&self->inbox_arena, change.message, why);
    *request = (decoded_input){.input.kind = INPUT_ADVANCE};
    if (!opened || !opened->request.len)
        return opened;
    decode_status status = decode_request(
        &self->arena, (wire_bytes){opened->request.data, opened->request.len}, request, why);
    if (status == DECODE_OK && changes_players(request->input.kind))
        return opened;
    problem_set(why, "damaged: a change of its players cannot be read; make the room again");
    return NULL;
}

// At the snapshot's moment, before anything can make the room hold its requests back.
static void redo_change(hosted_room *hosted, file_record change) {
    decoded_input request;
    problem ignored;
    const Navgate__V1__RoomRecord *opened = open_change(hosted->host, change, &request, &ignored);
    record_give_players(opened, hosted);
    if (request.input.kind == INPUT_REMOVE_PLAYER)
        hosted_remove(hosted, request.input.remove_player.player_id);
    if (request.input.kind != INPUT_ADVANCE)
        hosted_apply_at_once(hosted, &request);
}

static hosted_room *restore_records(host *self, const char *name, const record_list *records,
                                    const host_restart *last, problem *why) {
    decoded_input request;
    for (uint32_t i = 1; i < records->live.count; i++)
        if (!open_change(self, records->live.items[i], &request, why))
            return NULL;
    room_arrival *arrival = NEW(room_arrival, 1);
    if (!prepare(self, arrival, name, records->live.items[0].message, last)) {
        // With no players there are no marks, and nobody who could have walked on.
        if (!arrival->has_players && records->live.count == 1)
            arrival->restart.outage = 0;
        arrival_run(arrival);
    }
    hosted_room *hosted = arrival->hosted && arrival->hosted->room ? settle(arrival) : NULL;
    for (uint32_t i = 1; hosted && i < records->live.count; i++)
        redo_change(hosted, records->live.items[i]);
    if (hosted)
        self->lost_time = LARGER(self->lost_time, hosted->lost_time);
    else
        *why = arrival->why;
    arrival_free(arrival);
    return hosted;
}

// Only a crash leaves half a record, and the next one must not be added behind it.
static bool drop_torn_tail(const char *path, size_t whole_size, bool has_crashed, problem *why) {
    if (!has_crashed)
        return FAIL(why, "damaged: it is cut short; use another copy, or make the room again");
    return truncate(path, (off_t)whole_size) == 0 || FAIL(why, "%s", strerror(errno));
}

static bool restore_file(host *self, const room_file *file, const host_restart *restart,
                         problem *why) {
    file_bytes bytes;
    record_list records = {0};
    if (!*file->room_name || strlen(file->room_name) > ROOM_NAME_LIMIT)
        return FAIL(why, "foreign: no room can have that name; move the file away");
    if (!file_read(file->path, ROOM_FILE_LIMIT, &bytes, why))
        return false;
    hosted_room *hosted = NULL;
    wire_bytes sound = {bytes.data, bytes.size};
    if (restart->has_lost_power)
        sound.size = records_sound_size(sound);
    if (snapshot_open((snapshot_bytes){bytes.data, bytes.size}, &(snapshot){0}, why))
        problem_set(why, "it is an export, not a state file; move it away, and use import_room");
    else if (records_read(sound, RECORD_CHECKPOINT, &records, why) &&
             (records.whole_size == bytes.size ||
              drop_torn_tail(file->path, records.whole_size, restart->has_crashed, why)))
        hosted = restore_records(self, file->room_name, &records, restart, why);
    if (hosted) {
        hosted->saving.has_file = true;
        hosted->saving.file_size = records.whole_size;
    }
    array_free(&records.live);
    free(bytes.data);
    return hosted;
}

uint64_t host_restore_rooms(host *self, const state_folder *folder, const host_restart *restart,
                            void (*meanwhile)(void *context)) {
    uint64_t began = monotonic_ms();
    self->crash_count = restart->crash_count;
    room_files files = folder_list_rooms(folder);
    for (uint32_t i = 0; i < files.count; i++) {
        problem why;
        if (!restore_file(self, &files.items[i], restart, &why)) {
            metric_add(&self->setup.metrics->rooms_not_restored, 1);
            LOG(LEVEL_ERROR, "room_not_restored", log_text("room", files.items[i].room_name),
                log_text("file", files.items[i].path), log_text("detail", why.text));
        }
        free(files.items[i].room_name);
        free(files.items[i].path);
        if (meanwhile)
            meanwhile(self->setup.context);
    }
    array_free(&files);
    if (!self->rooms.count)
        return self->boot_id;
    uint64_t took = monotonic_ms() - began;
    for (uint32_t slot = 0; slot < self->rooms.capacity; slot++) {
        hosted_room *hosted = self->rooms.slots[slot].value;
        if (hosted && hosted->mending_ends)
            hosted->mending_ends = host_now(self) + took + MENDING_MS;
    }
    if (restart->boot_id)
        self->boot_id = restart->boot_id;
    LOG(LEVEL_NOTICE, "restored", log_number("rooms", self->rooms.count),
        log_number("lost_time", self->lost_time), log_number("ms", (double)took));
    return self->boot_id;
}
