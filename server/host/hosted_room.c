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

hosted_room *hosted_open(host *self, const char *name, const map_generation *map,
                         vision_settings vision) {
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
    room_setup setup = {.map = map,
                        .settings = config_world_settings(self->catalog->config),
                        .view_radius = vision.view_radius,
                        .team_vision = vision.team_vision,
                        .walls_block_sight = vision.walls_block_sight,
                        .scratch = self->scratch,
                        .listener = hosted_hear,
                        .context = hosted};
    secret_random_bytes(&setup.seed, sizeof setup.seed);
    hosted->journal = journal_begin(self->setup.journals, name, &setup, now);
    hosted->room = room_new(&setup, now);
    list_room(self, hosted);
    set_deadline(hosted);
    LOG(LEVEL_INFO, "room_created", log_text("room", name), log_text("map", map_name(map)),
        log_text("map_version", map_version(map)));
    return hosted;
}

static void dismiss(hosted_player *player, reason_code reason, const char *detail) {
    if (player->peer) {
        host_end(player->peer, reason, detail);
        client_detach(player);
    }
    tickets_void_all(&player->hosted->host->tickets, &player->tickets);
    free(player);
}

void hosted_close(hosted_room *hosted, reason_code reason, const char *detail) {
    ASSERT(!hosted->is_closing);
    hosted->is_closing = true;
    hosted->close_reason = reason;
    hosted->close_detail = detail;
    free_name(hosted->host, hosted);
    hosted_apply(hosted, (room_input){.kind = INPUT_CLOSE});
}

void hosted_finish_closing(hosted_room *hosted) {
    host *self = hosted->host;
    for (inbox_item *item; (item = inbox_pop(&hosted->held)); inbox_item_free(item))
        host_reply(self, item->tag, REASON_REMOVED, "the room was closed");
    for (uint32_t slot = 0; slot < hosted->players.capacity; slot++)
        if (hosted->players.slots[slot].value)
            dismiss(hosted->players.slots[slot].value, hosted->close_reason, hosted->close_detail);
    for (uint32_t i = 0; i < hosted->watchers.count; i++) {
        if (hosted->watchers.items[i]->id != hosted->closed_by.connection)
            host_send(hosted->watchers.items[i], encode_room_closed(&self->encoder, hosted->name));
        id_map_remove(&hosted->watchers.items[i]->watched, hosted->serial);
    }
    LOG(LEVEL_INFO, "room_closed", log_text("room", hosted->name));
    deadline_set(self->setup.schedule, &hosted->deadline, DEADLINE_NEVER);
    count_contents(hosted, 0, 0, 0, 0);
    id_map_remove(&self->rooms, hosted->serial);
    metric_set(&self->setup.metrics->rooms, self->rooms.count);
    host_reply(self, hosted->closed_by, REASON_NONE, "");
    journal_end(hosted->journal);
    room_free(hosted->room);
    for (inbox_item *item; (item = inbox_pop(&hosted->waiting)); inbox_item_free(item))
        if (item->kind == INPUT_JOB_DONE)
            room_job_free(item->job_done.job);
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

ticket_text hosted_admit(hosted_room *hosted, uint32_t player_id) {
    hosted_player *player = id_map_get(&hosted->players, player_id);
    if (!player) {
        player = NEW(hosted_player, 1);
        *player = (hosted_player){.hosted = hosted, .id = player_id};
        id_map_put(&hosted->players, player_id, player);
    }
    player->admitted_at = host_now(hosted->host);
    return tickets_admit(&hosted->host->tickets, &player->tickets);
}

void hosted_remove(hosted_room *hosted, uint32_t player_id) {
    hosted_player *player = id_map_remove(&hosted->players, player_id);
    if (player)
        dismiss(player, REASON_REMOVED, "the battle server has removed this player");
}
