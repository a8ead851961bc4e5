// A room with what the network keeps beside it: its name, watchers, players' tickets and timer.
#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "host/private.h"

static uint64_t hash_name(const char *name) {
    uint64_t hash = 0;
    for (size_t i = 0; i < ROOM_NAME_LIMIT && name[i]; i++)
        hash = hash_u64(hash + (uint8_t)name[i]);
    return hash;
}

hosted_room *hosted_find(const host *self, const char *name) {
    hosted_room *hosted = id_map_get(&self->rooms_by_name, hash_name(name));
    while (hosted && strcmp(hosted->name, name) != 0)
        hosted = hosted->same_hash;
    return hosted;
}

static void list_room(host *self, hosted_room *hosted) {
    hosted->same_hash = id_map_get(&self->rooms_by_name, hash_name(hosted->name));
    id_map_put(&self->rooms_by_name, hash_name(hosted->name), hosted);
    id_map_put(&self->rooms, hosted->serial, hosted);
    metric_set(&self->setup.metrics->rooms, self->rooms.count);
}

static void free_name(host *self, hosted_room *hosted) {
    hosted_room *first = id_map_remove(&self->rooms_by_name, hash_name(hosted->name));
    hosted_room **place = &first;
    while (*place != hosted)
        place = &(*place)->same_hash;
    *place = hosted->same_hash;
    if (first)
        id_map_put(&self->rooms_by_name, hash_name(hosted->name), first);
}

static void set_deadline(hosted_room *hosted) {
    uint64_t now = host_now(hosted->host),
             wake = hosted->is_behind ? ROOM_NEVER : room_next_wake(hosted->room);
    uint64_t at = wake < hosted->check_at ? wake : hosted->check_at;
    deadline_set(hosted->host->setup.schedule, &hosted->deadline, at > now ? at : now + 1);
}

// Keeps a room's share of a gauge up to date.
static void recount(metric *gauge, uint32_t *counted, uint32_t count) {
    if (count != *counted)
        metric_add(gauge, (int64_t)count - *counted);
    *counted = count;
}

static void count_contents(hosted_room *hosted, uint32_t agents, uint32_t glides,
                           uint32_t obstacles, uint32_t zones) {
    metrics *counts = hosted->host->setup.metrics;
    recount(&counts->agents, &hosted->agent_count, agents);
    recount(&counts->gliding_parts, &hosted->glide_count, glides);
    recount(&counts->obstacles, &hosted->obstacle_count, obstacles);
    recount(&counts->zones, &hosted->zone_count, zones);
}

static void count_up(metric *total, uint64_t *counted, uint64_t count) {
    if (count != *counted)
        metric_add(total, (int64_t)(count - *counted));
    *counted = count;
}

void hosted_note_progress(hosted_room *hosted) {
    count_contents(hosted, room_agent_count(hosted->room),
                   room_current_map(hosted->room).glide_count, room_obstacle_count(hosted->room),
                   room_zone_count(hosted->room));
    metrics *counts = hosted->host->setup.metrics;
    crossing_counts crossings = room_crossing_counts(hosted->room);
    count_up(&counts->crowd_passes, &hosted->crowd_passes, room_crowd_passes(hosted->room));
    count_up(&counts->crossings, &hosted->crossings.reported, crossings.reported);
    count_up(&counts->crossings_missed, &hosted->crossings.missed, crossings.missed);
    count_up(&counts->sight_lines, &hosted->sight_lines, room_sight_lines(hosted->room));
    if (hosted->host->saving.writer)
        saving_note_progress(hosted);
    set_deadline(hosted);
}

static void on_deadline(deadline *due) {
    hosted_room *hosted = OWNER_OF(due, hosted_room, deadline);
    host *self = hosted->host;
    uint64_t now = host_now(self);
    if (hosted->check_at <= now) {
        if (hosted->watchers.count || room_connected_count(hosted->room) || hosted->is_closing)
            hosted->used_at = now;
        hosted->check_at = hosted->used_at + self->limits->abandoned_room_ms;
    }
    if (hosted->check_at <= now) {
        metric_add(&self->setup.metrics->rooms_abandoned, 1);
        LOG(LEVEL_WARN, "room_abandoned", log_text("room", hosted->name));
        hosted_close(hosted, REASON_REMOVED, "");
    } else if (hosted->is_behind) {
        set_deadline(hosted);
    } else {
        hosted_wake(hosted);
    }
}

hosted_room *hosted_new(host *self, const char *name) {
    uint64_t now = host_now(self);
    hosted_room *hosted = NEW(hosted_room, 1);
    *hosted = (hosted_room){.host = self,
                            .serial = ++self->last_serial,
                            .deadline.on_due = on_deadline,
                            .time = now,
                            .step_due = now,
                            .stall_seen = self->stall_ended,
                            .used_at = now,
                            .check_at = now + self->limits->abandoned_room_ms};
    snprintf(hosted->name, sizeof hosted->name, "%s", name);
    return hosted;
}

room_setup hosted_setup(hosted_room *hosted, const map_generation *map) {
    return (room_setup){.map = map,
                        .settings = catalog_world_settings(hosted->host->catalog, map),
                        .scratch = hosted->host->scratch,
                        .listener = hosted_hear,
                        .context = hosted};
}

void hosted_list(hosted_room *hosted) {
    list_room(hosted->host, hosted);
    hosted_note_progress(hosted);
}

void hosted_answer_opening(hosted_room *hosted, request_tag asker) {
    host_peer *peer = id_map_get(&hosted->host->controls, asker.connection);
    room_reply reply = {
        .tag = asker, .body = REPLY_ROOM_MAP, .map = room_current_map(hosted->room)};
    saving_hold_frames(hosted, peer);
    if (peer)
        host_answer(peer, encode_reply(&hosted->host->encoder, &reply));
}

hosted_room *hosted_open(host *self, const char *name, const map_generation *map,
                         vision_settings vision) {
    uint64_t now = host_now(self);
    hosted_room *hosted = hosted_new(self, name);
    room_setup setup = hosted_setup(hosted, map);
    setup.view_radius = vision.view_radius;
    setup.team_vision = vision.team_vision;
    setup.walls_block_sight = vision.walls_block_sight;
    secret_random_bytes(&setup.seed, sizeof setup.seed);
    hosted->journal = journal_begin(self->setup.journals, name, &setup, now);
    hosted->room = room_new(&setup, now);
    hosted_list(hosted);
    saving_checkpoint_now(hosted);
    LOG(LEVEL_INFO, "room_created", log_text("room", name), log_text("map", map_name(map)),
        log_text("map_version", map_version(map)));
    return hosted;
}

static void end_player(hosted_player *player, reason_code reason, const char *detail) {
    const char *successor = player->hosted->export.successor;
    if (!player->peer)
        return;
    if (player->peer->port == PORT_WEBSOCKET && player->hosted->export.websocket_successor)
        successor = player->hosted->export.websocket_successor;
    saving_hold_frames(player->hosted, player->peer);
    if (reason == REASON_MOVED && successor)
        host_end_moved(player->peer, successor, detail);
    else
        host_end(player->peer, reason, detail);
    client_detach(player);
}

void hosted_end_players(hosted_room *hosted) {
    for (uint32_t slot = 0; slot < hosted->players.capacity; slot++)
        if (hosted->players.slots[slot].value)
            end_player(hosted->players.slots[slot].value, hosted->close_reason,
                       hosted->close_detail);
}

static void dismiss(hosted_player *player, reason_code reason, const char *detail) {
    end_player(player, reason, detail);
    tickets_void_all(&player->hosted->host->tickets, &player->tickets);
    free(player);
}

void hosted_begin_closing(hosted_room *hosted, reason_code reason, const char *detail) {
    hosted->close_reason = reason;
    hosted->close_detail = detail;
    // An export may overtake a close_room that waits in the inbox.
    if (hosted->is_closing)
        return;
    hosted->is_closing = true;
    free_name(hosted->host, hosted);
    saving_delete(hosted);
}

void hosted_close(hosted_room *hosted, reason_code reason, const char *detail) {
    ASSERT(!hosted->is_closing);
    hosted_begin_closing(hosted, reason, detail);
    hosted_apply(hosted, (room_input){.kind = INPUT_CLOSE});
}

// Only an export leaves requests in `waiting`.
static void refuse_all(hosted_room *hosted, inbox *items) {
    bool has_moved = hosted->close_reason == REASON_MOVED;
    for (inbox_item *item; (item = inbox_pop(items)); inbox_item_free(item)) {
        host_peer *asker = id_map_get(&hosted->host->controls, item->tag.connection);
        if (item->kind == INPUT_JOB_DONE)
            room_job_free(item->job_done.job);
        if (!asker)
            continue;
        asker->waiting_listings -= items == &hosted->waiting && item->kind == INPUT_GET_ROOM;
        host_reply(hosted->host, item->tag, has_moved ? REASON_MOVED : REASON_REMOVED,
                   has_moved ? "the room has moved; ask its new daemon" : "the room was closed");
    }
}

static void tell_of_closing(hosted_room *hosted, host_peer *watcher) {
    id_map_remove(&watcher->watched, hosted->serial);
    if (watcher->id == hosted->closed_by.connection || watcher->id == hosted->export.closer)
        return;
    saving_hold_frames(hosted, watcher);
    host_send(watcher, encode_room_closed(&hosted->host->encoder, hosted->name));
}

void hosted_finish_closing(hosted_room *hosted) {
    host *self = hosted->host;
    refuse_all(hosted, &hosted->held);
    for (uint32_t slot = 0; slot < hosted->players.capacity; slot++)
        if (hosted->players.slots[slot].value)
            dismiss(hosted->players.slots[slot].value, hosted->close_reason, hosted->close_detail);
    for (uint32_t i = 0; i < hosted->watchers.count; i++)
        tell_of_closing(hosted, hosted->watchers.items[i]);
    if (!hosted->is_saved_for_good)
        LOG(LEVEL_INFO, "room_closed", log_text("room", hosted->name));
    deadline_set(self->setup.schedule, &hosted->deadline, DEADLINE_NEVER);
    count_contents(hosted, 0, 0, 0, 0);
    id_map_remove(&self->rooms, hosted->serial);
    metric_set(&self->setup.metrics->rooms, self->rooms.count);
    saving_hold_frames(hosted, id_map_get(&self->controls, hosted->closed_by.connection));
    host_reply(self, hosted->closed_by, REASON_NONE, "");
    journal_end(hosted->journal);
    room_free(hosted->room);
    refuse_all(hosted, &hosted->waiting);
    array_free(&hosted->saving.request);
    export_forget_successors(hosted);
    id_map_free(&hosted->players);
    array_free(&hosted->watchers);
    free(hosted);
}

void hosted_watch(hosted_room *hosted, host_peer *peer) {
    if (id_map_get(&peer->watched, hosted->serial))
        return;
    id_map_put(&peer->watched, hosted->serial, hosted);
    array_push(&hosted->watchers, peer);
}

void hosted_unwatch(hosted_room *hosted, const host_peer *peer) {
    for (uint32_t i = 0; i < hosted->watchers.count; i++)
        if (hosted->watchers.items[i] == peer)
            hosted->watchers.items[i] = hosted->watchers.items[--hosted->watchers.count];
    hosted->used_at = host_now(hosted->host);
}

hosted_player *hosted_player_of(hosted_room *hosted, uint32_t player_id) {
    hosted_player *player = id_map_get(&hosted->players, player_id);
    if (!player) {
        player = NEW(hosted_player, 1);
        *player = (hosted_player){.hosted = hosted, .id = player_id};
        id_map_put(&hosted->players, player_id, player);
    }
    return player;
}

ticket_text hosted_admit(hosted_room *hosted, uint32_t player_id) {
    hosted_player *player = hosted_player_of(hosted, player_id);
    player->admitted_at = (int64_t)host_now(hosted->host);
    ticket_text ticket = tickets_admit(&hosted->host->tickets, &player->tickets);
    saving_write_change(hosted, player, true);
    return ticket;
}

void hosted_remove(hosted_room *hosted, uint32_t player_id) {
    hosted_player *player = id_map_remove(&hosted->players, player_id);
    saving_write_change(hosted, NULL, true);
    if (player)
        dismiss(player, REASON_REMOVED, "the battle server has removed this player");
}
