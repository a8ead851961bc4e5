#include "navgate/v1/control.pb-c.h"
#include "protocol/fields.h"

#define ROOM_OBSTACLES_FIELD 4
#define ROOM_ZONES_FIELD 5
#define POSITION_BYTES 25 // With its id, at most. No less than the rest of a Positions takes.

// Sets one member of a message's `body`: SET_BODY(&reply, REPLY, POINT, point, value).
#define SET_BODY(message, TYPE, NAME, name, value)                                                 \
    ((message)->body_case = NAVGATE__V1__##TYPE##__BODY_##NAME, (message)->name = (value))

static wire_bytes finish_event(encoder *self, const char *room_name, Navgate__V1__Event *event) {
    Navgate__V1__ControlMessage message = NAVGATE__V1__CONTROL_MESSAGE__INIT;
    event->room = (char *)room_name;
    SET_BODY(&message, CONTROL_MESSAGE, EVENT, event, event);
    return wire_finish(self, &message.base);
}

#define REPLY_ID_FIELD 1
#define LISTING_PREFIX_BYTES 32 // Two tags and two varints.

static wire_bytes finish_reply(encoder *self, uint64_t id, Navgate__V1__Reply *reply) {
    Navgate__V1__ControlMessage message = NAVGATE__V1__CONTROL_MESSAGE__INIT;
    reply->id = id;
    SET_BODY(&message, CONTROL_MESSAGE, REPLY, reply, reply);
    return wire_finish(self, &message.base);
}

static Navgate__V1__Arrived *wire_arrival(encoder *self, const arrived_event *arrived) {
    Navgate__V1__Arrived *out = PART(self, Arrived, ARRIVED);
    out->agent_id = arrived->agent_id;
    out->version = arrived->version;
    out->position = wire_point(self, arrived->position);
    out->blocked = arrived->blocked;
    out->touched_agent = arrived->touched_agent;
    return out;
}

static Navgate__V1__Presence *wire_presence(encoder *self, const presence_event *presence) {
    Navgate__V1__Presence *out = PART(self, Presence, PRESENCE);
    out->player_id = presence->player_id;
    out->connected = presence->connected;
    return out;
}

static Navgate__V1__Violation *wire_violation(encoder *self, const violation_event *violation) {
    Navgate__V1__Violation *out = PART(self, Violation, VIOLATION);
    out->player_id = violation->player_id;
    out->agent_id = violation->agent_id;
    out->claimed = wire_point(self, violation->claimed);
    out->expected = wire_point(self, violation->expected);
    out->rule = (char *)violation->rule;
    return out;
}

static Navgate__V1__Sighting *wire_sighting(encoder *self, const sighting_event *sighting) {
    Navgate__V1__Sighting *out = PART(self, Sighting, SIGHTING);
    out->agent_id = sighting->agent_id;
    out->seen_by = sighting->seen_by;
    return out;
}

// With no default, an output that has no encoder does not compile.
wire_bytes encode_output(encoder *self, const char *room_name, const room_output *output) {
    Navgate__V1__Event event = NAVGATE__V1__EVENT__INIT;
    switch (output->kind) {
    case OUTPUT_MOVE:
    case OUTPUT_SLICE:
    case OUTPUT_ANSWER:
        return encode_move(self, output->move);
    case OUTPUT_REJECTED:
        return encode_rejection(self, output->rejected);
    case OUTPUT_AGENT:
        return encode_agent(self, output->agent);
    case OUTPUT_AGENT_GONE:
        return encode_agent_gone(self, output->agent_id);
    case OUTPUT_ROOM_MAP:
        return encode_room_map(self, output->map);
    case OUTPUT_LISTING_PAGE:
        return encode_listing_page(self, output->page);
    case OUTPUT_OBSTACLES:
        return encode_obstacles(self, output->obstacles);
    case OUTPUT_REPLY:
        return encode_reply(self, output->reply);
    case OUTPUT_ZONE:
    case OUTPUT_ZONE_GONE:
    case OUTPUT_JOB:
        return (wire_bytes){0};
    case OUTPUT_EXPIRED:
        wire_attach_obstacle_news(self, &event.base, NAVGATE__V1__EVENT__BODY_OBSTACLES,
                                  output->obstacles);
        break;
    case OUTPUT_ARRIVED:
        SET_BODY(&event, EVENT, ARRIVED, arrived, wire_arrival(self, &output->arrived));
        break;
    case OUTPUT_CROSSING:
        return encode_crossing_event(self, room_name, &output->crossing);
    case OUTPUT_PRESENCE:
        SET_BODY(&event, EVENT, PRESENCE, presence, wire_presence(self, &output->presence));
        break;
    case OUTPUT_SIGHTING:
        SET_BODY(&event, EVENT, SIGHTING, sighting, wire_sighting(self, &output->sighting));
        break;
    case OUTPUT_VIOLATION:
        SET_BODY(&event, EVENT, VIOLATION, violation, wire_violation(self, &output->violation));
        break;
    }
    return finish_event(self, room_name, &event);
}

wire_bytes encode_room_closed(encoder *self, const char *room_name) {
    Navgate__V1__Event event = NAVGATE__V1__EVENT__INIT;
    SET_BODY(&event, EVENT, CLOSED, closed, PART(self, Empty, EMPTY));
    return finish_event(self, room_name, &event);
}

static Navgate__V1__Room *wire_room(encoder *self, const room_listing *listing) {
    Navgate__V1__Room *out = PART(self, Room, ROOM);
    out->room_map = wire_room_map(self, listing->map);
    out->n_players = listing->player_count;
    out->players = TAKE(self, Navgate__V1__Presence *, listing->player_count);
    out->n_admissions = listing->player_count;
    out->admissions = TAKE(self, Navgate__V1__AdmitPlayer *, listing->player_count);
    for (uint32_t i = 0; i < listing->player_count; i++) {
        out->players[i] = wire_presence(self, &listing->players[i]);
        out->admissions[i] = PART(self, AdmitPlayer, ADMIT_PLAYER);
        out->admissions[i]->player_id = listing->admissions[i].player_id;
        out->admissions[i]->team = listing->admissions[i].team;
        out->admissions[i]->spectator = listing->admissions[i].spectator;
    }
    out->settings = PART(self, CreateRoom, CREATE_ROOM);
    out->settings->map = wire_text(self, map_name(listing->map.map));
    out->settings->view_radius = listing->vision.view_radius;
    out->settings->team_vision = listing->vision.team_vision;
    out->settings->walls_block_sight = listing->vision.walls_block_sight;
    wire_attach_obstacles(self, &out->base, ROOM_OBSTACLES_FIELD, &listing->obstacles);
    wire_attach_zones(self, &out->base, ROOM_ZONES_FIELD, listing->zones, listing->zone_count);
    return out;
}

static Navgate__V1__Path *wire_path(encoder *self, const path_answer *path) {
    Navgate__V1__Path *out = PART(self, Path, PATH);
    out->status = (Navgate__V1__Path__Status)path->status;
    out->n_corners = 3 * (size_t)path->corner_count;
    out->corners = wire_corners(self, path->corners, path->corner_count);
    out->n_link_segments = path->link_segment_count;
    out->link_segments = (uint32_t *)path->link_segments;
    out->distance = path->distance;
    return out;
}

static Navgate__V1__RayHit *wire_ray(encoder *self, const ray_answer *ray) {
    Navgate__V1__RayHit *out = PART(self, RayHit, RAY_HIT);
    out->blocked = ray->blocked;
    out->position = wire_point(self, ray->position);
    out->normal = wire_optional_point(self, ray->normal);
    return out;
}

// There may be 20,000, which protobuf-c would take milliseconds over.
static void attach_positions(encoder *self, Navgate__V1__Reply *reply,
                             const positions_answer *answer) {
    uint8_t *bytes = TAKE(self, uint8_t, POSITION_BYTES * ((size_t)answer->count + 1));
    uint8_t *at =
        put_numbers(put_number(bytes + 1, 1, answer->time), 2, answer->agent_ids, answer->count);
    for (uint32_t i = 0; i < answer->count; i++)
        at = put_point(at, 3, (optional_vec3){true, answer->positions[i]});
    attach(self, &reply->base, NAVGATE__V1__REPLY__BODY_POSITIONS, bytes,
           close_field(bytes + 1, at));
}

// A row whose reply is NUMBER(field) gives that field's name, and any other row NULL.
#define NUMBER(field) , (sizeof((Navgate__V1__Reply *)0)->field == sizeof(uint32_t) ? #field : NULL)
#define SECOND(first, second, ...) second
#define SECOND_OF(...) SECOND(__VA_ARGS__)
#define NUMBER_FIELD(NAME, name, handler, reply, fields) [INPUT_##NAME] = SECOND_OF(reply, NULL, ),

static void set_number(Navgate__V1__Reply *out, const room_reply *reply) {
    static const char *const names[INPUT_KIND_COUNT] = {ROOM_REQUESTS(NUMBER_FIELD, NO_FIELD)};
    const ProtobufCFieldDescriptor *field = protobuf_c_message_descriptor_get_field_by_name(
        out->base.descriptor, names[reply->request]);
    out->body_case = (Navgate__V1__Reply__BodyCase)field->id;
    memcpy((char *)out + field->offset, &reply->number, sizeof reply->number);
}

wire_bytes encode_reply(encoder *self, const room_reply *reply) {
    Navgate__V1__Reply out = NAVGATE__V1__REPLY__INIT;
    switch (reply->body) {
    case REPLY_EMPTY:
        return encode_outcome(self, reply->tag.id, reply->refusal.reason,
                              reply->refusal.reason ? reply->refusal.detail : "");
    case REPLY_ROOM_MAP:
        SET_BODY(&out, REPLY, ROOM_MAP, room_map, wire_room_map(self, reply->map));
        break;
    case REPLY_ROOM:
        return encode_listing(self, reply, 0);
    case REPLY_AGENT:
        wire_attach_agent(self, &out.base, NAVGATE__V1__REPLY__BODY_AGENT, reply->agent);
        break;
    case REPLY_MOVE:
        wire_attach_move(self, &out.base, NAVGATE__V1__REPLY__BODY_MOVE, reply->move);
        break;
    case REPLY_POINT:
        SET_BODY(&out, REPLY, POINT, point, wire_point(self, reply->point));
        break;
    case REPLY_PATH:
        SET_BODY(&out, REPLY, PATH, path, wire_path(self, &reply->path));
        break;
    case REPLY_RAY_HIT:
        SET_BODY(&out, REPLY, RAY_HIT, ray_hit, wire_ray(self, &reply->ray));
        break;
    case REPLY_POSITIONS:
        attach_positions(self, &out, &reply->positions);
        break;
    case REPLY_NUMBER:
        set_number(&out, reply);
        break;
    }
    return finish_reply(self, reply->tag.id, &out);
}

// The room's own fields are packed, and all that encloses them is then written in front.
wire_bytes encode_listing(encoder *self, const room_reply *reply, size_t pages_size) {
    const ProtobufCMessage *listing = &wire_room(self, &reply->room)->base;
    size_t own_size = protobuf_c_message_get_packed_size(listing), rest = own_size + pages_size;
    uint8_t in_reply[LISTING_PREFIX_BYTES], in_message[LISTING_PREFIX_BYTES];
    uint8_t *at = put_number(in_reply, REPLY_ID_FIELD, reply->tag.id);
    size_t reply_part =
        (size_t)(put_varint(open_field(at, NAVGATE__V1__REPLY__BODY_ROOM) - 1, rest) - in_reply);
    at = open_field(in_message, NAVGATE__V1__CONTROL_MESSAGE__BODY_REPLY) - 1;
    size_t message_part = (size_t)(put_varint(at, reply_part + rest) - in_message);
    array_reserve(&self->frame, (size_t)3 * LISTING_PREFIX_BYTES + own_size);
    at = put_varint(self->frame.items, message_part + reply_part + rest);
    at = mempcpy(mempcpy(at, in_message, message_part), in_reply, reply_part);
    at += protobuf_c_message_pack(listing, at);
    wire_release_parts(self);
    return (wire_bytes){self->frame.items, (size_t)(at - self->frame.items)};
}

wire_bytes encode_outcome(encoder *self, uint64_t id, reason_code reason, const char *detail) {
    Navgate__V1__Reply reply = NAVGATE__V1__REPLY__INIT;
    reply.reason = (Navgate__V1__Reason)reason;
    reply.detail = wire_text(self, detail);
    return finish_reply(self, id, &reply);
}

wire_bytes encode_authenticated(encoder *self, uint64_t id, uint64_t boot_id, uint64_t now,
                                uint32_t lost_time) {
    Navgate__V1__Reply reply = NAVGATE__V1__REPLY__INIT;
    SET_BODY(&reply, REPLY, AUTHENTICATED, authenticated, PART(self, Authenticated, AUTHENTICATED));
    reply.authenticated->boot_id = boot_id;
    reply.authenticated->server_time = now;
    reply.authenticated->lost_time = lost_time;
    return finish_reply(self, id, &reply);
}

wire_bytes encode_export(encoder *self, uint64_t id, wire_bytes data) {
    Navgate__V1__Reply reply = NAVGATE__V1__REPLY__INIT;
    SET_BODY(&reply, REPLY, SNAPSHOT, snapshot, PART(self, Snapshot, SNAPSHOT));
    reply.snapshot->data = (ProtobufCBinaryData){data.size, (uint8_t *)data.data};
    return finish_reply(self, id, &reply);
}

wire_bytes encode_ticket(encoder *self, uint64_t id, wire_bytes ticket) {
    Navgate__V1__Reply reply = NAVGATE__V1__REPLY__INIT;
    SET_BODY(&reply, REPLY, TICKET, ticket, PART(self, Ticket, TICKET));
    reply.ticket->ticket = (ProtobufCBinaryData){ticket.size, (uint8_t *)ticket.data};
    return finish_reply(self, id, &reply);
}
