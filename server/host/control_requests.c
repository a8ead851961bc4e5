// What a battle server may ask. Requests about what is in a room are the room's to answer.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "host/private.h"

#define BODY(name) NAVGATE__V1__REQUEST__BODY_##name

typedef struct call {
    host *host;
    host_peer *peer;
    const Navgate__V1__Request *request;
    request_tag tag;
    decoded_input *decoded;
} call;

__attribute__((format(printf, 3, 4))) static void refuse(const call *in, reason_code reason,
                                                         const char *format, ...) {
    problem why;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why.text, sizeof why.text, format, arguments);
    va_end(arguments);
    LOG(LEVEL_DEBUG, "request_refused", log_text("room", in->request->room),
        log_text("reason", reason_name(reason)), log_text("detail", why.text));
    host_reply(in->host, in->tag, reason, why.text);
}

static void turn_away(const call *in, reason_code reason, const char *detail) {
    host_end_request(in->peer, in->tag.id, reason, detail);
}

static void authenticate(const call *in) {
    host *self = in->host;
    host_peer *peer = in->peer;
    if (in->request->body_case != BODY(AUTHENTICATE)) {
        turn_away(in, REASON_UNAUTHORIZED, "this is the control port; send authenticate first");
    } else if (!secret_matches(&self->secret, in->request->authenticate->secret)) {
        turn_away(in, REASON_UNAUTHORIZED,
                  "wrong secret; send the text of the daemon's control_secret_file");
    } else if (self->controls.count >= CONTROL_CONNECTION_LIMIT) {
        turn_away(in, REASON_LIMIT_EXCEEDED,
                  "too many control connections; close some, since one serves any number of rooms");
    } else {
        peer->id = ++self->last_serial;
        id_map_put(&self->controls, peer->id, peer);
        host_set_state(peer, PEER_KNOWN);
        host_send(peer, encode_authenticated(&self->encoder, in->tag.id, self->boot_id,
                                             host_now(self), self->lost_time));
        LOG(LEVEL_INFO, "control_connected",
            log_text("address", address_format(&peer->address).text));
    }
}

// NULL, after refusing the request, if there is none.
static const map_generation *find_map(const call *in, const char *name) {
    const map_generation *map = catalog_find(in->host->catalog, name);
    if (!map)
        refuse(in, REASON_NOT_FOUND,
               "no map is named \"%.64s\"; use a key of the config's \"maps\", such as \"%s\"",
               name, in->host->catalog->config->maps.items[0].name);
    return map;
}

static void open_room(const call *in) {
    const Navgate__V1__CreateRoom *create = in->request->create_room;
    const map_generation *map = find_map(in, create->map);
    if (!map)
        return;
    vision_settings vision = {create->view_radius, create->team_vision, create->walls_block_sight};
    hosted_room *hosted = hosted_open(in->host, in->request->room, map, vision);
    hosted_answer_opening(hosted, in->tag);
}

static void add_room(const call *in) {
    problem why;
    reason_code refused = host_refuses_room(in->host, in->request->room, &why);
    if (refused) {
        refuse(in, refused, "%s", why.text);
    } else if (in->request->body_case == BODY(CREATE_ROOM)) {
        open_room(in);
    } else {
        ProtobufCBinaryData data = in->request->import_room->data;
        import_begin(in->peer, in->tag, in->request->room, (wire_bytes){data.data, data.len});
    }
}

static void close_room(const call *in, hosted_room *hosted) {
    hosted->closed_by = in->tag;
    hosted_close(hosted, REASON_REMOVED, "the room has been closed");
}

// False, after refusing the request, if it names a map that is not loaded.
static bool look_up_map(const call *in) {
    if (in->decoded->input.kind != INPUT_CHANGE_MAP)
        return true;
    map_field *next = &in->decoded->input.change_map.map;
    next->generation = find_map(in, next->name);
    if (next->generation)
        next->settings = catalog_world_settings(in->host->catalog, next->generation);
    return next->generation;
}

static void ask_room(const call *in, hosted_room *hosted) {
    hosted->used_at = host_now(in->host);
    if (is_request(in->decoded->input.kind) || in->request->body_case == BODY(EXPORT_ROOM) ||
        in->request->body_case == BODY(RESUME_ROOM)) {
        uint64_t serial = hosted->serial;
        in->decoded->input.tag = in->tag;
        if (look_up_map(in))
            hosted_submit(hosted, in->decoded);
        // An export may have closed it.
        hosted = id_map_get(&in->host->rooms, serial);
        if (hosted && hosted->waiting.bytes > ROOM_WAITING_BYTES)
            in->peer->blocked_by = hosted->serial;
    } else if (in->request->body_case == BODY(CLOSE_ROOM)) {
        close_room(in, hosted);
    } else {
        ASSERT(in->request->body_case == BODY(WATCH_ROOM));
        hosted_watch(hosted, in->peer);
        host_reply(in->host, in->tag, REASON_NONE, "");
    }
}

static void take_room_request(const call *in) {
    const char *name = in->request->room;
    size_t size = strlen(name);
    hosted_room *hosted = hosted_find(in->host, name);
    if (size == 0 || size > ROOM_NAME_LIMIT)
        refuse(in, REASON_MALFORMED, "`room` has %zu bytes; give a name of 1 to %d", size,
               ROOM_NAME_LIMIT);
    else if (in->request->body_case == BODY(CREATE_ROOM) ||
             in->request->body_case == BODY(IMPORT_ROOM))
        add_room(in);
    else if (hosted)
        ask_room(in, hosted);
    else
        refuse(in, REASON_NOT_FOUND, "no room is named \"%s\"; make it with create_room", name);
}

static void take_request(const call *in) {
    switch (in->request->body_case) {
    case BODY(_NOT_SET):
        refuse(in, REASON_MALFORMED,
               "the request has no body that navgated " NAVGATE_VERSION " knows; set one");
        break;
    case BODY(AUTHENTICATE):
        refuse(in, REASON_MALFORMED, "already authenticated; send authenticate only once");
        break;
    case BODY(RELOAD):
        if (!in->host->setup.reload(in->host->setup.context, in->tag))
            refuse(in, REASON_OVERLOADED, "too many reloads are waiting; wait for their replies");
        break;
    default:
        take_room_request(in);
    }
}

void control_take_frame(host_peer *peer, wire_bytes frame) {
    problem why;
    decoded_input decoded;
    decode_arena *arena = &peer->host->arena;
    bool is_large = frame.size > CONTROL_FRAME_LIMIT;
    arena->limit = DECODE_HEAP_LIMIT + (is_large ? frame.size : 0);
    arena->field_limit = REQUEST_FIELD_LIMIT;
    decode_status status = decode_request(arena, frame, &decoded, &why);
    const Navgate__V1__Request *request = (const Navgate__V1__Request *)decoded.message;
    if (is_large && (!request || request->body_case != BODY(IMPORT_ROOM))) {
        host_end_as_too_large(peer);
        return;
    }
    if (status == DECODE_MALFORMED) {
        host_end(peer, REASON_MALFORMED, why.text);
        return;
    }
    call in = {peer->host, peer, request, {peer->id, request->id}, &decoded};
    peer->unanswered += peer->state == PEER_KNOWN;
    if (peer->state == PEER_STRANGER && status != DECODE_OK)
        turn_away(&in, REASON_MALFORMED, why.text);
    else if (peer->state == PEER_STRANGER)
        authenticate(&in);
    else if (status != DECODE_OK)
        refuse(&in, status == DECODE_TOO_MANY_FIELDS ? REASON_LIMIT_EXCEEDED : REASON_MALFORMED,
               "%s", why.text);
    else
        take_request(&in);
}

void control_leave(host_peer *peer) {
    for (uint32_t slot = 0; slot < peer->watched.capacity; slot++)
        if (peer->watched.slots[slot].value)
            hosted_unwatch(peer->watched.slots[slot].value, peer);
    id_map_free(&peer->watched);
    id_map_remove(&peer->host->controls, peer->id);
}
