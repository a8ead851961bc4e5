// Writing structs by their tables.
#include <stdalign.h>

#include "world/core/saved.h"

// A tag and a number, or a tag and a whole point.
#define SMALL_FIELD_BYTES 32

static inline uint8_t *space_for(byte_array *out, size_t size) {
    array_reserve(out, out->count + size);
    return out->items + out->count;
}

static inline void end_at(byte_array *out, const uint8_t *end) {
    out->count = (uint32_t)(end - out->items);
}

static inline uint8_t *put_varint(uint8_t *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static inline uint8_t *put_tag(byte_array *out, uint32_t number, wire_type type, size_t size) {
    return put_varint(space_for(out, SMALL_FIELD_BYTES + size), number << 3 | type);
}

static inline uint64_t zigzag(int64_t value) {
    return (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
}

void save_number(byte_array *out, uint32_t number, uint64_t value) {
    end_at(out, put_varint(put_tag(out, number, WIRE_VARINT, 0), value));
}

void save_bytes(byte_array *out, uint32_t number, const void *data, size_t size) {
    uint8_t *at = put_varint(put_tag(out, number, WIRE_DELIMITED, size), size);
    if (size)
        memcpy(at, data, size);
    end_at(out, at + size);
}

static void save_real(byte_array *out, uint32_t number, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint8_t *at = put_tag(out, number, WIRE_FIXED64, 0);
    for (size_t i = 0; i < sizeof bits; i++)
        *at++ = (uint8_t)(bits >> 8 * i);
    end_at(out, at);
}

// As its table would. They are most of a snapshot.
static inline void save_point(byte_array *out, const saved_field *field, const int32_t *axes,
                              bool always) {
    uint8_t *length = put_tag(out, field->number, WIRE_DELIMITED, 0), *at = length + 1;
    for (uint32_t i = 0, count = field->value_size / sizeof *axes; i < count; i++) {
        *at = (uint8_t)((i + 1) << 3 | WIRE_VARINT);
        at = axes[i] ? put_varint(at + 1, zigzag(axes[i])) : at;
    }
    *length = (uint8_t)(at - length - 1);
    if (*length || always)
        end_at(out, at);
}

static inline uint64_t unsigned_at(const void *place, size_t size) {
    uint64_t wide;
    uint32_t narrow;
    if (size == sizeof wide) {
        memcpy(&wide, place, sizeof wide);
        return wide;
    }
    if (size != sizeof narrow)
        return *(const uint8_t *)place;
    memcpy(&narrow, place, sizeof narrow);
    return narrow;
}

// Frames past the map's last share one number.
static uint32_t part_number(saving *to, frame_id frame) {
    uint32_t beyond = map_part_count(to->room->map) + 1;
    frame = SMALLER(frame, beyond);
    if (!to->part_numbers)
        to->part_numbers = NEW(uint32_t, beyond + 1);
    if (!to->part_numbers[frame]) {
        array_push(&to->parts, frame);
        to->part_numbers[frame] = to->parts.count;
    }
    return to->part_numbers[frame];
}

static void save_message(saving *to, const saved_field *field, const void *value, bool always);

// A value that is 0 or none is written only `always`.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the tables are nested.
static inline void save_value(saving *to, const saved_field *field, const void *value,
                              bool always) {
    if (field->kind == SAVED_MESSAGE) {
        save_message(to, field, value, always);
        return;
    }
    if (field->kind == SAVED_POINT) {
        save_point(to->out, field, value, always);
        return;
    }
    uint64_t raw = unsigned_at(value, field->value_size);
    switch (field->kind) {
    case SAVED_INDEX:
        raw = (uint32_t)(raw + 1);
        break;
    case SAVED_COORDINATE:
        raw = zigzag((int32_t)raw);
        break;
    case SAVED_REAL:
    case SAVED_EXTENT:
        if (raw || always)
            save_real(to->out, field->number,
                      field->value_size == sizeof(float) ? *(const float *)value
                                                         : *(const double *)value);
        return;
    case SAVED_TIME:
    case SAVED_PAST:
    case SAVED_DEADLINE:
        if (raw != (field->kind == SAVED_DEADLINE ? ROOM_NEVER : 0))
            save_number(to->out, field->number, zigzag((int64_t)(raw - to->room->now)));
        return;
    case SAVED_PART:
    case SAVED_FRAME:
    case SAVED_ANY_FRAME:
        raw = field->kind == SAVED_PART ? frame_of_part((uint32_t)raw) : raw;
        raw = raw ? part_number(to, (frame_id)raw) : 0;
        break;
    case SAVED_VIEW:
        raw = raw != view_id_of(to->room, to->agent);
        break;
    case SAVED_AGENT:
        raw = raw ? (*(agent *const *)value)->id : 0;
        break;
    case SAVED_TEXT:
        save_bytes(to->out, field->number, value, strlen(value));
        return;
    default:
        break;
    }
    if (raw || always)
        save_number(to->out, field->number, raw);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tables are nested.
static bool save_adapted(saving *to, const saved_field *field, const void *owner,
                         uint32_t *cursor) {
    alignas(max_align_t) uint8_t record[SAVED_RECORD_SIZE];
    const void *value = field->adapter->get(to, owner, cursor, record);
    if (value)
        save_value(to, field, value, true);
    return !value || !field->limit;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tables are nested.
static void save_several(saving *to, const saved_field *field, const uint8_t *owner) {
    const uint8_t *items = owner + field->offset;
    uint64_t count = unsigned_at(owner + field->other_offset, field->other_size);
    byte_array array;
    switch (field->shape) {
    case SHAPE_ONE:
        if (count)
            save_bytes(to->out, field->number, items, count);
        return;
    case SHAPE_ADAPTED:
        for (uint32_t cursor = 0; !save_adapted(to, field, owner, &cursor);)
            continue;
        return;
    case SHAPE_OPTIONAL:
    case SHAPE_REQUIRED:
        memcpy(&items, items, sizeof items);
        count = items != NULL;
        break;
    case SHAPE_ARRAY:
        memcpy(&array, items, sizeof array);
        items = array.items;
        count = array.count;
        break;
    default:
        break;
    }
    for (uint64_t i = 0; i < count; i++)
        save_value(to, field, items + i * field->value_size, true);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tables are nested.
static inline void save_field(saving *to, const saved_field *field, const uint8_t *owner) {
    if (field->shape == SHAPE_ONE && field->kind <= SAVED_NUMBER) {
        uint64_t number = unsigned_at(owner + field->offset, field->value_size);
        if (number)
            end_at(to->out, put_varint(put_tag(to->out, field->number, WIRE_VARINT, 0), number));
    } else if (field->shape == SHAPE_ONE && field->kind != SAVED_BYTES)
        save_value(to, field, owner + field->offset, false);
    else if (field->shape != SHAPE_FLAGGED || owner[field->other_offset])
        save_several(to, field, owner);
}

// Its length is taken to need one byte, and it is moved up if that is wrong.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the tables are nested.
__attribute__((flatten, noinline)) static void save_message(saving *to, const saved_field *field,
                                                            const void *value, bool always) {
    byte_array *out = to->out;
    uint32_t before = out->count;
    end_at(out, put_tag(out, field->number, WIRE_DELIMITED, 0) + 1);
    uint32_t start = out->count;
    const saved_field *each = field->type->fields, *end = each + field->type->field_count;
    for (; each < end && each->number; each++)
        save_field(to, each, value);
    uint32_t size = out->count - start;
    if (size < 0x80) {
        out->items[start - 1] = (uint8_t)size;
        out->count = size || always ? out->count : before;
        return;
    }
    uint8_t length[SMALL_FIELD_BYTES];
    uint32_t more = (uint32_t)(put_varint(length, size) - length) - 1;
    space_for(out, more);
    memmove(out->items + start + more, out->items + start, size);
    memcpy(out->items + start - 1, length, more + 1);
    out->count += more;
}

bool save_field_step(saving *to, const saved_field *field, const void *owner, uint32_t *cursor) {
    if (field->shape == SHAPE_ADAPTED)
        return save_adapted(to, field, owner, cursor);
    save_field(to, field, owner);
    return true;
}
