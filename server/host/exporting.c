// export_room: a save that takes its turn among the room's requests, and perhaps the room's end.
#include <ctype.h>
#include <string.h>

#include "host/private.h"

static bool is_address(const char *text) {
    const char *colon = strrchr(text, ':');
    if (!colon || colon == text || strlen(text) > SUCCESSOR_LIMIT ||
        !isdigit((unsigned char)colon[1]))
        return false;
    for (const char *next = text; next < colon; next++)
        if (!isalnum((unsigned char)*next) && !strchr(".-_:[]%", *next))
            return false;
    char *end;
    unsigned long port = strtoul(colon + 1, &end, 10);
    return !*end && port > 0 && port <= UINT16_MAX;
}

static bool is_websocket_url(const char *text) {
    const char *rest = strncmp(text, "ws://", 5) == 0    ? text + 5
                       : strncmp(text, "wss://", 6) == 0 ? text + 6
                                                         : "";
    for (const char *next = rest; *next; next++)
        if (!isgraph((unsigned char)*next) || *next == '#')
            return false;
    return strcspn(rest, ":/?") > 0 && strlen(text) <= SUCCESSOR_LIMIT;
}

static bool has_player_on(const hosted_room *hosted, port_kind port) {
    for (uint32_t slot = 0; slot < hosted->players.capacity; slot++) {
        const hosted_player *player = hosted->players.slots[slot].value;
        if (player && player->peer && player->peer->port == port)
            return true;
    }
    return false;
}

// NULL if there is none.
static const char *fault_of(const hosted_room *hosted, const Navgate__V1__ExportRoom *request) {
    const char *tcp = request->successor, *websocket = request->websocket_successor;
    if (*tcp && !is_address(tcp))
        return "successor is not HOST:PORT; give the other daemon's client port, as players reach "
               "it";
    if (*websocket && !is_address(websocket) && !is_websocket_url(websocket))
        return "websocket_successor is not HOST:PORT or a ws:// or wss:// URL; give the other "
               "daemon's WebSocket port, as players reach it";
    if (*websocket && !*tcp)
        return "websocket_successor is set alone; set successor too, which moves the room";
    if (*tcp && !*websocket && has_player_on(hosted, PORT_WEBSOCKET) &&
        has_player_on(hosted, PORT_CLIENTS))
        return "the room has players on both ports; set websocket_successor too";
    return NULL;
}

static char *copy_unless_empty(const char *text) {
    return *text ? memory_format("%s", text) : NULL;
}

bool export_begin(hosted_room *hosted, request_tag asker, const Navgate__V1__ExportRoom *request) {
    const char *fault = fault_of(hosted, request);
    if (fault) {
        host_reply(hosted->host, asker, REASON_MALFORMED, fault);
        return false;
    }
    hosted->export.asker = asker;
    hosted->export.successor = copy_unless_empty(request->successor);
    hosted->export.websocket_successor = copy_unless_empty(request->websocket_successor);
    return true;
}

void export_forget_successors(hosted_room *hosted) {
    free(hosted->export.successor);
    free(hosted->export.websocket_successor);
    hosted->export.successor = hosted->export.websocket_successor = NULL;
}

// A room must not close unless its snapshot is on its way to somebody.
static bool can_send(host *self, request_tag tag, size_t size) {
    const host_peer *asker = id_map_get(&self->controls, tag.connection);
    if (!size || size > EXPORT_LIMIT)
        host_reply(self, tag, REASON_LIMIT_EXCEEDED,
                   "the room is too large to export; despawn some agents first");
    else if (!asker || asker->state == PEER_ENDED ||
             asker->out.count + asker->unsent + size > IMPORT_FRAME_LIMIT + CONTROL_HOLD_BYTES)
        host_reply(self, tag, REASON_OVERLOADED,
                   "too much is waiting to be sent on this connection; read it, and ask again");
    else
        return true;
    return false;
}

// Those of connected players too, whose Goodbye may not arrive.
static void forward_tickets(const hosted_room *hosted) {
    host *self = hosted->host;
    ARRAY(ticket_hash) hashes = {0};
    for (uint32_t slot = 0; slot < hosted->players.capacity; slot++) {
        const hosted_player *player = hosted->players.slots[slot].value;
        for (ticket_use use = 0; player && use < TICKET_USE_COUNT; use++)
            if (player->tickets.tickets[use].is_good)
                array_push(&hashes, player->tickets.tickets[use].hash);
    }
    const char *tcp = hosted->export.successor, *websocket = hosted->export.websocket_successor;
    forwarding_add(&self->moved_tickets, (room_addresses){tcp, websocket ? websocket : tcp},
                   hashes.items, hashes.count,
                   host_now(self) + LARGER(self->limits->resume_ms, self->limits->ticket_ms));
    array_free(&hashes);
}

void export_finish(hosted_room *hosted, wire_bytes sealed) {
    host *self = hosted->host;
    request_tag tag = hosted->export.asker;
    hosted->export.asker = (request_tag){0};
    if (!can_send(self, tag, sealed.size)) {
        export_forget_successors(hosted);
        return;
    }
    host_peer *asker = id_map_get(&self->controls, tag.connection);
    LOG(LEVEL_INFO, "room_exported", log_text("room", hosted->name),
        log_number("bytes", (double)sealed.size), log_text("successor", hosted->export.successor));
    if (hosted->export.successor) {
        hosted->export.closer = tag.connection;
        forward_tickets(hosted);
        hosted_begin_closing(hosted, REASON_MOVED, ROOM_HAS_MOVED);
        hosted_end_players(hosted);
        saving_hold_frames(hosted, asker);
    }
    encoder own = {0};
    host_answer(asker, encode_export(&own, tag.id, sealed));
    encoder_free(&own);
}
