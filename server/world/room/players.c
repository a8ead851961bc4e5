#include "world/room/players.h"

#include <stdio.h>

#include "world/core/emit.h"
#include "world/move/moves.h"
#include "world/vision/visibility.h"

static void list_everyone(room *self) {
    audience_clear(&self->everyone);
    for (uint32_t i = 0; i < self->connected.count; i++)
        audience_add(&self->everyone, self->connected.items[i]);
}

static void tell_presence(const room *self, const player *member) {
    emit(self,
         &(room_output){.kind = OUTPUT_PRESENCE, .presence = {member->id, member->connected}});
}

void room_set_player_handle(room *self, uint32_t player_id, void *handle) {
    player *member = find_player(self, player_id);
    if (!member)
        return;
    member->handle = handle;
    if (member->connected)
        list_everyone(self);
}

static refusal admit(room *self, uint32_t id, uint32_t team) {
    if (!id)
        return refused_as(REASON_MALFORMED, "player_id is 0; number players from 1");
    if (team >= ROOM_TEAM_COUNT)
        return refused_with(self, REASON_MALFORMED, "team must be 0 to %d", ROOM_TEAM_COUNT - 1);
    player *member = find_player(self, id);
    if (member) {
        visibility_set_team(self, member, team);
        return not_refused();
    }
    if (self->players_by_id.count == ROOM_PLAYER_LIMIT)
        return refused_with(self, REASON_LIMIT_EXCEEDED,
                            "the room has %d players; remove some that have left",
                            ROOM_PLAYER_LIMIT);
    member = NEW(player, 1);
    member->id = id;
    member->team = team;
    id_map_put(&self->players_by_id, id, member);
    for (uint32_t i = 0; i < self->agents.count; i++)
        if (self->agents.items[i]->owner == id)
            self->agents.items[i]->player = member;
    return not_refused();
}

static refusal remove_player(room *self, uint32_t id) {
    player *member = find_player(self, id);
    if (!member)
        return refused_with(self, REASON_NOT_FOUND, "player %u is not in the room", id);
    players_disconnect(self, id);
    for (uint32_t i = 0; i < self->agents.count; i++)
        if (self->agents.items[i]->player == member) {
            moves_refuse_owner(self, self->agents.items[i],
                               refused_as(REASON_REMOVED, "the player was removed"));
            self->agents.items[i]->player = NULL;
        }
    id_map_remove(&self->players_by_id, id);
    free(member);
    return not_refused();
}

void players_admit(room *self, const room_input *input) {
    uint32_t id = input->admit_player.player_id;
    refusal why = admit(self, id, input->admit_player.team);
    reply_to(self, input, (room_reply){.player_id = id, .refusal = why});
}

void players_remove(room *self, const room_input *input) {
    uint32_t id = input->remove_player.player_id;
    reply_to(self, input, (room_reply){.player_id = id, .refusal = remove_player(self, id)});
}

static void forget_connection(room *self, const player *member) {
    visibility_remove_player(self, member);
    for (uint32_t i = 0; i < self->agents.count; i++)
        if (self->agents.items[i]->player == member)
            moves_forget_connection(self->agents.items[i]);
}

void players_connect(room *self, uint32_t id) {
    player *member = find_player(self, id);
    if (!member)
        return;
    if (member->connected) {
        forget_connection(self, member);
    } else {
        member->connected = true;
        array_push(&self->connected, member);
        audience_add(&self->everyone, member);
    }
    players_load_map(self, id, map_version(self->map));
    visibility_add_player(self, member);
    tell_presence(self, member);
}

void players_disconnect(room *self, uint32_t id) {
    player *member = find_player(self, id);
    if (!member || !member->connected)
        return;
    member->connected = false;
    member->handle = NULL;
    uint32_t slot = 0;
    while (self->connected.items[slot] != member)
        slot++;
    self->connected.items[slot] = self->connected.items[--self->connected.count];
    list_everyone(self);
    forget_connection(self, member);
    tell_presence(self, member);
}

void players_load_map(room *self, uint32_t id, const char *version) {
    player *member = find_player(self, id);
    if (!member)
        return;
    snprintf(member->loaded_version, MAP_VERSION_SIZE, "%s",
             strlen(version) < MAP_VERSION_SIZE ? version : "");
    player_check_map(self, member);
}

void players_close(room *self) {
    for (uint32_t i = 0; i < self->players_by_id.capacity; i++)
        free(self->players_by_id.slots[i].value);
    id_map_free(&self->players_by_id);
    array_free(&self->connected);
    audience_free(&self->everyone);
}
