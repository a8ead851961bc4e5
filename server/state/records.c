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

static bool read_records(wire_bytes bytes, record_list *out, problem *why) {
    record_header header;
    for (size_t at; bytes.size - (at = out->whole_size) >= sizeof header;) {
        memcpy(&header, bytes.data + at, sizeof header);
        file_record next = {le32toh(header.kind),
                            {bytes.data + at + sizeof header, le32toh(header.size)}};
        if (header.own_checksum != header_checksum(&header))
            return refuse_damage(at, why);
        if (next.message.size > bytes.size - at - sizeof header)
            break;
        if (le32toh(header.message_checksum) != crc32_of(next.message.data, next.message.size))
            return refuse_damage(at, why);
        if (next.kind != RECORD_CHANGE)
            out->live.count = 0;
        array_push(&out->live, next);
        out->whole_size += sizeof header + next.message.size;
    }
    return true;
}

bool records_read(wire_bytes bytes, record_kind first, record_list *out, problem *why) {
    *out = (record_list){.whole_size = SIGNATURE_SIZE + 1};
    if (bytes.size <= SIGNATURE_SIZE || memcmp(bytes.data, SIGNATURE, SIGNATURE_SIZE) != 0)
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
