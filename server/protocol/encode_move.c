// The one encoder of Move, of Agent, which holds one, and of the frequent events. They are written
// without protobuf-c, whose walks over the descriptors cost a tenth of judging a move. A test reads
// every field back with it.
#include "navgate/v1/client.pb-c.h"
#include "navgate/v1/control.pb-c.h"
#include "protocol/fields.h"

#define ROOM_AGENTS_FIELD 3
#define ROOM_SIGHTINGS_FIELD 20
#define SIGHTING_BYTES 16
#define CROSSING_BYTES 48
#define EVENT_BYTES 32 // Beside its room's name and its body.

#define FIXED_FIELDS_BYTES 520 // Of an Agent at most, with every tag and length.

static uint8_t *put_corners(uint8_t *at, uint32_t field, const agent_move *move) {
    uint8_t *content = at = open_field(at, field);
    vec3 before = {0};
    for (uint32_t i = 0; i < move->corner_count; i++) {
        vec3 corner = move_corner(move, i);
        at = put_varint(at, zigzag(corner.x - before.x));
        at = put_varint(at, zigzag(corner.y - before.y));
        at = put_varint(at, zigzag(corner.z - before.z));
        before = corner;
    }
    return close_field(content, at);
}

static uint8_t *put_move(uint8_t *at, const agent_move *move) {
    at = put_number(at, 1, move->agent_id);
    at = put_number(at, 2, move->version);
    at = put_number(at, 3, move->sequence);
    at = put_number(at, 4, move->epoch);
    at = put_number(at, 5, move->generation);
    at = put_number(at, 6, move->strategy);
    at = put_number(at, 7, move->sync);
    at = put_number(at, 8, move->start_time);
    at = put_corners(at, 9, move);
    at = put_numbers(at, 10, move->link_segments, move->link_segment_count);
    at = put_number(at, 11, move->distance);
    at = put_number(at, 12, move->duration);
    at = put_number(at, 13, move->speed);
    at = put_point(at, 14, move_direction(move, move->face));
    at = put_number(at, 15, move->corrections);
    at = put_bytes(at, 16, move->extra, move->extra_size);
    at = put_number(at, 17, move->grant_id);
    at = put_point(at, 18, move_direction(move, move->wall_normal));
    at = put_number(at, 19, move->continues);
    return move->frame ? put_bytes(at, 20, move->frame->name, strlen(move->frame->name)) : at;
}

static uint8_t *put_agent(uint8_t *at, const agent_state *agent) {
    at = put_number(at, 1, agent->agent_id);
    at = put_number(at, 2, agent->owner);
    at = put_bytes(at, 3, agent->profile, strlen(agent->profile));
    at = put_number(at, 4, agent->speed);
    at = put_number(at, 5, agent->condition);
    uint8_t *move = open_field(at, 6);
    at = close_field(move, put_move(move, &agent->move));
    at = put_point(at, 7, (optional_vec3){true, agent->position});
    at = put_number(at, 8, agent->condition_ends);
    return put_number(at, 9, agent->radius);
}

// Room enough for the move, or for an agent with it.
static size_t most_bytes(const agent_move *move) {
    size_t numbers = 3 * (size_t)move->corner_count + move->link_segment_count;
    return FIXED_FIELDS_BYTES + numbers * VARINT32_BYTES + move->extra_size;
}

wire_bytes encode_move(encoder *self, const agent_move *move) {
    uint8_t *body = open_frame(self, NAVGATE__V1__SERVER_MESSAGE__BODY_MOVE, most_bytes(move));
    return close_frame(self, body, put_move(body, move));
}

wire_bytes encode_agent(encoder *self, const agent_state *agent) {
    uint8_t *body =
        open_frame(self, NAVGATE__V1__SERVER_MESSAGE__BODY_AGENT, most_bytes(&agent->move));
    return close_frame(self, body, put_agent(body, agent));
}

// Gives where the content of the event's body starts, and sets `event` to where its own does.
static uint8_t *open_event(encoder *self, const char *room_name, uint32_t body_case, size_t size,
                           uint8_t **event) {
    size_t name_size = strlen(room_name);
    *event =
        open_frame(self, NAVGATE__V1__CONTROL_MESSAGE__BODY_EVENT, size + name_size + EVENT_BYTES);
    return open_field(put_bytes(*event, 1, room_name, name_size), body_case);
}

wire_bytes encode_move_event(encoder *self, const char *room_name, const agent_move *move) {
    uint8_t *event, *body = open_event(self, room_name, NAVGATE__V1__EVENT__BODY_MOVE,
                                       most_bytes(move), &event);
    return close_frame(self, event, close_field(body, put_move(body, move)));
}

wire_bytes encode_crossing_event(encoder *self, const char *room_name,
                                 const crossing_event *crossing) {
    uint8_t *event, *body = open_event(self, room_name, NAVGATE__V1__EVENT__BODY_CROSSING,
                                       CROSSING_BYTES, &event);
    uint8_t *at = put_number(body, 1, crossing->zone_id);
    at = put_number(at, 2, crossing->agent_id);
    at = put_number(at, 3, crossing->entered);
    at = put_number(at, 4, crossing->time);
    at = put_point(at, 5, (optional_vec3){true, crossing->position});
    return close_frame(self, event, close_field(body, at));
}

void wire_attach_move(encoder *self, ProtobufCMessage *message, uint32_t field,
                      const agent_move *move) {
    uint8_t *bytes = TAKE(self, uint8_t, most_bytes(move));
    attach(self, message, field, bytes, close_field(bytes + 1, put_move(bytes + 1, move)));
}

void wire_attach_agent(encoder *self, ProtobufCMessage *message, uint32_t field,
                       const agent_state *agent) {
    uint8_t *bytes = TAKE(self, uint8_t, most_bytes(&agent->move));
    attach(self, message, field, bytes, close_field(bytes + 1, put_agent(bytes + 1, agent)));
}

static uint8_t *put_sighting(uint8_t *at, uint32_t agent_id, uint32_t seen_by) {
    uint8_t *content = open_field(at, ROOM_SIGHTINGS_FIELD);
    at = put_varint(put_number(content, 1, agent_id), 2 << 3 | PROTOBUF_C_WIRE_TYPE_32BIT);
    for (int shift = 0; shift < 32; shift += 8)
        *at++ = (uint8_t)(seen_by >> shift);
    return close_field(content, at);
}

wire_bytes encode_listing_page(encoder *self, listing_page page) {
    size_t size = 0;
    for (uint32_t i = 0; i < page.count; i++)
        size += most_bytes(&page.agents[i].move) + SIGHTING_BYTES;
    array_reserve(&self->frame, (uint32_t)size);
    uint8_t *at = self->frame.items;
    for (uint32_t i = 0; i < page.count; i++) {
        uint8_t *content = open_field(at, ROOM_AGENTS_FIELD);
        at = close_field(content, put_agent(content, &page.agents[i]));
        if (page.seen_by[i])
            at = put_sighting(at, page.agents[i].agent_id, page.seen_by[i]);
    }
    self->frame.count = (uint32_t)(at - self->frame.items);
    wire_append_details(self, page);
    return (wire_bytes){self->frame.items, self->frame.count};
}
