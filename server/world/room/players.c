#include "world/room/players.h"

#include <stdio.h>

#include "world/core/emit.h"
#include "world/fairness/saved.h"
#include "world/ground/ground.h"
#include "world/move/moves.h"
#include "world/vision/visibility.h"
#include "world/zones/zones.h"

static void emit_presence(room *self, const player *member) {
    emit(self,
         &(room_output){.kind = OUTPUT_PRESENCE, .presence = {member->id, member->connected}});
}

void room_set_player_handle(room *self, uint32_t player_id, void *handle) {
    player *member = find_player(self, player_id);
    if (!member)
        return;
    member->handle = handle;
    if (member->connected)
        self->everyone.handles.items[member->connected_slot] = handle;
}

// Its agents may have been spawned before it was admitted.
static void give_to_owner(room *self, agent *mover, void *state) {
    if (mover->owner != *(uint32_t *)state)
        return;
    agent_set_owner(self, mover, mover->owner);
    zones_note_teams(self, mover);
    visibility_restate(self, mover);
}

static void add_player(room *self, uint32_t id, uint32_t team, bool is_spectator) {
    player *member = NEW(player, 1);
    *member = (player){.id = id, .team = team, .is_spectator = is_spectator};
    while (member->seat < self->seats.count && self->seats.items[member->seat])
        member->seat++;
    if (member->seat == self->seats.count)
        array_push(&self->seats, NULL);
    self->seats.items[member->seat] = member;
    id_map_put(&self->players_by_id, id, member);
    charge(self, member->seat / SCANNED_PER_UNIT);
    *(uint32_t *)sweep_start(self, give_to_owner, NULL, sizeof id) = id;
}

static void note_teams(room *self, agent *mover, void *unused) {
    (void)unused;
    zones_note_teams(self, mover);
}

static refusal admit(room *self, uint32_t id, uint32_t team, bool is_spectator) {
    if (!id)
        return refused_as(REASON_MALFORMED, "player_id is 0; number players from 1");
    if (team >= ROOM_TEAM_COUNT)
        return refused_with(self, REASON_MALFORMED, "team must be 0 to %d", ROOM_TEAM_COUNT - 1);
    player *member = find_player(self, id);
    if (!member && self->players_by_id.count == ROOM_PLAYER_LIMIT)
        return refused_with(self, REASON_LIMIT_EXCEEDED,
                            "the room has %d players; remove some that have left",
                            ROOM_PLAYER_LIMIT);
    if (member)
        visibility_set_role(self, member, team, is_spectator);
    else
        add_player(self, id, team, is_spectator);
    if (member && self->zones)
        sweep_start(self, note_teams, NULL, 0);
    return not_refused();
}

void players_admit(room *self, const room_input *input) {
    uint32_t id = input->admit_player.player_id;
    refusal why = admit(self, id, input->admit_player.team, input->admit_player.spectator);
    reply_to(self, input, (room_reply){.player_id = id, .refusal = why});
}

static void free_player(player *member) {
    array_free(&member->agents);
    free(member);
}

typedef struct removal {
    player *member;
    request_tag tag;
} removal;

static bool give_up_agent(room *self, void *state) {
    const removal *removing = state;
    player *member = removing->member;
    if (member->agents.count) {
        agent *mover = member->agents.items[--member->agents.count];
        moves_refuse_owner(self, mover, refused_as(REASON_REMOVED, "the player was removed"));
        mover->player = NULL;
        zones_note_teams(self, mover);
        visibility_restate(self, mover);
        return false;
    }
    id_map_remove(&self->players_by_id, member->id);
    self->seats.items[member->seat] = NULL;
    reply_to(self, &(room_input){.kind = INPUT_REMOVE_PLAYER, .tag = removing->tag},
             (room_reply){.player_id = member->id});
    free_player(member);
    return true;
}

void players_remove(room *self, const room_input *input) {
    uint32_t id = input->remove_player.player_id;
    player *member = find_player(self, id);
    if (!member) {
        reply_plainly(self, input,
                      refused_with(self, REASON_NOT_FOUND, "player %u is not in the room", id));
        return;
    }
    players_disconnect(self, id);
    *(removal *)task_start(self, give_up_agent, sizeof(removal)) = (removal){member, input->tag};
}

static void forget_connection(room *self, player *member) {
    visibility_remove_player(self, member);
    for (uint32_t i = 0; i < member->agents.count; i++)
        moves_forget_connection(member->agents.items[i]);
    charge(self, member->agents.count);
}

void players_connect(room *self, uint32_t id) {
    player *member = find_player(self, id);
    if (!member)
        return;
    if (member->connected) {
        forget_connection(self, member);
    } else {
        member->connected = true;
        member->connected_slot = self->connected.count;
        array_push(&self->connected, member);
        audience_add(&self->everyone, member);
    }
    for (uint32_t i = 0; member->has_missed_restart && i < member->agents.count; i++)
        fairness_excuse_restart(self, member->agents.items[i], self->now);
    member->has_missed_restart = false;
    players_load_map(self, id, map_version(self->map));
    ground_greet(self, member);
    visibility_add_player(self, member);
    emit_presence(self, member);
}

void players_disconnect(room *self, uint32_t id) {
    player *member = find_player(self, id);
    if (!member || !member->connected)
        return;
    player *last = self->connected.items[--self->connected.count];
    uint32_t slot = last->connected_slot = member->connected_slot;
    self->connected.items[slot] = last;
    self->everyone.ids.items[slot] = last->id;
    self->everyone.handles.items[slot] = last->handle;
    self->everyone.ids.count = self->everyone.handles.count = self->connected.count;
    member->connected = false;
    member->handle = NULL;
    forget_connection(self, member);
    emit_presence(self, member);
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
    for (uint32_t i = 0; i < self->seats.count; i++)
        if (self->seats.items[i])
            free_player(self->seats.items[i]);
    array_free(&self->seats);
    id_map_free(&self->players_by_id);
    array_free(&self->connected);
    audience_free(&self->everyone);
}
