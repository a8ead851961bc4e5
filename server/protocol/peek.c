#include "protocol/peek.h"

#define ID_TAG (1 << 3 | PROTOBUF_C_WIRE_TYPE_VARINT)
#define ROOM_TAG (2 << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
// Far more than an id and a room's name take.
#define PEEK_LIMIT 512

static bool read_varint(wire_bytes bytes, size_t *at, uint64_t *value) {
    *value = 0;
    for (uint32_t shift = 0; *at < bytes.size; shift = SMALLER(shift + 7, 63)) {
        uint8_t next = bytes.data[(*at)++];
        *value |= (uint64_t)(next & 0x7f) << shift;
        if (next < 0x80)
            return true;
    }
    return false;
}

uint32_t peek_request_body(wire_bytes start) {
    start.size = SMALLER(start.size, PEEK_LIMIT);
    uint64_t tag, value;
    for (size_t at = 0; read_varint(start, &at, &tag);) {
        if (tag != ID_TAG && tag != ROOM_TAG)
            return tag >> 3 && tag <= UINT32_MAX ? (uint32_t)(tag >> 3) : UINT32_MAX;
        if (read_varint(start, &at, &value) && tag == ROOM_TAG)
            at += SMALLER(value, PEEK_LIMIT);
    }
    return start.size == PEEK_LIMIT ? UINT32_MAX : 0;
}
