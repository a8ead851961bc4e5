// The one message that is written without protobuf-c, whose walks over the descriptors cost a tenth
// of judging a move. A test holds the two to the same bytes.
#include <string.h>

#include "navgate/v1/client.pb-c.h"
#include "net/to_wire.h"

#define FIXED_FIELDS_BYTES 256 // At most, with every tag and length.
#define VARINT32_BYTES 5

static uint8_t *put_varint(uint8_t *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at = (uint8_t)value;
    return at + 1;
}

static uint32_t zigzag(int32_t value) {
    return (uint32_t)value << 1 ^ (value < 0 ? UINT32_MAX : 0);
}

static uint8_t *put_number(uint8_t *at, uint32_t field, uint64_t value) {
    return value ? put_varint(put_varint(at, field << 3), value) : at;
}

// Gives where the content starts, after one byte for its length.
static uint8_t *open_field(uint8_t *at, uint32_t field) {
    return put_varint(at, field << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED) + 1;
}

// Gives the content's end, which moves if its length needs more bytes.
static uint8_t *close_field(uint8_t *content, uint8_t *end) {
    size_t size = (size_t)(end - content), more = 0;
    for (size_t rest = size >> 7; rest; rest >>= 7)
        more++;
    if (more)
        memmove(content + more, content, size);
    put_varint(content - 1, size);
    return end + more;
}

static uint8_t *put_point(uint8_t *at, uint32_t field, optional_vec3 point) {
    if (!point.is_set)
        return at;
    uint8_t *content = open_field(at, field);
    at = put_number(content, 1, zigzag(point.value.x));
    at = put_number(at, 2, zigzag(point.value.y));
    return close_field(content, put_number(at, 3, zigzag(point.value.z)));
}

static uint8_t *put_corners(uint8_t *at, uint32_t field, const agent_move *move) {
    uint8_t *content = at = open_field(at, field);
    vec3 before = {0};
    for (uint32_t i = 0; i < move->corner_count; before = move->corners[i++]) {
        at = put_varint(at, zigzag(move->corners[i].x - before.x));
        at = put_varint(at, zigzag(move->corners[i].y - before.y));
        at = put_varint(at, zigzag(move->corners[i].z - before.z));
    }
    return close_field(content, at);
}

static uint8_t *put_link_segments(uint8_t *at, uint32_t field, const agent_move *move) {
    if (!move->link_segment_count)
        return at;
    uint8_t *content = at = open_field(at, field);
    for (uint32_t i = 0; i < move->link_segment_count; i++)
        at = put_varint(at, move->link_segments[i]);
    return close_field(content, at);
}

static uint8_t *put_extra(uint8_t *at, uint32_t field, const agent_move *move) {
    if (!move->extra_size)
        return at;
    uint8_t *content = open_field(at, field);
    return close_field(content, mempcpy(content, move->extra, move->extra_size));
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
    at = put_link_segments(at, 10, move);
    at = put_number(at, 11, move->distance);
    at = put_number(at, 12, move->duration);
    at = put_number(at, 13, move->speed);
    at = put_point(at, 14, move->face);
    at = put_number(at, 15, move->corrections);
    at = put_extra(at, 16, move);
    at = put_number(at, 17, move->grant_id);
    return put_point(at, 18, move->wall_normal);
}

wire_bytes encode_move(encoder *self, const agent_move *move) {
    size_t numbers = 3 * (size_t)move->corner_count + move->link_segment_count;
    array_reserve(&self->frame, FIXED_FIELDS_BYTES + numbers * VARINT32_BYTES + move->extra_size);
    uint8_t *message = self->frame.items + 1;
    uint8_t *body = open_field(message, NAVGATE__V1__SERVER_MESSAGE__BODY_MOVE);
    uint8_t *end = close_field(message, close_field(body, put_move(body, move)));
    return (wire_bytes){self->frame.items, (size_t)(end - self->frame.items)};
}
