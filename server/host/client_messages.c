// What a game client may say.
#include <string.h>

#include "host/private.h"

static bool has_expired(const host *self, const hosted_player *player, ticket_use use) {
    if (use == TICKET_ADMISSION)
        return host_now(self) >= player->admitted_at + self->limits->ticket_ms;
    return !player->peer && host_now(self) >= player->left_at + self->limits->resume_ms;
}

static void welcome(host_peer *peer, hosted_player *player, ticket_use use) {
    host *self = peer->host;
    hosted_room *hosted = player->hosted;
    if (player->peer) {
        // What is due by now belongs to the old connection, and must not follow the Welcome.
        hosted_apply(hosted, (room_input){.kind = INPUT_ADVANCE});
        host_end(player->peer, REASON_REPLACED, "this player has connected again elsewhere");
        player->peer->player = NULL;
    }
    player->peer = peer;
    peer->player = player;
    host_set_state(peer, PEER_KNOWN);
    wire_bytes next_ticket = tickets_spend(&self->tickets, &player->tickets, use);
    host_send(peer, encode_welcome(&self->encoder, player->id, host_now(self),
                                   room_current_map(hosted->room), next_ticket));
    room_set_player_handle(hosted->room, player->id, peer);
    hosted_apply(hosted, (room_input){.kind = INPUT_PLAYER_CONNECTED, .player_id = player->id});
    LOG(LEVEL_DEBUG, "player_connected", log_text("room", hosted->name),
        log_number("player", player->id), log_text("address", address_format(&peer->address).text));
}

static void take_hello(host_peer *peer, const Navgate__V1__Hello *hello) {
    host *self = peer->host;
    ticket_use use;
    ticket_holder *holder =
        tickets_find(&self->tickets, (wire_bytes){hello->ticket.data, hello->ticket.len}, &use);
    hosted_player *player = holder ? OWNER_OF(holder, hosted_player, tickets) : NULL;
    if (!player || has_expired(self, player, use)) {
        host_end(peer, REASON_UNAUTHORIZED,
                 "the ticket is unknown, spent or expired; get a new one from the battle server");
        return;
    }
    const map_generation *map = room_current_map(player->hosted->room).map;
    if (strcmp(hello->map_version, map_version(map)) == 0) {
        welcome(peer, player, use);
        return;
    }
    problem why;
    problem_set(&why, "the room is on map \"%s\", version %s; load that, and use the ticket again",
                map_name(map), map_version(map));
    host_end(peer, REASON_MAP_MISMATCH, why.text);
}

static void take_from_player(host_peer *peer, decoded_input *decoded) {
    host *self = peer->host;
    hosted_player *player = peer->player;
    const Navgate__V1__ClientMessage *message = (Navgate__V1__ClientMessage *)decoded->message;
    tickets_void(&self->tickets, &player->tickets, TICKET_EARLIER_RESUME);
    decoded->input.player_id = player->id;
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
    peer->player = NULL;
    player->peer = NULL;
    player->left_at = player->hosted->used_at = host_now(peer->host);
    hosted_apply(player->hosted,
                 (room_input){.kind = INPUT_PLAYER_DISCONNECTED, .player_id = player->id});
    room_set_player_handle(player->hosted->room, player->id, NULL);
}
