// What a game client may say.
#include <stdio.h>
#include <string.h>

#include "host/private.h"

// Each Welcome brings a snapshot and a step of the journal, so a player that resumes in a loop is
// made to wait. It pays this much for each, or for each agent, and may owe a few.
#define WELCOME_COST_MS 20u
#define AGENTS_PER_MS_OF_WELCOME 20
#define WELCOME_BURST_MS 2000
// Of the client's allowed messages.
#define MAP_LOADED_COST_US 20000

static bool has_expired(const host *self, const hosted_player *player, ticket_use use) {
    int64_t now = (int64_t)host_now(self);
    if (use == TICKET_ADMISSION)
        return now >= player->admitted_at + self->limits->ticket_ms;
    return !player->peer && now >= player->left_at + self->limits->resume_ms;
}

static void end_for_ticket(host_peer *peer) {
    host_end(peer, REASON_UNAUTHORIZED,
             "the ticket is unknown, spent or expired; get a new one from the battle server");
}

static bool has_rooms_map(host_peer *peer, const hosted_room *hosted, const char *version) {
    const map_generation *map = room_current_map(hosted->room).map;
    if (strcmp(version, map_version(map)) == 0)
        return true;
    problem why;
    problem_set(&why, "the room is on map \"%s\", version %s; load that, and use the ticket again",
                map_name(map), map_version(map));
    host_end(peer, REASON_MAP_MISMATCH, why.text);
    return false;
}

static void save_tickets(const hosted_player *player) {
    saving_write_change(player->hosted, player, false);
    saving_hold_frames(player->hosted, player->peer);
}

void client_note_welcome_sent(host_peer *peer) {
    peer->has_first_welcome_unsent = false;
    if (peer->player)
        saving_write_change(peer->player->hosted, peer->player, false);
}

bool client_welcome(hosted_room *hosted, const room_input *connected) {
    host *self = hosted->host;
    hosted_player *player = id_map_get(&hosted->players, connected->player_id);
    host_peer *peer = player ? player->peer : NULL;
    if (!peer || player->join_count != connected->tag.id || peer->state == PEER_ENDED)
        return false;
    // Either may have changed while it waited.
    ticket_use use;
    if (!tickets_find(&self->tickets, &player->shown_ticket, &use))
        end_for_ticket(peer);
    if (peer->state == PEER_ENDED || !has_rooms_map(peer, hosted, player->shown_version))
        return false;
    hosted->welcomed_player = player->id;
    hosted->welcomed_join = player->join_count;
    player->welcomes_paid_at =
        LARGER(player->welcomes_paid_at, host_now(self)) +
        LARGER(WELCOME_COST_MS, hosted->agent_count / AGENTS_PER_MS_OF_WELCOME);
    ticket_text next_ticket = tickets_spend(&self->tickets, &player->tickets, use);
    peer->has_first_welcome_unsent = use == TICKET_ADMISSION;
    save_tickets(player);
    host_send(peer, encode_welcome(&self->encoder, player->id, host_now(self),
                                   room_current_map(hosted->room),
                                   (wire_bytes){next_ticket.bytes, TICKET_SIZE}));
    room_set_player_handle(hosted->room, player->id, peer);
    LOG(LEVEL_DEBUG, "player_connected", log_text("room", hosted->name),
        log_number("player", player->id), log_text("address", address_format(&peer->address).text));
    return true;
}

// Its messages have waited until now, so that no Pong overtakes the snapshot.
void client_finish_welcome(hosted_room *hosted) {
    hosted_player *player = id_map_get(&hosted->players, hosted->welcomed_player);
    if (player && player->peer && player->join_count == hosted->welcomed_join)
        player->peer->awaits_welcome = false;
    hosted->welcomed_player = 0;
}

void client_ask_to_join(host_peer *peer) {
    hosted_player *player = peer->player;
    if (!player || player->has_asked_to_join ||
        player->welcomes_paid_at > host_now(peer->host) + WELCOME_BURST_MS)
        return;
    player->has_asked_to_join = player->is_in_room = true;
    hosted_apply(player->hosted,
                 (room_input){INPUT_PLAYER_CONNECTED, player->id, .tag.id = player->join_count});
}

void client_detach(hosted_player *player) {
    host_peer *peer = player->peer;
    host_set_queue(peer, &peer->host->writes_by_port[peer->port]);
    room_set_player_handle(player->hosted->room, player->id, NULL);
    peer->player = NULL;
    player->peer = NULL;
}

static void attach(host_peer *peer, hosted_player *player, const ticket_hash *ticket,
                   const char *version) {
    if (player->peer) {
        host_end(player->peer, REASON_REPLACED, "this player has connected again elsewhere");
        client_detach(player);
    }
    player->peer = peer;
    player->join_count = ++peer->host->last_serial;
    player->has_asked_to_join = false;
    player->shown_ticket = *ticket;
    snprintf(player->shown_version, sizeof player->shown_version, "%s", version);
    peer->player = player;
    peer->awaits_welcome = true;
    host_set_queue(peer, &player->hosted->writes);
    host_set_state(peer, PEER_KNOWN);
    client_ask_to_join(peer);
}

static void take_hello(host_peer *peer, const Navgate__V1__Hello *hello) {
    host *self = peer->host;
    ticket_use use;
    ticket_hash shown = ticket_hash_of((wire_bytes){hello->ticket.data, hello->ticket.len});
    ticket_holder *holder = tickets_find(&self->tickets, &shown, &use);
    hosted_player *player = holder ? OWNER_OF(holder, hosted_player, tickets) : NULL;
    const room_addresses *moved =
        player ? NULL : forwarding_follow(&self->moved_tickets, &shown, host_now(self));
    if (moved)
        host_end_moved(peer, peer->port == PORT_WEBSOCKET ? moved->websocket : moved->clients,
                       ROOM_HAS_MOVED);
    else if (!player || has_expired(self, player, use))
        end_for_ticket(peer);
    else if (is_mending(player->hosted))
        host_end(peer, REASON_OVERLOADED, "the room is being mended after a crash; try again");
    else if (has_rooms_map(peer, player->hosted, hello->map_version))
        attach(peer, player, &shown, hello->map_version);
}

static void take_from_player(host_peer *peer, decoded_input *decoded) {
    host *self = peer->host;
    hosted_player *player = peer->player;
    const Navgate__V1__ClientMessage *message = (Navgate__V1__ClientMessage *)decoded->message;
    if (player->tickets.tickets[TICKET_EARLIER_RESUME].is_good) {
        tickets_void(&self->tickets, &player->tickets, TICKET_EARLIER_RESUME);
        save_tickets(player);
    }
    decoded->input.player_id = player->id;
    if (decoded->input.kind == INPUT_MAP_LOADED) {
        peer->busy_until_us += MAP_LOADED_COST_US;
        // The room takes it for no version at all, and a journal has no use for it.
        if (strlen(message->map_loaded->map_version) > MAP_VERSION_LENGTH)
            message->map_loaded->map_version[0] = '\0';
    }
    if (decoded->input.kind != INPUT_ADVANCE)
        hosted_submit(player->hosted, decoded);
    else if (message->body_case == NAVGATE__V1__CLIENT_MESSAGE__BODY_PING)
        host_send(peer, encode_pong(&self->encoder, message->ping->client_time, host_now(self)));
    else
        host_end(peer, REASON_MALFORMED, "after Hello, send only MoveBegin, Ping or MapLoaded");
}

void client_take_frame(host_peer *peer, wire_bytes frame) {
    problem why;
    decoded_input decoded;
    decode_status status = decode_client_message(&peer->host->arena, frame, &decoded, &why);
    const Navgate__V1__ClientMessage *message = (const Navgate__V1__ClientMessage *)decoded.message;
    // An unknown enum is the room's to refuse, with the move's sequence.
    if (status > DECODE_UNKNOWN_ENUM)
        host_end(peer, REASON_MALFORMED, why.text);
    else if (peer->state == PEER_KNOWN)
        take_from_player(peer, &decoded);
    else if (message->body_case == NAVGATE__V1__CLIENT_MESSAGE__BODY_HELLO)
        take_hello(peer, message->hello);
    else
        host_end(peer, message->body_case ? REASON_UNAUTHORIZED : REASON_MALFORMED,
                 "this is the client port; send Hello first");
}

void client_leave(host_peer *peer) {
    hosted_player *player = peer->player;
    if (!player)
        return;
    client_detach(player);
    player->hosted->used_at = host_now(peer->host);
    player->left_at = (int64_t)host_now(peer->host);
    saving_mark_unsaved(player->hosted);
    if (!player->is_in_room)
        return;
    player->is_in_room = false;
    hosted_apply(player->hosted, (room_input){INPUT_PLAYER_DISCONNECTED, .player_id = player->id});
}
