// The one encoder of Obstacle and of Zone. A message may hold thousands, which protobuf-c would
// take milliseconds over. A test reads every field back with it.
#include "navgate/v1/client.pb-c.h"
#include "protocol/fields.h"

#define FIXED_FIELDS_BYTES 164 // Of an Obstacle at most, with every tag and length.
#define POINT_BYTES 14
#define NAME_BYTES (PROFILE_NAME_LIMIT + 2)

static uint8_t *put_place(uint8_t *at, uint32_t centre_field, obstacle_place place) {
    nav_xz direction = place.direction;
    at = put_point(at, centre_field, (optional_vec3){true, place.centre});
    return put_point(at, centre_field + 1,
                     (optional_vec3){direction.x || direction.z, {direction.x, 0, direction.z}});
}

static uint8_t *put_shape(uint8_t *at, const nav_shape *shape, obstacle_place place) {
    at = put_place(at, 1, place);
    at = put_number(at, 3, shape->height);
    at = put_number(at, 4, shape->radius);
    at = put_number(at, 5, shape->half_angle_degrees);
    at = put_number(at, 6, shape->width);
    at = put_number(at, 7, shape->length);
    for (uint32_t i = 0; i < shape->point_count; i++)
        at = put_point(at, 8, (optional_vec3){true, {shape->points[i].x, 0, shape->points[i].z}});
    return at;
}

static uint8_t *put_obstacle(uint8_t *at, const obstacle_state *state,
                             const agent_profile *profiles) {
    const map_obstacle *obstacle = state->obstacle;
    uint8_t *shape = open_field(put_number(at, 1, obstacle->id), 2);
    at = close_field(shape, put_shape(shape, &obstacle->shape, state->in_world));
    at = put_number(at, 3, state->lifetime);
    for (size_t word = 0; word < COUNT_OF(obstacle->ignored_by); word++)
        for (uint64_t bits = obstacle->ignored_by[word]; bits; bits &= bits - 1) {
            const char *name = profiles[64 * word + (size_t)__builtin_ctzll(bits)].name;
            at = put_bytes(at, 4, name, strlen(name));
        }
    at = put_number(at, 5, obstacle->blocks_sight);
    if (state->name)
        at = put_bytes(at, 6, state->name, strlen(state->name));
    return state->part
               ? put_place(put_bytes(at, 20, state->part, strlen(state->part)), 21, state->on_part)
               : at;
}

static size_t most_bytes(const obstacle_news *news) {
    size_t size = FIXED_FIELDS_BYTES + (size_t)news->removed_count * VARINT32_BYTES;
    for (uint32_t i = 0; i < news->set_count; i++) {
        const obstacle_state *each = &news->set[i];
        size += FIXED_FIELDS_BYTES + (size_t)each->obstacle->shape.point_count * POINT_BYTES +
                (size_t)obstacle_ignorer_count(each->obstacle) * NAME_BYTES +
                (each->part ? strlen(each->part) : 0) + (each->name ? strlen(each->name) : 0);
    }
    return size;
}

static uint8_t *put_news(uint8_t *at, const obstacle_news *news) {
    for (uint32_t i = 0; i < news->set_count; i++) {
        uint8_t *content = open_field(at, 1);
        at = close_field(content, put_obstacle(content, &news->set[i], news->profiles));
    }
    at = put_numbers(at, 2, news->removed, news->removed_count);
    return put_number(at, 3, news->generation);
}

wire_bytes encode_obstacles(encoder *self, const obstacle_news *news) {
    uint8_t *body = open_frame(self, NAVGATE__V1__SERVER_MESSAGE__BODY_OBSTACLES, most_bytes(news));
    return close_frame(self, body, put_news(body, news));
}

void wire_attach_obstacle_news(encoder *self, ProtobufCMessage *message, uint32_t field,
                               const obstacle_news *news) {
    uint8_t *bytes = TAKE(self, uint8_t, most_bytes(news));
    attach(self, message, field, bytes, close_field(bytes + 1, put_news(bytes + 1, news)));
}

void wire_attach_obstacles(encoder *self, ProtobufCMessage *message, uint32_t field,
                           const obstacle_news *news) {
    if (!news->set_count)
        return;
    uint8_t *bytes = TAKE(self, uint8_t, most_bytes(news)), *at = bytes;
    for (uint32_t i = 0; i < news->set_count; i++) {
        uint8_t *content = i ? open_field(at, field) : at + 1;
        at = close_field(content, put_obstacle(content, &news->set[i], news->profiles));
    }
    attach(self, message, field, bytes, at);
}

static uint8_t *put_zone(uint8_t *at, const zone_state *state) {
    const zone_terms *terms = state->terms;
    uint8_t *shape = open_field(put_number(at, 1, terms->zone_id), 2);
    obstacle_place place = {terms->shape.centre, terms->shape.direction};
    at = put_number(close_field(shape, put_shape(shape, &terms->shape, place)), 3, terms->agent_id);
    if (terms->teams) {
        at = put_varint(at, 4 << 3 | PROTOBUF_C_WIRE_TYPE_32BIT);
        for (int shift = 0; shift < 32; shift += 8)
            *at++ = (uint8_t)(terms->teams >> shift);
    }
    at = put_number(at, 5, state->lifetime);
    return put_number(put_number(at, 6, terms->speed_percent), 7, terms->conceals);
}

void wire_attach_zones(encoder *self, ProtobufCMessage *message, uint32_t field,
                       const zone_state *zones, uint32_t count) {
    if (!count)
        return;
    size_t size = 0;
    for (uint32_t i = 0; i < count; i++)
        size += FIXED_FIELDS_BYTES + (size_t)zones[i].terms->shape.point_count * POINT_BYTES;
    uint8_t *bytes = TAKE(self, uint8_t, size), *at = bytes;
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *content = i ? open_field(at, field) : at + 1;
        at = close_field(content, put_zone(content, &zones[i]));
    }
    attach(self, message, field, bytes, at);
}
