// Reading structs by their tables, from bytes that may be anything.
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>

#include "world/core/saved.h"

// Years, either way.
#define TIME_SPAN_LIMIT (INT64_C(1) << 40)
#define FIELD_NUMBER_LIMIT ((1u << 29) - 1)

void load_refuse(loading *from, const char *format, ...) {
    if (from->has_failed)
        return;
    from->has_failed = true;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(from->why->text, sizeof from->why->text, format, arguments);
    va_end(arguments);
}

bool load_requires(loading *from, bool holds, const char *otherwise) {
    if (!holds && from->agent)
        load_refuse(from, "damaged (agent %u: %s); use another copy", from->agent->id, otherwise);
    else if (!holds)
        load_refuse(from, "damaged (%s); use another copy", otherwise);
    return !from->has_failed;
}

static inline bool take_varint(snapshot_bytes *rest, uint64_t *value) {
    uint64_t sum = 0;
    for (size_t i = 0; i < rest->size && 7 * i < 64; i++) {
        sum |= (uint64_t)(rest->data[i] & 0x7f) << 7 * i;
        if (rest->data[i] < 0x80) {
            *rest = (snapshot_bytes){rest->data + i + 1, rest->size - i - 1};
            *value = sum;
            return true;
        }
    }
    return false;
}

static bool take_body(snapshot_bytes *rest, wire_field *field) {
    if (field->type == WIRE_VARINT)
        return take_varint(rest, &field->value);
    uint64_t size = field->type == WIRE_FIXED64 ? 8 : 4;
    bool is_fixed = field->type == WIRE_FIXED64 || field->type == WIRE_FIXED32;
    if (!(is_fixed || (field->type == WIRE_DELIMITED && take_varint(rest, &size))) ||
        size > rest->size)
        return false;
    field->bytes = (snapshot_bytes){rest->data, size};
    field->value = 0;
    for (uint64_t i = 0; is_fixed && i < size; i++)
        field->value |= (uint64_t)rest->data[i] << 8 * i;
    *rest = (snapshot_bytes){rest->data + size, rest->size - size};
    return true;
}

void field_reader_advance(field_reader *reader) {
    uint64_t tag = 0, least = LARGER(1, reader->next.number);
    reader->next.number = 0;
    if (!reader->rest.size || reader->is_damaged)
        return;
    reader->is_damaged =
        !take_varint(&reader->rest, &tag) || tag >> 3 < least || tag >> 3 > FIELD_NUMBER_LIMIT;
    reader->next.type = tag & 7;
    reader->is_damaged = reader->is_damaged || !take_body(&reader->rest, &reader->next);
    if (!reader->is_damaged)
        reader->next.number = (uint32_t)(tag >> 3);
}

field_reader field_reader_of(snapshot_bytes message) {
    field_reader reader = {.rest = message};
    field_reader_advance(&reader);
    return reader;
}

void load_end(loading *from, const field_reader *reader, const char *message) {
    load_requires(from, !reader->is_damaged, "a field is cut off or out of order");
    if (reader->next.number)
        load_refuse(from,
                    "newer than this release, which lacks field %u of %s; use a newer navgate",
                    reader->next.number, message);
}

static inline void store_unsigned(void *place, size_t size, uint64_t value) {
    uint32_t narrow = (uint32_t)value;
    if (size == sizeof value)
        memcpy(place, &value, sizeof value);
    else if (size == sizeof narrow)
        memcpy(place, &narrow, sizeof narrow);
    else
        *(uint8_t *)place = (uint8_t)value;
}

static int64_t unzigzag(uint64_t value) {
    return (int64_t)(value >> 1 ^ (0 - (value & 1)));
}

static bool load_real(const saved_field *field, uint64_t bits, void *place) {
    double value, most = (double)field->most;
    memcpy(&value, &bits, sizeof value);
    if (isnan(value))
        return false;
    value = field->kind == SAVED_EXTENT ? value : LARGER(-most, SMALLER(value, most));
    if (field->value_size == sizeof(float))
        *(float *)place = (float)value;
    else
        *(double *)place = value;
    return true;
}

static uint64_t time_of(const loading *from, saved_kind kind, const wire_field *read) {
    if (!read->number)
        return kind == SAVED_DEADLINE ? ROOM_NEVER : 0;
    int64_t latest = kind == SAVED_PAST ? 0 : TIME_SPAN_LIMIT;
    int64_t ahead = LARGER(-TIME_SPAN_LIMIT, SMALLER(unzigzag(read->value), latest));
    return (uint64_t)LARGER(1, (int64_t)from->room->now + ahead);
}

static bool find_saved_profile(loading *from, uint64_t *number) {
    if (*number >= from->profiles.count)
        return false;
    if (from->profiles.items[*number] == NAV_NONE)
        load_refuse(from, "agent %u has profile \"%s\", which the config lacks; add it again",
                    from->agent->id, from->profile_names.items[*number]);
    *number = from->profiles.items[*number];
    return !from->has_failed;
}

static bool load_number(loading *from, const saved_field *field, const wire_field *read,
                        void *place) {
    uint64_t value = read->value;
    switch (field->kind) {
    case SAVED_NUMBER:
    case SAVED_INDEX:
        if (value > field->most)
            return false;
        value -= field->kind == SAVED_INDEX;
        break;
    case SAVED_COORDINATE:
        if (value > 2 * field->most)
            return false;
        value = (uint64_t)unzigzag(value);
        break;
    case SAVED_TIME:
    case SAVED_PAST:
    case SAVED_DEADLINE:
        value = time_of(from, field->kind, read);
        break;
    case SAVED_FRAME:
    case SAVED_ANY_FRAME:
    case SAVED_PART:
        if (value > from->parts.count)
            return false;
        value = value ? from->parts.items[value - 1] : WORLD_FRAME;
        if (value == UINT32_MAX && field->kind != SAVED_ANY_FRAME)
            return false;
        value -= field->kind == SAVED_PART;
        break;
    case SAVED_PROFILE:
        if (!find_saved_profile(from, &value))
            return false;
        break;
    case SAVED_VIEW:
        value = value ? 0 : view_id_of(from->room, from->agent);
        break;
    case SAVED_AGENT:
        if (value)
            array_push(&from->references, {place, (uint32_t)value});
        return value <= UINT32_MAX;
    default:
        value = value != 0;
    }
    store_unsigned(place, field->value_size, value);
    return true;
}

// Points are most of a snapshot. False if it is not as save.c writes one: its table then says why.
static inline bool load_sound_point(const saved_field *field, snapshot_bytes rest, int32_t *axes) {
    for (uint32_t i = 0, count = field->value_size / sizeof *axes; i < count; i++) {
        uint64_t value = 0;
        if (rest.size && *rest.data == ((i + 1) << 3 | WIRE_VARINT)) {
            rest = (snapshot_bytes){rest.data + 1, rest.size - 1};
            if (!take_varint(&rest, &value) || value > 2 * field->type->fields[i].most)
                return false;
        }
        axes[i] = (int32_t)unzigzag(value);
    }
    return !rest.size;
}

// `read` has no number for a value that was left out.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the tables are nested.
static bool load_value(loading *from, const saved_field *field, const wire_field *read,
                       uint8_t *owner, void *place) {
    field_reader inner;
    if (field->kind == SAVED_POINT && load_sound_point(field, read->bytes, place))
        return true;
    switch (field->kind) {
    case SAVED_POINT:
    case SAVED_MESSAGE:
        inner = field_reader_of(read->bytes);
        load_fields(from, &inner, field->type, place);
        load_end(from, &inner, field->type->name);
        return true;
    case SAVED_TEXT:
    case SAVED_BYTES:
        if (read->bytes.size + (field->kind == SAVED_TEXT) > field->value_size)
            return false;
        if (read->bytes.size)
            memcpy(place, read->bytes.data, read->bytes.size);
        if (field->kind == SAVED_BYTES)
            store_unsigned(owner + field->other_offset, field->other_size, read->bytes.size);
        return true;
    case SAVED_REAL:
    case SAVED_EXTENT:
        return load_real(field, read->value, place);
    default:
        return load_number(from, field, read, place);
    }
}

static void *pointed_value(const saved_field *field, uint8_t *owner) {
    void *value;
    memcpy(&value, owner + field->offset, sizeof value);
    if (!value)
        value = NEW(uint8_t, field->type->size);
    memcpy(owner + field->offset, &value, sizeof value);
    return value;
}

static void *next_item(const saved_field *field, uint8_t *owner) {
    byte_array array;
    memcpy(&array, owner + field->offset, sizeof array);
    array.items = array_with_room(array.items, &array.capacity, array.count + 1, field->value_size);
    void *item = array.items + (size_t)array.count++ * field->value_size;
    memcpy(owner + field->offset, &array, sizeof array);
    return memset(item, 0, field->value_size);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tables are nested.
static bool load_adapted(loading *from, const saved_field *field, const wire_field *read,
                         uint8_t *owner) {
    alignas(max_align_t) uint8_t record[SAVED_RECORD_SIZE];
    const saved_adapter *adapter = field->adapter;
    ASSERT(adapter->make || field->value_size <= sizeof record);
    void *place = adapter->make ? adapter->make(from, owner) : memset(record, 0, field->value_size);
    if (!load_value(from, field, read, owner, place))
        return false;
    if (adapter->put && !from->has_failed)
        adapter->put(from, owner, place);
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tables are nested.
static bool load_item(loading *from, const saved_field *field, const wire_field *read,
                      uint8_t *owner, uint32_t index) {
    uint8_t *place = owner + field->offset;
    if (field->shape == SHAPE_ADAPTED)
        return load_adapted(from, field, read, owner);
    if (field->shape == SHAPE_OPTIONAL || field->shape == SHAPE_REQUIRED) {
        place = pointed_value(field, owner);
    } else if (field->shape == SHAPE_ARRAY) {
        place = next_item(field, owner);
    } else if (field->shape != SHAPE_ONE) {
        place += (size_t)index * field->value_size;
        store_unsigned(owner + field->other_offset, field->other_size, index + 1);
    }
    return load_value(from, field, read, owner, place);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tables are nested.
static bool load_field(loading *from, field_reader *reader, const saved_field *field,
                       uint8_t *owner) {
    static const wire_field absent = {0};
    uint32_t count = 0;
    for (; reader->next.number == field->number && !from->has_failed; count++) {
        if (reader->next.type != saved_wire_type(field->kind) || count == LARGER(1, field->limit) ||
            !load_item(from, field, &reader->next, owner, count))
            return false;
        field_reader_advance(reader);
    }
    if (count || (field->shape != SHAPE_ONE && field->shape != SHAPE_REQUIRED))
        return true;
    return load_item(from, field, &absent, owner, 0);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tables are nested.
__attribute__((flatten, noinline)) void load_fields(loading *from, field_reader *reader,
                                                    const saved_type *type, void *value) {
    const saved_field *field = type->fields, *end = field + type->field_count;
    for (; field < end && field->number; field++) {
        if (reader->is_damaged || (reader->next.number && reader->next.number < field->number))
            load_end(from, reader, type->name);
        if (field->shape == SHAPE_REQUIRED)
            pointed_value(field, value);
        if (!from->has_failed && !load_field(from, reader, field, value))
            load_refuse(from, "damaged (field %u of %s is out of range); use another copy",
                        field->number, type->name);
    }
    if (type->restored && load_requires(from, !reader->is_damaged, "a field is cut off"))
        type->restored(from, value);
}
