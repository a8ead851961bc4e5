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

bool export_begin(hosted_room *hosted, request_tag asker, const char *successor) {
    if (*successor && !is_address(successor)) {
        host_reply(
            hosted->host, asker, REASON_MALFORMED,
            "successor is not HOST:PORT; give the other daemon's client port, as players reach it");
        return false;
    }
    hosted->export.asker = asker;
    hosted->export.successor = *successor ? memory_format("%s", successor) : NULL;
    return true;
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

void export_finish(hosted_room *hosted, wire_bytes sealed) {
    host *self = hosted->host;
    request_tag tag = hosted->export.asker;
    hosted->export.asker = (request_tag){0};
    if (!can_send(self, tag, sealed.size)) {
        free(hosted->export.successor);
        hosted->export.successor = NULL;
        return;
    }
    host_peer *asker = id_map_get(&self->controls, tag.connection);
    LOG(LEVEL_INFO, "room_exported", log_text("room", hosted->name),
        log_number("bytes", (double)sealed.size), log_text("successor", hosted->export.successor));
    if (hosted->export.successor) {
        hosted->export.closer = tag.connection;
        hosted_begin_closing(hosted, REASON_MOVED, "the room has moved; resume at `address`");
        hosted_end_players(hosted);
        saving_hold_frames(hosted, asker);
    }
    encoder own = {0};
    host_answer(asker, encode_export(&own, tag.id, sealed));
    encoder_free(&own);
}
