#include "state/records.h"

#include <endian.h>
#include <string.h>

#include "base/crc32.h"

#define SIGNATURE "navgate state\n"
#define SIGNATURE_SIZE (sizeof SIGNATURE - 1)
#define FORMAT 1

// Little-endian.
typedef struct record_header {
    uint32_t size, kind;
    uint32_t message_checksum;
    uint32_t own_checksum; // So that a damaged size is not taken for a file that was cut short.
} record_header;

static uint32_t header_checksum(const record_header *header) {
    return htole32(crc32_of((const uint8_t *)header, offsetof(record_header, own_checksum)));
}

void records_begin(byte_array *out) {
    bytes_append(out, SIGNATURE, SIGNATURE_SIZE);
    array_push(out, FORMAT);
}

void records_add(byte_array *out, record_kind kind, wire_bytes message) {
    record_header header = {htole32((uint32_t)message.size), htole32(kind),
                            .message_checksum = htole32(crc32_of(message.data, message.size))};
    header.own_checksum = header_checksum(&header);
    bytes_append(out, &header, sizeof header);
    bytes_append(out, message.data, message.size);
}

static bool refuse_damage(size_t at, problem *why) {
    return FAIL(why, "damaged: at byte %zu; use another copy, or make the room again", at);
}

static bool is_sound(file_record record) {
    record_header header;
    memcpy(&header, record.message.data - sizeof header, sizeof header);
    return le32toh(header.message_checksum) == crc32_of(record.message.data, record.message.size);
}

typedef enum record_status {
    RECORD_WHOLE,
    RECORD_CUT_SHORT,
    RECORD_DAMAGED
} record_status;

static record_status record_at(wire_bytes bytes, size_t at, file_record *out) {
    record_header header;
    if (bytes.size < at + sizeof header)
        return RECORD_CUT_SHORT;
    memcpy(&header, bytes.data + at, sizeof header);
    *out = (file_record){le32toh(header.kind),
                         {bytes.data + at + sizeof header, le32toh(header.size)}};
    if (header.own_checksum != header_checksum(&header))
        return RECORD_DAMAGED;
    return out->message.size > bytes.size - at - sizeof header ? RECORD_CUT_SHORT : RECORD_WHOLE;
}

static size_t place_of(file_record record, const uint8_t *file) {
    return (size_t)(record.message.data - file) - sizeof(record_header);
}

static bool read_records(wire_bytes bytes, record_list *out, problem *why) {
    file_record next;
    record_status status;
    while ((status = record_at(bytes, out->whole_size, &next)) == RECORD_WHOLE) {
        if (next.kind != RECORD_CHANGE)
            out->live.count = 0;
        array_push(&out->live, next);
        out->whole_size += sizeof(record_header) + next.message.size;
    }
    for (uint32_t i = 0; i < out->live.count; i++)
        if (!is_sound(out->live.items[i]))
            return refuse_damage(place_of(out->live.items[i], bytes.data), why);
    return status != RECORD_DAMAGED || refuse_damage(out->whole_size, why);
}

size_t records_sound_size(wire_bytes bytes) {
    size_t size = SIGNATURE_SIZE + 1;
    for (file_record next; record_at(bytes, size, &next) == RECORD_WHOLE && is_sound(next);)
        size += sizeof(record_header) + next.message.size;
    return SMALLER(size, bytes.size);
}

wire_bytes records_without_signature(wire_bytes file) {
    return (wire_bytes){file.data + SIGNATURE_SIZE + 1, file.size - SIGNATURE_SIZE - 1};
}

wire_bytes records_drop_dead(uint8_t *bytes, const record_list *records) {
    size_t start = place_of(records->live.items[0], bytes) - SIGNATURE_SIZE - 1;
    memmove(bytes + start, bytes, SIGNATURE_SIZE + 1);
    return (wire_bytes){bytes + start, records->whole_size - start};
}

bool records_have_signature(wire_bytes bytes) {
    return bytes.size > SIGNATURE_SIZE && memcmp(bytes.data, SIGNATURE, SIGNATURE_SIZE) == 0;
}

bool records_read(wire_bytes bytes, record_kind first, record_list *out, problem *why) {
    *out = (record_list){.whole_size = SIGNATURE_SIZE + 1};
    if (!records_have_signature(bytes))
        return FAIL(why, "foreign: it is not one of navgated's state files; move it away");
    if (bytes.data[SIGNATURE_SIZE] > FORMAT)
        return FAIL(why, "newer: it has format %u; upgrade navgated", bytes.data[SIGNATURE_SIZE]);
    bool ok = bytes.data[SIGNATURE_SIZE] ? read_records(bytes, out, why)
                                         : refuse_damage(SIGNATURE_SIZE, why);
    if (ok && (!out->live.count || out->live.items[0].kind != first))
        ok = refuse_damage(out->whole_size, why);
    if (!ok)
        array_free(&out->live);
    return ok;
}
