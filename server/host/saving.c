// Rooms on their way to the state folder: a checkpoint soon after any change, and a small record at
// once for each change of tickets. Frames that tell of such a change wait until it is written.
#include "base/random.h"
#include "host/private.h"
#include "state/records.h"

// Checkpoints fall due together on this beat, so that the writer wakes seldom.
#define BEAT_MS 50
#define CHECKPOINTS_PER_MS 16
// Appending is far cheaper than replacing a file, so that waits until it holds about so many.
#define CHECKPOINTS_PER_FILE 32
#define APPENDED_BYTES_LIMIT (4u << 20)
#define KEPT_RECORD_BYTES (64u << 10)

static bool is_kept(const hosted_room *hosted) {
    return hosted->host->saving.writer && !hosted->is_closing;
}

void saving_mark_unsaved(hosted_room *hosted) {
    host *self = hosted->host;
    if (hosted->saving.due || !is_kept(hosted))
        return;
    uint64_t due = host_now(self) + CHECKPOINT_MS;
    hosted->saving.due = due - due % BEAT_MS;
    if (TAILQ_EMPTY(&self->saving.unsaved))
        deadline_set(self->setup.schedule, &self->saving.checkpoints, hosted->saving.due);
    TAILQ_INSERT_TAIL(&self->saving.unsaved, hosted, saving.in_unsaved);
}

void saving_note_progress(hosted_room *hosted) {
    if (!hosted->saving.due && room_change_count(hosted->room) != hosted->saving.change_count)
        saving_mark_unsaved(hosted);
}

static void unlist(hosted_room *hosted) {
    if (hosted->saving.due)
        TAILQ_REMOVE(&hosted->host->saving.unsaved, hosted, saving.in_unsaved);
    hosted->saving.due = 0;
}

static void on_checkpoints_due(deadline *due) {
    host *self = OWNER_OF(due, host, saving.checkpoints);
    uint64_t now = host_now(self);
    hosted_room *hosted;
    for (int i = 0; (hosted = TAILQ_FIRST(&self->saving.unsaved)); i++) {
        if (hosted->saving.due > now || i == CHECKPOINTS_PER_MS) {
            deadline_set(self->setup.schedule, due, LARGER(hosted->saving.due, now + 1));
            return;
        }
        unlist(hosted);
        hosted->saving.is_due = true;
        hosted_wake(hosted);
    }
}

static void note_failure(hosted_room *hosted) {
    hosted->saving.needs_new_file = true;
    saving_mark_unsaved(hosted);
}

// No room has a change from before this that the writer has not been given.
static uint64_t oldest_unsaved_time(const host *self) {
    const hosted_room *hosted = TAILQ_FIRST(&self->saving.unsaved);
    uint64_t oldest = hosted ? hosted->saving.due - CHECKPOINT_MS : host_now(self);
    // A room that is behind may be in the midst of a checkpoint, or have inputs in its inbox.
    TAILQ_FOREACH(hosted, &self->backlog, in_backlog)
    oldest = SMALLER(oldest, hosted->step_due - LOST_TIME_MS);
    return oldest;
}

// After a crash, this tells a room that was quiet from one that was not heard.
static void mark_folder(host *self) {
    host_saving *all = &self->saving;
    uint64_t unsaved_for = host_now(self) - oldest_unsaved_time(self);
    writer_mark(all->writer,
                (folder_mark){all->rooms_with_missed_writes > 0, self->unix_time - unsaved_for});
    deadline_set(self->setup.schedule, &all->next_mark,
                 self->tickets.holders.count ? host_now(self) + MARK_MS : DEADLINE_NEVER);
}

static void on_mark_due(deadline *due) {
    mark_folder(OWNER_OF(due, host, saving.next_mark));
}

// The writer knows only of the writes that it was given, and the next daemon must hear of the rest.
static void set_missed_write(hosted_room *hosted, bool has_missed) {
    host_saving *all = &hosted->host->saving;
    if (has_missed == hosted->saving.has_missed_write)
        return;
    hosted->saving.has_missed_write = has_missed;
    all->rooms_with_missed_writes += has_missed ? 1 : -1u;
    writer_mark(all->writer, (folder_mark){.lacks_writes = all->rooms_with_missed_writes > 0});
}

// Takes the host's `record`.
static void write_room(hosted_room *hosted, file_change change, bool is_awaited) {
    host_saving *all = &hosted->host->saving;
    room_saving *own = &hosted->saving;
    wire_bytes bytes = {all->record.items, all->record.count};
    own->last_write = writer_add(
        all->writer, &(room_write){hosted->serial, hosted->name, change, bytes, is_awaited});
    own->file_size = bytes.size + (change == FILE_APPEND ? own->file_size : 0);
    if (!own->last_write) {
        note_failure(hosted);
        set_missed_write(hosted, true);
    } else if (change != FILE_APPEND) {
        own->has_file = change != FILE_DELETE;
        own->needs_new_file = false;
        set_missed_write(hosted, false);
    }
    all->record.count = 0;
    if (all->record.capacity > KEPT_RECORD_BYTES)
        array_free(&all->record);
}

// The rooms differ a little, so that those made together do not all replace their files together.
static bool has_outgrown_file(const hosted_room *hosted, size_t checkpoint_size) {
    size_t checkpoints = CHECKPOINTS_PER_FILE / 2 + hash_u64(hosted->serial) % CHECKPOINTS_PER_FILE;
    return hosted->saving.file_size >= SMALLER(checkpoints * checkpoint_size, APPENDED_BYTES_LIMIT);
}

void saving_write_checkpoint(hosted_room *hosted, wire_bytes sealed) {
    room_saving *own = &hosted->saving;
    if (!is_kept(hosted))
        return;
    if (!sealed.size || sealed.size > hosted->host->saving.checkpoint_limit) {
        writer_report_failure(hosted->name, "the room is too large to save; despawn some agents");
        own->needs_new_file = true;
        set_missed_write(hosted, true);
        return;
    }
    bool is_hurried = hosted->is_saved_for_good && own->file_size < APPENDED_BYTES_LIMIT;
    bool appends = own->has_file && !own->needs_new_file &&
                   (is_hurried || !has_outgrown_file(hosted, sealed.size));
    if (!appends)
        records_begin(&hosted->host->saving.record);
    records_add(&hosted->host->saving.record, RECORD_CHECKPOINT, sealed);
    metric_add(&hosted->host->setup.metrics->checkpoints, 1);
    file_change anew = own->needs_new_file ? FILE_REPLACE : FILE_RENEW;
    write_room(hosted, appends ? FILE_APPEND : own->has_file ? anew : FILE_CREATE, !own->has_file);
}

void saving_begin(hosted_room *hosted) {
    hosted->saving.is_under_way = true;
    room_save(hosted->room, &hosted->saving.snapshot);
}

void saving_finish(hosted_room *hosted) {
    room_saving *own = &hosted->saving;
    byte_array sealed = own->snapshot;
    own->snapshot = (byte_array){0};
    own->is_under_way = own->is_due = false;
    own->change_count = room_change_count(hosted->room);
    own->was_mending = is_mending(hosted);
    unlist(hosted);
    if (sealed.count)
        record_seal(hosted, &sealed);
    wire_bytes bytes = {sealed.items, sealed.count};
    if (hosted->export.asker.connection)
        export_finish(hosted, bytes);
    saving_write_checkpoint(hosted, bytes);
    array_free(&sealed);
}

void saving_checkpoint_now(hosted_room *hosted) {
    if (!is_kept(hosted))
        return;
    saving_begin(hosted);
    room_catch_up(hosted->room, hosted->time, UINT64_MAX);
    saving_finish(hosted);
}

void saving_note_request(hosted_room *hosted, wire_bytes request) {
    hosted->saving.request.count = 0;
    if (is_kept(hosted))
        bytes_append(&hosted->saving.request, request.data, request.size);
}

void saving_write_change(hosted_room *hosted, const hosted_player *player, bool with_request) {
    if (!is_kept(hosted))
        return;
    byte_array *request = &hosted->saving.request;
    byte_array change = record_of_change(
        hosted->host, player, (wire_bytes){request->items, with_request ? request->count : 0});
    records_add(&hosted->host->saving.record, RECORD_CHANGE,
                (wire_bytes){change.items, change.count});
    array_free(&change);
    if (with_request)
        array_free(request);
    write_room(hosted, FILE_APPEND, true);
    saving_mark_unsaved(hosted);
    if (!hosted->host->saving.next_mark.place)
        mark_folder(hosted->host);
}

void saving_delete(hosted_room *hosted) {
    unlist(hosted);
    hosted->saving.is_due = false;
    if (!hosted->host->saving.writer)
        return;
    if (hosted->saving.has_file)
        write_room(hosted, FILE_DELETE, true);
    set_missed_write(hosted, false);
}

static void renew_patience(host *self) {
    deadline_set(self->setup.schedule, &self->saving.patience,
                 TAILQ_EMPTY(&self->saving.waiting_peers) ? DEADLINE_NEVER
                                                          : host_now(self) + WRITE_WAIT_MS);
}

void saving_hold_frames(const hosted_room *hosted, host_peer *peer) {
    host_saving *all = &hosted->host->saving;
    if (!peer || !all->writer || all->is_stuck || hosted->saving.last_write <= all->writes_done)
        return;
    peer->awaited_write = LARGER(peer->awaited_write, hosted->saving.last_write);
    if (peer->awaits_write)
        return;
    peer->awaits_write = true;
    peer->awaits_write_since = host_now(hosted->host);
    TAILQ_INSERT_TAIL(&all->waiting_peers, peer, in_waiting);
    if (!all->patience.place)
        renew_patience(hosted->host);
}

void saving_release_frames(host_peer *peer) {
    if (!peer->awaits_write)
        return;
    peer->awaits_write = false;
    TAILQ_REMOVE(&peer->host->saving.waiting_peers, peer, in_waiting);
    host_mark_pending(peer);
}

static void release_up_to(host *self, uint64_t write) {
    for (host_peer *peer = TAILQ_FIRST(&self->saving.waiting_peers), *next; peer; peer = next) {
        next = TAILQ_NEXT(peer, in_waiting);
        if (peer->awaited_write <= write)
            saving_release_frames(peer);
    }
    renew_patience(self);
}

static void on_patience_over(deadline *due) {
    host *self = OWNER_OF(due, host, saving.patience);
    // It may be the loop that was held up.
    uint64_t done_before = self->saving.writes_done;
    host_hear_writer(self);
    if (TAILQ_EMPTY(&self->saving.waiting_peers) || self->saving.writes_done > done_before)
        return;
    self->saving.is_stuck = true;
    writer_report_failure(NULL, "the disk does not answer, so play goes on without it");
    release_up_to(self, UINT64_MAX);
}

void host_keep_rooms(host *self, state_writer *writer) {
    host_saving *all = &self->saving;
    *all = (host_saving){writer, .checkpoints.on_due = on_checkpoints_due,
                         .next_mark.on_due = on_mark_due, .patience.on_due = on_patience_over,
                         .checkpoint_limit = CHECKPOINT_LIMIT};
    TAILQ_INIT(&all->unsaved);
    TAILQ_INIT(&all->waiting_peers);
    // Restoring has changed these: their players are away, or their versions have leapt.
    for (uint32_t slot = 0; slot < self->rooms.capacity; slot++) {
        hosted_room *hosted = self->rooms.slots[slot].value;
        if (hosted && (hosted->players.count || hosted->mending_ends))
            saving_mark_unsaved(hosted);
    }
    // Until their checkpoints have the last outage, the last daemon's mark stands.
    if (self->tickets.holders.count)
        deadline_set(self->setup.schedule, &all->next_mark, host_now(self) + LOST_TIME_MS);
}

uint32_t host_unsaved_room_count(const host *self) {
    return self->saving.rooms_with_missed_writes;
}

void host_hear_writer(host *self) {
    if (!self->saving.writer)
        return;
    writer_news news = writer_take_news(self->saving.writer);
    for (uint32_t i = 0; i < news.failed_rooms.count; i++) {
        hosted_room *hosted = id_map_get(&self->rooms, news.failed_rooms.items[i]);
        if (hosted)
            note_failure(hosted);
    }
    array_free(&news.failed_rooms);
    self->saving.writes_done = news.done;
    self->saving.is_stuck = false;
    release_up_to(self, news.done);
}

static bool has_request(const inbox *items) {
    const inbox_item *item = items->first;
    while (item && !item->tag.connection)
        item = item->next;
    return item;
}

bool host_finish_requests(host *self) {
    self->takes_no_requests = true;
    for (uint32_t slot = 0; slot < self->rooms.capacity; slot++) {
        const hosted_room *hosted = self->rooms.slots[slot].value;
        if (hosted && ((hosted->is_in_step && hosted->is_step_a_request) || hosted->held.count ||
                       room_is_placing(hosted->room) || has_request(&hosted->waiting)))
            return false;
    }
    for (uint32_t slot = 0; slot < self->controls.capacity; slot++) {
        const host_peer *peer = self->controls.slots[slot].value;
        if (peer && peer->awaits_import)
            return false;
    }
    return true;
}

// Whether nothing of it is lost.
static bool save_last(hosted_room *hosted) {
    hosted_finish_step(hosted);
    saving_note_progress(hosted);
    if (hosted->saving.due || hosted->saving.is_due ||
        hosted->saving.was_mending != is_mending(hosted))
        saving_checkpoint_now(hosted);
    unlist(hosted);
    writer_flush(hosted->host->saving.writer);
    return !hosted->saving.needs_new_file;
}

bool host_save_rooms(host *self) {
    bool has_saved_all = true;
    host_hear_writer(self);
    for (uint32_t slot = 0; slot < self->rooms.capacity; slot++) {
        hosted_room *hosted = self->rooms.slots[slot].value;
        if (!hosted || hosted->is_closing)
            continue;
        hosted->is_saved_for_good = true;
        has_saved_all &= save_last(hosted);
    }
    self->saving.writer = NULL;
    deadline_set(self->setup.schedule, &self->saving.checkpoints, DEADLINE_NEVER);
    deadline_set(self->setup.schedule, &self->saving.next_mark, DEADLINE_NEVER);
    release_up_to(self, UINT64_MAX);
    return has_saved_all;
}
